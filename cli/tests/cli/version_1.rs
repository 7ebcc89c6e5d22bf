//! The files that the first release wrote still open, and today's documents have all the fields of that release's.
//!
//! `ci/fixtures` had that release write the files in `tests/version-1`. The tests of the benchmarks compare their fields
//! too, and the crates `replay` and `icd` have the bundle and the program binaries.

use clforge_bench::{
    Builds, Checks, Cost, GpuBenchmark, GpuRow, GpuSpeedup, Growth, GrowthRow, Sweep, Timing,
};
use serde_json::{Value, json};

use crate::support::{DIST, Folder, IS_X86, assert_has_released_fields, released, version_1};

/// The check that wrote `check/check.json` and `known-failures.json`.
const CHECK: &str = "clforge check --library small.bc --inlining on --samples 50";

/// A folder with a copy of the released files, and `small.bc`, the library with two bugs that they describe.
fn copy() -> Folder {
    let folder = Folder::new();
    folder.link("released", &version_1());
    folder
        .run("cp -r released/. .; clang-22 --target=x86_64-linux-gnu -O2 -emit-llvm -c small_library.cl -o small.bc")
        .exits(0);
    folder
}

/// `new`, less the fields that `old` does not have.
fn with_fields_of(old: &Value, mut new: Value) -> Value {
    match (old, &mut new) {
        (Value::Object(old), Value::Object(fields)) => {
            fields.retain(|key, _| old.contains_key(key));
            for (key, value) in fields {
                *value = with_fields_of(&old[key], value.take());
            }
        }
        (Value::Array(old), Value::Array(items)) => {
            for (old, item) in old.iter().zip(items) {
                *item = with_fields_of(old, item.take());
            }
        }
        _ => {}
    }
    new
}

/// Requires `document` to have every value of the released file with this name. It may have more fields.
#[track_caller]
fn assert_has_released_values(document: Value, name: &str) {
    let old = released(name);
    assert_eq!(with_fields_of(&old, document), old, "{name}");
}

/// A new result of x86 code, with the evidence level that it has on an x86 machine, where the released files were made.
fn as_on_x86(document: Value) -> Value {
    let level = if IS_X86 { "hardware" } else { "emulated" };
    document.to_string().replace(&format!("\"{level}\""), "\"hardware\"").parse().unwrap()
}

#[test]
fn a_check_report_opens_renders_and_compares_with_a_new_one() {
    let folder = copy();
    let opened = folder.run("clforge report check --json").exits(1).json();
    assert_has_released_values(opened, "check/check.json");
    folder.run("clforge report check --render").exits(1).prints(&[
        "FAIL fabs(float) on x86-128",
        "the zero has the wrong sign",
        "1 passed, 2 failed, 0 skipped",
    ]);
    assert_eq!(folder.read("check/junit.xml").matches("<failure").count(), 2);
    assert!(folder.read("check/index.html").contains("fmax(float, float)"));

    let new = folder.run(&format!("{CHECK} --report new --json")).exits(1).json();
    assert_has_released_values(as_on_x86(new), "check/check.json");
    folder.run("clforge report check new").exits(0).prints(&["regressions: 0"]);
}

#[test]
fn check_shards_merge_into_the_report_that_they_gave_then() {
    assert_ne!(released("shard-1/check.json")["sharding"]["sheets"], json!([]));
    let folder = copy();
    let merged = folder.run("clforge report --merge shard-2 shard-1 --json").exits(1).json();
    assert_has_released_values(merged, "merged/check.json");
    folder.run("clforge report --merge shard-1").refuses(&["1 of 2 are missing: 2/2"]);
}

#[test]
fn diff_reports_open_and_render() {
    let folder = copy();
    for (report, finding) in [
        ("diff", "kernel.cl:3:12"),
        ("diff-of-stray-write", "it writes 4 bytes at offset 16 of argument 0"),
    ] {
        let opened = folder.run(&format!("clforge report {report} --json")).exits(1).json();
        assert_has_released_values(opened, &format!("{report}/diff.json"));
        folder.run(&format!("clforge report {report} --render")).exits(1).prints(&[finding]);
        assert!(folder.read(&format!("{report}/index.html")).contains(finding));
    }
}

#[test]
fn a_benchmark_opens_and_shows_a_later_slowdown() {
    let (folder, mut benchmark) = (copy(), released("bench/bench.json"));
    let opened = folder.run("clforge report bench --json").exits(0).json();
    assert_eq!((&opened["device"], &opened["rows"][2]), (&benchmark["device"], &Value::Null));
    for row in 0..2 {
        assert_eq!(
            with_fields_of(&benchmark["rows"][row], opened["rows"][row].clone()),
            benchmark["rows"][row]
        );
    }

    let time = &mut benchmark["rows"][1]["wide"]["ns"];
    *time = json!(2.0 * time.as_f64().unwrap());
    folder.write("slower/bench.json", benchmark.to_string());
    folder
        .run("clforge report bench slower")
        .exits(1)
        .prints(&["speed: exp2 (double, 8 wide)", "regressions: 1"]);
}

#[test]
fn known_failures_excuse_what_they_list_and_nothing_else() {
    let (folder, check) = (copy(), format!("{CHECK} --known-failures known-failures.json"));
    folder.run(&check).exits(0).prints(&["2 are known and 0 are new"]);
    folder
        .example_library("__builtin_sqrtf(x)", "x")
        .run(&check)
        .exits(1)
        .prints(&["FAIL sqrt(float)", "2 are known and"]);
}

#[test]
fn accuracy_records_print_and_hold_a_check_to_their_digests() {
    let folder = copy();
    folder
        .run("clforge accuracy accuracy")
        .exits(0)
        .prints(&["| `exp` |  | 0.812 |  | `0x1.45d422p+6` |", "| `floor` | **exact** |"]);
    let check = "clforge check 'exp(float4)' 'floor(half4)' --device x86-256 --inlining on --samples 300 --against accuracy";
    let report = folder.run(&format!("{check} --json")).exits(0).json();
    for (index, name, ty) in [(0, "floor", "half"), (1, "exp", "float")] {
        let outcome = &report["outcomes"][index];
        let record = &released(&format!("accuracy/{name}.json"))["types"][ty];
        assert_eq!(outcome["same_bits"], "pass");
        assert_eq!(outcome["digest"], record["digest"]);
        assert_eq!(outcome["worst_ulp"], record["worst_ulp"]);
    }
    folder
        .run(&format!("sed -i 's/digest\": \"/&0/' accuracy/exp.json; {check}"))
        .exits(1)
        .prints(&["FAIL exp(float4)", "is not the recorded one"]);
}

#[test]
fn a_case_file_runs_and_gives_the_result_that_it_gave_then() {
    let (folder, run) = (copy(), "clforge run reproducer.cl --device x86-128");
    folder.run(run).exits(0).prints(&["1 passed, 0 failed, 0 skipped"]);
    let result = folder.run(&format!("{run} --library small.bc --json")).exits(1).json();
    assert_has_released_values(as_on_x86(result), "run.json");
}

#[test]
fn a_list_of_regressions_keeps_its_values() {
    let folder = copy();
    folder.run(&format!("{CHECK} sqrt --report passing")).exits(0);
    let regressions = folder.run("clforge report check passing --json").exits(1).json();
    assert_has_released_values(regressions, "regressions.json");
}

#[test]
fn the_manifest_and_the_coverage_keep_their_fields() {
    let folder = Folder::new();
    folder.link("dist", &DIST);
    let manifest = folder.run("cat dist/x86-256/manifest.json").json();
    assert_has_released_fields(&manifest, "manifest.json");
    // A runtime that defines the hooks of the first release can still link the library.
    assert_eq!(manifest["hooks"], released("manifest.json")["hooks"]);
    let coverage = folder.run("clforge coverage dist/x86-256/spir.bc --json").exits(0).json();
    assert_has_released_fields(&coverage, "coverage.json");
}

/// Requires the object to have each of the fields in a list that is separated by blanks.
#[track_caller]
fn assert_has_fields(object: &Value, names: &str) {
    let lost = Vec::from_iter(names.split(' ').filter(|&name| object.get(name).is_none()));
    assert_eq!(lost, [""; 0], "{object}");
}

/// These benchmarks take minutes, so the test serialises their results without running them.
#[test]
fn the_long_benchmarks_keep_their_fields() {
    let (format, version, device, cores) = ("", 1, "x86-256", 2);
    let builds = Builds {
        format,
        version,
        target: device,
        cores,
        cold_seconds: [1.0; 2],
        identical: true,
        edited: "math/exp.cl",
        edit_seconds: 1.0,
        peak_megabytes: 1,
    };
    assert_has_fields(
        &json!(builds),
        "format version target cores cold_seconds identical edited edit_seconds peak_megabytes",
    );
    let checks = Checks {
        format,
        version,
        device,
        cores,
        passed: true,
        outcomes: 1,
        library_seconds: 1.0,
        builtin: "sin",
        builtin_seconds: 1.0,
    };
    assert_has_fields(
        &json!(checks),
        "format version device cores passed outcomes library_seconds builtin builtin_seconds",
    );
    let sweep = Sweep {
        format,
        version,
        builtin: "exp",
        device,
        inputs: 1,
        passed: true,
        cores,
        seconds: 1.0,
        peak_megabytes: 1,
    };
    assert_has_fields(
        &json!(sweep),
        "format version builtin device inputs passed cores seconds peak_megabytes",
    );
    let cost = Cost { size: 1, seconds: 1.0, megabytes: 1 };
    let rows = vec![GrowthRow { what: "kernels", usual: cost, tenfold: cost, intel: None }];
    let growth = json!(Growth { format, version, device, through_driver: false, rows });
    assert_has_fields(&growth, "format version device rows");
    assert_has_fields(&growth["rows"][0], "what usual tenfold");
    assert_has_fields(&growth["rows"][0]["usual"], "size seconds megabytes");
}

/// Only a machine with an NVIDIA GPU writes this format, so the test serialises a result of its own.
#[test]
fn a_gpu_benchmark_keeps_its_fields_and_opens() {
    let timings = |times: [f64; 2]| times.map(|ns| Timing { ns, worst_ulp: 0.5 });
    let (streaming, chain) = (timings([1.0, 2.0]), timings([3.0, 4.0]));
    let benchmark = json!(GpuBenchmark {
        format: "clforge-bench-gpu",
        version: 1,
        gpu: "a GPU",
        driver: "1.0".into(),
        repeats: 1,
        rows: vec![GpuRow { builtin: "sin", r#type: "float", streaming, chain }],
        speedups: vec![GpuSpeedup { r#type: "float", builtins: 1, streaming: 2.0, chain: 1.3 }],
    });
    assert_has_fields(&benchmark, "format version gpu driver repeats rows speedups");
    assert_has_fields(&benchmark["rows"][0], "builtin type streaming chain");
    assert_has_fields(&benchmark["rows"][0]["chain"][0], "ns worst_ulp");
    assert_has_fields(&benchmark["speedups"][0], "type builtins streaming chain");
    Folder::new()
        .write("bench.json", benchmark.to_string())
        .run("clforge report bench.json")
        .exits(0)
        .prints(&["ns on a GPU", "1.0000", "NVIDIA 2.0000", "3.0000", "NVIDIA 4.0000"]);
}
