//! `clforge run` and `clforge diff` pass only what they have compared, and say whose code ran.

use serde_json::json;

use crate::support::{CASE, Folder};

#[test]
fn a_diff_with_nothing_to_compare_is_no_pass() {
    let folder = Folder::new();
    folder.write("k.cl", CASE).write("empty.cl", "").write("silent.cl", "kernel void k(int n) {}");
    let skipped = CASE.replace("[config]", "[config]\ndevice_regex: 128");
    let two = "--device x86-128 --device x86-256";
    for (arguments, reason) in [
        ("k.cl --device x86-128".into(), "needs two devices"),
        ("k.cl --device x86-128 --device x86-128".into(), "needs two devices"),
        (format!("skipped.cl {two}"), "needs two devices"),
        (format!("silent.cl --arg 1 --global 4 {two}"), "has no buffer"),
        (format!("empty.cl {two}"), "has no kernel"),
    ] {
        folder
            .write("skipped.cl", &skipped)
            .run(&format!("clforge diff {arguments}"))
            .refuses(&[reason]);
    }
}

#[test]
fn a_run_with_nothing_to_test_is_no_pass() {
    let folder = Folder::new();
    folder.write("good.cl", CASE);
    for text in ["", " \n", "// To do.\n#define N 4\n", "/*!\n[config]\nname: later\n!*/\n"] {
        folder.write("k.cl", text).run("clforge run k.cl good.cl").refuses(&["k.cl has no test"]);
    }
    folder.write("k.cl", CASE.replace("[config]", "[config]\ndevice_regex: ^Radeon"));
    folder.run("clforge run k.cl").refuses(&["every test was skipped"]);
    folder.run("clforge run k.cl good.cl").exits(0).prints(&["1 passed, 0 failed, 1 skipped"]);
    folder.write("k.cl", "int twice(int x) { return 2 * x; }").run("clforge run k.cl").exits(0);
}

/// The library has a complete `fabs`, and an `fdim` that calls an `fmax` that the library lacks.
fn with_library(expression: &str) -> Folder {
    let library = "BUILTIN float _cl_fmax(float x, float y);
        BUILTIN float _cl_fabs(float x) { return __builtin_fabsf(x); }
        BUILTIN float _cl_fdim(float x, float y) { return _cl_fmax(x - y, 0); }";
    let body = format!("float v = x[get_global_id(0)]; x[get_global_id(0)] = 2 * {expression}");
    let folder = Folder::new();
    folder.write("k.cl", CASE.replace("x[get_global_id(0)] *= 2", &body)).builtins(library);
    folder
}

const RUN: &str = "clforge run k.cl --library lib.bc";
const DIFF: &str = "clforge diff k.cl --library lib.bc --device x86-128 --device aarch64";

#[test]
fn reports_say_whose_builtins_ran() {
    let folder = with_library("fmin(fabs(v), 9.0f)");
    let words = "ran fabs(float) of lib.bc; clforge's fmin(float, float), which it lacks";
    folder.run(RUN).exits(0).prints(&[words]);
    folder
        .run(&format!("{DIFF} --report out"))
        .exits(0)
        .prints(&[words, "aarch64 ran clforge's builtins"]);
    assert!(folder.read("out/index.html").contains("fabs(float) of lib.bc"));

    let mixed = json!({
        "source": "library",
        "files": ["lib.bc"],
        "from_library": ["fabs(float)"],
        "incomplete": [],
        "from_clforge": ["fmin(float, float)"],
        "from_runtime": ["get_global_id(uint)"],
    });
    let report = folder.run(&format!("{RUN} --json")).json();
    assert_eq!(report["files"][0]["subtests"][0]["builtins"], mixed);
    let findings = folder.run(&format!("{DIFF} --json")).json();
    let runs = &findings["comparisons"][0]["runs"];
    assert_eq!(
        [&runs[0]["builtins"], &runs[1]["builtins"]],
        [&mixed, &json!({ "source": "clforge" })]
    );
}

#[test]
fn a_report_that_does_not_say_whose_builtins_ran_still_opens() {
    let folder = Folder::new();
    let diff = "clforge diff k.cl --device x86-128 --device x86-256 --json";
    let mut findings = folder.write("k.cl", CASE).run(diff).exits(0).json();
    assert_eq!(findings["version"], 1);
    for run in findings["comparisons"][0]["runs"].as_array_mut().unwrap() {
        run.as_object_mut().unwrap().remove("builtins").unwrap();
    }
    folder.write("old/diff.json", findings.to_string());
    folder.run("clforge report old").exits(0).prints(&["doubles: the same bits"]);
}

#[test]
fn a_library_does_not_pass_on_the_code_of_clforge() {
    for (expression, reason, borrowed) in [
        ("fmin(v, 9.0f)", "runs no code of the library", "clforge's fmin(float, float)"),
        (
            "fdim(v, 0.0f)",
            "fdim(float, float) calls what the library lacks",
            "clforge's fmax(float, float)",
        ),
    ] {
        let folder = with_library(expression);
        folder.run(RUN).exits(2).prints(&[reason, borrowed, "0 passed, 0 failed, 1 skipped"]);
        folder.run(DIFF).exits(2).prints(&[reason, borrowed, "NOT COMPARED"]);
    }
}

#[test]
fn a_small_difference_is_followed_behind_many_large_ones() {
    // The contractions fill more than one batch, and differ most. The library's fabs is one step off for one input.
    let source = "kernel void k(global float *out, global float *x) {
        size_t i = get_global_id(0); float sum = 0, square = x[i] * x[i];
        for (int n = 0; n < 40; n++) sum += x[i] * x[i] - square;
        out[i] = i == 3 ? fabs(1.5f * i) : sum; }";
    let library = "BUILTIN float _cl_fabs(float x) { return x + 0x1p-21f; }";
    let folder = Folder::new();
    folder.write("k.cl", source).builtins(library);
    folder
        .run(&format!("{DIFF} --arg out:8192 --arg random:8192"))
        .exits(1)
        .prints(&["NOT ALLOWED: fabs"]);
}
