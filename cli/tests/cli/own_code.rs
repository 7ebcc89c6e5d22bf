//! `check --library` judges a library on its own code, and says whose code ran.

use clforge_compiler::LibraryFile;

use crate::support::{DIST, Folder};

const CHECK: &str = "clforge check --library lib.bc --samples 200 --inlining on";
const FABS: &str = "BUILTIN float _cl_fabs(float x) { return __builtin_fabsf(x); }";

/// A folder whose `lib.bc` has a right `fabs` and `source`.
fn library(source: &str) -> Folder {
    let folder = Folder::new();
    folder.builtins(&format!("{FABS}\n{source}"));
    folder
}

#[test]
fn a_builtin_that_calls_one_that_the_library_lacks_fails_to_link() {
    for source in [
        "BUILTIN float _cl_floor(float); BUILTIN float _cl_ceil(float x) { return -_cl_floor(-x); }",
        "BUILTIN float floor(float); BUILTIN float _cl_ceil(float x) { return -floor(-x); }",
        "BUILTIN float _cl_floor(float);
         __attribute__((noinline)) float helper(float x) { return _cl_floor(x); }
         float other(float) __attribute__((alias(\"helper\")));
         BUILTIN float _cl_ceil(float x) { return -other(-x); }",
    ] {
        library(source).run(CHECK).exits(1).prints(&[
            "FAIL ceil(float)",
            "it calls floor(float), which the library does not define",
            "1 passed, 1 failed",
        ]);
    }
}

#[test]
fn a_builtin_may_call_another_of_the_library_by_either_name() {
    let source = "BUILTIN float _cl_floor(float x) { return __builtin_floorf(x); }
        BUILTIN float floor(float); BUILTIN float _cl_ceil(float x) { return -floor(-x); }";
    library(source)
        .run(CHECK)
        .exits(0)
        .prints(&["code on x86-128: the library lib.bc", "3 passed"]);
}

#[test]
fn clforges_builtin_never_runs_in_place_of_the_librarys() {
    // No program can link a `static` builtin.
    library("static BUILTIN __attribute__((used)) float floor(float x) { return 7; }")
        .run(&format!("{CHECK} 'floor(float)'"))
        .refuses(&["the library does not define it"]);
    // A direct call is of the `_cl_` name.
    library("BUILTIN float floor(float x) { return 7; }")
        .run("clforge check --library lib.bc --samples 200 --inlining direct")
        .exits(0)
        .prints(&["skipped floor(float)", "under a _cl_ name", "1 passed, 0 failed, 1 skipped"]);
}

/// A kernel's calls of `exp(float)` are widened to vector overloads, which this library does not have.
#[test]
fn a_part_of_clforges_library_is_not_widened_into_the_rest() {
    let folder = Folder::new();
    folder.builtins("BUILTIN float _cl_exp(float x) { return -7; }");
    let mark = "clang-22 -w -S -emit-llvm lib.bc -o lib.ll
        printf '%s\\n' '!clforge.target = !{!99}' '!99 = !{!\"x86-128\"}' >>lib.ll
        clang-22 -w -c -emit-llvm lib.ll -o lib.bc";
    folder.run(mark).exits(0);
    let report = folder.run(&format!("{CHECK} --json")).exits(1).json();
    let failures = report["failures"].as_array().unwrap().iter();
    let wrong: u64 = failures.map(|each| each["count"].as_u64().unwrap()).sum();
    assert_eq!(report["outcomes"][0]["accuracy"], "fail");
    assert_eq!(report["outcomes"][0]["results"], wrong);
}

#[test]
fn the_library_as_shipped_is_complete() {
    for file in ["x86-256/spir.bc", "aarch64/builtins.bc"] {
        assert!(LibraryFile::open(&DIST.join(file)).unwrap().summary.is_complete, "{file}");
    }
}

#[test]
fn what_needs_the_librarys_own_runtime_is_listed_as_skipped() {
    let source = "BUILTIN size_t _cl_get_global_id(uint d) { return 7; }
        BUILTIN void _cl_mem_fence(uint);
        BUILTIN int _cl_atomic_inc(volatile global int *p) { _cl_mem_fence(0); return (*p)++; }";
    library(source).run(CHECK).exits(0).prints(&[
        "skipped get_global_id(uint): the library's work-item functions need its own runtime",
        "it calls mem_fence(uint), which the library leaves to a runtime",
        "1 passed, 0 failed, 2 skipped",
    ]);
    Folder::new()
        .builtins("BUILTIN size_t _cl_get_global_id(uint d) { return 7; }")
        .run(CHECK)
        .refuses(&["only builtins that need its own runtime, such as get_global_id"]);
}
