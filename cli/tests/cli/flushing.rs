//! `check --flush-to-zero` turns flushing on, and allows only what the specification then does.

use crate::support::Folder;

const CHECK: &str = "clforge check --library lib.bc --samples 2000";

/// An exact `fabs`, which computes its result for the smallest normal number by way of a subnormal one.
const THROUGH_A_SUBNORMAL: &str = "BUILTIN float _cl_fabs(float x) {
    volatile float y = __builtin_fabsf(x);
    uint bits = as_uint(y);
    if (bits == 0x00800000) {
      y = y * 0.5f;
      y = y * 2.0f;
    }
    return y;
  }";

#[test]
fn a_normal_result_that_flushing_spoils_fails() {
    let folder = Folder::new();
    folder.builtins(THROUGH_A_SUBNORMAL).run(CHECK).exits(0);
    for target in ["x86_64", "aarch64"] {
        folder
            .run(&format!("clang-22 --target={target}-linux-gnu -O2 -emit-llvm -c lib.cl"))
            .exits(0);
        let ran = folder.run(&format!("{CHECK} --flush-to-zero")).exits(1);
        let ran = ran.prints(&["FAIL fabs(float)", "expected: 0x1p-126", "with flush-to-zero on"]);
        folder.run(ran.replay()).exits(1);
    }
}

#[test]
fn subnormal_arguments_and_results_may_be_zeros() {
    let source = "BUILTIN float _cl_sqrt(float x) { return __builtin_sqrtf(x); }
        BUILTIN double _cl_sqrt(double x) { return __builtin_sqrt(x); }
        BUILTIN float _cl_fdim(float x, float y) { return x <= y ? 0 : x - y; }
        BUILTIN double _cl_fma(double x, double y, double z) { return __builtin_fma(x, y, z); }
        BUILTIN float _cl_convert_float(double x) { return x; }
        BUILTIN int _cl_isequal(float x, float y) { return x == y; }";
    let folder = Folder::new();
    folder.builtins(source);
    for target in ["x86_64-linux-gnu -march=x86-64-v3", "aarch64-linux-gnu"] {
        folder
            .run(&format!(
                "clang-22 --target={target} -Xclang -cl-ext=+all -O2 -emit-llvm -c lib.cl"
            ))
            .exits(0);
        folder.run(&format!("{CHECK} --flush-to-zero")).exits(0).prints(&["12 passed, 0 failed"]);
    }
}

#[test]
fn what_cannot_flush_is_refused() {
    let run = |words: &str| Folder::new().run(&format!("clforge check --flush-to-zero {words}"));
    run("sqrt --device nvptx64").refuses(&["nvptx64 has no mode that flushes"]);
    run("barrier --device x86-128").refuses(&["does not cover its family"]);
}
