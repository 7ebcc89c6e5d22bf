//! `clforge report`: prints, merges and compares reports.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use clap::Args;
use clforge_harness::check::Report;
use clforge_report::{Contents, Folder, Index, Regressions};
use serde_json::json;

use crate::output::Output;
use crate::{Ending, check, diff, sanitize};

#[derive(Args)]
pub struct Arguments {
    /// A report's folder, or a file in it. With two reports, list the second's regressions in accuracy, bits, coverage
    /// and speed
    #[arg(value_name = "REPORT", required = true)]
    paths: Vec<PathBuf>,
    /// Merge the reports of all the shards of one check, and print the result of the whole check
    #[arg(long, conflicts_with_all = ["slower", "digests", "render", "plot"])]
    merge: bool,
    /// Also write the merged report to DIR
    #[arg(short, long, value_name = "DIR", requires = "merge", alias = "report")]
    out: Option<PathBuf>,
    /// Compare the digests of two reports of one check from different machines, whatever their devices
    #[arg(long, conflicts_with_all = ["slower", "render", "plot"])]
    digests: bool,
    /// How much slower a builtin may become before it is a regression [default: 15]
    #[arg(long, value_name = "PERCENT", conflicts_with_all = ["render", "plot"])]
    slower: Option<u16>,
    /// Write the folder's junit.xml and index.html, which clforge-replay does not write
    #[arg(long)]
    render: bool,
    /// Print an SVG plot of the errors of a builtin in one type, such as 'sin float'
    #[arg(long, value_name = "TEST", conflicts_with = "render")]
    plot: Option<String>,
    /// Write an index.html that lists the folders of reports in a folder, with their verdicts
    #[arg(long, conflicts_with_all = ["merge", "digests", "slower", "render", "plot"])]
    index: bool,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let compares = arguments.digests || arguments.slower.is_some();
    let found = match &arguments.paths[..] {
        shards if arguments.merge => return merge(shards, arguments.out.as_deref(), output),
        [parent] if arguments.index => return index(parent, output),
        _ if arguments.index => bail!("--index takes one folder"),
        [path] if !compares => return show(path, arguments, output),
        [_] => bail!("--digests and --slower take two reports"),
        _ if arguments.render || arguments.plot.is_some() => {
            bail!("--render and --plot take one report")
        }
        [first, second] if arguments.digests => {
            Regressions::across(&Report::read(first)?, &Report::read(second)?)?
        }
        [old, new] => {
            let slack = f64::from(arguments.slower.unwrap_or(15)) / 100.0;
            Regressions::between(&Contents::read(old)?, &Contents::read(new)?, slack)?
        }
        _ => bail!("more than two reports need --merge"),
    };
    output.print(&found, || found.to_string())?;
    match found.inconclusive {
        _ if !found.regressions.is_empty() => Ok(Ending::Failed),
        Some(cause) => bail!(cause),
        None => Ok(Ending::Passed),
    }
}

fn merge(paths: &[PathBuf], out: Option<&Path>, output: Output) -> Result<Ending> {
    let shards = paths.iter().map(|path| Ok((path.display().to_string(), Report::read(path)?)));
    let report = Report::merge(shards.collect::<Result<_>>()?)?;
    out.into_iter().try_for_each(|out| Folder::prepare(out, Report::FILE)?.add_check(&report))?;
    check::show(&report, output)
}

fn index(parent: &Path, output: Output) -> Result<Ending> {
    let silent = Output { is_silent: true, json: false };
    let index = Index::write(parent, |each| matches!(print(each, silent), Ok(Ending::Passed)))?;
    output.print(&index, || index.to_string())?;
    Ok(if index.reports.iter().all(|each| each.passed) { Ending::Passed } else { Ending::Failed })
}

fn show(path: &Path, arguments: &Arguments, output: Output) -> Result<Ending> {
    let contents = Contents::read(path)?;
    if let Some(test) = &arguments.plot {
        let svg = contents.plot(test)?;
        return output.print(&json!({ "svg": svg }), || svg.clone()).map(|()| Ending::Passed);
    }
    if arguments.render {
        ensure!(
            path.is_dir(),
            "--render takes a report's folder, and {} is a file",
            path.display()
        );
        contents.render(path)?;
    }
    print(&contents, output)
}

fn print(contents: &Contents, output: Output) -> Result<Ending> {
    // JSON output must be one document, so it has only the first report that the folder holds.
    let mut is_first = true;
    let mut next = || {
        let is_further = output.json && !std::mem::take(&mut is_first);
        Output { is_silent: output.is_silent || is_further, ..output }
    };
    let endings = [
        contents.check.as_ref().map(|report| check::show(report, next())),
        contents.diff.as_ref().map(|findings| diff::show(findings, next())),
        contents.sanitized.as_ref().map(|report| sanitize::show(report, next())),
        contents
            .speeds
            .as_ref()
            .map(|speeds| next().print(speeds, || speeds.to_string()).map(|()| Ending::Passed)),
    ];
    endings.into_iter().flatten().try_fold(Ending::Passed, |worst, ending| Ok(worst.max(ending?)))
}
