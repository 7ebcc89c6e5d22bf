//! `libclforge_math` and `libmvec.so.1` have the recorded bits, however a program is compiled and wherever it runs.

use std::collections::BTreeSet;

use libtest_mimic::Trial;

use crate::shipping::needs;
use crate::support::{Folder, IS_X86, built, is_deep};
use crate::{Skip, needs_x86, trial};

pub fn trials() -> Vec<Trial> {
    vec![
        trial("c_math::the_shared_objects_have_the_recorded_digests", digests),
        trial("c_math::every_form_has_the_same_bits_under_any_options", every_form),
        trial("c_math::libmvec_has_glibcs_names_and_errors", like_glibc),
        trial("c_math::the_crate_passes_its_lints_and_tests", rust_crate),
    ]
}

/// A folder with the C library for x86-64 as `x86`, and that for AArch64 as `arm`.
fn with_libraries() -> Folder {
    let folder = Folder::new();
    for (link, name, is_native) in
        [("x86", "math-x86_64", IS_X86), ("arm", "math-aarch64", !IS_X86)]
    {
        folder.link(link, &built(name).join(if is_native { "" } else { name }));
    }
    folder
}

fn digests() -> Result<(), Skip> {
    let folder = with_libraries();
    let sample = if is_deep() { "" } else { "--quick" };
    for file in ["libclforge_math.so", "glibc/libmvec.so.1"] {
        for (library, device) in [("x86", "x86-128"), ("x86", "x86-256"), ("arm", "aarch64")] {
            let check = format!(
                "clforge check {sample} --library {library}/lib/{file} --device {device} --json"
            );
            let report = folder
                .run(&format!("{check} --against \"$REPOSITORY/kernel-lib/accuracy\""))
                .exits(0)
                .json();
            let outcomes = report["outcomes"].as_array().unwrap().iter();
            assert!(outcomes.filter(|it| it["same_bits"] == "pass").count() >= 8, "{check}");
        }
    }
    Ok(())
}

/// Each program compares the three forms of every function, and all must print one digest.
fn every_form() -> Result<(), Skip> {
    needs_x86()?;
    let folder = with_libraries();
    needs(&folder, &["g++", "clang-16", "aarch64-linux-gnu-gcc", "qemu-aarch64", "qemu-x86_64"])?;
    folder
        .run(r#"cp "$REPOSITORY/cli/tests/outside/every_form.cpp" .
            sed -nE 's/^void (clforge_\w+)_array.*/FUNCTION(\1)/p' x86/include/clforge_math.h >functions.h
            [ $(wc -l <functions.h) = 172 ]"#)
        .exits(0);
    let bitcode = |library| {
        format!(
            "-DCLFORGE_MATH_BITCODE -Xclang -mlink-builtin-bitcode -Xclang {library}/lib/clforge_math.bc"
        )
    };
    let arm = format!("clang-22 --target=aarch64-linux-gnu -fuse-ld=lld {}", bitcode("arm"));
    let mut digests = BTreeSet::new();
    for (compiler, library, runners, variant) in [
        ("g++ -O0".into(), "x86", &[""][..], ""),
        ("g++ -O3".into(), "x86", &["", "qemu-x86_64 -cpu qemu64"], "_ZGVbN4v_"),
        (
            "g++ -O3 -mavx -ffast-math".into(),
            "x86",
            &["", "qemu-x86_64 -cpu SandyBridge"],
            "_ZGVcN8v_",
        ),
        (
            format!("clang-16 -O3 -march=x86-64-v3 -ffast-math {}", bitcode("x86")),
            "x86",
            &[""],
            "_ZGVdN8v_",
        ),
        (
            format!(
                "clang-22 -O3 -march=native -mprefer-vector-width=512 -ffast-math {}",
                bitcode("x86")
            ),
            "x86",
            &[""],
            "_ZGV",
        ),
        (format!("{arm} -O3 -ffast-math"), "arm", &["qemu-aarch64"], "_ZGVnN4v_"),
    ] {
        let compile = format!(
            "{compiler} -std=c++20 -w -fno-exceptions -I. -I{library}/include every_form.cpp"
        );
        let assembly =
            folder.run(&format!("{compile} -S -o program.s; cat program.s")).exits(0).stdout;
        assert!(assembly.matches(variant).count() >= 40, "{compiler} does not vectorise the calls");
        folder
            .run(&format!(
                "{compiler} -w program.s {library}/lib/libclforge_math.a -static -o program"
            ))
            .exits(0);
        digests.extend(
            runners.iter().map(|runner| folder.run(&format!("{runner} ./program")).exits(0).stdout),
        );
    }
    assert_eq!(digests.len(), 1, "{digests:?}");
    Ok(())
}

fn like_glibc() -> Result<(), Skip> {
    needs_x86()?;
    let folder = with_libraries();
    needs(&folder, &["gcc"])?;
    let names = |file| {
        folder
            .run(&format!("llvm-nm-22 -D --defined-only -j {file} | grep -o '_ZGV[^@]*'"))
            .exits(0)
            .stdout
    };
    let (glibc, own) =
        (names("$(gcc -print-file-name=libmvec.so.1)"), names("x86/lib/glibc/libmvec.so.1"));
    assert_eq!(glibc.lines().find(|name| !own.lines().any(|it| it == *name)), None);

    folder
        .run("gcc -fno-builtin \"$REPOSITORY/cli/tests/outside/like_libm.c\" -lm -o errors")
        .exits(0);
    let glibc = folder.run("./errors").exits(0).stdout;
    let own = folder
        .run("LD_DEBUG=bindings LD_PRELOAD=$PWD/x86/lib/glibc/libmvec.so.1 ./errors")
        .exits(0);
    assert!(own.stderr.lines().any(|line| line.contains("libmvec.so.1 [0]: normal symbol `powf'")));
    assert_eq!(glibc.lines().count(), own.stdout.lines().count());
    assert_eq!(Vec::from_iter(glibc.lines().zip(own.stdout.lines()).filter(|(a, b)| a != b)), []);
    Ok(())
}

fn rust_crate() -> Result<(), Skip> {
    let native = if IS_X86 { "x86" } else { "arm" };
    with_libraries()
        .run(&format!("cp -r {native}/rust/clforge-math .; cd clforge-math; unset CARGO_TARGET_DIR; export CLFORGE_MATH_LIB=$PWD/../{native}/lib
            cargo clippy --offline -- -D warnings; cargo test --offline"))
        .exits(0)
        .prints(&["1 passed"]);
    Ok(())
}
