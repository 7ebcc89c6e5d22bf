//! `clforge accuracy`: prints accuracy records as Markdown tables.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Args;
use clforge_check::records::Records;

use crate::Ending;
use crate::output::Output;

#[derive(Args)]
pub struct Arguments {
    /// A folder that `clforge check --record` has written
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let records = Records::read(&arguments.folder)?;
    ensure!(!records.is_empty(), "{} has no accuracy records", arguments.folder.display());
    output.print(&records, || records.to_markdown())?;
    Ok(Ending::Passed)
}
