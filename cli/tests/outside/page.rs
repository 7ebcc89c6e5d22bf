//! The HTML report, in headless Chromium.

use std::fs;
use std::os::unix::fs::MetadataExt;

use clforge_toolchain::Tool;
use libtest_mimic::Trial;
use serde_json::{Value, json};

use crate::support::{CASE, Folder, repository};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("page::the_filters_hide_rows_columns_and_plots", filters),
        trial("page::both_pictures_and_their_difference_load", pictures),
        trial("page::users_text_stays_text", text),
    ]
}

/// The value of a JavaScript expression, once `out/index.html` has loaded. The page is opened far from its folder.
fn evaluate(folder: &Folder, expression: &str) -> Result<Value, Skip> {
    let names = ["chromium-headless-shell", "chromium", "google-chrome"].map(String::from);
    let browser =
        Tool::find("Chromium", "CLFORGE_CHROMIUM", &names).map_err(|error| error.to_string())?;
    let probe = format!(
        "<script>const all = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
        const texts = (selector) => all(selector).map((each) => each.textContent);
        const escaped = (letter) => '\\\\u' + letter.charCodeAt(0).toString(16).padStart(4, 0);
        addEventListener('load', () => {{ document.title = JSON.stringify({expression}).replace(/[^ -~]|[<>&]/g, escaped); }});</script>"
    );
    folder.write("alone.html", folder.read("out/index.html") + &probe);
    // Chromium refuses to start as root unless its sandbox is off.
    let sandbox = if fs::metadata(folder.path("alone.html")).unwrap().uid() == 0 {
        "--no-sandbox"
    } else {
        ""
    };
    let dom = folder.run(&format!(
        "'{}' --headless {sandbox} --disable-gpu --disable-background-networking --disable-component-update --no-first-run \
         --user-data-dir=profile --dump-dom \"file://$PWD/alone.html\" >dom
         grep -oPm1 '(?<=<title>)[^<]*' dom | head -n1",
        browser.path.display()
    ));
    Ok(dom.exits(0).json())
}

fn filters() -> Result<(), Skip> {
    let folder = Folder::new();
    let check = "clforge check --library small.bc --inlining on --samples 500 --report failing";
    folder.example_library("", "").run(check).exits(1);
    let set = "const set = (name, key, value) => { const field = document.forms[0][name]; field[key] = value; \
        field.dispatchEvent(new Event('input', { bubbles: true })); };";
    let rows = "texts('#matrix tbody th')";
    folder.run("mv failing out").exits(0);
    let seen = evaluate(&folder, &format!(
        "(() => {{ {set} const before = {rows}; set('failing', 'checked', true);
           return [before, {rows}, texts('#failures .command').length, document.querySelector(all('#matrix a')[1].hash).dataset.name]; }})()"
    ))?;
    assert_eq!(seen, json!([["fabs", "fmax", "sqrt"], ["fabs", "fmax"], 2, "fmax"]));

    let check = "clforge check 'sin(float)' 'exp(float)' 'abs(int)' --device x86-128 --device aarch64 --inlining on --report out";
    folder.run(check).exits(0);
    let seen = evaluate(&folder, &format!(
        "(() => {{ {set} const look = () => [{rows}, all('#errors svg').length, all('#matrix td[data-device]').length];
           const seen = [look()];
           set('family', 'value', 'math'); seen.push(look());
           set('builtin', 'value', ' SI'); seen.push(look());
           set('device', 'value', '1'); seen.push(look());
           return [seen, all('#errors .errors')[0].getBBox().width > 400, texts('#errors .command')[0]]; }})()"
    ))?;
    assert_eq!(
        seen[0],
        json!([
            [["exp", "sin", "abs"], 2, 6],
            [["exp", "sin"], 2, 4],
            [["sin"], 1, 2],
            [["sin"], 1, 1]
        ])
    );
    assert_eq!(seen[1], true);
    folder.run(seen[2].as_str().unwrap()).exits(0).prints(&["1 passed"]);
    Ok(())
}

fn pictures() -> Result<(), Skip> {
    let folder = Folder::new();
    folder.link("examples", &repository().join("examples"));
    let arguments = "--arg random:12x7 --arg out:12x7:RGBA:FLOAT --arg 1.5";
    folder.run(&format!("clforge diff examples/filter.cl {arguments} --device aarch64 --device x86-128 --report out")).exits(0);
    let seen = evaluate(
        &folder,
        "all('.pictures img').map((each) => [each.naturalWidth, each.naturalHeight])",
    )?;
    assert_eq!(seen, json!([[12, 7], [12, 7], [12, 7]]));
    Ok(())
}

fn text() -> Result<(), Skip> {
    let (folder, name) = (Folder::new(), "\"><u class=planted>&amp;<!--");
    let reason = format!("</script>{name}");
    let known = json!({ "format": "clforge-known-failures", "version": 1, "failures": [{ "builtin": "f*", "reason": reason }] });
    folder.example_library("", "").write("known.json", known.to_string());
    folder.write(&format!("{name}.cl"), CASE.replace("doubles", name));
    let script = format!(
        "mv small.bc '{name}.bc'
         clforge check --library '{name}.bc' --samples 500 --known-failures known.json --report out
         clforge diff '{name}.cl' --device x86-128 --device x86-256 --report out"
    );
    folder.run(&script).exits(0);
    let seen = evaluate(
        &folder,
        "[document.querySelectorAll('.planted').length, document.body.innerText]",
    )?;
    assert_eq!(seen[0], 0);
    for text in [
        reason,
        format!("The library is {name}.bc"),
        format!("Differences in {name}.cl"),
        format!("{name} the same bits"),
    ] {
        assert!(seen[1].as_str().unwrap().contains(&text), "{text} is not in {}", seen[1]);
    }
    Ok(())
}
