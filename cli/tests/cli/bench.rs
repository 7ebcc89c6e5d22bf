//! The benchmarks time the right work. How long that takes is not judged here.

use crate::support::{Folder, assert_has_released_fields};

#[test]
fn bench_times_code_that_gives_right_answers() {
    let benchmark = Folder::new().run("clforge bench exp2 --json").exits(0).json();
    assert_has_released_fields(&benchmark, "bench/bench.json");
    let rows = benchmark["rows"].as_array().unwrap();
    assert_eq!(
        rows.iter().map(|row| row["type"].as_str().unwrap()).collect::<Vec<_>>(),
        ["float", "double"]
    );
    // SLEEF is timed, or the result says why not.
    assert_ne!(rows[0]["sleef"].is_null(), benchmark["sleef_skipped"].is_null());
    for side in rows
        .iter()
        .flat_map(|row| [&row["scalar"], &row["wide"], &row["sleef"], &row["intel_wide"]])
        .filter(|side| !side.is_null())
    {
        assert!((0.4..=1.0).contains(&side["worst_ulp"].as_f64().unwrap()), "{side}");
    }
}

#[test]
fn bench_times_whole_kernels_that_agree_with_the_peers() {
    let benchmark =
        Folder::new().run("clforge bench --kernels whole resize --json").exits(0).json();
    assert_has_released_fields(&benchmark, "bench-kernels.json");
    let rows = benchmark["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 6);
    for (row, peer) in rows.iter().flat_map(|row| [(row, "intel"), (row, "pocl")]) {
        assert_eq!(row[peer].is_null(), benchmark[peer].is_null());
        assert!(row[peer].is_null() || row[peer]["difference"].as_f64().unwrap() < 1e-3, "{row}");
    }
}

#[test]
fn bench_times_slow_inputs_in_each_type() {
    let benchmark = Folder::new().run("clforge bench --slow sin --json").exits(0).json();
    assert_has_released_fields(&benchmark, "bench-slow.json");
    let rows = benchmark["rows"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["type"])), ["float", "double"]);
    assert!(rows.iter().all(|row| row["builtin"] == "sin" && row["mixed_ns"].is_f64()));
}
