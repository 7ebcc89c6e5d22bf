//! The correctly rounded tier: its names, its build option, its two ways to a result, and the check of correct rounding.

use crate::support::{Folder, repository};

/// The plain `exp` misrounds the first input, and the second is the one whose result is nearest to a midpoint.
fn case(options: &str, call: &str) -> String {
    format!(
        "/*!
        [config]
        kernel_name: k
        global_size: 32 0 0
        local_size: 32 0 0
        build_options: -w {options}
        [test]
        arg_in: 0 buffer float[32] repeat 0x1.45d422p+6 -0x1.d2259ap+3
        arg_out: 0 buffer float[32] repeat 0x1.6e8b3cp+117 0x1.fa6636p-22
        !*/
        kernel void k(global float *x) {{ x[get_global_id(0)] = {call}(x[get_global_id(0)]); }}"
    )
}

#[test]
fn the_option_makes_the_plain_names_mean_it() {
    let folder = Folder::new();
    for (options, call, status) in [
        ("", "exp", 1),
        ("", "cr_exp", 0),
        ("-cl-correctly-rounded-math", "exp", 0),
        ("-cl-correctly-rounded-math", "__builtin_expf", 0),
        ("-cl-correctly-rounded-math -cl-fast-relaxed-math", "exp", 0),
    ] {
        folder.write("case.cl", case(options, call));
        folder.run("clforge run case.cl --device x86-256 --device nvptx64").exits(status);
    }
}

#[test]
fn the_option_applies_to_ir() {
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global float *x) { *x = exp(*x); }");
    let compile = "clang-22 --target=spir64 -emit-llvm -c k.cl; clforge compile k.bc --target x86-256 --inlining off -o k.ll";
    folder.run(&format!("{compile}; grep cr_exp k.ll")).exits(1);
    folder.run(&format!("{compile} -- -cl-correctly-rounded-math; grep cr_exp k.ll")).exits(0);
}

#[test]
fn a_program_may_have_its_own_use_for_the_names() {
    let own = "constant float cr_pow = 2; float cr_log(float x) { return x; }
        kernel void k(global float *x) { *x = cr_log(cr_pow); }";
    Folder::new().write("k.cl", own).run("clforge compile k.cl --target x86-256 -o k.o").exits(0);
}

/// With so wide an error bound, most estimates fail their rounding test.
#[test]
fn the_arithmetic_of_128_bits_is_right_by_itself() {
    let (script, file) = ("s/^#define ERROR_BITS 40/#define ERROR_BITS 25/", "estimate.h");
    let folder = Folder::new();
    folder.link("cl", &repository().join("kernel-lib/cl"));
    folder
        .run(&format!(
            "cp -rL cl copy; sed -i '{script}' copy/cr/{file}; cmp cl/cr/{file} copy/cr/{file}"
        ))
        .exits(1);
    let check =
        "clforge check 'cr_*(float*' --width 1 --device x86-256 --inlining on --samples 5000";
    folder.run(&format!("CLFORGE_SOURCES=copy {check}")).exits(0);
}

#[test]
fn a_check_counts_the_misrounded_inputs() {
    let folder = Folder::new();
    let check = "clforge check --correctly-rounded --device x86-256 --inlining on --json";
    folder.run(&format!("{check} 'rsqrt(float)' 'sqrt(double)' 'exp10(half)'")).exits(0);
    // A result in half is misrounded just where the tiers differ.
    let report = folder.run(&format!("{check} 'exp(half)'")).exits(1).json();
    let kernel = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(global int *count) {
          half x = as_half((ushort)get_global_id(0));
          if (!isnan(x) && exp(x) != cr_exp(x)) atomic_inc(count);
        }";
    let case = format!(
        "/*!\n[config]\nkernel_name: k\nglobal_size: 65536 0 0\nlocal_size: 64 0 0\n[test]
        arg_in: 0 buffer int[1] 0\narg_out: 0 buffer int[1] {}\n!*/\n{kernel}",
        report["failures"][0]["count"]
    );
    folder.write("count.cl", case).run("clforge run count.cl --device x86-256").exits(0);
}
