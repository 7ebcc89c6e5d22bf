//! Times the checker itself, on all the floats of one builtin.

use std::time::Instant;

use clforge_compiler::Inlining;
use clforge_harness::Error;
use clforge_harness::check::{self, Check};
use clforge_runtime::Device;
use serde::Serialize;

use crate::method::{must_be_hardware, peak_megabytes};

const BUILTIN: &str = "exp(float8)";

/// The time and the memory that one exhaustive check took.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Sweep {
    pub format: &'static str,
    pub version: u32,
    pub builtin: &'static str,
    pub device: &'static str,
    pub inputs: u64,
    pub passed: bool,
    pub cores: usize,
    /// The wall-clock time, including compilation.
    pub seconds: f64,
    /// A bound on peak memory: this process's peak, plus the largest child's peak for each core.
    pub peak_megabytes: u64,
}

/// Runs the check on all cores. `progress` is as for [`check::run`].
pub fn sweep(device: Device, progress: impl Fn(u64, u64) + Sync) -> Result<Sweep, Error> {
    must_be_hardware(device)?;
    let check = Check {
        patterns: vec![BUILTIN.into()],
        targets: vec![device.target],
        inlining: vec![Inlining::On],
        exhaustive: true,
        ..Check::default()
    };
    let (report, seconds) = loop {
        let start = Instant::now();
        let report = check::run(&check, &progress)?;
        // Repeat a run that resumed an interrupted one, as its time covers only part of the work.
        if report.resumed == 0.0 {
            break (report, start.elapsed().as_secs_f64());
        }
    };
    Ok(Sweep {
        format: "clforge-bench-sweep",
        version: 1,
        builtin: BUILTIN,
        device: device.target.name,
        inputs: report.outcomes.iter().map(|outcome| outcome.results).sum(),
        passed: report.failures.is_empty(),
        cores: rayon::current_num_threads(),
        seconds,
        peak_megabytes: peak_megabytes()?,
    })
}
