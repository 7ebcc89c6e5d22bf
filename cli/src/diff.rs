//! `clforge diff`: runs one kernel on several devices, and explains each difference.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clforge_catalog::Target;
use clforge_check::command_line;
use clforge_diff::{CommandLineLaunch, Diff, Findings, Tolerance, Verdict};
use clforge_harness::{Device, Platform};
use clforge_report::Folder;

use crate::output::{Output, progress};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// A case file, or with --arg any kernel file
    file: PathBuf,
    /// A target, or an OpenCL platform whose name contains TEXT: spirv64:TEXT with clforge's library, and opencl:TEXT
    /// with its own builtins. Each is compared with the first [default: this CPU, the main targets that run
    /// here, and each platform]
    #[arg(long = "device", value_name = "D", value_parser = options::device)]
    devices: Vec<String>,
    /// The kernel's next argument: comma-separated numbers, out:N, zeros:N, random:N[:LOW:HIGH], FILE.npy, local:N,
    /// FILE.png, out:WxH[:ORDER:TYPE], random:WxH[:ORDER:TYPE], or sampler:[normalized,]MODE,FILTER
    #[allow(rustdoc::broken_intra_doc_links, reason = "the brackets are for the help")]
    #[arg(long = "arg", value_name = "VALUE", allow_hyphen_values = true, help_heading = BARE)]
    arguments: Vec<String>,
    /// The kernel to run, if the file has several
    #[arg(long, value_name = "NAME", help_heading = BARE)]
    kernel: Option<String>,
    /// The global size [default: one work-item for each element or pixel of the first output]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', help_heading = BARE)]
    global: Vec<u64>,
    /// The size of a work-group [default: the kernel's own, or up to 64]
    #[arg(long, value_name = "X[,Y[,Z]]", value_delimiter = ',', help_heading = BARE)]
    local: Vec<u64>,
    /// The seed of the random arguments
    #[arg(long, default_value_t = 1, help_heading = BARE)]
    seed: u64,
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
    /// In a large launch, keep tracing the values that differ even after the verdict is known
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

const BARE: &str = "For a kernel with no case";
const TOLERANCES: &str = "Tolerances, of which any one will do";

fn amount(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|amount: &f64| amount.is_finite() && *amount >= 0.0)
        .ok_or("expected a finite number from 0 up")
}

fn default_devices(with_platforms: bool) -> Result<Vec<Device>> {
    let mut devices = vec![Device::host()?];
    devices.extend(Target::main().into_iter().filter_map(|target| Device::open(target).ok()));
    for platform in with_platforms.then(Platform::all).into_iter().flatten() {
        devices.push(Device::named(&format!("{}{}", Device::PLATFORMS_OWN, platform.label))?);
    }
    Ok(options::distinct(&devices))
}

pub fn run(arguments: Arguments, output: Output) -> Result<Ending> {
    let Arguments { kernel, global, local, seed, .. } = arguments;
    let gives_launch = !(arguments.arguments.is_empty()
        && kernel.is_none()
        && global.is_empty()
        && local.is_empty());
    let reproducible = arguments.reproducible.get();
    let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
    let folder = arguments
        .report
        .as_deref()
        .map(|path| Folder::prepare(path, Findings::FILE))
        .transpose()?;
    let diff = Diff {
        file: arguments.file,
        launch: gives_launch.then_some(CommandLineLaunch {
            kernel,
            arguments: arguments.arguments,
            global,
            local,
            seed,
        }),
        build_options: arguments.build_options,
        devices: if arguments.devices.is_empty() {
            default_devices(!reproducible)?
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
        replay: command_line(&Vec::from_iter(["clforge".into()].into_iter().chain(words))),
    };
    let bar = progress(String::new(), 0).with_style(indicatif::ProgressStyle::default_spinner());
    let findings = diff.run(|doing| bar.set_message(doing))?;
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
