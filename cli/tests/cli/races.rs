//! `clforge diff` allows what the order of atomic operations changes, but no data race in the same kernel.

use serde_json::Value;

use crate::support::Folder;
use crate::undefined::{case, says};

const PARAMETERS: &str = "global float *out, global const float *in, global int *count";
const TEST: &str = "global_size: 16 0 0\nlocal_size: 4 0 0
arg_in: 0 buffer float[16] repeat 0\narg_out: 0 buffer float[16] repeat 0
arg_in: 1 buffer float[16] 1e8 1 -1e8 3 5 7e7 11 13 0.1 0.2 0.3 -7e7 17 19 23 0.7
arg_in: 2 buffer int[4] repeat 0";
const PRELUDE: &str = "void wait() { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }";

fn comparisons(bodies: &[&str], status: i32) -> Vec<Value> {
    let diff = "clforge diff k.cl --json --device x86-256 --device x86-128";
    let findings = case(PRELUDE, PARAMETERS, TEST, bodies).run(diff).exits(status).json();
    findings["comparisons"].as_array().unwrap().clone()
}

#[test]
fn a_missing_barrier_is_not_excused_by_an_atomic() {
    let bodies = [
        "local float t[4]; t[l] = 0; wait(); atomic_inc(count); t[l] = in[i]; out[i] = t[(l + 1) % 4];",
        // The ticket goes into the same output as the race.
        "local float t[4]; t[l] = 0; wait(); int n = atomic_inc(count); t[l] = in[i]; out[n] = t[l ^ 1]; atomic_inc(count + 1);",
        // A histogram is read before it is complete, and one is used before it is cleared.
        "local int h[4]; h[l] = 0; wait(); atomic_inc(h + l / 2); atomic_add(count + l, h[3 - l]);",
        "local int h[4]; h[l] = 0; atomic_inc(h + (l + 1) % 4); wait(); out[i] = h[l];",
        // A copy starts before its source is complete.
        "local float t[4]; t[l] = in[atomic_inc(count) % 2 + 4]; \
         event_t e = async_work_group_copy(out + i - l, t, 4, 0); wait_group_events(1, &e);",
        // A work-group function fixes the order of the work-items, so the diff cannot run them in reverse.
        "local float t[4]; t[l] = work_group_broadcast(0, 0); wait(); atomic_inc(count); t[l] = 1; out[i] = t[l ^ 1];",
        // No barrier could fix this race.
        "atomic_inc(count); if (l == 0) out[0] = in[i];",
    ];
    for (index, comparison) in comparisons(&bodies, 1).iter().enumerate() {
        let cause = &comparison["causes"][0];
        assert_eq!(
            [&comparison["verdict"], &cause["kind"]],
            ["not-allowed", "data-race"],
            "{comparison:#}"
        );
        says(&cause["place"], &format!("k.cl:{}:", index + 2));
        says(
            &cause["text"],
            if index < 6 { "with no barrier between them" } else { "in another work-group" },
        );
    }
}

#[test]
fn neither_is_local_memory_that_has_no_value() {
    let body = "local int h[4]; wait(); atomic_add(h + l, i); wait(); out[i] = h[l] & 255;";
    let cause = &comparisons(&[body], 1)[0]["causes"][0];
    assert_eq!(cause["kind"], "read-before-written");
    says(&cause["text"], "of the variable h, which nothing has written");
}

#[test]
fn kernels_that_order_their_accesses_with_atomics_are_allowed() {
    let bodies = [
        // A queue, and a flag that all set alike.
        "out[atomic_inc(count)] = in[i]; count[1] = 1;",
        // A queue in local memory, with a place for each group.
        "local float t[4]; local int n, first; if (l == 0) n = 0; wait(); t[atomic_inc(&n)] = in[i]; wait(); \
         if (l == 0) first = atomic_add(count, n); wait(); out[first + l] = t[l];",
        // A floating-point sum, from a first guess that is no atomic read.
        "int old, seen = as_int(*out); do { old = seen; \
         seen = atomic_cmpxchg((global int *)out, old, as_int(as_float(old) + in[i])); } while (seen != old);",
        // A queue of copies.
        "local float t[4]; local int n; if (l == 0) n = atomic_add(count, 4); \
         event_t e = async_work_group_copy(t, in + i - l, 4, 0); wait_group_events(1, &e); wait(); \
         e = async_work_group_strided_copy(out + n / 4, t, 4, 4, 0); wait_group_events(1, &e);",
        // A lock that is given up with a plain store.
        "if (l == 0) { while (atomic_cmpxchg(count, 0, 1)) {} *(volatile global float *)out = *out / 2 + in[i]; \
         mem_fence(CLK_GLOBAL_MEM_FENCE); *(volatile global int *)count = 0; }",
        // The last group to finish reads what all have written.
        "local int last; out[i] = in[i]; wait(); if (l == 0) last = atomic_inc(count) == 3; wait(); \
         if (last && l == 1) count[1] = i + (int)(out[1] + out[13]);",
    ];
    for comparison in comparisons(&bodies, 0) {
        assert_eq!(comparison["verdict"], "allowed", "{comparison:#}");
    }
}

#[test]
fn a_value_that_atomic_exchanges_leave_is_open_though_each_traced_order_agrees() {
    // The value stands for one that another order would give: it differs from run to run, and in no trace.
    let body = "static global int launches; if (i == 0) atomic_xchg(count, ++launches);";
    let comparison = &comparisons(&[body], 0)[0];
    assert_eq!(comparison["verdict"], "allowed", "{comparison:#}");
    let counted = &comparisons(&[&body.replace("atomic_xchg", "atomic_add")], 1)[0];
    assert_eq!(counted["causes"][0]["kind"], "changes-between-runs");
}

#[test]
fn an_atomic_excuses_no_unstable_value_and_no_wrong_builtin() {
    let body = "static global int launches; out[atomic_inc(count)] = i; if (i == 0) ((global int *)in)[0] = ++launches;";
    let folder = case("", PARAMETERS, TEST, &[body]);
    let findings =
        folder.run("clforge diff k.cl --json --device x86-256 --device x86-128").exits(1).json();
    let mut causes = findings["comparisons"][0]["causes"].as_array().unwrap().iter();
    says(&causes.find(|cause| cause["allowed"] == false).unwrap()["text"], "argument 1 (in)");

    let body = "out[atomic_inc(count)] = fmax(in[i], i == 9 ? NAN : 0.5f);";
    let diff = "clforge diff k.cl --json --device aarch64 --device x86-128 --library small.bc";
    let findings =
        case("", PARAMETERS, TEST, &[body]).example_library("", "").run(diff).exits(1).json();
    let step = &findings["comparisons"][0]["pairs"][0]["steps"][0]["worst"];
    assert_eq!((&step["builtin"], &step["allowed"]), (&"fmax".into(), &false.into()));
}

#[test]
fn the_lanes_of_a_wave_are_not_reversed() {
    let folder =
        case("#include <clforge_shader.h>", PARAMETERS, TEST, &["out[i] = clforge_wave_lane();"]);
    folder.run("clforge diff k.cl --device x86-256 --device x86-128").exits(0);
}

#[test]
fn a_race_late_in_a_long_launch_is_found() {
    let source = "kernel void k(global int *out, global int *count) {
        local int t[64]; int i = get_global_id(0), l = get_local_id(0);
        t[l] = atomic_inc(count);
        if (i < 65024) barrier(CLK_LOCAL_MEM_FENCE);
        out[i] = t[l ^ 1]; }";
    let diff = "clforge diff k.cl --arg out:65536 --arg zeros:1 --device x86-256 --device x86-128";
    Folder::new()
        .write("k.cl", source)
        .run(diff)
        .exits(1)
        .prints(&["k.cl:3:", "work-item (65025): There is a data race"]);
}
