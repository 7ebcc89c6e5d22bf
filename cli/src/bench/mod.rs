//! `clforge bench`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clforge_catalog::Target;
use clforge_harness::Device;
use clforge_harness::bench::{
    self, Benchmark, Builds, Checks, GpuBenchmark, GpuRow, GpuSpeedup, Peers, Row, Speedup, Sweep,
    Timing,
};
use clforge_harness::report::{Folder, Speeds};

use crate::output::{Output, progress, table};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// The name of a math builtin, with * and ? [default: a standard thirty]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// A target that this processor or its GPU runs itself [default: the processor's widest]
    #[arg(long, value_name = "D", value_parser = options::target())]
    device: Option<&'static Target>,
    /// SLEEF's shared library [default: the system's libsleef.so.3]
    #[arg(long, value_name = "FILE", env = "CLFORGE_SLEEF")]
    sleef: Option<PathBuf>,
    /// The conda environment that has Intel's OpenCL runtime (intel-opencl-rt)
    #[arg(long, value_name = "DIR", env = "CLFORGE_INTEL")]
    intel: Option<PathBuf>,
    /// Time `check --exhaustive` of exp(float8) instead
    #[arg(long, conflicts_with = "patterns")]
    sweep: bool,
    /// Time `build` of the device's library instead: cold, and after an edit of one file
    #[arg(long, conflicts_with_all = ["patterns", "sweep"])]
    build: bool,
    /// Time `check` instead: of the device's whole library, and of one builtin
    #[arg(long, conflicts_with_all = ["patterns", "sweep", "build"])]
    check: bool,
    /// Also write bench.json, junit.xml and index.html to DIR
    #[arg(long, value_name = "DIR", conflicts_with_all = ["sweep", "build", "check"])]
    report: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let device = arguments.device.map_or_else(Device::host, Device::open)?;
    let bar = progress("timing".into(), 1);
    let advance = |done, total| {
        bar.set_length(total);
        bar.inc(done);
    };
    if arguments.sweep {
        let sweep = bench::sweep(device, advance)?;
        bar.finish_and_clear();
        output.print(&sweep, || sweep_text(&sweep))?;
        return Ok(if sweep.passed { Ending::Passed } else { Ending::Failed });
    }
    if arguments.build {
        let builds = bench::builds(device.target, advance)?;
        bar.finish_and_clear();
        output.print(&builds, || builds_text(&builds))?;
        return Ok(if builds.identical { Ending::Passed } else { Ending::Failed });
    }
    if arguments.check {
        let checks = bench::checks(device, advance)?;
        bar.finish_and_clear();
        output.print(&checks, || checks_text(&checks))?;
        return Ok(if checks.passed { Ending::Passed } else { Ending::Failed });
    }
    let folder =
        arguments.report.as_deref().map(|path| Folder::prepare(path, Speeds::FILE)).transpose()?;
    if device.target.is_gpu() {
        let benchmark = bench::on_gpu(device, &arguments.patterns, |rows| advance(1, rows))?;
        bar.finish_and_clear();
        folder.into_iter().try_for_each(|folder| folder.add_other(&benchmark))?;
        output.print(&benchmark, || gpu_text(&benchmark))?;
        return Ok(Ending::Passed);
    }
    let peers = Peers { sleef: arguments.sleef.clone(), intel: arguments.intel.clone() };
    let benchmark = bench::run(device, &arguments.patterns, &peers, |rows| advance(1, rows))?;
    bar.finish_and_clear();
    folder.into_iter().try_for_each(|folder| folder.add_other(&benchmark))?;
    output.print(&benchmark, || text(&benchmark))?;
    Ok(Ending::Passed)
}

fn sweep_text(sweep: &Sweep) -> String {
    let Sweep { builtin, device, inputs, seconds, cores, peak_megabytes, passed, .. } = sweep;
    let verdict = if *passed { "passed" } else { "FAILED" };
    format!(
        "{builtin} on {device}: {inputs} inputs {verdict} in {seconds:.1} s on {cores} cores, in at most {peak_megabytes} MB"
    )
}

fn checks_text(checks: &Checks) -> String {
    let Checks { device, cores, outcomes, library_seconds, builtin, builtin_seconds, .. } = checks;
    let verdict = if checks.passed { "passed" } else { "FAILED" };
    format!(
        "{device} on {cores} cores {verdict}: {outcomes} outcomes in {library_seconds:.1} s, and {builtin} alone in {builtin_seconds:.2} s"
    )
}

fn builds_text(builds: &Builds) -> String {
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

fn gpu_text(benchmark: &GpuBenchmark) -> String {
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

fn row(row: &Row) -> [String; 10] {
    let ns =
        |timing: Option<Timing>| timing.map_or("-".into(), |timing| format!("{:.3}", timing.ns));
    let ulp = |timings: &[Option<Timing>]| {
        let worst = timings.iter().flatten().map(|timing| timing.worst_ulp).reduce(f64::max);
        worst.map_or("-".into(), |worst| format!("{worst:.2}"))
    };
    [
        row.builtin.into(),
        row.r#type.into(),
        ns(Some(row.scalar)),
        ns(Some(row.wide)),
        ns(row.sleef),
        ns(row.intel_scalar),
        ns(row.intel_wide),
        ulp(&[Some(row.scalar), Some(row.wide)]),
        ulp(&[row.sleef]),
        ulp(&[row.intel_scalar, row.intel_wide]),
    ]
}

fn text(benchmark: &Benchmark) -> String {
    let Benchmark { device, elements, repeats, .. } = benchmark;
    let mut text =
        format!("{device}: ns for each of {elements} elements on one core, best of {repeats}\n\n");
    let header = [
        "builtin",
        "type",
        "scalar",
        "8-wide",
        "SLEEF",
        "Intel scalar",
        "Intel 8-wide",
        "ULP",
        "SLEEF ULP",
        "Intel ULP",
    ];
    text += &table(header, benchmark.rows.iter().map(row));
    text += "\n";
    for Speedup { peer, builtins, r#type, scalar, wide } in &benchmark.speedups {
        text += &format!(
            "{type}: scalar {scalar:.2}x, 8-wide {wide:.2}x the speed of {peer} (geometric mean of {builtins})\n"
        );
    }
    text.extend(
        benchmark
            .sleef_skipped
            .iter()
            .map(|reason| format!("skipped SLEEF: {reason}. `make bench` installs it.\n")),
    );
    text + &match &benchmark.intel {
        Some(version) => format!("Intel's runtime is version {version}\n"),
        None => {
            "skipped Intel's runtime: --intel does not say where it is. `make bench` installs it.\n"
                .into()
        }
    }
}
