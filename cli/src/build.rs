//! `clforge build`: builds the library for each target and the C library for each architecture, and writes their files.

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clforge_catalog::{Target, c_math};
use clforge_compiler::{Build, CMath, Distribution, Package};
use serde::Serialize;

use crate::output::{Output, progress, table};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// A target to build [default: all, unless there is --math]
    #[arg(long = "target", value_name = "T", value_parser = options::target())]
    targets: Vec<&'static Target>,
    /// An architecture to build libclforge_math and libmvec.so.1 for [default: both, unless there is --target]
    #[arg(long, value_name = "ARCH", value_parser = architecture())]
    math: Vec<&'static c_math::Library>,
    /// Write each target's files into DIR/T. The C library for this machine goes into DIR/include and DIR/lib, and that
    /// for another architecture into DIR/math-ARCH
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Also pack each library's files as DIR/clforge-VERSION-T.tar.gz or DIR/clforge-VERSION-math-ARCH.tar.gz
    #[arg(long)]
    archive: bool,
}

fn architecture() -> impl TypedValueParser<Value = &'static c_math::Library> {
    PossibleValuesParser::new(c_math::LIBRARIES.iter().map(|library| library.name))
        .try_map(|name| c_math::Library::named(&name).ok_or("no such architecture"))
}

#[derive(Serialize)]
struct Built {
    target: String,
    folder: String,
    archive: Option<String>,
    defined: usize,
    in_scope: usize,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let Arguments { targets, math, out, archive } = arguments;
    let (targets, math) = match targets.is_empty() && math.is_empty() {
        true => (Target::all().iter().collect(), c_math::LIBRARIES.iter().collect()),
        false => (options::distinct(targets), options::distinct(math)),
    };
    let mut built = Vec::new();
    let mut write =
        |target: String, package: Package, folder: PathBuf, [defined, in_scope]: [usize; 2]| {
            package.write(&folder)?;
            let archive = archive.then(|| package.write_archive(out)).transpose()?;
            let archive = archive.map(|name| out.join(name).display().to_string());
            built.push(Built {
                target,
                folder: folder.display().to_string(),
                archive,
                defined,
                in_scope,
            });
            anyhow::Ok(())
        };
    for target in targets {
        let build = Build::new(target)?;
        let bar = progress(format!("building {target}"), Distribution::steps(&build) as u64);
        let library = Distribution::build(&build, || bar.inc(1))?;
        let counts = [library.manifest.defined, library.manifest.in_scope];
        write(target.name.into(), library.package(), out.join(target.name), counts)?;
    }
    for library in math {
        let name = format!("math-{}", library.name);
        let bar = progress(format!("building {name}"), CMath::steps() as u64);
        let package = CMath::new(library)?.build(|| bar.inc(1))?;
        let folder = if library.name == env::consts::ARCH { out.clone() } else { out.join(&name) };
        write(name, package, folder, [CMath::steps(); 2])?;
    }
    let row = |built: &Built| {
        [
            built.target.clone(),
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
