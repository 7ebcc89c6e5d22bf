//! The totals that `clforge check` prints match what it did.

use crate::support::Folder;

#[test]
fn the_failures_that_are_listed_are_those_that_are_counted() {
    // Each `fmin` is wrong in several ways, and each `abs` in one.
    let source = "#define BOTH(n) BUILTIN float##n _cl_fmin(float##n x, float##n y) { return x - y; } \\
          BUILTIN uint##n _cl_abs(int##n x) { return 0; } BUILTIN ulong##n _cl_abs(long##n x) { return 0; }
        BOTH(2) BOTH(3) BOTH(4) BOTH(8)";
    let folder = Folder::new();
    let check = "clforge check --library lib.bc --samples 100";
    for (patterns, listed, rest) in
        [("fmin", 8, "0 passed, 8 failed"), ("", 20, "and 4 more failed")]
    {
        let ran =
            folder.builtins(source).run(&format!("{check} {patterns}")).exits(1).prints(&[rest]);
        assert_eq!(ran.stdout.lines().filter(|line| line.starts_with("FAIL ")).count(), listed);
        assert!(ran.stdout.contains("It also breaks"));
        assert_eq!(ran.stdout.contains("0 passed, 24 failed"), patterns.is_empty());
    }
}

#[test]
fn it_says_how_many_inputs_it_tried() {
    // A call of `modf` has two results. The special values come on top of the samples.
    let patterns = "'modf(float, private float *)' 'abs(char)' --device x86-128 --inlining on";
    Folder::new()
        .run(&format!("clforge check {patterns} --samples 1000"))
        .exits(0)
        .prints(&["tried 256 to 1034 inputs on each overload, and 1290 in all"]);
}

#[test]
fn a_check_that_skips_everything_is_no_pass() {
    let folder = Folder::new();
    let check = "clforge check --library lib.bc --inlining direct";
    folder.builtins("BUILTIN float floor(float x) { return 7; }");
    for command in [&format!("{check} --report out"), "clforge report out"] {
        folder.run(command).prints(&["0 passed, 0 failed, 1 skipped"]).refuses(&["nothing ran"]);
    }
}
