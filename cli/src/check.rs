//! `clforge check`: tests builtins against the oracle and across devices.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clforge_catalog::{Target, Width};
use clforge_check::records::Records;
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::check::{self, Against, Check, CheckShard, KnownFailures, Report};
use clforge_report::Folder;
use indicatif::ProgressBar;
use serde_json::json;

use crate::output::{Output, progress};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// A builtin (sin), a family (convert) or a signature ('sin(float4)'), with the wildcards * and ? [default: all]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// A target, or an OpenCL platform whose name contains TEXT: spirv64:TEXT with clforge's library, and opencl:TEXT
    /// with its own builtins. TEXT#2 is the second such platform [default: all that run here]
    #[arg(long = "device", value_name = "D", value_parser = options::device)]
    devices: Vec<String>,
    #[command(flatten)]
    library: options::Library,
    /// How kernels call the builtins: inlined (on), through their wrappers (off), as stock clang compiles them (stock), or by
    /// clang's own calls with no wrapper (direct) [default: on and off]
    #[arg(long, value_name = "MODE", value_parser = options::inlining())]
    inlining: Vec<Inlining>,
    /// Run only one overload of each builtin and type, with this vector width
    #[arg(long, value_name = "N", value_parser = width)]
    width: Option<Width>,
    /// The seed of the random inputs
    #[arg(long, default_value_t = Check::default().seed)]
    seed: u64,
    /// The number of inputs for each math builtin; a conversion gets an eighth as many
    #[arg(long, value_name = "N", default_value_t = Check::default().samples)]
    samples: NonZeroUsize,
    /// Test every possible input of each builtin whose arguments have at most 32 bits in total
    #[arg(long)]
    exhaustive: bool,
    /// After sampling, search near the worst inputs for larger errors
    #[arg(long)]
    search: bool,
    /// Write the worst errors and the digests to the accuracy records in DIR, if everything passes
    #[arg(long, value_name = "DIR", conflicts_with_all = ["digest_only", "quick"])]
    record: Option<PathBuf>,
    /// Fail if an error is larger than in the accuracy records in DIR, or a digest differs from them
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Compare only the digests, with no oracle
    #[arg(long, requires = "against", conflicts_with = "search")]
    digest_only: bool,
    /// Run only one in sixteen of each family's tests
    #[arg(long)]
    quick: bool,
    /// Run with flush-to-zero and denormals-are-zero on, as in a program that is linked with -ffast-math. For x86 and
    /// AArch64
    #[arg(long, conflicts_with_all = ["record", "against", "export"])]
    flush_to_zero: bool,
    /// Hold every math builtin to correct rounding, and count the inputs that it misrounds
    #[arg(long, conflicts_with_all = ["record", "against", "export"])]
    correctly_rounded: bool,
    /// Run only part I of the check, split into N parts
    #[arg(long, value_name = "I/N", default_value_t = CheckShard::WHOLE)]
    shard: CheckShard,
    /// Fail only on failures that this file does not list or that have grown, and on builtins that have disappeared
    #[arg(long, value_name = "FILE", conflicts_with_all = ["record", "export"])]
    known_failures: Option<PathBuf>,
    /// Create or update the --known-failures file with this run's failures, their sizes and the library's builtins
    #[arg(long, requires = "known_failures")]
    update_known_failures: bool,
    /// Also write check.json, junit.xml and index.html to DIR
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Write a bundle that clforge-replay runs on the devices, with no LLVM
    #[arg(long, value_name = "DIR", requires = "devices", conflicts_with_all = ["record", "report", "search", "library"])]
    export: Option<PathBuf>,
    #[command(flatten)]
    time_limit: options::TimeLimit,
}

fn width(text: &str) -> Result<Width, &'static str> {
    text.parse().ok().and_then(Width::of).ok_or("a width is 1, 2, 3, 4, 8 or 16")
}

pub fn run(arguments: Arguments, output: Output) -> Result<Ending> {
    let mut platforms = options::distinct(&arguments.devices);
    platforms.retain(|name| Target::named(name).is_err());
    let check = Check {
        patterns: arguments.patterns,
        targets: arguments.devices.iter().filter_map(|name| Target::named(name).ok()).collect(),
        platforms,
        library: arguments.library.choice(),
        inlining: if arguments.inlining.is_empty() {
            Check::default().inlining
        } else {
            options::distinct(&arguments.inlining)
        },
        width: arguments.width,
        seed: arguments.seed,
        samples: arguments.samples,
        exhaustive: arguments.exhaustive,
        search: arguments.search,
        against: arguments
            .against
            .map(|folder| Against::read(folder, arguments.digest_only))
            .transpose()?,
        quick: arguments.quick,
        flush_to_zero: arguments.flush_to_zero,
        correctly_rounded: arguments.correctly_rounded,
        shard: match arguments.record.is_some() || arguments.update_known_failures {
            true => arguments.shard.of_whole_tests(),
            false => arguments.shard,
        },
        time_limit: arguments.time_limit.get(),
    };
    if let Some(folder) = &arguments.export {
        let bar = progress("exporting".into(), 1);
        let exported = check::export(&check, folder, |done, total| advance(&bar, done, total))?;
        bar.finish_and_clear();
        return match exported {
            Ok(size) => output
                .print(&json!({ "bytes": size }), || {
                    format!("wrote {} with {size} bytes", folder.display())
                })
                .map(|()| Ending::Passed),
            Err(report) => show(&report, output),
        };
    }
    let folder =
        arguments.report.as_deref().map(|path| Folder::prepare(path, Report::FILE)).transpose()?;
    let mut known = match &arguments.known_failures {
        Some(path) if path.exists() || !arguments.update_known_failures => {
            KnownFailures::read(path)?
        }
        _ => KnownFailures::default(),
    };
    // Write the file now, so that an error appears before the long run and not after it.
    let updated = arguments.known_failures.as_ref().filter(|_| arguments.update_known_failures);
    updated.iter().try_for_each(|path| known.write(path))?;
    let mut report = match &arguments.record {
        Some(folder) => {
            ensure!(
                !check.platforms.iter().any(|name| name.starts_with(Device::PLATFORMS_OWN)),
                "--record is for clforge's library, and not for a platform's own builtins"
            );
            Records::prepare(folder)?;
            let shared = arguments
                .report
                .as_ref()
                .is_some_and(|report| report.canonicalize().ok() == folder.canonicalize().ok());
            ensure!(
                !shared,
                "--record and --report need a folder each, as every JSON file beside records is read as one"
            );
            record(&check, folder)?
        }
        None => with_progress(&check)?,
    };
    known.apply(&mut report);
    if let Some(path) = updated {
        known.update(&report);
        known.write(path)?;
        known.apply(&mut report);
    }
    folder.into_iter().try_for_each(|folder| folder.add_check(&report))?;
    show(&report, output)
}

pub fn show(report: &Report, output: Output) -> Result<Ending> {
    output.print(report, || report.to_string())?;
    Ok(if report.passed()? { Ending::Passed } else { Ending::Failed })
}

/// Runs a check and writes its accuracy records. A record also holds the digest of the default inputs, so that shorter
/// check runs first.
fn record(check: &Check, folder: &Path) -> Result<Report> {
    let Check { seed, samples, exhaustive, search, .. } = Check::default();
    let by_default = with_progress(&Check { seed, samples, exhaustive, search, ..check.clone() })?;
    if !by_default.passed()? {
        return Ok(by_default);
    }
    let report = with_progress(check)?;
    if report.passed()? {
        Records::of(check, &report, &by_default).write(folder)?;
    }
    Ok(report)
}

fn with_progress(check: &Check) -> Result<Report> {
    let bar = progress("checking".into(), 1);
    Ok(check::run(check, |done, total| advance(&bar, done, total))?)
}

fn advance(bar: &ProgressBar, done: u64, total: u64) {
    bar.set_length(total);
    bar.inc(done);
}
