//! `clforge bench`: chooses a benchmark, runs it, and prints its results.

mod text;

use std::path::PathBuf;

use anyhow::Result;
use clap::{ArgGroup, Args};
use clforge_bench::{self as bench, Peers};
use clforge_catalog::{Driver, Target};
use clforge_harness::Device;
use clforge_report::{Folder, Speeds};
use indicatif::ProgressBar;
use serde::Serialize;

use crate::output::{Output, progress};
use crate::{Ending, options};

#[derive(Args)]
#[command(group(ArgGroup::new("instead").conflicts_with("report")))]
pub struct Arguments {
    /// The name of a math builtin, with --kernels of a kernel, a theme or a group, or with --growth of a quantity, with
    /// the wildcards * and ? [default: a standard set of thirty builtins]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// A target that this CPU or its GPU runs natively [default: the CPU's widest]
    #[arg(long, value_name = "D", value_parser = options::target())]
    device: Option<&'static Target>,
    /// SLEEF's shared library [default: the system's libsleef.so.3]
    #[arg(long, value_name = "FILE", env = "CLFORGE_SLEEF")]
    sleef: Option<PathBuf>,
    /// The conda environment that has Intel's OpenCL runtime (intel-opencl-rt)
    #[arg(long, value_name = "DIR", env = "CLFORGE_INTEL")]
    intel: Option<PathBuf>,
    /// The conda environment that has PoCL (pocl-cpu)
    #[arg(long, value_name = "DIR", env = "CLFORGE_POCL")]
    pocl: Option<PathBuf>,
    /// Time clforge through its OpenCL driver, whose clforge.icd is in DIR
    #[arg(long, value_name = "DIR")]
    driver: Option<PathBuf>,
    /// Time conversions, memory accesses, images and whole kernels instead
    #[arg(long, conflicts_with = "instead")]
    kernels: bool,
    /// With --kernels, let each platform use all cores in place of one
    #[arg(long, requires_all = ["kernels", "driver"])]
    all_cores: bool,
    /// Time libclforge_math instead, beside SLEEF and glibc, in loops that gcc compiles
    #[arg(long, group = "instead")]
    c_library: bool,
    /// Time the correctly rounded builtins instead, beside the plain ones and those of Intel's SVML
    #[arg(long, group = "instead")]
    correctly_rounded: bool,
    /// Time inputs of which 1% take a builtin's slow path instead
    #[arg(long, group = "instead")]
    slow: bool,
    /// Time the build and first launch of a new kernel instead, an empty launch, and the speed-up from all cores
    #[arg(long, group = "instead", conflicts_with = "patterns")]
    launch: bool,
    /// Measure time and memory at ten times the usual sizes instead
    #[arg(long, group = "instead")]
    growth: bool,
    /// Time `check --exhaustive` of exp(float8) instead
    #[arg(long, group = "instead", conflicts_with = "patterns")]
    sweep: bool,
    /// Time `build` of the device's library instead: with an empty cache, and after an edit of one file
    #[arg(long, group = "instead", conflicts_with = "patterns")]
    build: bool,
    /// Time `check` instead: of the device's whole library, and of one builtin
    #[arg(long, group = "instead", conflicts_with = "patterns")]
    check: bool,
    /// Also write bench.json, junit.xml and index.html to DIR
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let Arguments { patterns, sleef, intel, pocl, driver, .. } = arguments;
    let device = arguments.device.map_or_else(Device::host, Device::open)?;
    let peers = Peers {
        sleef: sleef.clone(),
        intel: intel.clone(),
        pocl: pocl.clone(),
        driver: driver.clone(),
    };
    let folder =
        arguments.report.as_deref().map(|path| Folder::prepare(path, Speeds::FILE)).transpose()?;
    let bar = progress("timing".into(), 1);
    let advance = |done, total| {
        bar.set_length(total);
        bar.inc(done);
    };
    let next_row = |rows| advance(1, rows);
    let end = End { bar: &bar, output, folder };
    let passed = if arguments.kernels {
        end.show(
            bench::kernels(device, patterns, &peers, arguments.all_cores, next_row)?,
            text::kernels,
        )
        .map(|_| true)
    } else if arguments.c_library {
        end.show(bench::c_library(device, patterns, &peers, next_row)?, text::c_library)
            .map(|_| true)
    } else if arguments.correctly_rounded {
        end.show(
            bench::correct_rounding(device, patterns, &peers, next_row)?,
            text::correct_rounding,
        )
        .map(|_| true)
    } else if arguments.slow {
        end.show(bench::slow_inputs(device, patterns, &peers, next_row)?, text::slow_inputs)
            .map(|_| true)
    } else if arguments.launch {
        end.show(bench::launches(device, &peers)?, text::launches).map(|_| true)
    } else if arguments.growth {
        end.show(bench::growth(device, patterns, &peers, next_row)?, text::growth).map(|_| true)
    } else if arguments.sweep {
        end.show(bench::sweep(device, advance)?, text::sweep).map(|sweep| sweep.passed)
    } else if arguments.build {
        end.show(bench::builds(device.target, advance)?, text::builds)
            .map(|builds| builds.identical)
    } else if arguments.check {
        end.show(bench::checks(device, advance)?, text::checks).map(|checks| checks.passed)
    } else if device.target.capabilities.driver != Some(Driver::Host) {
        end.show(bench::on_gpu(device, patterns, next_row)?, text::gpu).map(|_| true)
    } else {
        end.show(bench::run(device, patterns, &peers, next_row)?, text::math).map(|_| true)
    };
    Ok(if passed? { Ending::Passed } else { Ending::Failed })
}

/// The destinations of a benchmark's result, and the progress bar to clear first.
struct End<'a> {
    bar: &'a ProgressBar,
    output: Output,
    folder: Option<Folder>,
}

impl End<'_> {
    fn show<T: Serialize>(self, result: T, text: fn(&T) -> String) -> Result<T> {
        self.bar.finish_and_clear();
        self.folder.into_iter().try_for_each(|folder| folder.add_other(&result))?;
        self.output.print(&result, || text(&result))?;
        Ok(result)
    }
}
