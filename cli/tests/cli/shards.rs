//! A check in shards, and one check on two machines.

use serde_json::{Value, json};

use crate::support::Folder;

/// Options that give each math builtin three jobs, so that it is spread over several shards.
const LONG: &str = "--samples 2200000 --inlining on";

/// Runs a check in `count` shards, and requires their merge to equal the report of the whole check. Gives their reports.
fn in_shards(folder: &Folder, check: &str, count: usize, status: i32) -> Vec<Value> {
    let whole = folder.run(&format!("clforge check {check} --report whole")).exits(status);
    let shard = |index| {
        folder
            .run(&format!("clforge check {check} --shard {index}/{count} --report s{index} --json"))
            .json()
    };
    let shards = Vec::from_iter((1..=count).map(shard));
    let merged = folder.run("clforge report --merge $(ls -dr s[0-9]) --out merged").exits(status);
    assert_eq!(merged.stdout, whole.stdout);
    folder.run("diff -r whole merged").exits(0);
    shards
}

fn results(report: &Value) -> u64 {
    report["outcomes"]
        .as_array()
        .unwrap()
        .iter()
        .map(|each| each["results"].as_u64().unwrap())
        .sum()
}

#[test]
fn merged_shards_are_the_whole_check() {
    let check = format!(
        "'floor(float8)' 'abs(*4)' 'vload2(*, *global*)' --device x86-128 --device x86-256 {LONG}"
    );
    let shards = in_shards(&Folder::new(), &check, 3, 0);
    let counts =
        Vec::from_iter(shards.iter().map(|shard| shard["outcomes"].as_array().unwrap().len()));
    assert!(counts.iter().max().unwrap() - counts.iter().min().unwrap() <= 2, "{counts:?}");
    assert!(shards.iter().all(|shard| shard["outcomes"][0]["builtin"] == "floor(float8)"));
}

#[test]
fn shards_from_unlike_machines_merge_and_keep_their_evidence() {
    let folder = Folder::new();
    let check = format!("clforge check 'floor(float8)' 'abs(*4)' --device aarch64 {LONG}");
    folder.run(&format!("{check} --shard 1/2 --report a; {check} --shard 2/2 --report b")).exits(0);
    let as_if = |evidence: &str| {
        let edit = format!(r#"s/"evidence":"[a-z]*"/"evidence":"{evidence}"/g"#);
        folder.run(&format!(
            "sed '{edit}' b/check.json >b.json; clforge report --merge a b.json --json"
        ))
    };
    let [first, merged] =
        [folder.run("clforge report a --json").json(), as_if("abi-only").exits(0).json()];
    assert_eq!(merged["devices"][0]["evidence"], "abi-only");
    assert!(merged["devices"][0]["code"].as_str().unwrap().ends_with("in 1 of 2 shards"));
    for outcome in merged["outcomes"].as_array().unwrap() {
        let is_only_in_first = outcome["builtin"] != "floor(float8)"
            && first["outcomes"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["builtin"] == outcome["builtin"]);
        assert_eq!(outcome["evidence"] != "abi-only", is_only_in_first, "{outcome}");
    }
    as_if("skipped").refuses(&["different devices that run"]);
}

#[test]
fn one_sweep_is_split_evenly_and_held_to_its_record_when_merged() {
    let folder = Folder::new();
    folder.run("mkdir records; cp \"$REPOSITORY/kernel-lib/accuracy/fabs.json\" records").exits(0);
    let mut record: Value = serde_json::from_str(&folder.read("records/fabs.json")).unwrap();
    record["types"]["float"]["method"] =
        json!({ "kind": "sampled", "samples": 4_190_000, "seed": 1 });
    folder.write("records/fabs.json", record.to_string());
    let check = "'fabs(float8)' --device x86-128 --inlining on --samples 4190000 --against records --digest-only";
    let shards = in_shards(&folder, check, 2, 1);
    assert!(shards.iter().all(|shard| shard["failures"] == json!([])));
    assert!(results(&shards[0]).abs_diff(results(&shards[1])) < results(&shards[0]) / 100);
    folder
        .run("clforge report merged")
        .exits(1)
        .prints(&["the digest of its results is not the recorded one"]);
}

#[test]
fn failures_and_known_ones_merge_and_a_shard_may_have_no_work() {
    let folder = Folder::new();
    let entries = ["fabs", "sqrt"].map(|builtin| json!({ "builtin": builtin, "reason": "old" }));
    let known = json!({ "format": "clforge-known-failures", "version": 1, "failures": entries });
    folder.example_library("", "").write("known.json", known.to_string());
    let check = "--library small.bc --inlining on --samples 1100000 --known-failures known.json";
    let shards = in_shards(&folder, check, 7, 1);
    assert_eq!(results(&shards[6]), 0);
    folder
        .run("clforge report merged")
        .prints(&["now passes: the known failure sqrt", "1 are known and 1 are new"]);
}

#[test]
fn a_missing_repeated_or_mismatched_shard_is_an_error() {
    let folder = Folder::new();
    let check = "clforge check --library small.bc fabs sqrt --samples 50";
    folder
        .example_library("", "")
        .run(&format!("{check} --shard 1/2 --report a || true; {check} --shard 2/2 --report b"))
        .exits(0);
    folder.run("clforge report --merge a").refuses(&["1 of 2 are missing: 2/2"]);
    folder
        .run("clforge report --merge a b a/check.json")
        .refuses(&["a/check.json and a are both shard 1/2"]);
    for (options, words) in [
        ("--shard 2/3", "c is shard 2/3, and a is shard 1/2"),
        ("--shard 2/2 --seed 2", "different seeds"),
        ("--shard 2/2 --search", "different options"),
        ("--shard 2/2 --inlining on", "different builtins, modes or records"),
        ("--shard 2/2 fmax", "different builtins, modes or records"),
    ] {
        folder
            .run(&format!(
                "{check} {options} --report c || true; clforge report --merge a c --out m"
            ))
            .refuses(&[words]);
    }
    folder.example_library("x < 0", "x <= 0");
    folder
        .run(&format!("{check} --shard 2/2 --report c; clforge report --merge a c --out m"))
        .refuses(&["different libraries"]);
    assert!(!folder.path("m").exists());
}

#[test]
fn digests_are_compared_across_devices() {
    let folder = Folder::new();
    let check = |device, rest| {
        folder
            .run(&format!(
                "clforge check 'exp(float4)' 'mad(float, *' --device {device} --samples 500 {rest}"
            ))
            .exits(0)
    };
    check("x86-128", "--report x86");
    check("aarch64", "--report arm");
    folder.run("clforge report --digests x86 arm").exits(0).prints(&["the digests of 1 overloads"]);
    folder
        .run("sed 's/\"digest\":\"/&0/g' arm/check.json >other.json; clforge report --digests x86 other.json")
        .exits(1)
        .prints(&["bits: exp(float4) on aarch64"]);
    check("aarch64", "--report arm 'abs(int)'");
    folder.run("clforge report --digests x86 arm").exits(1).prints(&["coverage: abs(int)"]);
    check("aarch64", "--report arm --seed 2");
    folder.run("clforge report --digests x86 arm").refuses(&["other seeds"]);
}
