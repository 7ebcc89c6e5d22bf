//! `wrap` with no library, and the checks that hold wrappers to clang's own calls.

use std::fs;

use crate::support::{DIST, Folder};

/// The lines of the function `symbol`.
fn definition<'t>(text: &'t str, symbol: &str) -> Option<&'t str> {
    text.split("\ndefine ")
        .skip(1)
        .find(|body| body.lines().next().unwrap().contains(&format!("@{symbol}(")))?
        .split("\n}")
        .next()
}

fn wrappers(options: &str) -> String {
    let folder = Folder::new();
    folder.run(&format!("clforge wrap {options} out.ll")).exits(0);
    fs::read_to_string(folder.path("out.ll")).unwrap()
}

#[test]
fn wrappers_alone_fit_a_library_that_they_have_never_seen() {
    for (options, target) in [("-t cpu_x86 -r 256", "x86-256"), ("--target cpu_arm", "aarch64")] {
        // Stock tools compile a spir64 module only for x86.
        let second = if target == "x86-256" { "stock" } else { "on" };
        let folder = Folder::new();
        folder.link("dist", &DIST);
        folder
            .run(&format!(
                "clforge wrap {options} -g --fp16 -q wrappers.ll
                llvm-link-22 dist/{target}/builtins.bc wrappers.ll -o lib.bc
                clforge check --library lib.bc --inlining off --inlining {second} --samples 100 'fract(float16, *)' 'nextafter(half*' 'upsample(char*'"
            ))
            .exits(0)
            .prints(&["32 passed"]);
    }
}

#[test]
fn the_options_choose_the_abi_and_the_overloads() {
    let (plain, wide) = (wrappers(""), wrappers("-r 512 -g --fp16"));
    assert!(plain.contains("@_Z7_cl_sinDv16_f(ptr noundef byval(<16 x float>) align 64 %"));
    assert!(wide.contains("<16 x float> @_Z7_cl_sinDv16_f(<16 x float>"));
    for symbol in ["_Z3sinDh", "_Z5fractfPU3AS4f"] {
        assert!(
            definition(&plain, symbol).is_none() && definition(&wide, symbol).is_some(),
            "{symbol}"
        );
    }
    // `vload_half` needs no cl_khr_fp16, and only a module that came from SPIR-V calls `fmax_common`.
    for symbol in ["_Z10vload_halfmPU3AS1KDh", "_Z11fmax_commonff"] {
        assert!(definition(&plain, symbol).is_some(), "{symbol}");
    }
}

#[test]
fn on_cuda_a_generic_pointer_never_binds_to_the_constant_overload() {
    let text = wrappers("-t cuda -g");
    for (spir, callee) in [
        ("_Z6vload2mPU3AS4Kf", "@_Z10_cl_vload2mPKf(i64 noundef %0, ptr noundef %1)"),
        ("_Z6vload2mPKf", "@_Z10_cl_vload2mPKf(i64 noundef %0, ptr noundef %1)"),
        (
            "_Z6vload2mPU3AS2Kf",
            "@_Z10_cl_vload2mPU3AS4Kf(i64 noundef %0, ptr addrspace(4) noundef %1)",
        ),
    ] {
        let wrapper = definition(&text, spir).unwrap();
        assert!(wrapper.contains(callee) && !wrapper.contains("addrspacecast"), "{wrapper}");
    }
}

#[test]
fn a_forgotten_output_option_costs_no_library() {
    let folder = Folder::new();
    folder.write("lib", b"BC\xc0\xde and the rest");
    folder.write("lib.ll", "define void @f() { ret void }");
    folder.run("clforge wrap lib").refuses(&["give -o OUT"]);
    folder.run("clforge wrap lib.ll").refuses(&["will not be overwritten"]);
    folder.run("clforge wrap -t cuda twice.ll; clforge wrap -t cuda twice.ll").exits(0);
    folder.run("clforge wrap -t cuda lib -o out.bc").refuses(&["cannot be used with"]);
    folder.run("clforge wrap -r 64 out.ll").refuses(&["128, 256, 512"]);
    folder.run("clforge wrap --prefix 'a\"b' out.ll").refuses(&["only letters"]);
    assert_eq!(fs::read(folder.path("lib")).unwrap(), b"BC\xc0\xde and the rest");
}

#[test]
fn stock_tools_also_build_a_users_kernel() {
    let case =
        "\"$REPOSITORY/device-tests/cases\"/{barriers_in_loops_and_calls,struct_arguments}.cl";
    let folder = Folder::new();
    folder
        .run(&format!("clforge run {case} --device x86-256 --inlining stock"))
        .exits(0)
        .prints(&[" 0 failed"]);
    let compile =
        "clforge compile \"$REPOSITORY/examples/wave.cl\" --inlining stock -o wave.o --target";
    folder
        .run(&format!("{compile} x86-256; llvm-nm-22 wave.o"))
        .exits(0)
        .prints(&["__clforge_launch_wave"]);
    folder.run(&format!("{compile} aarch64")).refuses(&["rejects SPIR's calling conventions"]);
}

/// A `tail` call promises that the callee reads none of the caller's memory, which only `byval` on the call makes true.
#[test]
fn stock_optimisation_exposes_a_faulty_wrapper() {
    let folder = Folder::new();
    folder.write(
        "lib.ll",
        r#"target triple = "x86_64-unknown-linux-gnu"
        define <16 x float> @_Z8_cl_fabsDv16_f(ptr byval(<16 x float>) align 64 %p) noinline {
          %x = load <16 x float>, ptr %p
          %y = call <16 x float> @llvm.fabs(<16 x float> %x)
          ret <16 x float> %y
        }
        define spir_func <16 x float> @_Z4fabsDv16_f(<16 x float> %x) {
          %p = alloca <16 x float>
          store <16 x float> %x, ptr %p
          %y = tail call <16 x float> @_Z8_cl_fabsDv16_f(ptr %p)
          ret <16 x float> %y
        }"#,
    );
    folder.run("llvm-link-22 lib.ll -o bad.bc && clforge wrap bad.bc -o good.bc").exits(0);
    let check = |arguments: &str| folder.run(&format!("clforge check --samples 100 {arguments}"));
    check("--library bad.bc --inlining direct").exits(0);
    check("--library bad.bc --inlining stock").exits(1).prints(&["fabs(float16)"]);
    check("--library good.bc --inlining stock").exits(0);
}
