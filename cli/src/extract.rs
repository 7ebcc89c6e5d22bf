//! `clforge extract`: lists the launches of a capture, or writes one as a case file.

use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clforge_launches::{Launch, Replay};

use crate::output::{Output, table};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// The folder of a capture
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    #[command(flatten)]
    chosen: options::Chosen,
    /// Write the one launch that the options pick to this case file, with its recorded outputs as the expected ones
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
}

pub fn run(Arguments { folder, chosen, out }: &Arguments, output: Output) -> Result<Ending> {
    let (mut replay, selection) = (Replay::open(folder, &[], false)?, chosen.selection());
    let capture = replay.capture.clone();
    let picked = Vec::from_iter(
        capture.launches.iter().filter(|it| selection.has(it.launch.number, &it.launch.kernel)),
    );
    match (out, &picked[..]) {
        (_, []) => bail!("{} has no such launch", folder.display()),
        (Some(path), [one]) => replay.write_case(one, path)?,
        (Some(_), _) => {
            bail!("a case file takes one launch, and --launch must pick it from {}", picked.len())
        }
        (None, _) => {}
    }
    let sizes = |sizes: &[u64]| Vec::from_iter(sizes.iter().map(u64::to_string)).join("x");
    let row = |it: &Launch| {
        let program = it.program.program_in(folder).display().to_string();
        [
            it.number.to_string(),
            it.kernel.clone(),
            sizes(&it.global),
            it.local.as_deref().map_or("-".into(), sizes),
            program,
        ]
    };
    let launches = Vec::from_iter(picked.iter().map(|it| &it.launch));
    output.print(&launches, || {
        table(["launch", "kernel", "global", "local", "program"], launches.iter().map(|it| row(it)))
    })?;
    Ok(Ending::Passed)
}
