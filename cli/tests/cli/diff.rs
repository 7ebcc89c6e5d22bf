//! `clforge diff` names the cause of a difference.

use serde_json::{Value, json};

use crate::support::{CASE, Folder};

/// Two devices, of which the first fuses `a * b + c` and the second has no FMA instruction.
const FUSED_AND_NOT: &str = "--device aarch64 --device x86-128";

/// A folder whose `k.cl` has a kernel with `body` on line 3.
fn kernel(body: &str) -> Folder {
    let folder = Folder::new();
    let head =
        "kernel void k(global float *out, global float *x) {\n  size_t i = get_global_id(0);";
    folder.write("k.cl", format!("{head}\n{body}\n}}\nglobal int launches;\n"));
    folder
}

fn compared(folder: &Folder, options: &str, status: i32) -> Value {
    let diff = format!("clforge diff k.cl --json --arg out:64 --arg random:64 {options}");
    folder.run(&diff).exits(status).json()["comparisons"][0].take()
}

#[track_caller]
fn cause(body: &str, kind: &str, status: i32) -> Value {
    let comparison = compared(&kernel(body), FUSED_AND_NOT, status);
    let mut causes = comparison["causes"].as_array().unwrap().iter();
    causes.find(|cause| cause["kind"] == kind).unwrap_or_else(|| panic!("{comparison:#}")).clone()
}

#[track_caller]
fn says(value: &Value, words: &str) {
    assert!(value.as_str().unwrap().contains(words), "expected `{words}` in {value}");
}

#[test]
fn a_sound_kernel_has_no_cause() {
    let body =
        "local float t[64]; t[i] = sin(x[i]); barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[i ^ 1];";
    let comparison = compared(&kernel(body), FUSED_AND_NOT, 0);
    assert_eq!((&comparison["verdict"], &comparison["causes"]), (&json!("same"), &json!([])));
}

#[test]
fn a_contraction() {
    let folder = kernel("out[i] = x[i] * x[i] - 0.3f;");
    let comparison = compared(&folder, FUSED_AND_NOT, 0);
    let (pair, first) = (&comparison["pairs"][0], &comparison["pairs"][0]["first"]);
    assert_eq!(comparison["verdict"], "allowed");
    says(&first["operation"], "contraction");
    says(&first["place"], "k.cl:3:");
    assert_eq!(
        [&first["sides"][0]["remark"], &first["sides"][1]["remark"]],
        ["fused", "not fused"]
    );
    assert_eq!(pair["accounted_for"], pair["outputs"][0]["differing"]);

    for (option, verdict) in [
        ("--abs 1e-7", "within-tolerance"),
        ("--abs 1e-9", "allowed"),
        ("--rel 1e-3", "within-tolerance"),
        ("--ulp 1000", "within-tolerance"),
        ("--ulp 1", "allowed"),
        ("--reproducible", "same"),
    ] {
        let comparison = compared(&folder, &format!("{FUSED_AND_NOT} {option}"), 0);
        assert_eq!(comparison["verdict"], verdict, "{option}");
    }
}

#[test]
fn an_access_out_of_bounds() {
    let global = cause("out[i] = x[i + 1];", "out-of-bounds", 1);
    says(&global["text"], "reads 4 bytes at offset 256 of argument 1 (x), which has 256");
    says(&global["place"], "k.cl:3:");
    assert_eq!(global["work_item"], json!([63]));
    // Stray accesses of private and local memory crash no device, so only the trace can find them.
    let private =
        cause("float a[4] = {1, 2, 3, 4}; out[i] = a[(int)(x[i] * 5)];", "out-of-bounds", 1);
    says(&private["text"], "at offset 16 of the variable a");
    let local = "local float t[64]; t[i] = 0; vstore2((float2)x[i], 0, t + i); out[i] = 0;";
    says(&cause(local, "out-of-bounds", 1)["text"], "writes 8 bytes at offset 252");
}

#[test]
fn a_result_that_changes_between_runs() {
    let body = "extern global int launches; out[i] = i == 7 ? ++launches : 0;";
    let found = cause(body, "changes-between-runs", 1);
    says(&found["text"], "in 1 of its 64 values, first in element 7");
}

#[test]
fn a_result_that_changes_with_the_order_of_work_items() {
    let race = "local float t[64]; t[i] = 0; barrier(CLK_LOCAL_MEM_FENCE); t[i] = x[i]; out[i] = t[i ^ 1];";
    says(&cause(race, "data-race", 1)["text"], "data race");
    let ticket = cause("out[i] = atomic_inc((global int *)x) & 63;", "changes-with-order", 0);
    says(&ticket["text"], "atomic_inc at k.cl:3:");
}

#[test]
fn an_output_that_is_never_written_or_is_read_first() {
    let unwritten = cause("if (i != 5) out[i] = x[i];", "never-written", 1);
    says(&unwritten["text"], "1 of the 64 values of argument 0 (out), first element 5");
    says(&cause("out[i] += x[i];", "read-before-written", 1)["text"], "argument 0 (out)");
}

#[test]
fn a_builtins_bug_is_followed_through_later_steps_and_shrunk() {
    let folder = kernel("out[i] = exp(fmax(x[i], i == 9 ? NAN : 0.5f)) + sqrt(x[i]);");
    let options = "--device aarch64 --device x86-128 --library small.bc";
    let comparison = compared(folder.example_library("", ""), options, 1);
    let pair = &comparison["pairs"][0];
    assert_eq!([&pair["first"]["builtin"], &pair["verdict"]], ["fmax", "not-allowed"]);
    assert_eq!([&pair["first"]["work_item"], &pair["accounted_for"]], [&json!([9]), &json!(1)]);
    assert_eq!(pair["first"]["sides"][0]["breach"], Value::Null);
    assert_eq!(pair["steps"].as_array().unwrap().len(), 1);

    let run = format!("clforge run {} --device x86-128", pair["steps"][0]["case"]["path"]);
    folder.run(&format!("{run} --library small.bc")).exits(1);
    folder.run(&run).exits(0).prints(&["1 passed"]);
}

const STORE: &str = "out[i] = 0; vstore_half(x[i], 0, (global half *)(out + i));";

/// Makes `half.bc`, a library whose `vstore_half` does nothing. `clforge diff` has no replay kernel for that builtin.
fn with_wrong_store(body: &str) -> Folder {
    let folder = kernel(body);
    let wrong = "BUILTIN void _cl_vstore_half(float x, size_t i, generic half *p) {}
        BUILTIN void _cl_vstore_half(float x, size_t i, global half *p) {}";
    folder
        .write("half.cl", format!("#define BUILTIN __attribute__((overloadable))\n{wrong}"))
        .run("clang-22 --target=x86_64-linux-gnu -cl-std=CL2.0 -O2 -emit-llvm -c half.cl")
        .exits(0);
    folder
}

#[test]
fn a_difference_with_no_known_cause_is_never_called_allowed() {
    let folder = with_wrong_store(STORE);
    let comparison = compared(&folder, &format!("{FUSED_AND_NOT} --library half.bc"), 1);
    assert_eq!(comparison["verdict"], "unexplained");
    says(&comparison["pairs"][0]["suspects"][0], "vstore_half at k.cl:3:");
    let relaxed = format!("{FUSED_AND_NOT} --library half.bc -- -cl-fast-relaxed-math");
    assert_eq!(compared(&folder, &relaxed, 1)["verdict"], "unexplained");
}

#[test]
fn relaxing_options_excuse_what_goes_away_without_them() {
    // The store stands for arithmetic that is rearranged: no step accounts for it, and only the option brings it about.
    let folder =
        with_wrong_store(&format!("out[i] = 0;\n#ifdef __FAST_RELAXED_MATH__\n{STORE}\n#endif"));
    let options = &format!("{FUSED_AND_NOT} --library half.bc -- -cl-fast-relaxed-math");
    let comparison = compared(&folder, options, 0);
    assert_eq!(comparison["verdict"], "allowed");
    says(&comparison["pairs"][0]["suspects"][0], "the relaxing build options");
}

#[test]
fn a_builtin_may_do_what_a_build_option_allows() {
    for (library, argument, option) in [
        ("return x < 0x1p-126f ? 0 : __builtin_sqrtf(x);", "1e-40", "-cl-denorms-are-zero"),
        ("return x > 1e38f ? 7 : __builtin_sqrtf(x);", "inf", "-cl-finite-math-only"),
        ("return __builtin_sqrtf(x) + 0.0f;", "-0.0", "-cl-no-signed-zeros"),
    ] {
        let folder = kernel("out[i] = sqrt(x[i]);");
        folder.builtins(&format!("BUILTIN float _cl_sqrt(float x) {{ {library} }}"));
        let diff = format!(
            "clforge diff k.cl {FUSED_AND_NOT} --library lib.bc --arg out:2 --arg {argument},4"
        );
        folder.run(&diff).exits(1).prints(&["NOT ALLOWED: sqrt"]);
        folder.run(&format!("{diff} -- {option}")).exits(0).prints(&["allowed: sqrt"]);
    }
}

#[test]
fn reproducible_kernels_give_the_same_bits_on_cpus_and_gpus() {
    let devices = format!("{FUSED_AND_NOT} --device nvptx64 --device gfx1100");
    let body =
        "out[i] = mad(native_rsqrt(x[i]), x[i], half_exp(x[i])) + x[i] * (int)(x[i] * 1e10f);";
    let folder = kernel(body);
    folder.write(
        "zoom.cl",
        "kernel void zoom(read_only image2d_t from, write_only image2d_t to, sampler_t s) {
          int2 at = (int2)((int)get_global_id(0), (int)get_global_id(1));
          write_imagef(to, at, read_imagef(from, s, convert_float2(at) * 0.375f)); }",
    );
    let zoom =
        "zoom.cl --arg random:8x8 --arg out:8x8:RGBA:FLOAT --arg sampler:clamp_to_edge,linear";
    for launch in ["k.cl --arg out:64 --arg random:64", zoom] {
        for (option, verdict) in [("", "allowed"), ("--reproducible", "same")] {
            let findings = folder
                .run(&format!("clforge diff {launch} {devices} --json {option}"))
                .exits(0)
                .json();
            assert_eq!(findings["comparisons"][0]["verdict"], verdict, "{launch} {option}");
        }
    }
}

#[test]
fn each_test_of_a_case_file_is_compared() {
    let second =
        "[test]\nname: again\narg_in: 0 buffer float[2] 1 2\narg_out: 0 buffer float[2] 0 0\n!*/";
    Folder::new()
        .write("k.cl", format!("\u{feff}{}", CASE.replace("!*/", second).replace('\n', "\r\n")))
        .run(&format!("clforge diff k.cl {FUSED_AND_NOT}"))
        .exits(0)
        .prints(&["doubles: the same bits", "again: the same bits"]);
}
