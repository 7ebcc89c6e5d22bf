//! `clforge sanitize` finds each kind of fault at its line, and none in the kernels that are right.

use serde_json::Value;

use crate::support::Folder;
use crate::undefined::{case, says};

const PARAMETERS: &str =
    "global int *out, global const int *in, global int *count, local int *shared";
const TEST: &str = "global_size: 64 0 0\nlocal_size: 32 0 0
arg_out: 0 buffer int[64] repeat 0\narg_in: 1 buffer int[64] repeat 0 1 2 3
arg_in: 2 buffer int[4] repeat 0\narg_in: 3 local int[32]";
const PRELUDE: &str = "void wait() { barrier(CLK_LOCAL_MEM_FENCE); } constant int table[2] = {1, 2}; \
    typedef struct { char a; int b; } Padded; typedef volatile global atomic_int *Flag;";

/// The findings of each kernel body.
fn findings(bodies: &[&str], status: i32) -> Vec<Vec<Value>> {
    let ran = case(PRELUDE, PARAMETERS, TEST, bodies).run("clforge sanitize k.cl --json");
    let report = ran.exits(status).json();
    let kernels = report["kernels"].as_array().unwrap();
    assert!(
        kernels.len() == bodies.len() && kernels.iter().all(|it| it["checked"] == 1),
        "{report:#}"
    );
    kernels.iter().map(|it| it["findings"].as_array().unwrap().clone()).collect()
}

/// Requires the first finding of each body to be an error of this kind, on the body's line and with its text.
fn finds(kind: &str, cases: &[(&str, &str)]) {
    let bodies = Vec::from_iter(cases.iter().map(|&(body, _)| body));
    for (index, (found, (body, text))) in findings(&bodies, 1).iter().zip(cases).enumerate() {
        let first = found.first().unwrap_or_else(|| panic!("nothing was found in {body}"));
        assert_eq!((&first["kind"], &first["allowed"]), (&kind.into(), &false.into()), "{first:#}");
        says(&first["place"], &format!("k.cl:{}:", index + 2));
        says(&first["text"], text);
    }
}

/// A work-item of the second group reads what one of the first has written, once it sees a flag.
fn message(store: &str, load: &str) -> String {
    format!(
        "if (i == 0) {{ count[1] = 7; atomic_store_explicit((Flag)count, 1, memory_order_{store}); }} \
         if (i == 32 && atomic_load_explicit((Flag)count, memory_order_{load})) out[i] = count[1];"
    )
}

#[test]
fn races_are_found_whatever_the_values_and_the_order() {
    finds(
        "data-race",
        &[
            ("shared[l] = 0; out[i] = shared[l ^ 1];", "byte 4 of argument 3 (shared)"),
            ("local int t[32]; t[l] = 0; wait(); out[i] = t[l ^ 1]; t[l] = 0;", "the variable t"),
            (
                "shared[l] = 0; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = shared[l ^ 1];",
                "has CLK_LOCAL_MEM_FENCE",
            ),
            ("out[i] = 0; wait(); shared[l] = out[i ^ 1];", "has CLK_GLOBAL_MEM_FENCE"),
            (
                "out[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE); shared[l] = out[i % 32];",
                "in another work-group",
            ),
            ("out[0] = i;", "writes byte 0 of argument 0 (out)"),
            ("atomic_inc(count); out[i] = *count;", "atomically updates"),
            (
                "shared[l] = 0; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[l ^ 16];",
                "with no barrier",
            ),
            ("((global char *)count)[l % 4] = l; wait();", "argument 2 (count)"),
            ("int unused = shared[l ^ 1]; shared[l] = l;", "argument 3 (shared)"),
            (
                "atomic_fetch_add_explicit((Flag)count, 1, memory_order_relaxed, memory_scope_work_group);",
                "the scope leaves out",
            ),
            (&message("relaxed", "acquire"), "byte 4 of argument 2"),
            (&message("release", "relaxed"), "byte 4 of argument 2"),
            (
                "event_t e = async_work_group_copy(shared, in, 32, 0); out[i] = shared[l]; wait_group_events(1, &e);",
                "no wait_group_events",
            ),
        ],
    );
}

#[test]
fn an_uninitialised_value_is_followed_to_where_it_counts() {
    finds(
        "read-before-written",
        &[
            ("int s; out[i] = s + 1;", "an output: it comes from the variable s"),
            ("int s; if (l) s = 1; if (s) out[i] = 1;", "a branch"),
            ("int a[4]; a[0] = 0; out[i] = in[a[in[i]] & 3];", "an address: it comes from a read"),
            ("int a[4]; a[0] = 0; out[i] = a[in[i]];", "byte 4 of the variable a"),
            ("if (l) shared[l] = 1; wait(); out[i] = shared[0];", "byte 0 of argument 3 (shared)"),
            ("if (i < 32) shared[l] = 1; wait(); out[i] = shared[l];", "argument 3 (shared)"),
            ("out[i] += 1;", "byte 0 of argument 0 (out)"),
            ("float4 v; v.xyz = 1; out[i] = dot(v, v);", "the variable v"),
            (
                "Padded p; p.a = 1; if (i < 32) ((global Padded *)out)[i] = p;",
                "byte 4 of the variable p",
            ),
            (
                "for (int n = 0; n < 2; n++) { int s; if (n == 0) s = 1; out[i] = s; }",
                "the variable s",
            ),
            ("int s; printf(\"%d\", s);", "printf"),
        ],
    );
}

#[test]
fn stray_accesses_barriers_and_copies_are_found() {
    finds(
        "out-of-bounds",
        &[
            ("out[i + 1] = 0;", "offset 256 of argument 0 (out)"),
            ("int a[2] = {0}; a[in[i]] = 1; out[i] = a[0];", "the variable a"),
            ("out[i] = table[in[i]];", "the variable table"),
            ("shared[l - 1] = 0;", "offset -4 of argument 3 (shared)"),
        ],
    );
    finds(
        "misaligned",
        &[("out[i] = *(global const int *)((global const char *)in + 2);", "aligned to 4")],
    );
    finds("forbidden-access", &[("*(global int *)(size_t)(table + 1) = 0;", "which is read-only")]);
    finds(
        "divergent-barrier",
        &[
            ("if (l < 8) barrier(CLK_LOCAL_MEM_FENCE);", "8 of 32 wait here"),
            ("barrier(l ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE);", "the same flags"),
        ],
    );
    finds(
        "invalid-copy",
        &[
            ("async_work_group_copy(shared, in, 32, 0);", "no wait_group_events"),
            (
                "event_t e = async_work_group_copy(shared, in + l, 8, 0); wait_group_events(1, &e);",
                "the same arguments",
            ),
        ],
    );
}

#[test]
fn kernels_that_are_right_have_no_finding() {
    let bodies = [
        "shared[l] = in[i]; wait(); out[i] = shared[l ^ 1];",
        "out[i] = 0; barrier(CLK_GLOBAL_MEM_FENCE); shared[l] = out[i ^ 1];",
        "shared[l] = 0; sub_group_barrier(CLK_LOCAL_MEM_FENCE); out[i] = shared[l ^ 1];",
        "out[atomic_inc(count)] = i;",
        &message("release", "acquire"),
        // Neighbours write the bytes of one word, and the components of one vector.
        "((global char *)out)[i] = 1;",
        "global int4 *v = (global int4 *)out + i / 4; if (l % 4 == 0) v->x = 1; if (l % 4 == 1) v->y = 2;",
        "int2 v = {2, i}; if (i < 32) ((global int2 *)out)[i] = v;",
        // What has no value is copied, masked or left out.
        "Padded p; p.a = p.b = 1; if (i < 32) ((global Padded *)out)[i] = p;",
        "int4 v; v.x = 1; v += 1; out[i] = v.x;",
        "int s; s = (s & ~255) | 7; out[i] = s & 255;",
        "int s; shared[l] = s; wait(); out[i] = select(shared[l ^ 1], 1, 1);",
        "event_t e = async_work_group_copy(shared, in, 32, 0); wait_group_events(1, &e); out[i] = shared[l ^ 1];",
    ];
    for (found, body) in findings(&bodies, 0).iter().zip(bodies) {
        assert!(found.is_empty(), "{body}: {found:#?}");
    }
}

#[test]
fn writes_of_one_value_are_a_note_and_a_site_is_reported_once() {
    let found = findings(&["count[0] = 1;", "out[0] = i;"], 1);
    assert_eq!((found[0].len(), &found[0][0]["allowed"]), (1, &true.into()));
    assert_eq!((found[1].len(), &found[1][0]["count"]), (1, &63.into()));
    let race = &found[1][0];
    let fields = [&race["work_item"][0], &race["other"]["work_item"][0], &race["offset"]];
    assert_eq!(fields, [1, 0, 0]);
    findings(&["count[0] = 1;"], 0);
}

#[test]
fn a_report_has_a_page_and_a_junit_file_in_which_the_source_stays_text() {
    let folder = Folder::new();
    folder
        .write("k.cl", "kernel void k(global int *out) { out[0] = get_global_id(0); /* <b> & */ }");
    let ran = folder
        .run("clforge sanitize k.cl --arg out:4 --report r")
        .exits(1)
        .prints(&["/* <b> & */"]);
    let junit = folder.read("r/junit.xml");
    let document = roxmltree::Document::parse(&junit).unwrap();
    assert_eq!(document.descendants().filter(|it| it.has_tag_name("failure")).count(), 1);
    let page = folder.read("r/index.html");
    assert!(page.contains("There is a data race") && page.contains("/* &lt;b&gt;"));
    assert_eq!(folder.run("clforge report r").exits(1).stdout, ran.stdout);
}

#[test]
fn the_line_is_shown_whatever_ends_it() {
    for end in ["\n", "\r\n", "\r"] {
        let source = ["kernel void k(global int *out) {", "out[4] = 1;", "}"].join(end);
        Folder::new()
            .write("k.cl", source)
            .run("clforge sanitize k.cl --arg out:1")
            .exits(1)
            .prints(&["k.cl:2: out[4] = 1;\n"]);
    }
}

#[test]
fn a_kernel_that_does_not_end_is_no_pass() {
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(volatile global int *out) { while (*out == 0) {} }");
    folder.run("clforge sanitize k.cl --arg zeros:1 --timeout 1").refuses(&["was not checked"]);
}

#[test]
fn diff_blames_the_kernel_though_the_devices_agree() {
    let bodies = [
        "int s; out[i] = s & 1;",
        "shared[l] = 0; barrier(CLK_GLOBAL_MEM_FENCE); out[i] = shared[l ^ 1];",
    ];
    let diff = "clforge diff k.cl --json --device x86-256 --device x86-128";
    let report = case(PRELUDE, PARAMETERS, TEST, &bodies).run(diff).exits(1).json();
    let kinds = [0, 1].map(|index| &report["comparisons"][index]["causes"][0]["kind"]);
    assert_eq!(kinds, ["read-before-written", "data-race"]);
}

#[test]
fn compile_writes_lines_only_with_g() {
    let folder = Folder::new();
    folder.write("k.cl", "kernel void k(global int *out) {\n  *out = 1;\n}");
    let assembly = |options: &str| {
        folder.run(&format!("clforge compile k.cl --target aarch64 -o k.s {options}")).exits(0);
        folder.read("k.s")
    };
    assert!(assembly("-- -g").contains(".loc\t1 2 ") && !assembly("").contains(".debug_line"));
}
