//! `clforge run` and `clforge diff` find what a kernel does that is undefined, name its line, and blame no device.

use serde_json::Value;

use crate::support::Folder;

const TWO_DEVICES: &str = "--device x86-256 --device x86-128";

/// A case file with a kernel and a test for each body. `prelude` is on line 1, and body N, from 0, on line N + 2.
pub fn case(prelude: &str, parameters: &str, test: &str, bodies: &[&str]) -> Folder {
    let (mut kernels, mut tests) = (String::new(), String::new());
    for (index, body) in bodies.iter().enumerate() {
        let ids = "int i = get_global_id(0), l = get_local_id(0);";
        kernels += &format!("kernel void k{index}({parameters}) {{ {ids} {body} }}\n");
        tests += &format!("[test]\nkernel_name: k{index}\n{test}\n");
    }
    let folder = Folder::new();
    folder.write("k.cl", format!("{prelude}\n{kernels}/*!\n[config]\n{tests}!*/\n"));
    folder
}

#[track_caller]
pub fn says(value: &Value, words: &str) {
    assert!(
        value.as_str().is_some_and(|text| text.contains(words)),
        "expected `{words}` in {value}"
    );
}

const BUFFERS: &str =
    "global int *out, global const int *in, constant int *table, local int *shared";
const BUFFERS_TEST: &str =
    "global_size: 8 0 0\nlocal_size: 4 0 0\narg_out: 0 buffer int[8] repeat 0
arg_in: 1 buffer int[8] repeat 0\narg_in: 2 buffer int[3] repeat 0\narg_in: 3 local int[4]";
const PRELUDE: &str = "constant int primes[3] = {2, 3, 5}; int at(constant int *p, int n) { return p[n]; } \
    typedef struct { int a[4], b; } Pair; typedef struct { int *p; } Span;";

/// Each kernel body gives the right outputs, or could by luck. An empty expected text means that the kernel is well defined.
fn run_finds(cases: &[(&str, &str)]) {
    let bodies = Vec::from_iter(cases.iter().map(|&(body, _)| body));
    let ran = case(PRELUDE, BUFFERS, BUFFERS_TEST, &bodies).run("clforge run k.cl --json");
    let status = cases.iter().any(|(_, words)| !words.is_empty());
    let report = ran.exits(status.into()).json();
    for (index, (body, words)) in cases.iter().enumerate() {
        let subtest = &report["files"][0]["subtests"][index];
        assert_eq!(
            subtest["status"],
            if words.is_empty() { "pass" } else { "fail" },
            "{body}: {subtest}"
        );
        assert_eq!(subtest["notes"], serde_json::json!([]), "{body}");
        if !words.is_empty() {
            let line = if body.contains("at(") { 1 } else { index + 2 };
            says(&subtest["details"][0], &format!("k.cl:{line}:"));
            says(&subtest["details"][0], words);
        }
    }
}

#[test]
fn run_finds_an_access_past_any_object() {
    run_finds(&[
        (
            "out[i] = in[i + 1] == 12345;",
            "reads 4 bytes at offset 32 of argument 1 (in), which has 32",
        ),
        ("out[i] = in[i - 1] == 12345;", "reads 4 bytes at offset -4 of argument 1 (in)"),
        ("out[i] = 0; if (i == 7) out[8] ^= in[0];", "at offset 32 of argument 0 (out)"),
        ("out[i] = table[l] == 12345;", "at offset 12 of argument 2 (table)"),
        ("out[i] = vload4(0, in + i).x;", "reads 16 bytes at offset 20 of argument 1 (in)"),
        ("out[i] = 0; atomic_or(shared + l + 1, 0);", "updates 4 bytes at offset 16 of argument 3"),
        ("out[i] = 0; __sync_fetch_and_or(shared + l + 1, 0);", "offset 16 of argument 3"),
        (
            "int a[8]; for (int n = 0; n <= 8; n++) a[n] = in[i]; out[i] = a[i];",
            "writes 4 bytes at offset 32 of the variable a, which has 32",
        ),
        ("local int t[4], u[4]; t[l + 1] = u[l] = 0; out[i] = 0;", "offset 16 of the variable t"),
        ("out[i] = primes[l] == 12345;", "offset 12 of the variable primes"),
        ("out[i] = at(primes, 3) == 12345;", "offset 12 of the variable primes"),
        ("Pair s = {0}; s.a[l + 1] = 0; out[i] = s.b;", "writes element 4 of an array of 4"),
        (
            "int a[4] = {0}, b[4] = {0}; out[i] = (i & 1 ? a : b)[l + 1] == 12345;",
            "offset 16 of the variable a",
        ),
        (
            "int a[4] = {0}; Span s[1] = {{a}}; out[i] = s[in[0]].p[l + 2] == 12345;",
            "offset 16 of the variable a",
        ),
        (
            "out[i] = *(global int *)((ulong)in + 4 * i + 4) == 12345;",
            "offset 32 of argument 1 (in)",
        ),
        (
            "int *p = __builtin_alloca(4 * l + 4); p[l + 1] = 0; out[i] = 0;",
            "offset 4 of a private",
        ),
        (
            "event_t e = async_work_group_copy(shared, in, 5, 0); wait_group_events(1, &e); out[i] = 0;",
            "writes 20 bytes",
        ),
        ("int n = 0; while (in[n] != 12345) n++; out[i] = n;", "at offset 32 of argument 1 (in)"),
    ]);
}

#[test]
fn run_passes_accesses_that_only_come_near_the_end() {
    let sound = [
        "const int *end = in + 8; out[i] = end[-1 - i] + vload4(1, in).w + primes[2] - 5;",
        "out[i] = i < 3 ? table[i] : 0;",
        "int a[2] = {0}, b[9] = {0}; int *p = a; for (int n = 0; n < i; n++) p = b + n; out[i] = p[1];",
        "int a[4] = {0}, b[4] = {0}; Span s[2] = {{a + 4}, {b + 4}}; barrier(CLK_LOCAL_MEM_FENCE); out[i] = s[i & 1].p[-1 - l];",
        "void (^wait)(void) = ^{ barrier(CLK_LOCAL_MEM_FENCE); out[i] = 0; }; wait();",
        "Pair s = {0}; out[i] = ((int *)&s)[4] + s.a[l];",
        "int grid[2][2] = {0}; out[i] = grid[0][l];",
        "const int *p = i & 1 ? in : 0; out[i] = p ? *to_global(p + 7) : 0;",
        "int *p = __builtin_alloca(16); Span s[1] = {{p}}; p[3] = 0; out[i] = s[in[0]].p[3];",
        "for (int n = 0; n < 3; n++) { if (get_group_id(0) == n) barrier(CLK_LOCAL_MEM_FENCE); } out[i] = 0;",
        "out[i] = 0; if (get_group_id(0) == 1) return; shared[l] = work_group_reduce_add(l); barrier(CLK_LOCAL_MEM_FENCE);",
    ];
    run_finds(&sound.map(|body| (body, "")));
}

#[test]
fn run_traces_with_the_local_size_that_the_kernel_requires() {
    let test = "global_size: 8 0 0\nlocal_size: NULL\narg_out: 0 buffer int[8] repeat 1 0";
    let body = "local int t[2]; t[l] = l; barrier(CLK_LOCAL_MEM_FENCE); out[i] = t[l ^ 1];";
    let prelude = "#define kernel __kernel __attribute__((reqd_work_group_size(2, 1, 1)))";
    case(prelude, "global int *out", test, &[body]).run("clforge run k.cl").exits(0);
}

#[test]
fn run_says_so_if_it_cannot_trace() {
    let prelude = "int down(int n) { return n < 2 ? 0 : down(n - 1) + down(n - 2); }";
    case(prelude, BUFFERS, BUFFERS_TEST, &["out[i] = down(i);"])
        .run("clforge run k.cl")
        .prints(&["could not be traced", "calls itself"]);
}

const DIVERGENT: [(&str, &str); 5] = [
    ("out[i] = 0; if (i >= 7) return; barrier(CLK_LOCAL_MEM_FENCE);", "3 of 4 wait here"),
    (
        "out[i] = 0; if (l == 0) return; work_group_barrier(CLK_LOCAL_MEM_FENCE);",
        "3 of 4 wait here",
    ),
    ("out[i] = 0; for (int n = 0; n <= l; n++) barrier(CLK_LOCAL_MEM_FENCE);", "3 of 4 wait here"),
    ("out[i] = 0; if (l < 2) shared[l] = work_group_reduce_add(1);", "2 of 4 wait here"),
    (
        "out[i] = 0; if (l & 1) barrier(CLK_LOCAL_MEM_FENCE); else barrier(CLK_GLOBAL_MEM_FENCE);",
        "this one waits here, and work-item (0) at k.cl:6:",
    ),
];

#[test]
fn run_finds_a_barrier_that_some_work_items_miss() {
    run_finds(&DIVERGENT);
}

/// Requires each comparison to have one cause, of the given kind and with the given words. An empty kind means no cause.
fn diff_finds(folder: &Folder, cases: &[(&str, &str)]) {
    let findings = folder.run(&format!("clforge diff k.cl --json {TWO_DEVICES}")).exits(1).json();
    for (index, &(kind, words)) in cases.iter().enumerate() {
        let comparison = &findings["comparisons"][index];
        let causes = comparison["causes"].as_array().unwrap();
        let (verdict, count) = if kind.is_empty() { ("same", 0) } else { ("not-allowed", 1) };
        assert!(comparison["verdict"] == verdict && causes.len() == count, "{comparison:#}");
        for cause in causes {
            assert!(cause["kind"] == kind && cause["devices"] == serde_json::json!([]), "{cause}");
            says(&cause["place"], &format!("k.cl:{}:", index + 2));
            says(&cause["text"], words);
        }
    }
}

#[test]
fn diff_blames_the_kernel_though_a_device_crashes() {
    let test = format!("{BUFFERS_TEST}\narg_in: 0 buffer int[8] repeat 0");
    let bodies = [
        DIVERGENT[0].0,
        DIVERGENT[4].0,
        "out[i] = in[i + 2000];",
        "out[i] = ((global const int4 *)(in + 1))->x;",
    ];
    let cases = [
        ("divergent-barrier", "3 of 4 wait here"),
        ("divergent-barrier", "this one waits here"),
        ("out-of-bounds", "at offset 8000 of argument 1 (in)"),
        (
            "misaligned",
            "at offset 4 of argument 1 (in), through a pointer that must be aligned to 16",
        ),
    ];
    diff_finds(&case("", BUFFERS, &test, &bodies), &cases);
}

const IMAGES: &str = "global float4 *out, read_only image2d_t flat, read_only image2d_array_t layers, write_only image2d_t to, sampler_t given";
const IMAGES_TEST: &str = "global_size: 4 0 0\nlocal_size: 4 0 0
arg_in: 0 buffer float4[4] repeat 0\narg_out: 0 buffer float4[4] repeat 0
arg_in: 1 image float repeat 0 image_type 2d image_width 4 image_height 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 2 image int repeat 0 image_type 2d_array image_width 4 image_height 2 image_array_size 2 image_channel_order R image_channel_data_type SIGNED_INT32
arg_in: 3 image float repeat 0 image_type 2d image_width 4 image_height 2 image_mip_levels 2 image_channel_order R image_channel_data_type FLOAT
arg_in: 4 sampler normalized_coords 1 addressing_mode NONE filter_mode NEAREST";
const SAMPLERS: &str = "constant sampler_t none = CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, \
    smooth = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR, edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;";

#[test]
fn diff_finds_an_undefined_access_of_an_image() {
    let (outside, invalid) = ("out-of-bounds", "invalid-image-access");
    let cases = [
        (
            "out[i] = read_imagef(flat, none, (int2)(i, 2));",
            outside,
            "coordinates (0, 2) of argument 1 (flat)",
        ),
        (
            "out[i] = read_imagef(flat, smooth, (float2)(i + 0.25f, 1));",
            outside,
            "linear filter it reads the coordinates (0.25, 1)",
        ),
        (
            "out[i] = read_imagef(flat, given, (float2)(i / 3.0f, 0));",
            outside,
            "normalized coordinates (1, 0)",
        ),
        (
            "barrier(CLK_LOCAL_MEM_FENCE); out[i] = read_imagef(flat, (int2)(i - 1, 0));",
            outside,
            "reads the pixel (-1, 0) of argument 1",
        ),
        (
            "write_imagef(to, (int2)(i, 0), 1, out[i]);",
            outside,
            "writes the pixel (2, 0) of level 1",
        ),
        (
            "out[i] = read_imagef(flat, smooth, (int2)(1, 1));",
            invalid,
            "integer coordinates need CLK_FILTER_NEAREST",
        ),
        (
            "out[i].x = read_imagei(layers, smooth, (float4)1).x;",
            invalid,
            "read_imagei and read_imageui need",
        ),
        (
            "out[i] = read_imagef(layers, edge, (int4)0);",
            invalid,
            "reads floating-point colours in argument 2",
        ),
        (
            "out[i] = read_imagef(flat, none, (int2)(i, 1)) + read_imagef(flat, edge, (int2)(i - 9, 9)) \
             + read_imagef(flat, smooth, (float2)(i + 0.5f, 1)) + read_imagef(flat, given, (float2)0.99f) \
             + read_imagei(layers, none, (int4)(i, 1, 7, 0)).x; write_imagef(to, (int2)(i, 1), out[i]);",
            "",
            "",
        ),
    ];
    let folder = case(SAMPLERS, IMAGES, IMAGES_TEST, &cases.map(|(body, ..)| body));
    diff_finds(&folder, &cases.map(|(_, kind, words)| (kind, words)));
}

#[test]
fn run_notes_what_clforge_defines_and_opencl_does_not() {
    case(SAMPLERS, IMAGES, IMAGES_TEST, &["out[i].x = read_imagef(flat, none, (int2)(i, 2)).x;"])
        .run("clforge run k.cl")
        .exits(0)
        .prints(&["Not portable: k.cl:2:", "CLK_ADDRESS_NONE"]);
}

#[test]
fn steps_of_images_are_replayed_after_a_barrier() {
    let folder = Folder::new();
    folder.write(
        "k.cl",
        "kernel void k(read_only image2d_t a, read_only image2d_t b, write_only image2d_t to, sampler_t s) {
          int2 at = (int2)((int)get_global_id(0), (int)get_global_id(1));
          barrier(CLK_LOCAL_MEM_FENCE);
          float2 from = convert_float2(at) * 0.37f;
          write_imagef(to, at, read_imagef(a, s, from) + read_imagef(b, s, from)); }",
    );
    let arguments = "--arg random:8x8 --arg random:4x4 --arg out:8x8:RGBA:FLOAT --arg sampler:clamp_to_edge,linear";
    let diff = format!("clforge diff k.cl --json {arguments} --device x86-128 --device gfx1100");
    let findings = folder.run(&diff).exits(0).json();
    let pair = &findings["comparisons"][0]["pairs"][0];
    assert_eq!([&pair["verdict"], &pair["first"]["builtin"]], ["allowed", "read_imagef"]);
    assert_eq!(pair["accounted_for"], pair["outputs"][0]["differing"]);
}
