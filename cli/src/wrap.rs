//! `clforge wrap`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use clforge_catalog::{Spaces, Spelling};
use clforge_harness::worker::{DEFAULT_TIME_LIMIT, Worker};
use clforge_toolchain::write_atomically;
use serde_json::json;

use crate::Ending;
use crate::output::Output;

#[derive(Clone, Copy, ValueEnum)]
enum Style {
    /// CLglobal, CLlocal and so on, as clang has them for a processor
    Named,
    /// AS1 to AS4, as in SPIR
    Numbered,
}

#[derive(Args)]
pub struct Arguments {
    /// A bitcode library with a processor's own ABI
    #[arg(value_name = "LIB")]
    library: PathBuf,
    /// The file to write: text if it ends in .ll, and otherwise bitcode
    #[arg(short, long = "output", value_name = "OUT")]
    out: PathBuf,
    /// What stands before the name of each of its builtins
    #[arg(long, default_value = "_cl_", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    prefix: String,
    /// How its names spell address spaces
    #[arg(long, value_name = "STYLE", default_value = "named")]
    spaces: Style,
}

pub fn run(
    Arguments { library, out, prefix, spaces }: Arguments,
    output: Output,
) -> Result<Ending> {
    let is_input = out
        .canonicalize()
        .is_ok_and(|out| library.canonicalize().is_ok_and(|library| library == out));
    ensure!(!is_input, "{} is the input, and will not be overwritten", out.display());
    let spaces = match spaces {
        Style::Named => Spaces::Named,
        Style::Numbered => Spaces::Spir,
    };
    let as_text = out.extension().is_some_and(|extension| extension == "ll");
    let (bytes, wrappers) =
        Worker::new(DEFAULT_TIME_LIMIT).wrap(&library, Spelling { prefix, spaces }, as_text)?;
    write_atomically(&out, &bytes)?;
    output.print(&json!({ "wrappers": wrappers }), || {
        format!("wrote {} with {wrappers} wrappers", out.display())
    })?;
    Ok(Ending::Passed)
}
