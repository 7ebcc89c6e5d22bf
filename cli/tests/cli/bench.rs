//! The benchmarks time the right work. How long that takes is not judged here.

use crate::support::{Folder, IS_X86, assert_has_released_fields, is_deep};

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
fn bench_times_the_c_library_beside_what_each_peer_has() {
    let benchmark = Folder::new().run("clforge bench --c-library pow rsqrt --json").exits(0).json();
    let rows = benchmark["rows"].as_array().unwrap();
    assert_eq!(rows.len(), 4);
    for row in rows {
        let is_pow = row["builtin"] == "pow";
        assert_eq!(row["sleef"].is_object(), is_pow && benchmark["sleef"].is_string(), "{row}");
        assert!(!is_pow || row["libm"].is_object(), "{row}");
        // On AArch64, only newer releases of glibc have libmvec.
        assert!(!(is_pow && IS_X86) || row["libmvec"].is_object(), "{row}");
        for (side, bound) in [
            ("vector", 1.0),
            ("array", 1.0),
            ("scalar", 1.0),
            ("sleef", 1.0),
            ("libmvec", 4.0),
            ("libm", 1.0),
        ] {
            assert!(
                row[side].is_null()
                    || (0.4..=bound).contains(&row[side]["worst_ulp"].as_f64().unwrap()),
                "{row}"
            );
        }
    }
}

#[test]
fn bench_times_whole_kernels_that_agree_with_the_peers() {
    // Only a deep run builds every theme. The sample has an image, and themes that need OpenCL C 3.0 and printf.
    let (patterns, kernels) =
        if is_deep() { ("whole image", 57) } else { ("grey_edges sub_groups side_effects", 7) };
    let benchmark =
        Folder::new().run(&format!("clforge bench --kernels {patterns} --json")).exits(0).json();
    assert_has_released_fields(&benchmark, "bench-kernels.json");
    let rows = benchmark["rows"].as_array().unwrap();
    assert_eq!(rows.len(), kernels);
    assert_eq!(benchmark["cores"], 1);
    Folder::new().run("clforge bench --kernels --all-cores").refuses(&["--driver"]);
    for (row, peer) in rows.iter().flat_map(|row| [(row, "intel"), (row, "pocl")]) {
        // A peer that is installed has a time, or the row says why not.
        let is_skipped = row[format!("{peer}_skipped")].is_string();
        assert_eq!(row[peer].is_null(), benchmark[peer].is_null() || is_skipped, "{row}");
        assert!(row[peer].is_null() || row[peer]["difference"].as_f64().unwrap() < 1e-3, "{row}");
    }
    assert!(rows.iter().all(|row| row["intel_skipped"].is_null()));
    let groups = benchmark["speedups"].as_array().unwrap().iter().map(|each| &each["group"]);
    assert_eq!(Vec::from_iter(groups), ["image", "whole", "image and whole"]);
}

#[test]
fn bench_measures_the_named_quantities_at_two_sizes() {
    let growth = Folder::new().run("clforge bench --growth statements --json").exits(0).json();
    let [row] = &growth["rows"].as_array().unwrap()[..] else { panic!("{growth}") };
    assert_eq!(row["what"], "statements in a kernel");
    assert_eq!([&row["usual"]["size"], &row["tenfold"]["size"]], [100, 1000]);
    // Intel's runtime is compared only with clforge's driver.
    assert_eq!(growth["through_driver"], false);
    assert!(row["intel"].is_null());
}

#[test]
fn bench_times_slow_inputs_in_each_type() {
    let benchmark = Folder::new().run("clforge bench --slow sin --json").exits(0).json();
    assert_has_released_fields(&benchmark, "bench-slow.json");
    let rows = benchmark["rows"].as_array().unwrap();
    assert_eq!(Vec::from_iter(rows.iter().map(|row| &row["type"])), ["float", "double"]);
    assert!(rows.iter().all(|row| row["builtin"] == "sin" && row["mixed_ns"].is_f64()));
}
