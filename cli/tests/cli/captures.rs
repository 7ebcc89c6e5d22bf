//! `clforge capture` records a program, and `extract`, `diff` and `sanitize` work on the record.

use std::fs;

use crate::support::Folder;
use crate::undefined::says;

const TWO_DEVICES: &str = "--device x86-256 --device x86-128";

fn with_program() -> Folder {
    let folder = Folder::new();
    folder.recorded_program();
    folder
}

fn numbers(folder: &Folder, capture: &str) -> Vec<u64> {
    let launches = folder.run(&format!("clforge extract {capture} --json")).exits(0).json();
    launches.as_array().unwrap().iter().map(|it| it["number"].as_u64().unwrap()).collect()
}

#[test]
fn a_launch_with_every_kind_of_argument_becomes_a_case_file() {
    let folder = with_program();
    assert_eq!(folder.run("clforge capture --out c -- ./program every").exits(0).stdout, "11321\n");
    folder
        .run("rm -r include; mv c moved; clforge sanitize moved")
        .exits(0)
        .prints(&["0 errors in 1 launch"]);
    folder.run(&format!("clforge diff moved {TWO_DEVICES}")).exits(0).prints(&["the same bits"]);
    folder
        .run("clforge extract moved --out k.cl; rm -r moved; clforge run k.cl --device aarch64")
        .exits(0);
    assert!(folder.read("k.cl").contains("10000 11321"));
    folder.run("sed -i 's/ADDED 1000/ADDED 1001/' k.cl; clforge run k.cl").exits(1);
}

#[test]
fn shared_memory_is_replayed_with_the_pointers_that_it_holds() {
    let folder = with_program();
    folder.run("for c in a b; do clforge capture --out $c -- ./program shared; done").exits(0);
    folder.run("clforge sanitize a").exits(0).prints(&["0 errors in 2 launches"]);
    folder
        .run(&format!("clforge diff a {TWO_DEVICES} --device aarch64"))
        .exits(0)
        .prints(&["a: the same bits"]);
    folder.run("clforge diff a b").exits(0).prints(&["launches with the same bits: 2"]);
    folder.run("clforge extract a --launch 2 --out k.cl").refuses(&["pointers to shared memory"]);
    folder.run("SYSTEM=1 clforge sanitize -- ./program shared").prints(&[
        "launch 3 (k)",
        "memory that no OpenCL call has allocated",
        "0 errors",
    ]);
    let report = folder.run("FAULTY=1 clforge sanitize --json -- ./program shared").exits(1).json();
    let findings = report["kernels"][0]["findings"].as_array().unwrap();
    let found =
        Vec::from_iter(findings.iter().map(|it| format!("{} {}", it["launch"], it["offset"])));
    assert_eq!(found, [r#""launch 3 (k)" 8"#, r#""launch 4 (k)" 12"#], "{report:#}");
}

#[test]
fn a_linked_program_becomes_a_case_file_with_bitcode() {
    let folder = with_program();
    folder
        .run("clforge capture --out c -- ./program linked; clforge extract c --out k.cl; rm -r c")
        .exits(0);
    folder.run("clforge run k.cl").exits(0).prints(&["1 passed"]);
    assert!(folder.read("k.cl").contains("arg_out: 0 buffer int[1] 7"));
}

#[test]
fn diff_explains_the_first_launch_that_differs_in_the_type_that_is_stored() {
    let folder = with_program();
    folder.run("clforge capture --out c -- ./program fused").exits(0);
    let report = folder
        .run(&format!("clforge diff c {TWO_DEVICES} --launch 1-2 --json --report r"))
        .exits(0)
        .json();
    let first = &report["comparisons"][0];
    assert_eq!([&first["name"], &first["verdict"]], ["launch 2 (k)", "allowed"]);
    assert_eq!([&report["same_launches"], &first["pairs"][0]["outputs"][0]["values"]], [1, 1]);
    says(&first["pairs"][0]["first"]["place"], "program.cl:2:");
    assert!(folder.read("r/index.html").contains("launch 2 (k)"));
    folder
        .run(&format!("clforge diff c {TWO_DEVICES}"))
        .exits(0)
        .prints(&["launch 3 (k): different, as the specification allows"]);
    folder
        .run(&format!("clforge diff c {TWO_DEVICES} --reproducible"))
        .exits(0)
        .prints(&["c: the same bits"]);
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "the driver has no target without FMA here")]
fn two_captures_part_at_other_outputs_or_at_another_launch() {
    let folder = with_program();
    for (name, setting) in
        [("a", "CLFORGE_TARGET=x86-256"), ("b", "CLFORGE_TARGET=x86-128"), ("c", "WIDER=1")]
    {
        folder.run(&format!("{setting} clforge capture --out {name} -- ./program fused")).exits(0);
    }
    let diff = |captures| folder.run(&format!("clforge diff {captures} {TWO_DEVICES}"));
    diff("a a").exits(0).prints(&["launches with the same bits: 3"]);
    diff("a b").exits(0).prints(&["launch 2 (k)", "the launch gave other outputs", "contraction"]);
    diff("a c")
        .exits(1)
        .prints(&["launch 1 (k)", "the global size [1] in one and [2] in the other"]);
}

#[test]
fn what_no_one_has_written_is_followed_through_the_launches_of_a_running_program() {
    let report =
        with_program().run("clforge sanitize --json -- ./program unwritten").exits(1).json();
    let [finding] = &report["kernels"][0]["findings"].as_array().unwrap()[..] else {
        panic!("{report:#}")
    };
    assert_eq!([&finding["launch"], &finding["lines"][0][1]], ["launch 2 (k)", "p[1] = p[3]; }"]);
    assert_eq!(finding["offset"], 12);
    assert!(!finding["place"].as_str().unwrap().starts_with('/'), "{finding}");
}

#[test]
fn child_processes_share_the_numbers_and_the_contents() {
    let folder = with_program();
    folder.run("clforge capture --out one -- ./program fused").exits(0);
    folder
        .run("clforge capture --out two -- sh -c './program fused & ./program fused; wait'")
        .exits(0);
    assert_eq!(numbers(&folder, "two"), [1, 2, 3, 4, 5, 6]);
    let files = |name| fs::read_dir(folder.path(name)).unwrap().count();
    assert_eq!(files("one/contents"), files("two/contents"));
    folder.run("clforge capture --out some --launch 1,3 --kernel 'k*' -- ./program fused").exits(0);
    assert_eq!(numbers(&folder, "some"), [1, 3]);
}

#[test]
fn a_crash_the_limit_and_a_user_event_leave_a_capture_that_opens() {
    let folder = with_program();
    let ran = folder.run("clforge capture --out crash -- ./program crash").exits(0);
    assert!(ran.stderr.contains("SIGSEGV"), "{}", ran.stderr);
    folder.run("clforge sanitize crash").exits(1).prints(&["out of bounds"]);

    let ran = folder
        .run("clforge capture --out large --limit 3 -- ./program large")
        .exits(0)
        .prints(&["done"]);
    assert!(
        ran.stderr.contains("limit of 3 MiB") && numbers(&folder, "large").len() < 8,
        "{}",
        ran.stderr
    );
    folder.run("clforge sanitize large").refuses(&["the recording stopped"]);

    folder.run("timeout 600 clforge capture --out gated -- ./program gated").exits(0);
    folder.run("clforge extract gated --out k.cl; clforge run k.cl").exits(0);
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    let folder = with_program();
    folder.run("clforge capture --out none -- ./absent").refuses(&["cannot run ./absent"]);
    folder.run("clforge capture --out none -- true").refuses(&["no launch was recorded"]);
    folder.run("clforge capture --out include -- true").refuses(&["not empty"]);
    folder.run("clforge sanitize include").refuses(&["capture.json"]);
    folder.run("clforge capture --out c -- ./program fused").exits(0);
    folder.run("clforge extract c --out k.cl").refuses(&["one launch"]);
    folder.run("clforge diff c --kernel other").refuses(&["no such launch"]);
    // A process that is ended may leave half a line.
    folder.run("printf '\\n{\"launch\":{\"num' >>c/log.jsonl; clforge sanitize c").exits(0);
    folder
        .run("for f in c/contents/*; do echo >$f; done; clforge sanitize c")
        .refuses(&["c/contents/"]);
    folder
        .run("sed -i 's/\"version\": 1/\"version\": 9/' c/capture.json; clforge diff c")
        .refuses(&["version 9"]);
}
