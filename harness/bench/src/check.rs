//! Times the checker itself, on a whole library and on one builtin.

use std::time::Instant;

use clforge_compiler::{Build, Distribution};
use clforge_harness::Error;
use clforge_harness::check::{self, Check};
use clforge_runtime::Device;
use serde::Serialize;

use crate::method::must_be_hardware;

const BUILTIN: &str = "sin";
const REPEATS: usize = 5;

/// The wall-clock times of the default checks on one device, with a warm cache.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Checks {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub cores: usize,
    pub passed: bool,
    /// The number of results: one for each overload and inlining mode.
    pub outcomes: usize,
    pub library_seconds: f64,
    /// The builtin that is also timed alone, in every type and width.
    pub builtin: &'static str,
    /// The median time of five checks of that builtin.
    pub builtin_seconds: f64,
}

/// Runs the checks on all cores, and times them. `progress` is as for [`check::run`].
pub fn checks(device: Device, progress: impl Fn(u64, u64) + Sync) -> Result<Checks, Error> {
    must_be_hardware(device)?;
    Distribution::build(&Build::new(device.target)?, || ())?;
    let whole = Check { targets: vec![device.target], ..Check::default() };
    let start = Instant::now();
    let report = check::run(&whole, progress)?;
    let library_seconds = start.elapsed().as_secs_f64();

    let (one, mut passed, mut times) =
        (Check { patterns: vec![BUILTIN.into()], ..whole }, report.failures.is_empty(), Vec::new());
    for _ in 0..REPEATS {
        let start = Instant::now();
        passed &= check::run(&one, |_, _| ())?.failures.is_empty();
        times.push(start.elapsed());
    }
    times.sort();
    Ok(Checks {
        format: "clforge-bench-check",
        version: 1,
        device: device.target.name,
        cores: rayon::current_num_threads(),
        passed,
        outcomes: report.outcomes.len(),
        library_seconds,
        builtin: BUILTIN,
        builtin_seconds: times[REPEATS / 2].as_secs_f64(),
    })
}
