//! `clforge check`.

use std::collections::BTreeMap;
use std::fs;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;
use clforge_catalog::{Target, Width};
use clforge_compiler::Inlining;
use clforge_harness::check::{Against, Check, FamilyRow, Report, Shard, Verdict};
use clforge_harness::records::Records;
use clforge_toolchain::{self as toolchain, write_atomically};

use crate::output::{Output, progress, table};
use crate::{Ending, options};

/// The failures that the text shows. JSON has them all.
const FAILURES_SHOWN: usize = 20;

#[derive(Args)]
pub struct Arguments {
    /// A builtin (sin), a family (convert) or a signature ('sin(float4)'), with * and ? [default: all]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// A device to run on [default: all that run here]
    #[arg(long = "device", value_name = "D", value_parser = options::target())]
    devices: Vec<&'static Target>,
    #[command(flatten)]
    library: options::Library,
    /// How kernels come to the builtins: inlined, as calls of their wrappers, through LLVM's stock -O2, or by
    /// clang's own calls with no wrapper [default: on and off]
    #[arg(long, value_name = "MODE", value_parser = options::inlining())]
    inlining: Vec<Inlining>,
    /// Run only one overload of each builtin and type, with this many lanes
    #[arg(long, value_name = "N", value_parser = width)]
    width: Option<Width>,
    /// The seed of the inputs
    #[arg(long, default_value_t = Check::default().seed)]
    seed: u64,
    /// The inputs of each math builtin; a conversion gets an eighth as many
    #[arg(long, value_name = "N", default_value_t = Check::default().samples)]
    samples: NonZeroUsize,
    /// Give every input to each builtin whose arguments have at most 32 bits together
    #[arg(long)]
    exhaustive: bool,
    /// After the samples, search from the worst of them for larger errors
    #[arg(long)]
    search: bool,
    /// Write the worst errors and the digests to the accuracy records in DIR, if all passes
    #[arg(long, value_name = "DIR", conflicts_with_all = ["digest_only", "quick"])]
    record: Option<PathBuf>,
    /// Fail on a larger error or another digest than the accuracy records in DIR have
    #[arg(long, value_name = "DIR")]
    against: Option<PathBuf>,
    /// Compare only the digests, with no oracle
    #[arg(long, requires = "against", conflicts_with = "search")]
    digest_only: bool,
    /// Take only one in sixteen of each family
    #[arg(long)]
    quick: bool,
    /// Do only part I of N
    #[arg(long, value_name = "I/N", default_value_t = Shard::WHOLE)]
    shard: Shard,
    /// Also write DIR/check.json
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    #[command(flatten)]
    time_limit: options::TimeLimit,
}

fn width(text: &str) -> Result<Width, &'static str> {
    text.parse().ok().and_then(Width::of).ok_or("a width is 1, 2, 3, 4, 8 or 16")
}

pub fn run(arguments: Arguments, output: Output) -> Result<Ending> {
    let check = Check {
        patterns: arguments.patterns,
        targets: arguments.devices,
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
        shard: arguments.shard,
        time_limit: arguments.time_limit.get(),
    };
    // A folder that cannot be made should not cost a long run.
    if let Some(folder) = &arguments.report {
        fs::create_dir_all(folder).map_err(toolchain::Error::io("create", folder))?;
    }
    let report = match &arguments.record {
        Some(folder) => {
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
    output.print(&report, || text(&report))?;
    if let Some(folder) = &arguments.report {
        write_atomically(&folder.join("check.json"), &serde_json::to_vec(&report)?)?;
    }
    Ok(if report.failures.is_empty() { Ending::Passed } else { Ending::Failed })
}

/// A record also has the digest of the default inputs. That check is the short one, and goes first.
fn record(check: &Check, folder: &Path) -> Result<Report> {
    let Check { seed, samples, exhaustive, search, .. } = Check::default();
    let by_default = with_progress(&Check { seed, samples, exhaustive, search, ..check.clone() })?;
    if !by_default.failures.is_empty() {
        return Ok(by_default);
    }
    let report = with_progress(check)?;
    if report.failures.is_empty() {
        Records::of(check, &report, &by_default).write(folder)?;
    }
    Ok(report)
}

fn with_progress(check: &Check) -> Result<Report> {
    let bar = progress("checking".into(), 1);
    Ok(check.run(|done, total| {
        bar.set_length(total);
        bar.inc(done);
    })?)
}

fn row(row: &FamilyRow) -> [String; 8] {
    let word = |verdict, pass: &str, fail: &str| match verdict {
        Verdict::Pass => pass.to_owned(),
        Verdict::Exempt => "exempt".into(),
        Verdict::NotJudged => "-".into(),
        Verdict::Fail => fail.into(),
    };
    // Rounding up never makes an error look smaller than it is.
    let worst = |ulps: f64| {
        if ulps < 1e6 {
            format!("{:.3}", (ulps * 1000.0).ceil() / 1000.0)
        } else {
            format!("{ulps:.1e}")
        }
    };
    [
        row.family.name().into(),
        row.device.name.clone(),
        row.device.evidence.to_string(),
        row.overloads.to_string(),
        row.worst_ulp.map_or("-".into(), worst),
        word(row.specification, "pass", "FAIL"),
        word(row.accuracy, "pass", "FAIL"),
        word(row.same_bits, "same", "DIFFER"),
    ]
}

fn and_more(count: usize) -> String {
    if count > 0 { format!(" and {count} more") } else { String::new() }
}

fn text(report: &Report) -> String {
    let mut text: String = report
        .failures
        .iter()
        .take(FAILURES_SHOWN)
        .map(|failure| format!("{failure}\n\n"))
        .collect();
    if report.failures.len() > FAILURES_SHOWN {
        text += &format!(
            "and {} more failures, which --json and --report list\n\n",
            report.failures.len() - FAILURES_SHOWN
        );
    }
    let header = [
        "family",
        "device",
        "evidence",
        "overloads",
        "worst ULP",
        "specification",
        "accuracy",
        "bits",
    ];
    text += &table(header, report.rows().iter().map(row));

    let mut skips = BTreeMap::<_, Vec<_>>::new();
    let not_run = report
        .outcomes
        .iter()
        .filter_map(|outcome| Some((outcome.skipped.as_ref()?, &outcome.builtin)));
    for (reason, builtin) in
        report.skipped.iter().map(|skip| (&skip.reason, &skip.builtin)).chain(not_run)
    {
        skips.entry(reason).or_default().push(builtin);
    }
    for (reason, builtins) in &skips {
        text += &format!("skipped {}{}: {reason}\n", builtins[0], and_more(builtins.len() - 1));
    }
    for device in &report.devices {
        text.extend(
            device.reason.iter().map(|reason| format!("skipped {}: {reason}\n", device.name)),
        );
    }

    if let [first, others @ ..] = &report.unrecorded[..] {
        text += &format!("no record to hold to: {first}{}\n", and_more(others.len()));
    }
    if report.resumed > 0.0 {
        text += &format!(
            "resumed: an interrupted run had done {:.0} % of the work\n",
            100.0 * report.resumed
        );
    }

    let ran = || report.outcomes.iter().filter(|outcome| outcome.skipped.is_none());
    let failed = ran()
        .filter(|outcome| {
            [outcome.specification, outcome.accuracy, outcome.same_bits].contains(&Verdict::Fail)
        })
        .count();
    let skipped = skips.values().map(Vec::len).sum::<usize>()
        + report.devices.iter().filter(|device| device.reason.is_some()).count();
    text + &format!("\n{} passed, {failed} failed, {skipped} skipped", ran().count() - failed)
}
