//! Formats the results of each benchmark as text.

use clforge_bench::{
    Benchmark, Builds, CLibrary, CLibraryRow, CLibrarySpeedup, Checks, Cost, GpuBenchmark, GpuRow,
    GpuSpeedup, GroupSpeedup, Growth, GrowthRow, KernelRow, Kernels, LaunchRow, Launches, PeerTime,
    Rounded, RoundedRow, RoundedSpeedup, Row, SlowInputs, SlowRow, Speedup, Sweep, Timing,
    WorstRow,
};

use crate::output::table;

pub(super) fn sweep(sweep: &Sweep) -> String {
    let Sweep { builtin, device, inputs, seconds, cores, peak_megabytes, passed, .. } = sweep;
    let verdict = if *passed { "passed" } else { "FAILED" };
    format!(
        "{builtin} on {device}: {inputs} inputs {verdict} in {seconds:.1} s on {cores} cores, in at most {peak_megabytes} MB"
    )
}

pub(super) fn checks(checks: &Checks) -> String {
    let Checks { device, cores, outcomes, library_seconds, builtin, builtin_seconds, .. } = checks;
    let verdict = if checks.passed { "passed" } else { "FAILED" };
    format!(
        "{device} on {cores} cores {verdict}: {outcomes} outcomes in {library_seconds:.1} s, and {builtin} alone in {builtin_seconds:.2} s"
    )
}

pub(super) fn builds(builds: &Builds) -> String {
    let Builds {
        target,
        cores,
        cold_seconds: [first, second],
        edited,
        edit_seconds,
        peak_megabytes,
        ..
    } = builds;
    format!(
        "{target} on {cores} cores, in at most {peak_megabytes} MB: cold in {first:.1} s and in {second:.1} s, with {} bytes, \
         and in {edit_seconds:.1} s after an edit of {edited}",
        if builds.identical { "the same" } else { "DIFFERENT" }
    )
}

pub(super) fn gpu(benchmark: &GpuBenchmark) -> String {
    let GpuBenchmark { gpu, driver, repeats, .. } = benchmark;
    let row = |GpuRow { builtin, r#type, streaming, chain }: &GpuRow| {
        let ([a, b], [c, d]) = (streaming.map(|side| side.ns), chain.map(|side| side.ns));
        let [a, b, c, d] = [a, b, c, d].map(|ns| format!("{:.2}", 1000.0 * ns));
        let [ours, theirs] = [0, 1]
            .map(|side| format!("{:.2}", streaming[side].worst_ulp.max(chain[side].worst_ulp)));
        [builtin.to_string(), r#type.to_string(), a, b, c, d, ours, theirs]
    };
    let header = ["builtin", "type", "streaming", "NVIDIA", "chain", "NVIDIA", "ULP", "NVIDIA ULP"];
    let speedups = benchmark.speedups.iter().map(|GpuSpeedup { r#type, builtins, streaming, chain }| {
        format!("{type}: streaming {streaming:.2}x, chain {chain:.2}x the speed of NVIDIA (geometric mean of {builtins})\n")
    });
    format!(
        "{gpu}, driver {driver}: picoseconds for each call, best of {repeats}\n\n{}\n",
        table(header, benchmark.rows.iter().map(row))
    ) + &speedups.collect::<String>()
}

pub(super) fn c_library(benchmark: &CLibrary) -> String {
    let CLibrary { device, elements, repeats, .. } = benchmark;
    let row = |row: &CLibraryRow| {
        let [vector, array, scalar] = [row.vector, row.array, row.scalar].map(Some);
        let [a, b, c, d, e, f] =
            [vector, row.sleef, row.libmvec, array, scalar, row.libm].map(time_and_error);
        [row.builtin.into(), row.r#type.into(), a, b, c, d, e, f]
    };
    let header = ["builtin", "type", "vector", "SLEEF", "libmvec", "array", "scalar", "libm"];
    let speedup = |CLibrarySpeedup { peer, r#type, builtins, mean, worst, worst_builtin }: &_| {
        format!(
            "{type}: {mean:.2}x the speed of {peer} (geometric mean of {builtins}), at worst {worst:.2}x for {worst_builtin}\n"
        )
    };
    format!(
        "{device}: ns for each of {elements} elements on one core, best of {repeats}, and the worst error in ULP\n\n{}\n{}",
        table(header, benchmark.rows.iter().map(row)),
        String::from_iter(benchmark.speedups.iter().map(speedup))
    )
}

pub(super) fn correct_rounding(benchmark: &Rounded) -> String {
    let Rounded { device, elements, repeats, .. } = benchmark;
    let row = |row: &RoundedRow| {
        let [a, b, c] = [Some(row.rounded), Some(row.plain), row.svml].map(time_and_error);
        [row.builtin.into(), row.range.name().into(), a, b, c]
    };
    let speedup = |RoundedSpeedup { peer, builtins, mean, worst, worst_builtin }: &_| {
        format!(
            "{mean:.2}x the speed of {peer} (geometric mean of {builtins}), at worst {worst:.2}x for {worst_builtin}\n"
        )
    };
    format!(
        "{device}: ns for each of {elements} floats on one core, best of {repeats}, and the worst error in ULP\n\n{}\n{}",
        table(["builtin", "range", "cr_", "plain", "SVML"], benchmark.rows.iter().map(row)),
        String::from_iter(benchmark.speedups.iter().map(speedup))
    )
}

fn time_and_error(timing: Option<Timing>) -> String {
    timing.map_or("-".into(), |it| format!("{:.3} ({:.2})", it.ns, it.worst_ulp))
}

fn row(row: &Row) -> [String; 14] {
    let ns =
        |timing: Option<Timing>| timing.map_or("-".into(), |timing| format!("{:.3}", timing.ns));
    let ulp = |timings: &[Option<Timing>]| {
        let worst = timings.iter().flatten().map(|timing| timing.worst_ulp).reduce(f64::max);
        worst.map_or("-".into(), |worst| format!("{worst:.2}"))
    };
    [
        row.builtin.into(),
        row.r#type.into(),
        row.range.name().into(),
        ns(Some(row.scalar)),
        ns(Some(row.wide)),
        ns(row.sleef),
        ns(row.intel_scalar),
        ns(row.intel_wide),
        ns(row.pocl_scalar),
        ns(row.pocl_wide),
        ulp(&[Some(row.scalar), Some(row.wide)]),
        ulp(&[row.sleef]),
        ulp(&[row.intel_scalar, row.intel_wide]),
        ulp(&[row.pocl_scalar, row.pocl_wide]),
    ]
}

pub(super) fn math(benchmark: &Benchmark) -> String {
    let Benchmark { device, elements, repeats, wide_lanes, .. } = benchmark;
    let [ours, intel, pocl] = ["", "Intel ", "PoCL "].map(|it| format!("{it}{wide_lanes}-wide"));
    let mut text =
        format!("{device}: ns for each of {elements} elements on one core, best of {repeats}\n\n");
    let header = [
        "builtin",
        "type",
        "range",
        "scalar",
        &ours,
        "SLEEF",
        "Intel scalar",
        &intel,
        "PoCL scalar",
        &pocl,
        "ULP",
        "SLEEF ULP",
        "Intel ULP",
        "PoCL ULP",
    ];
    text += &table(header, benchmark.rows.iter().map(row));
    text += "\n";
    for Speedup { peer, builtins, r#type, scalar, wide, worst, worst_builtin } in
        &benchmark.speedups
    {
        text += &format!(
            "{type}: scalar {scalar:.2}x, {ours} {wide:.2}x the speed of {peer} (geometric mean of {builtins}), at worst {worst:.2}x for {worst_builtin}\n"
        );
    }
    text.extend(
        benchmark
            .sleef_skipped
            .iter()
            .map(|reason| format!("skipped SLEEF: {reason}. `make bench` installs it.\n")),
    );
    text + &sides(benchmark.through_driver, [&benchmark.intel, &benchmark.pocl])
}

fn route(through_driver: bool) -> &'static str {
    if through_driver { "through its OpenCL driver" } else { "directly, with no driver" }
}

fn sides(through_driver: bool, [intel, pocl]: [&Option<String>; 2]) -> String {
    let peer = |name, flag, version: &Option<String>| match version {
        Some(version) => format!("{name} is version {version}\n"),
        None => format!(
            "skipped {name}: --{flag} does not say where it is. `make bench` installs it.\n"
        ),
    };
    format!("clforge ran {}\n", route(through_driver))
        + &peer("Intel's runtime", "intel", intel)
        + &peer("PoCL", "pocl", pocl)
}

pub(super) fn kernels(kernels: &Kernels) -> String {
    let row = |row @ &KernelRow { group, kernel, ns, intel, pocl, .. }: &KernelRow| {
        let [intel_ns, pocl_ns] =
            [intel, pocl].map(|peer| peer.map_or("-".into(), |peer| format!("{:.3}", peer.ns)));
        let difference = |peer: Option<PeerTime>| {
            peer.map_or("-".into(), |peer| format!("{:.0e}", peer.difference))
        };
        [
            group.into(),
            kernel.into(),
            format!("{ns:.3}"),
            intel_ns,
            pocl_ns,
            row.speedup().map_or("-".into(), |speedup| format!("{speedup:.2}x")),
            difference(intel),
            difference(pocl),
        ]
    };
    let speedup = |group: &GroupSpeedup| {
        let cell = |mean: Option<f64>, worst| match mean.zip(worst) {
            Some((mean, WorstRow { kernel, speedup })) => {
                format!("{mean:.2}x ({speedup:.2}x {kernel})")
            }
            None => "-".into(),
        };
        [
            group.group.into(),
            cell(group.intel, group.worst_intel),
            cell(group.pocl, group.worst_pocl),
            cell(group.faster, group.worst_faster),
        ]
    };
    let skips = kernels.rows.iter().flat_map(|row| {
        [("Intel", &row.intel_skipped), ("PoCL", &row.pocl_skipped)].into_iter().filter_map(
            |(peer, reason)| {
                Some(format!(
                    "skipped {} on {peer}: {}\n",
                    row.kernel,
                    reason.as_ref()?.lines().next()?
                ))
            },
        )
    });
    format!(
        "{}: ns for each element or work-item on {}, best of {}\n\n{}\n{}\n{}{}",
        kernels.device,
        if kernels.cores == 1 { "one core".into() } else { format!("{} cores", kernels.cores) },
        kernels.repeats,
        table(
            [
                "group",
                "kernel",
                "clforge",
                "Intel",
                "PoCL",
                "speed",
                "Intel differs",
                "PoCL differs"
            ],
            kernels.rows.iter().map(row)
        ),
        table(
            ["mean (worst) speed against", "Intel", "PoCL", "the faster"],
            kernels.speedups.iter().map(speedup)
        ),
        String::from_iter(skips),
        sides(kernels.through_driver, [&kernels.intel, &kernels.pocl])
    )
}

pub(super) fn slow_inputs(SlowInputs { device, rows, .. }: &SlowInputs) -> String {
    let row = |&SlowRow { builtin, r#type, ordinary_ns, mixed_ns }: &SlowRow| {
        let [ordinary, mixed, ratio] =
            [ordinary_ns, mixed_ns, mixed_ns / ordinary_ns].map(|number| format!("{number:.2}"));
        [builtin.into(), r#type.into(), ordinary, mixed, ratio]
    };
    let header = ["builtin", "type", "ordinary", "1% slow", "ratio"];
    format!("{device}: ns for each element on one core\n\n{}", table(header, rows.iter().map(row)))
}

pub(super) fn launches(Launches { device, cores, rows, .. }: &Launches) -> String {
    let row = |LaunchRow {
                   platform,
                   first_launch_ms,
                   empty_launch_us,
                   speedup_on_all_cores,
                   speedup_when_longer,
               }: &LaunchRow| {
        [
            platform.to_string(),
            format!("{first_launch_ms:.0} ms"),
            format!("{empty_launch_us:.1} us"),
            format!("{speedup_on_all_cores:.2}x"),
            format!("{speedup_when_longer:.2}x"),
        ]
    };
    let header = [
        "platform",
        "build and first launch",
        "empty launch",
        &format!("{cores} cores against one"),
        "with 4 times the work",
    ];
    format!("{device}\n\n{}", table(header, rows.iter().map(row)))
}

pub(super) fn growth(Growth { device, through_driver, rows, .. }: &Growth) -> String {
    let cells = |Cost { seconds, megabytes, .. }| [format!("{seconds:.3}"), megabytes.to_string()];
    let rows = rows.iter().flat_map(|&GrowthRow { what, usual, tenfold, intel }| {
        let theirs = [intel.map(|intel| intel.usual), intel.map(|intel| intel.tenfold)];
        [usual, tenfold].into_iter().zip(theirs).map(move |(ours, intel)| {
            let [seconds, megabytes] = cells(ours);
            let [intel_seconds, intel_megabytes] = intel.map_or(["-".into(), "-".into()], cells);
            [format!("{} {what}", ours.size), seconds, megabytes, intel_seconds, intel_megabytes]
        })
    });
    let header = ["size", "seconds", "MB", "Intel seconds", "Intel MB"];
    format!(
        "{device}: from source to results, {}\n\n{}",
        route(*through_driver),
        table(header, rows)
    )
}
