//! `clforge build`: builds the library for each target, and writes its files.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clforge_catalog::Target;
use clforge_compiler::{Build, Distribution};
use serde::Serialize;

use crate::output::{Output, progress, table};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// A target to build [default: all]
    #[arg(long = "target", value_name = "T", value_parser = options::target())]
    targets: Vec<&'static Target>,
    /// Write each target's files into DIR/T
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also pack each target's files as DIR/clforge-VERSION-T.tar.gz
    #[arg(long)]
    archive: bool,
}

#[derive(Serialize)]
struct Built {
    target: &'static str,
    folder: String,
    archive: Option<String>,
    defined: usize,
    in_scope: usize,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let targets = if arguments.targets.is_empty() {
        Target::all().iter().collect()
    } else {
        options::distinct(&arguments.targets)
    };
    let mut built = Vec::new();
    for target in targets {
        let build = Build::new(target)?;
        let bar = progress(format!("building {target}"), Distribution::steps(&build) as u64);
        let library = Distribution::build(&build, || bar.inc(1))?;
        let folder = arguments.out.join(target.name);
        library.write(&folder)?;
        let archive =
            arguments.archive.then(|| library.write_archive(&arguments.out)).transpose()?;
        let (defined, in_scope) = (library.manifest.defined, library.manifest.in_scope);
        built.push(Built {
            target: target.name,
            folder: folder.display().to_string(),
            archive: archive.map(|name| arguments.out.join(name).display().to_string()),
            defined,
            in_scope,
        });
    }
    let row = |built: &Built| {
        [
            built.target.into(),
            format!("{} of {}", built.defined, built.in_scope),
            [Some(&built.folder), built.archive.as_ref()]
                .into_iter()
                .flatten()
                .cloned()
                .collect::<Vec<_>>()
                .join(", "),
        ]
    };
    output.print(&built, || table(["target", "overloads", "written"], built.iter().map(row)))?;
    Ok(Ending::Passed)
}
