//! The nightly script's own logic, on a short list of checks.

use libtest_mimic::Trial;

use crate::support::Folder;
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("nightly::shards_merge_and_a_regression_fails", run),
        trial("nightly::one_shard_checks_each_archive", ship),
    ]
}

/// A mock of `make dist`, which writes five archives. The library of `c` does not match its checksum.
const MAKE: &str = r#"#!/bin/bash -e
    for word; do [[ $word != DIST=* ]] || dist=${word#*=}; done
    for name in a b c d e; do
      mkdir -p "$dist/$name" && cd "$dist/$name"
      echo $name >spir.bc && sha256sum spir.bc >SHA256SUMS
      [[ $name != c ]] || echo damaged >spir.bc
      tar -C .. -czf ../$name.tar.gz $name
    done
    cd .. && sha256sum *.tar.gz >SHA256SUMS"#;

/// A mock of `clforge check`, which lists the contents of the libraries that it gets, and fails that of `d`.
const CHECK: &str = r#"#!/bin/bash -e
    while [[ $1 != --library ]]; do shift; done
    cat "$2" >>checked
    [[ $(cat "$2") != d ]] || { echo "FAIL sin(float)" && exit 1; }"#;

fn ship() -> Result<(), Skip> {
    let folder = Folder::new();
    folder.write("bin/make", MAKE).write("bin/mock", CHECK).run("chmod +x bin/make bin/mock");
    let shard = |index: u32| {
        folder.run(&format!(
            "CLFORGE=mock \"$REPOSITORY/ci/nightly\" --out out --shard {index}/4 ship"
        ))
    };
    shard(1).exits(0);
    assert_eq!(folder.read("checked"), "a\ne\n");
    shard(2).exits(0);
    shard(3).exits(1).prints(&["failed: check c.tar.gz"]);
    shard(4).exits(1).prints(&["failed: check d.tar.gz\n  FAIL sin(float)"]);
    assert_eq!(folder.read("checked"), "a\ne\nb\nd\n");
    folder.run("cd out/archives; sha256sum --check SHA256SUMS").exits(0).prints(&["e.tar.gz: OK"]);
    Ok(())
}

fn run() -> Result<(), Skip> {
    let folder = Folder::new();
    let list = "# Two small ones.\n\nsmall all --library small.bc sqrt --samples 300\nown all abs(int?) clz(*4) --seed 1 --device NATIVE --inlining on\nabsent none sin\n";
    folder.example_library("", "").write("list", list);
    let nightly = |words: &str| {
        folder.run(&format!(
            "CLFORGE=clforge \"$REPOSITORY/ci/nightly\" --checks list --seed 7 {words}"
        ))
    };
    nightly("--out old --shard 1/2 checks merge")
        .exits(1)
        .prints(&["failed: merge small", "failed: merge own"]);
    nightly("--out old --shard 2/2 checks merge").exits(0);
    nightly("--out new --last old --beside old checks merge compare")
        .exits(0)
        .prints(&["regressions: 0", "the digests of 12 overloads"]);

    nightly("--out new --last old --seed 8 checks merge compare")
        .exits(0)
        .prints(&["skipped its errors and bits"]);

    nightly("--smoke --out smoke checks merge page").exits(0).prints(&["own     pass"]);
    assert!(folder.read("smoke/reports/index.html").contains("own/index.html"));
    assert!(folder.read("smoke/reports/own/check.json").contains(r#""quick":true"#));
    assert!(folder.read("smoke/steps.tsv").starts_with("check small\t"));

    let rough = "x > 0 && x < 9 ? as_float(as_int(__builtin_sqrtf(x)) + 1) : __builtin_sqrtf(x)";
    folder.example_library("__builtin_sqrtf(x)", rough);
    nightly("--out new --last old --beside old checks merge compare").exits(1).prints(&[
        "failed: compare small with old\n  accuracy: sqrt(float)",
        "failed: compare the digests of small\n  bits: sqrt(float)",
    ]);
    nightly("--out new --last old checks merge compare keep").exits(1);
    assert!(!folder.path("new/last").exists());

    // Each CPU is compared with its own last benchmark, however many runs ago that was.
    let timed = |cpu: &str, ns: u32| {
        let row = format!(r#"{{"group":"whole","kernel":"blur","ns":{ns},"intel":{{"ns":10}}}}"#);
        let text = format!(
            r#"{{"format":"clforge-bench-kernels","version":1,"device":"x86-256","rows":[{row}]}}"#
        );
        folder.run("rm -rf times/reports").exits(0);
        folder.write(&format!("times/reports/bench-kernels-{cpu}/bench.json"), text);
        nightly("--out times compare keep")
    };
    timed("a", 10).exits(0).prints(&["there is none"]);
    timed("b", 30).exits(0).prints(&["skipped bench-kernels-a"]);
    timed("a", 20).exits(1).prints(&["blur (whole, kernel)", "100 % slower beside the peers"]);
    nightly("--out new nonsense").refuses(&["no stage"]);
    nightly("--out new --shard 5/4 ship").refuses(&["a shard is I/N"]);
    Ok(())
}
