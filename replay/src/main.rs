//! The `clforge-replay` command, which runs an exported check without LLVM.

mod bundled;

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use clforge_check::Error;
use clforge_check::bundle::Bundle;
use clforge_check::{OnPlatform, Replay, Report};
use clforge_runtime::Device;
use indicatif::ProgressBar;

/// An exhaustive check allocates and frees megabytes for each launch, which glibc would return to the system each time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs a bundle from `clforge check --export`, with no LLVM. A bundle holds native code: run only those you trust.
///
/// Exit status: 0 all passed, 1 a check failed, 2 the input or the set-up is at fault.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Arguments {
    /// The bundle's folder
    #[arg(value_name = "BUNDLE")]
    folder: PathBuf,
    /// A builtin, a family or a signature, with the wildcards * and ? [default: all in the bundle]
    #[arg(value_name = "PATTERN")]
    patterns: Vec<String>,
    /// One of the bundle's targets, or spirv64:TEXT or opencl:TEXT for the OpenCL platform whose name contains TEXT
    /// [default: each of the bundle's targets that runs here]
    #[arg(long = "device", value_name = "D")]
    devices: Vec<String>,
    /// Also write DIR/check.json, which `clforge report` reads
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

/// Runs the bundle, and returns the report and whether everything passed.
fn replay(arguments: &Arguments) -> Result<(Report, bool), Error> {
    let bundle = Bundle::read(&arguments.folder)?;
    let mut check = bundle.check()?;
    if !arguments.patterns.is_empty() {
        check.patterns = arguments.patterns.clone();
        check.shard = clforge_check::CheckShard::WHOLE;
    }
    arguments.report.iter().try_for_each(|folder| Report::prepare(folder))?;
    let command = vec!["clforge-replay".into(), arguments.folder.display().to_string()];
    let bar = ProgressBar::new(1);
    let progress = |done, total| {
        bar.set_length(total);
        bar.inc(done);
    };
    let report = match arguments.devices.iter().find(|name| name.starts_with(Device::PLATFORMS_OWN))
    {
        Some(_) if arguments.devices.len() > 1 => {
            Err(Error::Input("an OpenCL platform must be the only device".into()))
        }
        Some(name) => OnPlatform::open(name, Some(command))?.check(&check, &progress),
        None => {
            let replay = Replay {
                command,
                digests: bundle.digests.clone(),
                digest_only: bundle.digest_only,
            };
            let mut implementation =
                bundled::Bundled::open(&arguments.folder, &bundle, &arguments.devices, replay)?;
            implementation.is_whole = arguments.patterns.is_empty();
            check.run_on(&implementation, &progress)
        }
    };
    bar.finish_and_clear();
    let report = report?;
    let passed = report.passed()?;
    arguments.report.iter().try_for_each(|folder| report.write(folder))?;
    Ok((report, passed))
}

fn main() -> ExitCode {
    clforge_worker::serve_if_asked(|()| Ok(()));
    let arguments = Arguments::parse();
    match replay(&arguments) {
        Ok((report, passed)) => {
            let text = if arguments.json {
                serde_json::to_string_pretty(&report).unwrap_or_default()
            } else {
                report.to_string()
            };
            // A reader such as `head` may have closed the pipe. The exit status still reports the result.
            let _ = writeln!(io::stdout(), "{text}");
            ExitCode::from(u8::from(!passed))
        }
        Err(error) => {
            let _ = writeln!(io::stderr(), "error: {error}");
            ExitCode::from(2)
        }
    }
}
