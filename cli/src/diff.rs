//! `clforge diff`: runs a kernel or a capture on several devices, and explains each difference.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use clforge_catalog::{Evidence, Target};
use clforge_diff::{Diff, Findings, Tolerance, Verdict};
use clforge_harness::{Device, Platform};
use clforge_report::Folder;

use crate::output::{Output, advance, progress};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// A capture, a case file, or with --arg any kernel file
    #[arg(value_name = "INPUT")]
    file: PathBuf,
    /// A second capture of the same program, to find where the two part
    #[arg(value_name = "CAPTURE")]
    other: Option<PathBuf>,
    /// A target, or an OpenCL platform whose name contains TEXT: spirv64:TEXT with clforge's library, and opencl:TEXT
    /// with its own builtins. Each is compared with the first [default: this CPU, the main targets that run
    /// here, and each platform]
    #[arg(long = "device", value_name = "D", value_parser = options::device)]
    devices: Vec<String>,
    #[command(flatten)]
    launches: options::Launches,
    /// Accept values whose absolute difference is at most X
    #[arg(long, value_name = "X", value_parser = amount, help_heading = TOLERANCES)]
    abs: Option<f64>,
    /// Accept values whose difference is at most X times the larger magnitude
    #[arg(long, value_name = "X", value_parser = amount, help_heading = TOLERANCES)]
    rel: Option<f64>,
    /// Accept floating-point values that are at most N ULP apart
    #[arg(long, value_name = "N", help_heading = TOLERANCES)]
    ulp: Option<u64>,
    #[command(flatten, next_help_heading = "Options")]
    reproducible: options::Reproducible,
    /// In a large launch, keep tracing the values that differ even after the verdict is known. In a capture,
    /// explain every launch that differs
    #[arg(long)]
    follow_all: bool,
    /// Write the reproducers, which are small case files, to DIR [default: the report's folder, or the current one]
    #[arg(long, value_name = "DIR")]
    cases: Option<PathBuf>,
    /// Also write diff.json, junit.xml and index.html to DIR
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    #[command(flatten)]
    library: options::Library,
    #[command(flatten)]
    time_limit: options::TimeLimit,
    /// OpenCL build options, such as -cl-mad-enable or -DN=4
    #[arg(last = true, value_name = "BUILD_OPTIONS")]
    build_options: Vec<String>,
}

const TOLERANCES: &str = "Tolerances, of which any one will do";

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("expected a finite number from 0 up")
}

/// A whole program would take too long under emulation.
fn default_devices(with_platforms: bool, is_capture: bool) -> Result<Vec<Device>> {
    let mut devices = vec![Device::host()?];
    devices.extend(Target::main().into_iter().filter_map(|target| Device::open(target).ok()));
    devices.retain(|device| !is_capture || device.evidence != Evidence::Emulated);
    for platform in with_platforms.then(Platform::all).into_iter().flatten() {
        devices.push(Device::named(&format!("{}{}", Device::PLATFORMS_OWN, platform.label))?);
    }
    Ok(options::distinct(&devices))
}

pub fn run(arguments: Arguments, output: Output) -> Result<Ending> {
    let (launch, is_capture) = (arguments.launches.of(&arguments.file)?, arguments.file.is_dir());
    ensure!(
        is_capture || arguments.other.is_none(),
        "only two captures can be compared, and {} is not a folder",
        arguments.file.display()
    );
    let reproducible = arguments.reproducible.get();
    let folder = arguments
        .report
        .as_deref()
        .map(|path| Folder::prepare(path, Findings::FILE))
        .transpose()?;
    let diff = Diff {
        file: arguments.file,
        other: arguments.other,
        selection: arguments.launches.chosen.selection(),
        launch,
        build_options: arguments.build_options,
        devices: if arguments.devices.is_empty() {
            default_devices(!reproducible, is_capture)?
        } else {
            options::distinct(&options::open(&arguments.devices)?)
        },
        library: arguments.library.choice(),
        tolerance: Tolerance {
            absolute: arguments.abs,
            relative: arguments.rel,
            ulps: arguments.ulp,
        },
        reproducible,
        follows_all: arguments.follow_all,
        draws: folder.is_some(),
        cases: arguments.cases.or(arguments.report).unwrap_or_default(),
        time_limit: arguments.time_limit.get(),
        replay: options::replay(),
    };
    let bar = progress(String::new(), 0);
    let bar =
        if is_capture { bar } else { bar.with_style(indicatif::ProgressStyle::default_spinner()) };
    let findings =
        diff.run(&|doing| bar.set_message(doing), &|done, all| advance(&bar, done, all))?;
    drop(bar);
    folder.into_iter().try_for_each(|folder| folder.add_other(&findings))?;
    show(&findings, output)
}

pub fn show(findings: &Findings, output: Output) -> Result<Ending> {
    output.print(findings, || findings.to_string())?;
    match findings.verdict() {
        Verdict::NotCompared => {
            let mut comparisons = findings.comparisons.iter();
            let first = comparisons.find(|each| each.verdict == Verdict::NotCompared);
            let reason = first.and_then(|first| first.notes.last()).map_or("", String::as_str);
            bail!("{}", format!("{} was not compared. {reason}", findings.file).trim_end())
        }
        Verdict::Unexplained | Verdict::NotAllowed => Ok(Ending::Failed),
        _ => Ok(Ending::Passed),
    }
}
