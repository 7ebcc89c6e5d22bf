//! Shows that `clforge check` can fail: each test plants one bug in a copy of the library, and the check must find it.

use clforge_catalog::{Catalog, Target};
use clforge_compiler::{Build, Distribution};

use crate::support::{DIST, Folder, Ran, is_deep};

/// A folder whose `planted lib.bc` is a part of the library, with the definitions of `source` in place of its own. The
/// part has the builtins whose name or family starts with `prefix`. The whole library would take seconds to load each time.
pub fn plant(target: &str, prefix: &str, file: &str, source: &str) -> Folder {
    let target = Target::named(target).unwrap();
    let overloads = Vec::from_iter(Catalog::get().overloads().iter().filter(|overload| {
        overload.name.starts_with(prefix) || overload.family.name().starts_with(prefix)
    }));
    let part = Distribution::part(&Build::new(target).unwrap(), &overloads).unwrap();
    let folder = Folder::new();
    folder.write(file, source).write("part.bc", part);
    let language =
        if file.ends_with(".cl") { "-cl-std=CL3.0 -Xclang -cl-ext=+all -O1 -fPIC" } else { "" };
    let script = format!(
        "clang-22 --target={} {} {language} -w -emit-llvm -c {file} -o bug.bc
         llvm-link-22 part.bc --override bug.bc -o 'planted lib.bc'",
        target.triple,
        target.clang_options.join(" "),
    );
    folder.run(&script).exits(0);
    folder
}

fn failing(ran: &Ran) -> Vec<&str> {
    let mut names: Vec<_> = ran
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("FAIL ")?.split(" on ").next())
        .collect();
    names.dedup();
    names
}

/// Requires the check to blame `builtin` alone, and its replay command to find the same bug.
fn assert_caught(folder: &Folder, arguments: &str, builtin: &str, words: &[&str]) {
    let first = folder
        .run(&format!("clforge check --library 'planted lib.bc' --seed 77 {arguments}"))
        .exits(1)
        .prints(words);
    assert_eq!(failing(&first), [builtin]);
    let again = folder.run(first.replay()).exits(1);
    let report = |ran: &Ran| ran.stdout.split("\n\n").next().unwrap().to_owned();
    assert_eq!(report(&again), report(&first));
    assert!(
        first.replay().contains("--seed 77") && first.replay().contains(builtin),
        "{}",
        first.replay()
    );
}

pub const EXP: &str =
    "#define OVERLOAD __attribute__((overloadable))\nOVERLOAD float2 _cl_exp(float2);";

#[test]
fn the_library_as_shipped_passes() {
    let folder = Folder::new();
    folder.link("dist", &DIST);
    for library in ["x86-256/spir.bc", "aarch64/builtins.bc"] {
        let check = format!(
            "clforge check --library dist/{library} --samples 2000 'exp(float*' 'vload3(*float *)'"
        );
        folder.run(&check).exits(0).prints(&["same", "22 passed, 0 failed"]);
    }
}

#[test]
fn an_error_of_two_ulp() {
    let source = format!(
        "{EXP} OVERLOAD float4 _cl_exp(float4 x) {{
           float4 y = (float4)(_cl_exp(x.lo), _cl_exp(x.hi));
           return x > 1 && x < 2 ? as_float4(as_int4(y) + 2) : y;
         }}"
    );
    let folder = plant("x86-256", "exp", "bug.cl", &source);
    assert_caught(
        &folder,
        "'exp(float*'",
        "exp(float4)",
        &["breaks the promised accuracy", "the bound is 1 ULP", "got:", "expected:"],
    );

    // The specification allows 3 ULP, and the verdicts stay apart.
    let report = folder
        .run("clforge check --json --library 'planted lib.bc' 'exp(float4)' 'exp(float)'")
        .exits(1)
        .json();
    let outcome = report["outcomes"]
        .as_array()
        .unwrap()
        .iter()
        .find(|outcome| outcome["builtin"] == "exp(float4)")
        .unwrap();
    assert_eq!(
        ["specification", "accuracy", "same_bits"]
            .map(|verdict| outcome[verdict].as_str().unwrap()),
        ["pass", "fail", "fail"]
    );
    assert!((2.0..3.0).contains(&outcome["worst_ulp"]["error"].as_f64().unwrap()));

    // A library that clforge did not build is held to the specification alone.
    folder.run("llvm-link-22 -S 'planted lib.bc' | grep -v '^!clforge.target' | llvm-link-22 - -o other.bc").exits(0);
    folder.run("clforge check --library other.bc 'exp(float4)'").exits(0).prints(&["2 passed"]);
}

#[test]
fn a_wrong_sign_of_zero() {
    let source = "__attribute__((overloadable)) double _cl_sin(double);
        __attribute__((overloadable)) double2 _cl_sin(double2 x) { return (double2)(_cl_sin(x.x), _cl_sin(x.y)) + 0.0; }";
    let words =
        ["breaks the specification", "the zero has the wrong sign", "-0x0p+0 [0x8000000000000000]"];
    assert_caught(
        &plant("x86-256", "sin", "bug.cl", source),
        "'sin(double*'",
        "sin(double2)",
        &words,
    );
}

#[test]
fn a_leak_between_lanes() {
    // The last bit of lane 0 depends on lane 3, and only for results where both values are within 1 ULP.
    let source = format!(
        "{EXP} OVERLOAD float4 _cl_exp(float4 x) {{
           float4 y = (float4)(_cl_exp(x.lo), _cl_exp(x.hi));
           if (x.w > 1e6f && x.x > 0x1p-100f && x.x < 0x1p-26f) y.x = 1 + 0x1p-23f;
           return y;
         }}"
    );
    let words = [
        "breaks the promise of the same bits",
        "differ from those of exp(float) on x86-256",
        "in lane 0 of (",
    ];
    assert_caught(
        &plant("x86-256", "exp", "bug.cl", &source),
        "'exp(float*'",
        "exp(float4)",
        &words,
    );
}

#[test]
fn a_vload3_that_reads_a_fourth_element() {
    for (target, space) in [("x86-256", "global"), ("x86-256", "local"), ("aarch64", "constant")] {
        let source = format!(
            "typedef float4 loose __attribute__((aligned(4)));
             __attribute__((overloadable)) float3 _cl_vload3(size_t i, const {space} float *p) {{
               float4 all = *(volatile const {space} loose *)(p + 3 * i);
               return all.xyz;
             }}"
        );
        let builtin = format!("vload3(ulong, const {space} float *)");
        assert_caught(
            &plant(target, "vload3", "bug.cl", &source),
            "'vload3(*float *)'",
            &builtin,
            &["SIGSEGV"],
        );
    }
}

#[test]
fn a_vstore3_that_writes_a_fourth_element() {
    let source =
        "__attribute__((overloadable)) void _cl_vstore3(int3 v, size_t i, private int *p) {
          for (int j = 0; j < 4; j++) p[3 * i + j] = j < 3 ? v[j] : 0;
        }";
    let builtin = "vstore3(int3, ulong, private int *)";
    assert_caught(
        &plant("x86-256", "vstore3", "bug.cl", source),
        "'vstore3(int3*'",
        builtin,
        &["element 3 from where work-item 0 stores"],
    );
}

#[test]
fn a_wrong_byval() {
    // The wrapper copies the argument to the stack, and its callee expects an address in a register.
    let source = "declare <16 x float> @_Z7_cl_expDv16_f(ptr byval(<16 x float>) align 64)
        define weak <16 x float> @by_address(ptr %x) noinline {
          %y = call <16 x float> @_Z7_cl_expDv16_f(ptr byval(<16 x float>) align 64 %x)
          ret <16 x float> %y
        }
        define spir_func <16 x float> @_Z3expDv16_f(<16 x float> %x) {
          %slot = alloca <16 x float>, align 64
          store <16 x float> %x, ptr %slot
          %y = call <16 x float> @by_address(ptr byval(<16 x float>) align 64 %slot)
          ret <16 x float> %y
        }";
    let folder = plant("x86-256", "exp", "bug.ll", source);
    // The register's contents are undefined, so only the verdict is sure to repeat.
    let first = folder
        .run("clforge check --library 'planted lib.bc' 'exp(float*'")
        .exits(1)
        .prints(&["breaks the specification"]);
    assert_eq!(failing(&first), ["exp(float16)"]);
    assert_eq!(failing(&folder.run(first.replay()).exits(1)), ["exp(float16)"]);
}

#[test]
fn an_endless_loop() {
    let source = "__attribute__((overloadable)) short3 _cl_convert_short3(int3 x) {
          volatile int forever = 1;
          while (forever) {}
          return 0;
        }";
    for target in ["x86-256", "aarch64"] {
        let arguments = "'convert_short?(int*' --timeout 5 --inlining on";
        assert_caught(
            &plant(target, "convert_short", "bug.cl", source),
            arguments,
            "convert_short3(int3)",
            &["no result after 5 s"],
        );
    }
}

#[test]
fn a_builtin_that_does_not_link() {
    let source = "float absent(float); __attribute__((overloadable)) float _cl_convert_float(int x) { return absent(x); }";
    let words = ["no definition of absent", "10 passed, 2 failed"];
    assert_caught(
        &plant("x86-256", "convert_float", "bug.cl", source),
        "'convert_float(int)' 'convert_float?(int?)' 'convert_float16(int16)'",
        "convert_float(int)",
        &words,
    );
}

#[test]
fn a_function_built_for_other_registers_is_refused() {
    let source = r#"define <8 x float> @_Z7_cl_expDv8_f(<8 x float> %x) "target-cpu"="x86-64" { ret <8 x float> %x }"#;
    let folder = plant("x86-256", "exp", "bug.ll", source);
    folder
        .run("clforge check --library 'planted lib.bc' exp")
        .refuses(&["_Z7_cl_expDv8_f passes vectors as x86-128"]);
}

/// The bad input is not among the samples, so only an exhaustive check can find it. That check screens results with a fast
/// estimate of the right value, which must not hide the error.
#[test]
fn one_bad_input_among_all_the_floats() {
    let source = format!(
        "{EXP} OVERLOAD float8 _cl_exp(float8); OVERLOAD float16 _cl_exp(float16 x) {{
           float16 y = (float16)(_cl_exp(x.lo), _cl_exp(x.hi));
           return as_float16(as_int16(y) + (x == 0x1.234566p-3f ? 2 : 0));
         }}"
    );
    let folder = plant("x86-256", "exp", "bug.cl", &source);
    let check = "clforge check --library 'planted lib.bc' --inlining on 'exp(float16)'";
    folder.run(check).exits(0);
    // Only a deep run sweeps the other fifteen sixteenths of the floats too.
    let shard = if is_deep() { "" } else { "--shard 4/16" };
    folder
        .run(&format!("{check} --exhaustive {shard}"))
        .exits(1)
        .prints(&["0x1.234566p-3", "the bound is 1 ULP"]);
}

#[test]
fn a_wrong_second_result() {
    let source = "#define OVERLOAD __attribute__((overloadable))
        OVERLOAD float _cl_lgamma_r(float, private int *);
        OVERLOAD float _cl_lgamma_r(float x, local int *sign) {
          int own;
          float y = _cl_lgamma_r(x, &own);
          *sign = own == 0 ? 1 : own;
          return y;
        }";
    let words = ["breaks the specification", "the integer must be exact", "in what it stores"];
    assert_caught(
        &plant("x86-256", "lgamma_r", "bug.cl", source),
        "--samples 2000 'lgamma_r(float,*'",
        "lgamma_r(float, local int *)",
        &words,
    );
}

#[test]
fn a_length_that_overflows_midway() {
    let source = "__attribute__((overloadable)) float _cl_length(float2 p) { return __builtin_sqrtf(p.x * p.x + p.y * p.y); }";
    assert_caught(
        &plant("x86-256", "length", "bug.cl", source),
        "'length(float*'",
        "length(float2)",
        &["breaks the specification"],
    );
}

/// A builtin of the fast tier may flush subnormal numbers to zero, but that excuses no other error.
#[test]
fn a_fast_builtin_beyond_its_bound() {
    let planted = |body: &str| {
        plant(
            "x86-256",
            "half_recip",
            "bug.cl",
            &format!("__attribute__((overloadable)) float _cl_half_recip(float x) {{ {body} }}"),
        )
    };
    let flushes = planted(
        "float y = 1 / (__builtin_fabsf(x) < FLT_MIN ? -0.0f : x); return __builtin_fabsf(x) > 0x1p126f && x * 0 == 0 ? 0 : x == 0 ? 1 / x : y;",
    );
    flushes
        .run("clforge check --library 'planted lib.bc' 'half_recip(float)'")
        .exits(0)
        .prints(&["exempt"]);
    let early = planted("return __builtin_fabsf(x) > 0x1p125f ? 0 / x : 1 / x;");
    assert_caught(
        &early,
        "'half_recip(float)'",
        "half_recip(float)",
        &["breaks the specification", "8192 ULP"],
    );
}

/// Checks a library that has nothing but `source`, and that clforge did not build.
fn check_another_library(source: &str, builtin: &str) -> Ran {
    let source = format!("#define BUILTIN __attribute__((overloadable))\n{source}");
    Folder::new().write("other.cl", source).run(&format!(
        "clang-22 --target=x86_64-unknown-linux-gnu -march=x86-64-v3 -O1 -w -emit-llvm -c other.cl
         clforge check --library other.bc --inlining on '{builtin}'"
    ))
}

#[test]
fn no_vector_builtin_of_ours_stands_in_for_another_librarys_scalar_one() {
    let source = "__attribute__((noinline)) float size(float x) { return x == 1.5f ? 42 : __builtin_fabsf(x); }
        BUILTIN float _cl_fabs(float x) { return size(x); }";
    check_another_library(source, "fabs(float)").exits(1).prints(&["0x1.8p+0"]);
}

#[test]
fn another_library_may_pass_a_signalling_nan_on() {
    let fmax = |nan: &str| {
        let source = format!(
            "#define IS_NAN(x) (x != x && {nan})
             BUILTIN float _cl_fmax(float x, float y) {{ return IS_NAN(x) || IS_NAN(y) ? NAN : x < y || x != x ? y : x; }}"
        );
        check_another_library(&source, "fmax(float, float)")
    };
    fmax("(as_uint(x) & 0x400000) == 0").exits(0);
    fmax("true").exits(1);
}

#[test]
fn a_saturating_sum_that_wraps_at_one_pair() {
    let source = "__attribute__((overloadable)) uchar2 _cl_add_sat(uchar2 x, uchar2 y) {
          return x == (uchar)201 && y == (uchar)77 ? x + y : __builtin_elementwise_add_sat(x, y);
        }";
    assert_caught(
        &plant("x86-256", "add_sat", "bug.cl", source),
        "'add_sat(uchar2*'",
        "add_sat(uchar2, uchar2)",
        &["201", "77"],
    );
}

#[test]
fn a_barrier_that_does_not_wait() {
    let folder = plant(
        "x86-256",
        "synchronization",
        "bug.cl",
        "__attribute__((overloadable)) void _cl_barrier(uint flags) {}",
    );
    assert_caught(&folder, "synchronization", "barrier(uint)", &["the result must be exact"]);
}
