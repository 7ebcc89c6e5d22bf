//! `wrap` and `coverage`, on libraries that clforge did not build.

use crate::support::{DIST, Folder};

const X86: &str = "--target=x86_64-unknown-linux-gnu";

/// A folder whose `lib.bc` is `source`, compiled with `options`.
fn library(options: &str, source: &str) -> Folder {
    let folder = Folder::new();
    folder.write("lib.cl", format!("#define BUILTIN __attribute__((overloadable))\n{source}"));
    folder.run(&format!("clang-22 {options} -cl-std=CL3.0 -cl-no-stdinc -Xclang -cl-ext=+all -include opencl-c-base.h -O1 -w -emit-llvm -c lib.cl -o lib.bc")).exits(0);
    folder
}

#[test]
fn wrap_takes_any_prefix_and_replaces_old_wrappers() {
    let source = "BUILTIN float16 my_fabs(float16 x) { return __builtin_elementwise_abs(x); }
        BUILTIN int my_atomic_add(volatile global int *p, int x) { return __atomic_fetch_add(p, x, 0); }
        BUILTIN float16 fabs(float16 x) { return x; }";
    let numbered = "-Xclang -ffake-address-space-map -Xclang -faddress-space-map-mangling=yes";
    for (options, spaces) in [("", "named"), (numbered, "numbered")] {
        let folder = library(&format!("{X86} {options}"), source);
        let wrap = format!("clforge wrap lib.bc --prefix my_ --spaces {spaces}");
        folder.run(&format!("{wrap} -o out.bc")).exits(0).prints(&["2 wrappers"]);
        folder.run("clforge check --library out.bc --samples 500").exits(0).prints(&["4 passed"]);
        folder
            .run(&format!("{wrap} -o out.ll; cat out.ll"))
            .exits(0)
            .prints(&["spir_func <16 x float> @_Z4fabsDv16_f("]);
    }
}

#[test]
fn wrap_refuses_what_it_cannot_wrap_rightly() {
    let folder = library(
        X86,
        "float wrong(float a, float b) __asm__(\"_Z7_cl_sinf\"); float wrong(float a, float b) { return b; }",
    );
    folder.run("clforge wrap lib.bc -o out.bc").refuses(&["_Z7_cl_sinf"]);
    folder
        .run("clforge wrap lib.bc --prefix my_ -o out.bc")
        .refuses(&["no builtin with the prefix `my_`"]);
    folder.run("clforge wrap lib.bc -o lib.bc").refuses(&["will not be overwritten"]);
    folder.run("clforge wrap lib.cl -o out.bc").refuses(&["lib.cl"]);
    assert!(!folder.path("out.bc").exists());

    let mixed = "BUILTIN float8 _cl_sin(float8 x) { return x; } __attribute__((target(\"avx2\"))) BUILTIN float8 _cl_cos(float8 x) { return x; }";
    library(X86, mixed)
        .run("clforge wrap lib.bc -o out.bc")
        .refuses(&["_Z7_cl_cosDv8_f", "passes vectors as"]);
}

#[test]
fn coverage_reads_each_targets_address_spaces() {
    // On a GPU the constant space has the number of SPIR's generic one.
    let source = "BUILTIN float2 vload2(size_t i, const constant float *p) { return p[i]; }
        BUILTIN double sin(double x) { return x; } static BUILTIN __attribute__((used)) float sin(float x) { return x; }";
    for options in
        [X86, "--target=spir64", "--target=nvptx64", "--target=amdgcn-amd-amdhsa -nogpulib"]
    {
        let report = library(options, source).run("clforge coverage lib.bc --json").exits(0).json();
        assert_eq!(
            (&report["defined"], &report["extensions"]["cl_khr_fp64"]["defined"]),
            (&2.into(), &1.into()),
            "{options}"
        );
        let lacks = |space: &str| {
            report["families"]["load-store"]["missing"]
                .as_array()
                .unwrap()
                .contains(&format!("vload2(ulong, const {space} float *)").into())
        };
        assert!(lacks("generic") && !lacks("constant"), "{options}");
    }
}

#[test]
fn our_own_library_lacks_nothing() {
    let folder = Folder::new();
    folder.link("dist", &DIST);
    let report = folder.run("clforge coverage dist/aarch64/builtins.bc --json").exits(0).json();
    assert_eq!([&report["defined"], &report["in_scope"]], [14_454; 2]);
    assert_eq!(report["families"]["image"]["defined"], 479);
    // Two accesses, times five shapes with three colours and two with one.
    assert_eq!(report["extensions"]["cl_khr_mipmap_image_writes"]["defined"], 2 * (5 * 3 + 2));
    // The builtins, times the types, times the widths.
    assert_eq!(report["extensions"]["cl_khr_extended_bit_ops"]["defined"], 4 * 8 * 6);
    assert_eq!(report["extensions"]["cl_khr_subgroup_shuffle_relative"]["defined"], 2 * 11);
    folder
        .small_library()
        .run("clforge coverage fabs.bc --missing")
        .exits(0)
        .prints(&["missing get_image_depth(read_only image3d_t)"]);
}

/// PoCL's library for SSE2, for example, calls the C library for `fma` and `floor`.
#[test]
fn a_library_may_leave_fma_and_rounding_to_the_c_library() {
    let source = "#define BOTH(T) BUILTIN T _cl_fma(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); } \\
          BUILTIN T _cl_floor(T x) { return __builtin_elementwise_floor(x); } \\
          BUILTIN T _cl_rint(T x) { return __builtin_elementwise_roundeven(x); }
        BOTH(float4) BOTH(double)
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        BUILTIN half2 _cl_fmax(half2 a, half2 b) { return __builtin_elementwise_maxnum(a, b); }
        BUILTIN half _cl_fmin(half a, half b) { return __builtin_elementwise_minnum(a, b); }";
    library(X86, source)
        .run("clforge check --library lib.bc --samples 2000")
        .exits(0)
        .prints(&["16 passed"]);
}

#[test]
fn a_spir64_library_and_one_that_calls_libm_are_checked_by_their_results() {
    let spir = "BUILTIN float4 fabs(float4 x) { return __builtin_elementwise_abs(x); } BUILTIN int abs_diff(int a) { return a; }
        BUILTIN double fabs(double x) { return x < 0 ? -x : x; }";
    library("--target=spir64", spir)
        .run("clforge check --library lib.bc --device x86-128 --samples 500")
        .exits(1)
        .prints(&["fabs(double)", "the zero has the wrong sign", "2 passed, 2 failed"]);
    let with_libm = "float expf(float); BUILTIN float _cl_exp(float x) { return expf(x); }
        BUILTIN double _cl_sin(double x) { return __builtin_sin(x); } BUILTIN double _cl_cos(double x) { return __builtin_sin(x); }";
    library(X86, with_libm)
        .run("clforge check --library lib.bc --samples 500")
        .exits(1)
        .prints(&["FAIL cos(double)", "4 passed, 2 failed"]);
}

#[test]
fn a_shared_object_is_checked_under_each_vendors_names() {
    let source = "#include <math.h>
        typedef float four __attribute__((vector_size(16)));
        #define EACH(f) (four){f(x[0]), f(x[1]), f(x[2]), f(x[3])}
        four _ZGVbN4v_sinf(four x) { return EACH(sinf); }
        four Sleef_cosf4_u10(four x) { return EACH(cosf); }
        four __svml_tanf4_ha(four x) { return EACH(sinf); }";
    let folder = Folder::new();
    folder
        .write("lib.c", source)
        .run(&format!("clang-22 {X86} -O2 -fPIC -c lib.c; clang-22 {X86} -fuse-ld=lld -shared lib.o -lm -o lib.so"))
        .exits(0);
    let check = "clforge check --samples 500 --inlining on --device x86-128 --width 4 --library";
    folder
        .run(&format!("{check} lib.so"))
        .exits(1)
        .prints(&["FAIL tan(float4)", "2 passed, 1 failed"]);
    folder.run(&format!("{check} lib.o")).refuses(&["is not a shared object"]);
    folder.run(&format!("head -c 200 lib.so >cut.so; {check} cut.so")).refuses(&["cut.so"]);
}
