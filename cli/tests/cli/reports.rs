//! JUnit files, and what has become worse from one report to another.

use serde_json::{Value, json};

use crate::support::{CASE, Folder};

const CHECK: &str = "clforge check --library small.bc --inlining on --samples 500";

#[test]
fn junit_tells_passes_failures_and_known_ones_apart_and_keeps_text_as_text() {
    let (folder, name) = (Folder::new(), "</testcase><a b=\"&amp;\"> ]]>");
    let known = json!({ "format": "clforge-known-failures", "version": 1, "failures": [{ "builtin": "fabs", "reason": name }] });
    folder.example_library("", "").write("known.json", known.to_string());
    folder.run(&format!("{CHECK} --known-failures known.json --report out")).exits(1);
    folder.write("k.cl", CASE.replace("doubles", &format!("{name}\u{1}")));
    folder.run("clforge diff k.cl --device x86-128 --device x86-256 --report out").exits(0);

    let text = folder.read("out/junit.xml");
    let xml = roxmltree::Document::parse(&text).unwrap();
    let cases = xml.descendants().filter(|node| node.has_tag_name("testcase")).map(|case| {
        let status = case
            .children()
            .find(|node| node.has_tag_name("failure") || node.has_tag_name("skipped"));
        (
            case.attribute("name").unwrap(),
            status.map(|node| (node.tag_name().name(), node.attribute("message").unwrap())),
        )
    });
    let expected = [
        ("fabs(float)", Some(("skipped", &*format!("a known failure: {name}")))),
        ("fmax(float, float)", Some(("failure", "the result must be a number"))),
        ("sqrt(float)", None),
        (name, None),
    ];
    assert_eq!(Vec::from_iter(cases), expected);
}

fn regressions(folder: &Folder, reports: &str, status: i32) -> Vec<String> {
    let found = folder.run(&format!("clforge report --json {reports}")).exits(status).json();
    let line = |each: &Value| ["area", "name"].map(|key| each[key].as_str().unwrap()).join(": ");
    found["regressions"].as_array().unwrap().iter().map(line).collect()
}

#[test]
fn regressions_in_accuracy_bits_and_coverage() {
    let folder = Folder::new();
    folder.example_library("", "").run(&format!("{CHECK} --report old")).exits(1);
    assert!(regressions(&folder, "old old/check.json", 0).is_empty());
    // The rough square root stays within the specification's 3 ULP.
    let rough = "x > 0 && x < 9 ? as_float(as_int(__builtin_sqrtf(x)) + 1) : __builtin_sqrtf(x)";
    for (from, to, expected) in [
        ("__builtin_sqrtf(x)", rough, &["accuracy: sqrt(float)", "bits: sqrt(float)"][..]),
        ("_cl_sqrt", "other", &["coverage: sqrt(float)"]),
    ] {
        folder.example_library(from, to).run(&format!("{CHECK} --report new")).exits(1);
        assert_eq!(regressions(&folder, "old new", 1), expected);
    }
    assert!(regressions(&folder, "new old", 0).is_empty());
    folder.run("clforge report old bin").refuses(&["bin has no check.json"]);
}

#[test]
fn a_fixed_bug_is_no_regression_unless_another_comes_with_it() {
    let folder = Folder::new();
    let report = |name: &str, abs: &str, steps: u32| {
        let source = format!(
            "BUILTIN uchar _cl_abs(uchar x) {{ return {abs}; }}
             BUILTIN float _cl_sqrt(float x) {{
               float y = __builtin_sqrtf(x); return x > 1 && x < 9 ? as_float(as_int(y) + {steps}) : y;
             }}"
        );
        folder.builtins(&source).run(&format!("{} --report {name}", CHECK.replace("small", "lib")));
    };
    report("bad", "x < 9 ? 99 : x", 100);
    report("better", "x < 3 ? 99 : x", 10);
    report("right", "x", 0);
    report("mixed", "x < 20 ? 99 : x", 0);
    for reports in ["bad better", "bad right"] {
        let ran = folder.run(&format!("clforge report {reports}")).exits(0);
        ran.prints(&["better: abs(uchar)", "better: sqrt(float)", "regressions: 0"]);
    }
    assert_eq!(regressions(&folder, "bad mixed", 1), ["accuracy: abs(uchar)", "bits: abs(uchar)"]);
}

#[test]
fn reports_whose_errors_cannot_be_compared_do_not_pass() {
    let folder = Folder::new();
    folder.example_library("", "");
    for (name, options) in [("old", ""), ("seed", "--seed 2"), ("flushing", "--flush-to-zero")] {
        folder.run(&format!("{CHECK} sqrt {options} --report {name}")).exits(0);
    }
    for new in ["seed", "flushing"] {
        folder.run(&format!("clforge report old {new}")).refuses(&["no error could be compared"]);
    }
    for device in ["x86-128", "x86-256"] {
        let bench =
            json!({ "format": "clforge-bench", "version": 1, "device": device, "rows": [] });
        folder.write(&format!("{device}/bench.json"), bench.to_string());
    }
    folder.run("clforge report x86-128 x86-256").refuses(&["no time could be compared"]);
}

#[test]
fn a_slower_kernel_is_a_regression() {
    let folder = Folder::new();
    folder.run("clforge bench --kernels grey_edges --report old").exits(0);
    assert!(folder.read("old/index.html").contains("image, kernel"));
    let mut bench: serde_json::Value =
        serde_json::from_str(&folder.read("old/bench.json")).unwrap();
    let name = bench["rows"][0]["kernel"].as_str().unwrap().to_owned();
    bench["rows"][0]["ns"] = json!(2.0 * bench["rows"][0]["ns"].as_f64().unwrap());
    folder.write("slower/bench.json", bench.to_string());
    folder
        .run("clforge report old slower --slower 50")
        .exits(1)
        .prints(&["100 % slower", &format!("clforge bench --kernels {name}")]);
}

#[test]
fn a_slower_builtin_is_a_regression_and_a_slower_machine_is_none() {
    let folder = Folder::new();
    for (name, ours, peer) in [("old", 1.0, 2.0), ("slower", 1.5, 2.0), ("elsewhere", 2.0, 4.0)] {
        let [scalar, sleef] = [ours, peer].map(|ns| json!({ "ns": ns, "worst_ulp": 0.5 }));
        let row = json!({ "builtin": "sin", "type": "float", "scalar": scalar, "sleef": sleef });
        let bench =
            json!({ "format": "clforge-bench", "version": 1, "device": "x86-256", "rows": [row] });
        folder.write(&format!("{name}/bench.json"), bench.to_string());
    }
    assert_eq!(regressions(&folder, "old slower", 1), ["speed: sin (float, scalar)"]);
    assert!(regressions(&folder, "old slower --slower 60", 0).is_empty());
    assert!(regressions(&folder, "old elsewhere", 0).is_empty());
}

#[test]
fn an_index_links_to_each_report_with_its_verdict() {
    let folder = Folder::new();
    folder.example_library("", "").run(&format!("{CHECK} sqrt --report 'all/a #<b>'")).exits(0);
    folder.run("clforge report --index all").exits(0).prints(&["1 passed, 0 failed"]);
    folder.run(&format!("{CHECK} --report all/bad")).exits(1);
    folder.write("all/notes/text", "").run("rm all/bad/index.html").exits(0);

    let index = folder.run("clforge report --index all --json").exits(1).json();
    let entries = index["reports"].as_array().unwrap().iter();
    let verdicts = Vec::from_iter(entries.map(|each| json!([each["name"], each["passed"]])));
    assert_eq!(verdicts, [json!(["a #<b>", true]), json!(["bad", false])]);
    let page = folder.read("all/index.html");
    assert!(page.contains(r#"<a href="a%20%23%3Cb%3E/index.html">a #&lt;b&gt;</a>"#), "{page}");
    assert!(folder.read("all/bad/index.html").contains("fmax"));

    folder.run("clforge report --index all/bad").refuses(&["a report of its own"]);
    folder.run("clforge report --index all/notes").refuses(&["no folder of reports"]);
}
