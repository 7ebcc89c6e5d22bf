//! `clforge coverage`: lists which overloads a bitcode library defines, by family and by extension.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use clforge_catalog::{Catalog, Overload, Spaces, Spelling};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Worker};
use serde::Serialize;

use crate::Ending;
use crate::output::{Output, table};

#[derive(Args)]
pub struct Arguments {
    /// A bitcode library, for any target
    #[arg(value_name = "LIB")]
    library: PathBuf,
    /// A prefix that the names of the builtins may have
    #[arg(long, default_value = "_cl_")]
    prefix: String,
    /// Also list each overload that the library lacks
    #[arg(long)]
    missing: bool,
}

#[derive(Default, Serialize)]
struct Part {
    defined: usize,
    missing: Vec<String>,
}

#[derive(Serialize)]
struct Coverage {
    format: &'static str,
    version: u32,
    triple: String,
    defined: usize,
    in_scope: usize,
    families: BTreeMap<&'static str, Part>,
    extensions: BTreeMap<&'static str, Part>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let exports = Worker::new(DEFAULT_TIME_LIMIT).exports(&arguments.library)?;
    let prefixes = ["", &arguments.prefix];
    let spellings: Vec<_> = Spaces::of_triple(&exports.triple)
        .into_iter()
        .flat_map(|spaces| prefixes.map(|prefix| Spelling { prefix: prefix.into(), spaces }))
        .collect();
    let is_defined = |overload: &Overload| {
        spellings.iter().any(|spelling| exports.functions.contains(&overload.spelled(spelling)))
    };

    let (overloads, mut families, mut extensions) =
        (Catalog::get().in_scope(), BTreeMap::new(), BTreeMap::new());
    for overload in overloads {
        let defined = is_defined(overload);
        let count = |part: &mut Part| {
            if defined { part.defined += 1 } else { part.missing.push(overload.to_string()) }
        };
        count(families.entry(overload.family.name()).or_default());
        overload
            .extensions()
            .into_iter()
            .for_each(|name| count(extensions.entry(name).or_default()));
    }
    let defined = families.values().map(|part: &Part| part.defined).sum();
    let coverage = Coverage {
        format: "clforge-coverage",
        version: 1,
        triple: exports.triple.clone(),
        defined,
        in_scope: overloads.len(),
        families,
        extensions,
    };
    output.print(&coverage, || text(&coverage, arguments.missing))?;
    Ok(Ending::Passed)
}

fn text(coverage: &Coverage, with_missing: bool) -> String {
    let section = |title, parts: &BTreeMap<&str, Part>| {
        let row = |(name, part): (&&str, &Part)| {
            [name.to_string(), part.defined.to_string(), part.missing.len().to_string()]
        };
        table([title, "defined", "missing"], parts.iter().map(row)) + "\n"
    };
    let missing =
        coverage.families.values().flat_map(|part| &part.missing).filter(|_| with_missing);
    let Coverage { triple, defined, in_scope, .. } = coverage;
    missing.map(|overload| format!("missing {overload}\n")).collect::<String>()
        + &section("family", &coverage.families)
        + &section("extension", &coverage.extensions)
        + &format!("{defined} of the {in_scope} overloads in scope are defined, for {triple}")
}
