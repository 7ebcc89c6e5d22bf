//! `clforge report`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clforge_harness::report::{Contents, Regressions};
use serde_json::json;

use crate::output::Output;
use crate::{Ending, check, diff};

#[derive(Args)]
pub struct Arguments {
    /// A report's folder, or a file in that
    #[arg(value_name = "REPORT")]
    path: PathBuf,
    /// A later report: list what has become worse in accuracy, bits, coverage and speed
    #[arg(value_name = "NEW")]
    new: Option<PathBuf>,
    /// How much slower a builtin may become
    #[arg(long, value_name = "PERCENT", default_value_t = 15, requires = "new")]
    slower: u16,
    /// Write the folder's junit.xml and index.html, which clforge-replay does not
    #[arg(long, conflicts_with = "new")]
    render: bool,
    /// Print an SVG plot of the errors of a builtin in one type, such as 'sin float'
    #[arg(long, value_name = "SUBJECT", conflicts_with_all = ["new", "render"])]
    plot: Option<String>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let contents = Contents::read(&arguments.path)?;
    if let Some(new) = &arguments.new {
        let found = Regressions::between(
            &contents,
            &Contents::read(new)?,
            f64::from(arguments.slower) / 100.0,
        )?;
        output.print(&found, || found.to_string())?;
        return Ok(if found.regressions.is_empty() { Ending::Passed } else { Ending::Failed });
    }
    if let Some(subject) = &arguments.plot {
        let svg = contents.plot(subject)?;
        return output.print(&json!({ "svg": svg }), || svg.clone()).map(|()| Ending::Passed);
    }
    if arguments.render {
        ensure!(
            arguments.path.is_dir(),
            "--render takes a report's folder, and {} is a file",
            arguments.path.display()
        );
        contents.render(&arguments.path)?;
    }
    // JSON is one document, so it has only the first of these.
    let mut is_first = true;
    let mut next = || Output { is_silent: output.json && !std::mem::take(&mut is_first), ..output };
    let endings = [
        contents.check.as_ref().map(|report| check::show(report, next())),
        contents.diff.as_ref().map(|findings| diff::show(findings, next())),
        contents
            .speeds
            .as_ref()
            .map(|speeds| next().print(speeds, || speeds.to_string()).map(|()| Ending::Passed)),
    ];
    endings.into_iter().flatten().try_fold(Ending::Passed, |worst, ending| Ok(worst.max(ending?)))
}
