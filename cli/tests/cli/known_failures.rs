//! A file of known failures lets only new ones fail a check.

use serde_json::{Value, json};

use crate::support::Folder;

const CHECK: &str =
    "clforge check --library small.bc --inlining on --samples 500 --known-failures known.json";

fn known(failures: Value) -> String {
    format!(
        "{:#}",
        json!({ "format": "clforge-known-failures", "version": 1, "failures": failures })
    )
}

#[test]
fn new_failures_fail_and_mended_ones_are_reported() {
    let folder = Folder::new();
    folder.example_library("", "").run(&format!("{CHECK} --update-known-failures")).exits(0);
    folder.run(CHECK).exits(0).prints(&["2 are known and 0 are new"]);

    // Another kind of failure, in a builtin that has a known one.
    folder.example_library("? -x : x", "? -x * 1.5f : x");
    folder.run(CHECK).exits(1).prints(&["FAIL fabs(float)", "2 are known and"]);

    folder.example_library("x < 0 ? -x : x", "__builtin_fabsf(x)");
    folder.run(CHECK).exits(0).prints(&["now passes: the known failure fabs(float) on x86-128"]);
    // An entry that did not run has not passed.
    assert!(!folder.run(&format!("{CHECK} sqrt")).exits(0).stdout.contains("now passes"));
    folder.run(&format!("{CHECK} fabs --update-known-failures")).exits(0);
    let file = folder.read("known.json");
    assert!(file.contains("fmax") && !file.contains("fabs"));
}

#[test]
fn entries_are_patterns_in_a_file_as_people_save_it() {
    let folder = Folder::new();
    folder.example_library("", "");
    let entries = |device| {
        known(json!([{ "builtin": "f*", "device": device, "reason": "d\u{e9}j\u{e0} vu" }]))
    };
    let saved = format!("\u{feff}{}", entries("x86-*").replace('\n', "\r\n"));
    folder.write("known.json", saved).run(CHECK).exits(0);
    folder.write("known.json", entries("aarch64")).run(CHECK).exits(1);
}

#[test]
fn a_wrong_file_is_refused_and_kept() {
    let folder = Folder::new();
    folder.example_library("", "").run(CHECK).refuses(&["cannot read known.json"]);
    for (text, words) in [
        (known(json!([{ "builtin": "sinus" }])), "`sinus`"),
        (known(json!([{ "builtin": "sin", "devise": "x" }])), "devise"),
        (known(json!([{ "builtin": "sin", "kind": "odd" }])), "odd"),
        (known(json!([])).replace(": 1", ": 9"), "version"),
        ("sin".into(), "known.json"),
    ] {
        folder
            .write("known.json", &text)
            .run(&format!("{CHECK} --update-known-failures"))
            .refuses(&["known.json", words]);
        assert_eq!(folder.read("known.json"), text);
    }
}
