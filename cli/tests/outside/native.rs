//! `opencl.bc`, `libdevice.bc`, `ocml.bc` and Mesa's library are right as they ship, under stock tools.

use libtest_mimic::Trial;

use crate::shipping::needs;
use crate::support::{Folder, IS_X86, NATIVE, NATIVE_CPU, built, is_deep};
use crate::{Skip, needs_x86, trial};

const FILES: [&str; 7] = [
    "x86-256/opencl.bc",
    "aarch64/opencl.bc",
    "riscv64/opencl.bc",
    "nvptx64/opencl.bc",
    "nvptx64/libdevice.bc",
    "gfx1100/opencl.bc",
    "gfx1100/ocml.bc",
];

pub fn trials() -> Vec<Trial> {
    let mut trials = vec![
        trial("native::the_example_runtime_is_right_under_any_options", example_runtime),
        trial("native::the_example_kernel_is_right_on_gpus", example_kernel_on_gpus),
        trial("native::a_kernel_for_another_cpu_or_with_shared_locals_does_not_build", refusals),
        trial("native::an_older_llvm_reads_the_vendors_libraries", older_llvm),
    ];
    if is_deep() {
        trials.push(trial("native::mesas_library_has_only_what_mesa_computes_exactly", mesa));
    }
    let of_file = |file| trial(&format!("native::digests::{file}"), move || digests(file));
    trials.extend(
        FILES.into_iter().filter(|file| is_deep() || !file.starts_with("riscv")).map(of_file),
    );
    trials
}

fn with(targets: &[&str]) -> Folder {
    let folder = Folder::new();
    targets.iter().for_each(|target| folder.link(target, &built(target).join(target)));
    folder
}

/// The builtins are those whose compensated sums, tables and tests for special values an option could break.
fn digests(file: &str) -> Result<(), Skip> {
    let folder = with(&[file.split('/').next().unwrap()]);
    if file.ends_with("opencl.bc") {
        // LLVM deletes a call that has another calling convention than its callee. It renames a function whose name is taken.
        let defined = format!("llvm-link-22 -S {file} -o - | grep -E '^define'");
        let defined = folder.run(&defined).exits(0).stdout;
        assert!(!defined.contains("spir_func"));
        folder.run(&format!("llvm-nm-22 {file} | grep 'W __to_local$'")).exits(0);
    }
    let patterns = if is_deep() {
        "math"
    } else {
        "'sin(float)' 'pow(double, double)' 'erfc(float)' 'log1p(double)'"
    };
    for options in ["-O0", "-O3 -ffast-math"].into_iter().chain(is_deep().then_some("-O3")) {
        let check = format!(
            "CLFORGE_STOCK_OPTIONS='{options}' clforge check {patterns} --width 1 --library {file} --inlining stock"
        );
        let report = folder
            .run(&format!("{check} --against \"$REPOSITORY/kernel-lib/accuracy\" --json"))
            .exits(0)
            .json();
        let outcomes = report["outcomes"].as_array().unwrap().iter();
        assert!(outcomes.filter(|it| it["same_bits"] == "pass").count() >= 4, "{check}");
    }
    // Every work-item of the reduction computes the same sum, which AMD's back end wants in scalar registers.
    if file.ends_with("opencl.bc") {
        folder
            .run(&format!(
                "clforge check 'work_group_reduce_add(float)' --library {file} --inlining stock"
            ))
            .exits(0);
    }
    let refused = folder.run(&format!("CLFORGE_STOCK_OPTIONS=--no-such clforge check 'sin(float)' --library {file} --inlining stock"));
    assert!(refused.status != Some(0) && (refused.stdout + &refused.stderr).contains("--no-such"));
    Ok(())
}

/// What the example kernel gives work-item `item`: the sums over its work-group, and over its branch of its sub-group.
fn sums(item: usize) -> [usize; 2] {
    let group = item / 40 * 40;
    let sub_group = group + item % 40 / 16 * 16;
    let alike = (sub_group..(sub_group + 16).min(group + 40)).filter(|other| other % 2 == item % 2);
    [(group..group + 40).sum(), alike.sum()]
}

/// Makes the example kernel's two branches call one function, whose sums are right only if `to_local` and its kin are.
const SHARED_FUNCTION: &str = "
__attribute__((noinline)) int add(int x, int *g, int *l, int *p) {
  bool is_right = to_global(g) && to_local(l) && to_private(p) && !to_global(l) && !to_local(g) && !to_local(p);
  return sub_group_non_uniform_reduce_add(is_right ? x : 0);
}
#define sub_group_non_uniform_reduce_add(x) add(x, of_group, partial, &x)
";

/// The two calls of one sub-group function, in an `if` and its `else`, must stay apart.
fn example_runtime() -> Result<(), Skip> {
    let folder = Folder::new();
    folder.link("lib", &built(NATIVE).join(NATIVE));
    let line = |item| format!("item {item}: group {}, branch {}\n", sums(item)[0], sums(item)[1]);
    folder.write("shared.cl", format!("{SHARED_FUNCTION}#include \"lib/examples/groups.cl\""));
    let for_cpu = "sed -E -f lib/examples/cpu.sed";
    for source in ["lib/examples/groups.cl", "shared.cl"] {
        for options in ["-O0", "-O2", "-O3 -ffast-math"] {
            let kernel = format!("clang-22 -cl-std=CL3.0 {options} -w -S -emit-llvm {source} -o -");
            let native = format!(
                "{kernel} {NATIVE_CPU} -Xclang -cl-ext=+all -Xclang -mlink-builtin-bitcode -Xclang lib/opencl.bc | {for_cpu} >k.ll"
            );
            let spir = format!(
                "{kernel} --target=spir64 | {for_cpu} | llvm-link-22 --only-needed - lib/spir.bc -S -o k.ll"
            );
            // Stock tools compile a spir64 module only for x86.
            for link in [native].into_iter().chain(IS_X86.then_some(spir)) {
                let script = format!(
                    "{link}; clang-22 {options} -w -Ilib lib/examples/runtime.c k.ll -pthread; ./a.out"
                );
                assert!(
                    folder.run(&script).exits(0).stdout == String::from_iter((0..1000).map(line)),
                    "{script}"
                );
            }
        }
    }
    Ok(())
}

fn example_kernel_on_gpus() -> Result<(), Skip> {
    let list = |of: fn(usize) -> usize| String::from_iter((0..80).map(|i| format!(" {}", of(i))));
    let case = format!(
        "/*!
        [config]
        kernel_name: sums
        global_size: 80 0 0
        local_size: 40 0 0
        build_options: -I examples
        [test]
        arg_in: 0 buffer int[80]{}
        arg_out: 1 buffer int[80]{}
        arg_out: 2 buffer int[80]{}
        !*/",
        list(|i| i),
        list(|i| sums(i)[0]),
        list(|i| sums(i)[1])
    );
    for target in ["nvptx64", "gfx1100"] {
        let folder = with(&[target]);
        folder.link("examples", &built(target).join(target).join("examples"));
        let run = format!("clforge run case.cl --library {target}/opencl.bc --inlining stock");
        for start in ["", SHARED_FUNCTION] {
            folder.write("case.cl", format!("{case}{start}\n#include <groups.cl>"));
            let printed = folder.run(&run).exits(0).stdout;
            assert!(printed.contains("1 of 1 passed"), "{printed}");
        }
    }
    Ok(())
}

fn refusals() -> Result<(), Skip> {
    needs_x86()?;
    let folder = with(&["x86-256"]);
    let clang = "clang-22 -cl-std=CL3.0 -O2 -w -fPIC -shared -Xclang -mlink-builtin-bitcode -Xclang x86-256/opencl.bc";
    folder.write("wide.cl", "kernel void k(global float8 *x) { *x = sin(*x); }");
    folder.run(&format!("{clang} -Wl,-z,defs -march=x86-64-v3 wide.cl")).exits(0);
    let refused = folder.run(&format!("{clang} -Wl,-z,defs wide.cl")).exits(1);
    assert!(refused.stderr.contains("__clforge_compile_the_kernel_with_march_x86_64_v3"));
    let refused =
        folder.run(&format!("{clang} -march=x86-64-v3 x86-256/examples/groups.cl")).exits(1);
    assert!(refused.stderr.contains("would share this module's `local` variables"));
    Ok(())
}

/// The manifest also accounts for every name that clang's headers for CUDA and HIP call.
fn older_llvm() -> Result<(), Skip> {
    let folder = with(&["nvptx64", "gfx1100"]);
    needs(&folder, &["clang-16"])?;
    for (target, file, triple, header, prefix) in [
        ("nvptx64", "libdevice.bc", "nvptx64-nvidia-cuda", "cuda", "__nv_"),
        ("gfx1100", "ocml.bc", "amdgcn-amd-amdhsa", "hip", "__ocml_"),
    ] {
        let ir = folder
            .run(&format!(
                "clang-16 --target={triple} -nogpulib -w -S -emit-llvm {target}/{file} -o -"
            ))
            .exits(0)
            .stdout;
        let missing = folder.run(&format!("cat {target}/manifest.json")).json()["libraries"][file]
            ["missing"]
            .to_string();
        let header = format!(
            "$(clang-22 -print-resource-dir)/include/__clang_{header}_libdevice_declares.h"
        );
        let names = folder.run(&format!(r"grep -o '{prefix}\w*' {header}")).exits(0).stdout;
        for name in names.lines() {
            assert_ne!(
                ir.contains(&format!("@{name}(")),
                missing.contains(&format!("\"{name}\"")),
                "{name}"
            );
        }
    }
    Ok(())
}

fn mesa() -> Result<(), Skip> {
    let folder = with(&["spirv64"]);
    needs(&folder, &["spirv-val", "spirv-dis"])?;
    let text = folder
        .run("spirv-val spirv64/*.spv; spirv-dis spirv64/spirv64-mesa3d-.spv")
        .exits(0)
        .stdout;
    for name in [
        "_Z3sinf",
        "_Z3powDv3_dS_",
        "_Z5frexpfPi",
        "_Z29async_work_group_strided_copyPU3AS3fPU3AS1Kfmm9ocl_event",
    ] {
        assert!(text.contains(&format!("LinkageAttributes \"{name}\" Export")), "{name}");
    }
    assert!(!text.contains("Generic") && !text.contains("OpExtInst %double %1 fma"));
    let inexact =
        ["OpFAdd", "OpFSub", "OpFMul", "OpFDiv", "OpFConvert"].map(|op| text.matches(op).count());
    assert_eq!(text.matches("FPFastMathMode None").count(), inexact.iter().sum::<usize>());
    folder.run("clforge check --library spirv64/spirv64-mesa3d-.spv 'erfc(*t)' 'erf(double)' 'sin(float3)' --device x86-256").exits(0);
    Ok(())
}
