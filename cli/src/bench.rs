//! `clforge bench`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clforge_catalog::Target;
use clforge_harness::Device;
use clforge_harness::bench::{self, Benchmark, Row};

use crate::output::{Output, progress, table};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// The name of a math builtin, with * and ? [default: all]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// A target that this processor runs itself [default: the widest]
    #[arg(long, value_name = "D", value_parser = options::target())]
    device: Option<&'static Target>,
    /// SLEEF's shared library [default: the system's libsleef.so.3]
    #[arg(long, value_name = "FILE", env = "CLFORGE_SLEEF")]
    sleef: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let device = arguments.device.map_or_else(Device::host, Device::open)?;
    let bar = progress("timing".into(), 1);
    let benchmark = bench::run(device, &arguments.patterns, arguments.sleef.as_deref(), |rows| {
        bar.set_length(rows);
        bar.inc(1);
    })?;
    drop(bar);
    output.print(&benchmark, || text(&benchmark))?;
    Ok(Ending::Passed)
}

fn row(row: &Row) -> [String; 9] {
    let beside = |text: &dyn Fn(bench::Timing) -> String| row.sleef.map_or("-".into(), text);
    [
        row.builtin.into(),
        row.r#type.into(),
        format!("{:.3}", row.scalar.ns),
        format!("{:.3}", row.wide.ns),
        beside(&|sleef| format!("{:.3}", sleef.ns)),
        beside(&|sleef| format!("{:.2}x", sleef.ns / row.scalar.ns)),
        beside(&|sleef| format!("{:.2}x", sleef.ns / row.wide.ns)),
        format!("{:.2}", row.scalar.worst_ulp.max(row.wide.worst_ulp)),
        beside(&|sleef| format!("{:.2}", sleef.worst_ulp)),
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
        "scalar speed",
        "8-wide speed",
        "ULP",
        "SLEEF ULP",
    ];
    text += &table(header, benchmark.rows.iter().map(row));
    text += "\n";
    for speedup in &benchmark.speedups {
        text += &format!(
            "{}: scalar {:.2}x, 8-wide {:.2}x the speed of SLEEF (geometric mean)\n",
            speedup.r#type, speedup.scalar, speedup.wide
        );
    }
    text.extend(
        benchmark
            .sleef_skipped
            .iter()
            .map(|reason| format!("skipped SLEEF: {reason}. `make bench` installs it.\n")),
    );
    text
}
