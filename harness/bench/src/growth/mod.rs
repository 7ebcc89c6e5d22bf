//! Measures how time and memory grow with the size of the work.

mod programs;

use std::time::Instant;

use clforge_harness::Error;
use clforge_runtime::Device;
use serde::Serialize;

use self::programs::{QUANTITIES, Quantity};
use crate::method::{matching, must_be_this_cpu, new_salt};
use crate::platform::{Peers, Platform};
use crate::side::Side;

const FACTOR: usize = 10;
const REPEATS: usize = 3;
/// A run that takes longer than this is not repeated.
const LONG_SECONDS: f64 = 3.0;

/// The cost of going from a program's source to the results of its first kernel.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cost {
    /// The value of the quantity that grows, such as the number of kernels.
    pub size: usize,
    /// The shortest time of up to three runs, each in a new process. It leaves out the start of an OpenCL platform.
    pub seconds: f64,
    /// The peak memory of the process that compiles and runs the program.
    pub megabytes: u64,
}

/// A peer's costs for the programs of one row.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct PeerCosts {
    pub usual: Cost,
    pub tenfold: Cost,
}

/// The costs at the usual value of one quantity, and at ten times that value.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GrowthRow {
    pub what: &'static str,
    pub usual: Cost,
    pub tenfold: Cost,
    /// The costs on Intel's runtime, if it is installed and clforge ran through its driver.
    pub intel: Option<PeerCosts>,
}

/// The results of the growth benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Growth {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub through_driver: bool,
    pub rows: Vec<GrowthRow>,
}

/// Measures the quantities whose names or first words match `patterns`, or by default all. After each row, `progress`
/// receives the total number of rows.
pub fn growth(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<Growth, Error> {
    must_be_this_cpu(device)?;
    let names = |&(what, ..): &Quantity| [what, what.split(' ').next().unwrap_or(what)];
    let quantities = matching(QUANTITIES.into(), patterns, names).map_err(|pattern| {
        let known = QUANTITIES.map(|quantity| names(&quantity)[1]).join(", ");
        Error::Input(format!("`{pattern}` matches none of the quantities {known}"))
    })?;
    let through_driver = peers.driver.is_some();
    let [intel, _] = if through_driver { Platform::others(peers)? } else { [None, None] };
    let row = |quantity: &Quantity| {
        let PeerCosts { usual, tenfold } = costs(quantity, || Side::ours(device, peers))?;
        let intel = intel.as_ref().map(|intel| costs(quantity, || Side::of(intel))).transpose()?;
        progress(quantities.len() as u64);
        Ok(GrowthRow { what: quantity.0, usual, tenfold, intel })
    };
    Ok(Growth {
        format: "clforge-bench-growth",
        version: 1,
        device: device.target.name,
        through_driver,
        rows: quantities.iter().map(row).collect::<Result<_, Error>>()?,
    })
}

fn costs(
    &(_, usual, generate): &Quantity,
    new_side: impl Fn() -> Result<Side, Error>,
) -> Result<PeerCosts, Error> {
    let cost = |size| {
        let program = generate(size);
        let launch = program.launch();
        let mut cost = Cost { size, seconds: f64::INFINITY, megabytes: u64::MAX };
        for _ in 0..REPEATS {
            let (mut side, source) = (new_side()?, program.source(new_salt()));
            side.start()?;
            let start = Instant::now();
            side.run(&source, &launch)?;
            cost.seconds = cost.seconds.min(start.elapsed().as_secs_f64());
            cost.megabytes = cost.megabytes.min(side.peak_bytes()?.div_ceil(1_000_000));
            if cost.seconds > LONG_SECONDS {
                break;
            }
        }
        Ok::<_, Error>(cost)
    };
    Ok(PeerCosts { usual: cost(usual)?, tenfold: cost(FACTOR * usual)? })
}
