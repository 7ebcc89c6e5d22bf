//! `clforge sanitize`: finds what a kernel does wrong.

use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clforge_report::Folder;
use clforge_sanitize::{Report, Sanitize};

use crate::output::{Output, advance, progress};
use crate::{Ending, capture, options};

#[derive(Args)]
pub struct Arguments {
    /// A capture, a case file, or with --arg any kernel file
    #[arg(required_unless_present = "rest")]
    input: Option<PathBuf>,
    /// Also write sanitize.json, junit.xml and index.html to DIR
    #[arg(long, value_name = "DIR")]
    report: Option<PathBuf>,
    #[command(flatten)]
    time_limit: options::TimeLimit,
    #[command(flatten)]
    limit: capture::Limit,
    #[command(flatten)]
    launches: options::Launches,
    /// OpenCL build options, or with no INPUT a program and its arguments
    #[arg(last = true, value_name = "BUILD_OPTIONS | PROGRAM")]
    rest: Vec<OsString>,
}

pub fn run(arguments: Arguments, output: Output) -> Result<Ending> {
    let Arguments { input, report, time_limit, limit, launches, rest } = arguments;
    let folder = report.map(|path| Folder::prepare(&path, Report::FILE)).transpose()?;
    let words = Vec::from_iter(rest.iter().map(|word| word.to_string_lossy().into_owned()));
    let (scratch, mut selection) = (tempfile::tempdir()?, launches.chosen.selection());
    let path = input.clone().unwrap_or_else(|| scratch.path().into());
    let (launch, mut ending) = (launches.of(&path)?, None);
    let (name, build_options) = match input {
        Some(path) => (path.display().to_string(), words),
        None => {
            let only_these = std::mem::take(&mut selection);
            ending = Some(capture::record(&path, &rest, only_these, &limit, output)?.1)
                .filter(|status| !status.success());
            (words[0].clone(), Vec::new())
        }
    };
    ending.inspect(|status| _ = writeln!(io::stderr(), "note: {name} ended with {status}"));
    let sanitize = Sanitize {
        path,
        name,
        launch,
        selection,
        build_options,
        time_limit: time_limit.get(),
        replay: options::replay(),
    };
    let bar = progress(String::new(), 0);
    let report = sanitize.run(&|launch, done, all| {
        bar.set_message(launch.to_owned());
        advance(&bar, done, all);
    })?;
    drop(bar);
    // The capture of a program goes when this command ends, so messages name its sources without the folder.
    let gone = format!("{}/programs/", scratch.path().display());
    let report: Report = serde_json::from_str(&serde_json::to_string(&report)?.replace(&gone, ""))?;
    folder.into_iter().try_for_each(|folder| folder.add_other(&report))?;
    show(&report, output)
}

pub fn show(report: &Report, output: Output) -> Result<Ending> {
    output.print(report, || report.to_string())?;
    match report.lack() {
        _ if report.errors() > 0 => Ok(Ending::Failed),
        Some(lack) => bail!("{}: {lack}", report.input),
        None => Ok(Ending::Passed),
    }
}
