//! Times the build of one target's library: with an empty cache, and after an edit of one file.

use std::fs::OpenOptions;
use std::io::Write;
use std::time::Instant;

use clforge_catalog::Target;
use clforge_compiler::{Build, Distribution, Sources};
use clforge_harness::Error;
use clforge_toolchain::{self as toolchain, Cache};
use serde::Serialize;

use crate::method::peak_megabytes;

/// The file that the benchmark edits. Of the files that define builtins, it has the most library shards.
const EDITED: &str = "convert/integer.cl";

/// The results of the build benchmark. Times are wall-clock times.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Builds {
    pub format: &'static str,
    pub version: u32,
    pub target: &'static str,
    pub cores: usize,
    /// The times of two builds, each in its own folders and with an empty cache.
    pub cold_seconds: [f64; 2],
    /// Whether the two cold builds produced the same bytes.
    pub identical: bool,
    pub edited: &'static str,
    pub edit_seconds: f64,
    /// A bound on peak memory: this process's peak, plus the largest child's peak for each core.
    pub peak_megabytes: u64,
}

/// Runs the build benchmark on all cores. `progress` receives the steps just completed, and the total.
pub fn builds(
    target: &'static Target,
    progress: impl Fn(u64, u64) + Sync,
) -> Result<Builds, Error> {
    let new_folder = || {
        tempfile::tempdir()
            .map_err(toolchain::Error::io("create a folder in", &std::env::temp_dir()))
    };
    let folders = [[new_folder()?, new_folder()?], [new_folder()?, new_folder()?]];
    let timed = |build: &Build| {
        let start = Instant::now();
        let library =
            Distribution::build(build, || progress(1, 3 * Distribution::steps(build) as u64))?;
        Ok::<_, Error>((start.elapsed().as_secs_f64(), [library.builtins, library.spir]))
    };
    let [first, second] = folders.each_ref().map(|[sources, cache]| {
        Ok::<_, Error>(Build::with(
            target,
            Sources::extract(sources.path())?,
            Cache::at(cache.path().into())?,
        ))
    });
    let (first, second) = (first?, second?);
    let cold = [timed(&first)?, timed(&second)?];

    let path = folders[1][0].path().join(EDITED);
    let edit = OpenOptions::new()
        .append(true)
        .open(&path)
        .and_then(|mut file| writeln!(file, "// An edit."));
    edit.map_err(toolchain::Error::io("write", &path))?;
    Ok(Builds {
        format: "clforge-bench-build",
        version: 1,
        target: target.name,
        cores: rayon::current_num_threads(),
        cold_seconds: [cold[0].0, cold[1].0],
        identical: cold[0].1 == cold[1].1,
        edited: EDITED,
        edit_seconds: timed(&second)?.0,
        peak_megabytes: peak_megabytes()?,
    })
}
