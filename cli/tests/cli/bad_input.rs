//! An error in the input or the set-up gives exit status 2 and names its cause.

use std::fs;

use crate::support::{CASE, DIST, EMULATED, Folder};

const COMPILE: &str = "clforge compile --target x86-256 -o out.o";

#[test]
fn a_syntax_error() {
    let folder = Folder::new();
    folder.write("bad \"one\".cl", CASE.replace("*= 2;", "*= 2"));
    for command in [COMPILE, "clforge run"] {
        folder
            .run(&format!("{command} 'bad \"one\".cl'"))
            .refuses(&["bad \"one\".cl:12:", "expected ';'"]);
    }
    assert!(!folder.path("out.o").exists());
}

#[test]
fn a_private_variable_too_aligned_to_cross_a_barrier() {
    let source = "kernel void k(global ulong *out) { int a[4] __attribute__((aligned(512))); barrier(CLK_LOCAL_MEM_FENCE); *out = (ulong)a; }";
    Folder::new()
        .write("k.cl", source)
        .run(&format!("{COMPILE} k.cl"))
        .refuses(&["128-byte alignment"]);
}

#[test]
fn a_barrier_under_recursion() {
    let source = "void down(int n) { barrier(CLK_LOCAL_MEM_FENCE); if (n > 0) { down(n - 1); down(n - 2); } } kernel void k(int n) { down(n); }";
    Folder::new().write("k.cl", source).run(&format!("{COMPILE} k.cl")).refuses(&["recursion"]);
}

#[test]
fn a_missing_builtin() {
    let folder = Folder::new();
    folder.write(
        "lacking.cl",
        format!("{CASE}int mine(int); kernel void deep(global int *x) {{ *x = mine(1); }}"),
    );
    for command in [COMPILE, "clforge run"] {
        folder.run(&format!("{command} lacking.cl")).refuses(&["no definition of", "mine"]);
    }
    folder
        .write("typo.cl", CASE.replace("*= 2;", "= sine(*x);"))
        .run(&format!("{COMPILE} typo.cl"))
        .refuses(&["undeclared", "sine"]);
    folder
        .small_library()
        .run("clforge check --library fabs.bc sqrt")
        .refuses(&["sqrt", "does not define"]);
}

#[test]
fn truncated_or_damaged_bitcode() {
    let folder = Folder::new();
    folder
        .write("k.cl", CASE)
        .run("clang-22 --target=spir64 -O2 -c -emit-llvm k.cl -o k.bc")
        .exits(0);
    folder.run(&format!("{COMPILE} k.bc")).exits(0);
    let (kernel, library) =
        (fs::read(folder.path("k.bc")).unwrap(), fs::read(DIST.join("x86-256/spir.bc")).unwrap());
    for length in [0, 3, 40, kernel.len() / 8 * 4, kernel.len() / 2 + 1] {
        folder
            .write("cut.bc", &kernel[..length])
            .run(&format!("{COMPILE} cut.bc"))
            .refuses(&["cut.bc is not valid LLVM bitcode"]);
    }
    folder.write("cut.bc", &library[..library.len() / 8 * 4]);
    for command in ["clforge check", "clforge run k.cl", &format!("{COMPILE} k.cl")] {
        folder
            .run(&format!("{command} --library cut.bc"))
            .refuses(&["cut.bc is not valid LLVM bitcode"]);
    }
    folder
        .write("bad.ll", "define void @k( {")
        .run(&format!("{COMPILE} bad.ll"))
        .refuses(&["bad.ll is not valid LLVM IR"]);
}

#[test]
fn a_missing_or_wrong_clang() {
    let folder = Folder::new();
    folder.write("k.cl", CASE);
    for command in [
        "compile k.cl --target aarch64 -o k.o",
        "run k.cl",
        "build --out dist",
        "check sin",
        "bench sin",
    ] {
        folder
            .run(&format!("PATH=/nowhere CLFORGE_CLANG=clang-22 bin/clforge {command}"))
            .refuses(&["cannot find clang", "ci/setup"]);
    }
    folder.run("CLFORGE_CLANG=bash clforge run k.cl").refuses(&["is not clang 22"]);
    folder
        .run("CLFORGE_CLANG=/nowhere clforge devices")
        .exits(0)
        .prints(&["skipped", "cannot find clang"]);
}

#[test]
fn a_device_that_cannot_run_is_an_error_if_asked_for_and_else_a_skip() {
    let folder = Folder::new();
    let check = "export CLFORGE_QEMU{,_X86,_RISCV}=/nowhere; clforge check get_work_dim";
    folder.run(&format!("{check} --device {EMULATED}")).refuses(&["cannot find qemu-user"]);
    let report = folder.run(&format!("{check} --json")).exits(0).json();
    let (skipped, ran): (Vec<_>, Vec<_>) = report["devices"]
        .as_array()
        .unwrap()
        .iter()
        .partition(|each| each["evidence"] == "skipped");
    folder.run(check).exits(0).prints(&[
        &format!("skipped {EMULATED}: cannot find qemu-user"),
        "skipped riscv64: cannot find",
        &format!("\n{} passed, 0 failed, {} skipped", 2 * ran.len(), skipped.len()),
    ]);
    folder
        .run(&format!("clforge bench --device {EMULATED}"))
        .refuses(&[&format!("{EMULATED} is emulated")]);
}

#[test]
fn files_and_names_that_are_wrong() {
    let folder = Folder::new();
    folder.write("k.cl", CASE).write("none.cl", "int f(void) { return 1; }").link("dist", &DIST);
    folder.run("clang-22 -c -emit-llvm k.cl -o native.bc").exits(0);
    for (command, words) in [
        ("run absent.cl", &["cannot read absent.cl"][..]),
        ("run native.bc", &["is no case file"]),
        ("run /dev/zero", &["larger than the limit of 256 MiB"]),
        ("check sinus", &["matches `sinus`"]),
        ("check --device z80", &["z80", "x86-128"]),
        ("check sin --samples 18446744073709551615", &["limit of 10^10"]),
        ("check sin --record r --report ./r", &["a folder each"]),
        ("check sin --record r --quick", &["--quick"]),
        ("check --width 5", &["a width is"]),
        ("check sin --digest-only", &["--against"]),
        ("check --shard 3/2", &["I/N"]),
        ("check --library native.bc", &["defines no OpenCL C builtin"]),
        ("check --library dist/aarch64/spir.bc --device x86-256", &["is for aarch64"]),
        ("bench sin --sleef ./absent.so", &["cannot load SLEEF", "absent.so"]),
        ("bench sin --intel nowhere", &["cannot find Intel's runtime", "nowhere"]),
        ("bench --kernels nothing", &["`nothing` matches no kernel"]),
        ("bench --kernels --driver nowhere", &["cannot find clforge's driver", "nowhere"]),
        ("bench --slow --report r", &["--report"]),
        ("bench --slow erf", &["no slow input"]),
        ("bench --growth nothing", &["`nothing` matches none of the quantities", "switch"]),
        ("bench --launch", &["--driver"]),
        ("bench frexp", &["`frexp` matches no math builtin"]),
        ("compile native.bc --target x86-256 -o k.o", &["must be compiled for spir64"]),
        ("compile none.cl --target x86-256 -o k.o", &["has no kernel"]),
        ("compile k.cl --target x86-256 -o k.cl", &["will not be overwritten"]),
        ("compile k.cl --target x86-256 -o absent/k.o", &["cannot write absent/k.o"]),
        (
            "compile k.cl --target x86-256 -o k.o -- -o other",
            &["`-o` is not an OpenCL build option"],
        ),
        ("build --target x86-256 --out k.cl", &["cannot create k.cl"]),
    ] {
        folder.run(&format!("clforge {command}")).refuses(words);
    }
    folder.run("CLFORGE_CACHE=k.cl/cache clforge cache").refuses(&["cache", "k.cl/cache"]);
    folder.run("CLFORGE_CACHE=k.cl/cache clforge run k.cl").exits(0);
    assert_eq!(fs::read_to_string(folder.path("k.cl")).unwrap(), CASE);
}

#[test]
fn a_case_that_does_not_suit_its_kernel_names_its_line_and_spares_the_other_files() {
    let folder = Folder::new();
    folder.write("good.cl", CASE);
    for (from, to, words) in [
        (
            "kernel_name: twice",
            "kernel_name: thrice",
            "bad.cl:6: the program has no kernel `thrice`",
        ),
        ("global_size: 2 0 0", "global_size: 0 0 0", "bad.cl:6: the global size"),
        ("float *x)", "float *x, int y)", "bad.cl:6: argument 1 of twice is not given"),
        ("arg_out: 0", "arg_out: 1", "bad.cl:6: twice has no argument 1"),
        ("global float *x", "local float *x", "has the type float*, but it was given a buffer"),
        ("3 5", "3 five", "bad.cl:10: arg_out: `five` is not a floating-point number"),
    ] {
        folder
            .write("bad.cl", CASE.replace(from, to))
            .run("clforge run bad.cl good.cl")
            .prints(&["pass good.cl"])
            .refuses(&[words]);
    }
}
