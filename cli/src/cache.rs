//! `clforge cache`: reports the size of the cache, or clears it.

use anyhow::Result;
use clap::Args;
use clforge_toolchain::{Cache, Usage};
use serde_json::json;

use crate::Ending;
use crate::output::Output;

#[derive(Args)]
pub struct Arguments {
    /// Remove every entry first
    #[arg(long)]
    clear: bool,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let cache = Cache::open()?;
    if arguments.clear {
        cache.clear()?;
    }
    let (Usage { entries, bytes, limit }, folder) =
        (cache.usage()?, cache.folder().display().to_string());
    output.print(
        &json!({ "folder": folder, "entries": entries, "bytes": bytes, "limit": limit }),
        || {
            format!(
                "{folder} has {entries} entries in {} MiB, of at most {}",
                bytes.div_ceil(1 << 20),
                limit >> 20
            )
        },
    )?;
    Ok(Ending::Passed)
}
