//! What clforge writes works with stock tools and no clforge.

use std::fs;

use clforge_catalog::{Catalog, Mangling, Target};
use clforge_harness::Device;

use crate::support::{DIST, Folder, NATIVE, repository};

/// The commands of the README's example.
fn readme_example() -> String {
    let readme = fs::read_to_string(repository().join("README.md")).unwrap();
    readme
        .split("```")
        .find(|block| block.contains("llvm-link-22"))
        .unwrap()
        .strip_prefix("sh")
        .unwrap()
        .into()
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "the README's example is an x86 program")]
fn the_readmes_c_program_computes_the_wave() {
    let device = Device::open(Target::named("x86-256").unwrap()).unwrap();
    assert_eq!(device.isa.name, "x86-256", "the example needs a CPU with AVX2");
    let folder = Folder::new();
    folder.link("dist", &DIST);
    folder.link("examples", &repository().join("examples"));
    let example = readme_example();
    assert!(example.contains("-O2 -march=x86-64-v3"));
    // The kernel need not be compiled for the library's CPU, nor be optimised.
    for options in ["-O2 -march=x86-64-v3", "-O2", "-O0"] {
        let ran = folder.run(&example.replace("-O2 -march=x86-64-v3", options)).exits(0);
        assert_eq!(ran.stdout.lines().count(), 32);
        for (index, line) in ran.stdout.lines().enumerate() {
            let (time, height) =
                (index as f64 / 8.0, line.split(' ').nth(1).unwrap().parse::<f64>().unwrap());
            let exact = (-time).exp() * (4.0 * time).sin();
            assert!(
                (height - exact).abs() <= 3e-7 * exact.abs(),
                "with {options}: {line} is not {exact}"
            );
        }
    }
}

/// A host program that runs two work-groups of `k` at once. Each has one work-item, whose barrier waits for the other thread's.
const TWO_THREADS: &str = r#"#include <pthread.h>
    #include <stdio.h>
    #include "clforge.h"
    void k(int *);
    static int out[2] = {-1, -1};
    static pthread_barrier_t both;
    static _Thread_local struct clforge_work_item item = {.range = {1, {0}, {2, 1, 1}, {1, 1, 1}}};
    const struct clforge_work_item *__clforge_work_item(void) { return &item; }
    clforge_u32 __clforge_wait(clforge_u32 scope) { return pthread_barrier_wait(&both) > 0; }
    static void *run(void *group) { item.group_id[0] = (clforge_u64)group; k(out); return 0; }
    int main(void) {
      pthread_t other;
      pthread_barrier_init(&both, 0, 2);
      pthread_create(&other, 0, run, (void *)1);
      run(0);
      pthread_join(other, 0);
      printf("%d %d", out[0], out[1]);
    }"#;

/// A folder for the README's commands, with another kernel and host.
fn with_two_threads(kernel: &str) -> Folder {
    let folder = Folder::new();
    folder.link("dist", &DIST);
    folder.write("examples/wave.cl", kernel).write("examples/host.c", TWO_THREADS);
    folder
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "the README's example is an x86 program")]
fn threads_never_share_a_local_variable() {
    let library = fs::read_to_string(repository().join("docs/library.md")).unwrap();
    let remedy = library.split("```sh").find(|block| block.contains("thread_local /")).unwrap();
    let remedy = remedy.split("```").next().unwrap();
    let rest_of_example = readme_example().trim_start().split_once('\n').unwrap().1.to_owned();
    for wait in ["barrier(CLK_LOCAL_MEM_FENCE)", ""] {
        let folder = with_two_threads(&format!(
            "kernel void k(global int *out) {{
              volatile local int mine[2];
              mine[get_local_id(0)] = 10 + get_global_id(0);
              {wait};
              out[get_global_id(0)] = mine[0];
            }}"
        ));
        for level in ["-O2", "-O0"] {
            let stopped = folder.run(&readme_example().replace("-O2", level)).exits(1);
            assert!(
                stopped.stderr.contains("would share this module's `local` variables"),
                "{}",
                stopped.stderr
            );
        }
        assert_eq!(folder.run(&format!("{remedy}{rest_of_example}")).exits(0).stdout, "10 11");
    }
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "the README's example is an x86 program")]
fn a_kernel_with_no_local_variable_is_not_stopped() {
    for kernel in [
        "kernel void k(global int *out) { barrier(0); out[get_group_id(0)] = 10 + get_group_id(0); }",
        "global int calls;
        kernel void k(global int *out) { atomic_inc(&calls); out[get_global_id(0)] = 10 + get_global_id(0); }",
    ] {
        assert_eq!(with_two_threads(kernel).run(&readme_example()).exits(0).stdout, "10 11");
    }
}

#[test]
fn a_compiled_kernel_needs_no_runtime() {
    let folder = Folder::new();
    folder.link("dist", &DIST);
    folder.write("k.cl", "kernel void k(global double *x, char n) { local double y[3]; y[n] = x[get_global_id(0)]; x[get_global_id(0)] = pow(y[2], N); }");
    folder.write(
        "main.c",
        r#"#include <stdio.h>
        #include "clforge.h"
        clforge_launch __clforge_launch_k;
        extern const clforge_u64 __clforge_local_size_k;
        int main(void) {
          double x[5] = {1, 2, 3, 4, 5}, *buffer = x;
          char n = 2;
          _Alignas(128) char local[24];
          const void *arguments[] = {&buffer, &n};
          struct clforge_range range = {1, {1, 0, 0}, {4, 1, 1}, {1, 1, 1}};
          __clforge_launch_k(arguments, &range, 1, 3, local);
          printf("%lu: %g %g %g %g %g\n", __clforge_local_size_k, x[0], x[1], x[2], x[3], x[4]);
        }"#,
    );
    let compile = format!("clforge compile k.cl --target {NATIVE} -o k.o --json -- -DN=3");
    let compiled = folder.run(&compile).exits(0).json();
    assert_eq!(compiled[0]["parameters"][1]["kind"]["value"], 1);
    folder
        .run(&format!("clang-22 -Idist/{NATIVE} main.c k.o -o main && ./main"))
        .exits(0)
        .prints(&["24: 1 2 27 64 5"]);
    let symbols = folder.run("llvm-nm-22 --extern-only --just-symbol-name k.o").stdout;
    assert_eq!(symbols, "__clforge_launch_k\n__clforge_local_size_k\n");
}

#[test]
fn the_bitcode_defines_what_the_manifest_says_and_needs_only_the_hooks() {
    let folder = Folder::new();
    folder.link("dist", &DIST);
    let overloads: Vec<_> = Catalog::get().overloads().iter().collect();
    let symbols = |manglings: &[Mangling]| {
        let mut symbols: Vec<_> = overloads
            .iter()
            .flat_map(|overload| manglings.iter().map(|&mangling| overload.symbol(mangling)))
            .chain(
                overloads
                    .iter()
                    .filter_map(|o| o.alias(&o.symbol(Mangling::Spir)))
                    .filter(|_| manglings.contains(&Mangling::Spir)),
            )
            .chain(Catalog::casts().map(|(_, cast)| cast.symbol(Mangling::Target)))
            .collect();
        symbols.sort();
        symbols
    };
    for target in ["x86-256", "aarch64"] {
        for (file, manglings) in [
            ("builtins.bc", &[Mangling::Target][..]),
            ("spir.bc", &[Mangling::Target, Mangling::Spir]),
        ] {
            let list = |which| {
                folder
                    .run(&format!(
                        "llvm-nm-22 {which} --extern-only --just-symbol-name dist/{target}/{file}"
                    ))
                    .exits(0)
                    .stdout
            };
            assert_eq!(
                list("--undefined-only"),
                "__clforge_mailboxes\n__clforge_wait\n__clforge_wait_for_active\n__clforge_work_item\n"
            );
            assert!(
                list("--defined-only")
                    .lines()
                    .filter(|symbol| symbol.starts_with("_Z"))
                    .eq(&symbols(manglings)),
                "{target}/{file}"
            );
        }
        let manifest = folder.run(&format!("cat dist/{target}/manifest.json")).json();
        assert_eq!((&manifest["version"], &manifest["defined"]), (&1.into(), &14_454.into()));
        assert_eq!(
            (
                &manifest["families"]["convert"]["defined"],
                &manifest["families"]["load-store"]["defined"]
            ),
            (&6270.into(), &990.into())
        );
        assert_eq!(manifest["families"]["math"]["defined"], 1575);
        assert_eq!(manifest["missing_unmangled"], serde_json::json!(["printf"]));
        assert_eq!(
            manifest["families"]["image"],
            serde_json::json!({ "defined": 479, "missing": {} })
        );
        assert!(DIST.join(target).join("clforge_images.h").is_file());
    }
}
