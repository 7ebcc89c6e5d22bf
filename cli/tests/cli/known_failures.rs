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
fn new_failures_fail_and_fixed_ones_are_reported() {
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

const GATE: &str =
    "clforge check --library lib.bc --inlining on --samples 500 --known-failures known.json";

/// Makes a library whose `sqrt` is `float` or `double` representable numbers off, and whose `abs` is wrong for `wrong` inputs.
fn library(folder: &Folder, [float, double, wrong]: [u32; 3]) -> &Folder {
    folder.builtins(&format!(
        "BUILTIN float _cl_sqrt(float x) {{
           float y = __builtin_sqrtf(x); return x > 1 && x < 1e30f ? as_float(as_uint(y) + {float}) : y;
         }}
         BUILTIN double _cl_sqrt(double x) {{
           double y = __builtin_sqrt(x); return x > 1 && x < 1e30 ? as_double(as_ulong(y) + {double}) : y;
         }}
         BUILTIN uchar _cl_abs(uchar x) {{ return x < {wrong} ? 255 : x; }}"
    ))
}

#[test]
fn a_known_failure_that_grows_fails() {
    let (folder, update) = (Folder::new(), format!("{GATE} --update-known-failures"));
    library(&folder, [5, 1000, 3]).run(&update).exits(0);
    folder.run(GATE).exits(0);
    // The larger error of another overload is no excuse.
    library(&folder, [6, 1000, 3])
        .run(GATE)
        .exits(1)
        .prints(&["FAIL sqrt(float)", "grown from 10.000 to 12.000"]);
    library(&folder, [5, 1000, 4]).run(GATE).exits(1).prints(&["from 3 of 256 to 4 of 256"]);
    folder.run(&update).exits(0);
    folder.run(GATE).exits(0);

    // An update also lowers a ceiling, and keeps those that did not run.
    library(&folder, [5, 10, 4]).run(GATE).exits(0);
    folder.run(&format!("{update} 'sqrt(double)'")).exits(0);
    library(&folder, [5, 1000, 4]).run(GATE).exits(1).prints(&["FAIL sqrt(double)", "1 failed"]);
}

#[test]
fn an_entry_passes_only_when_the_overloads_that_failed_have_run() {
    let folder = Folder::new();
    library(&folder, [0, 9, 0]).write("known.json", known(json!([{ "builtin": "sqrt" }])));
    // The file has no ceilings in the first iteration, and that of sqrt(double) in the second.
    for _ in 0..2 {
        let ran =
            folder.run(&format!("{GATE} 'sqrt(float)' --update-known-failures; {GATE}")).exits(0);
        assert!(!ran.stdout.contains("now passes"));
        folder.run(&format!("{GATE} --update-known-failures")).exits(0);
    }
    library(&folder, [0, 0, 0])
        .run(&format!("{GATE} 'sqrt(double)'"))
        .exits(0)
        .prints(&["now passes"]);
}

#[test]
fn a_builtin_that_is_gone_fails() {
    let (folder, update) = (Folder::new(), format!("{CHECK} --update-known-failures"));
    folder.example_library("", "").run(&update).exits(0);
    // `fabs` has a known failure, and `sqrt` has passed.
    for name in ["fabs", "sqrt"] {
        folder.example_library(&format!("_cl_{name}"), "other");
        let gone = format!("FAIL {name}(float) on x86-128 is gone");
        folder.run(&format!("{CHECK} --report out")).exits(1).prints(&[&gone, ", 1 failed"]);
        assert!(folder.read("out/junit.xml").contains(&gone));
        folder.run(&format!("{CHECK} fmax")).exits(0);
    }
    let shards =
        format!("for i in 1 2; do {CHECK} --shard $i/2 --report $i >/dev/null || true; done");
    folder.run(&format!("{shards}; clforge report --merge 1 2")).exits(1).prints(&[", 1 failed"]);
    folder.run(&update).exits(0);
    folder.run(CHECK).exits(0);
}

#[test]
fn a_file_of_version_1_opens_and_an_update_gives_it_ceilings() {
    let folder = Folder::new();
    let entries = json!([
        { "builtin": "sqrt", "device": "x86-128", "kind": "error", "reason": "the root is estimated" },
        { "builtin": "ab?" },
    ]);
    folder.write("known.json", known(entries));
    library(&folder, [5, 5, 3]).run(GATE).exits(0).prints(&["no ceiling: the known failure sqrt"]);
    folder
        .small_library()
        .run(&GATE.replace("lib.bc", "fabs.bc"))
        .exits(1)
        .prints(&["FAIL sqrt on"]);

    folder.run(&format!("{GATE} --update-known-failures")).exits(0);
    let file: Value = serde_json::from_str(&folder.read("known.json")).unwrap();
    assert_eq!(file["version"], 2);
    assert_eq!(file["failures"][0]["reason"], "the root is estimated");
    assert_eq!(file["failures"][1]["ceilings"]["abs(uchar)"]["wrong"]["count"], 3);
    library(&folder, [50, 5, 30]).run(GATE).exits(1).prints(&[", 2 failed"]);
}
