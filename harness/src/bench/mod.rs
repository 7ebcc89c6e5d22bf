//! Times the math builtins beside SLEEF, Intel's OpenCL runtime and PoCL.
//!
//! The work is `out[i] = f(x[i])` over 2^19 ordinary inputs on one core, and a time is the best of 15.

mod build;
mod check;
mod ffi;
mod gpu;
mod growth;
mod kernels;
mod launch;
mod measure;
mod side;
mod slow;
mod sweep;
mod tasks;

use std::path::{Path, PathBuf};

use clforge_catalog::{Catalog, Evidence, Family, Overload, Scalar, Type, Width};
use nix::sys::resource::{UsageWho, getrusage};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

pub use build::{Builds, builds};
pub use check::{Checks, checks};
pub use gpu::{GpuBenchmark, GpuRow, GpuSpeedup, on_gpu};
pub use growth::{Cost, Growth, GrowthRow, growth};
pub use kernels::{GroupSpeedup, KernelRow, Kernels, PeerTime, kernels};
pub use launch::{LaunchRow, Launches, launches};
pub use side::Peers;
pub use slow::{SlowInputs, SlowRow, slow_inputs};
pub use sweep::{Sweep, sweep};

use self::side::Side;
use crate::{Device, Error};

/// The builtins that are timed unless others are named.
const STANDARD: &str = "sin cos tan sinpi asin acos atan atan2 exp exp2 exp10 expm1 log log2 log10 log1p pow \
    cbrt hypot rsqrt sinh cosh tanh asinh acosh atanh erf erfc tgamma fmod";
const ELEMENTS: usize = 1 << 19;
/// The sides take turns, so that a slow spell of the machine falls on them all.
const TURNS: usize = 5;
const REPEATS_IN_A_TURN: usize = 3;

/// One implementation of one builtin.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Timing {
    /// Nanoseconds for each element.
    pub ns: f64,
    /// The largest error among the judged results.
    pub worst_ulp: f64,
}

/// One builtin in one type.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Row {
    pub builtin: &'static str,
    pub r#type: &'static str,
    /// A kernel with one element for each work-item.
    pub scalar: Timing,
    /// A kernel with eight.
    pub wide: Timing,
    pub sleef: Option<Timing>,
    /// The same two kernels on Intel's runtime.
    pub intel_scalar: Option<Timing>,
    pub intel_wide: Option<Timing>,
    /// And on PoCL.
    pub pocl_scalar: Option<Timing>,
    pub pocl_wide: Option<Timing>,
}

/// The geometric mean, over one type's rows, of a peer's time divided by ours.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Speedup {
    pub peer: &'static str,
    /// The number of rows that the peer has.
    pub builtins: usize,
    pub r#type: &'static str,
    pub scalar: f64,
    pub wide: f64,
}

/// All that a benchmark measured.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Benchmark {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub elements: usize,
    pub repeats: usize,
    pub sleef: Option<PathBuf>,
    /// Why SLEEF was not timed.
    pub sleef_skipped: Option<String>,
    /// The version of Intel's runtime, if it was timed.
    pub intel: Option<String>,
    /// The same for PoCL.
    pub pocl: Option<String>,
    /// Whether clforge ran through the OpenCL API.
    pub through_driver: bool,
    pub rows: Vec<Row>,
    pub speedups: Vec<Speedup>,
}

fn must_be_hardware(device: Device) -> Result<(), Error> {
    if device.evidence == Evidence::Hardware {
        return Ok(());
    }
    Err(Error::Input(format!(
        "{} is {} here, so its speed would mean nothing",
        device.target, device.evidence
    )))
}

/// The peak of this process, and that of the largest child once for each core.
fn peak_megabytes() -> Result<u64, Error> {
    let kibibytes = |who| match getrusage(who) {
        Ok(usage) => Ok(usage.max_rss() as u64),
        Err(error) => Err(Error::Input(format!("cannot measure the memory: {error}"))),
    };
    let cores = rayon::current_num_threads();
    let peak =
        kibibytes(UsageWho::RUSAGE_SELF)? + cores as u64 * kibibytes(UsageWho::RUSAGE_CHILDREN)?;
    Ok((peak * 1024).div_ceil(1_000_000))
}

/// For the benchmarks that no GPU has.
fn must_be_the_processor(device: Device) -> Result<(), Error> {
    if device.target.is_gpu() {
        return Err(Error::Input(format!(
            "this benchmark is for a processor, not {}",
            device.target
        )));
    }
    must_be_hardware(device)
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> Option<f64> {
    let logarithms = Vec::from_iter(ratios.map(f64::ln));
    (!logarithms.is_empty())
        .then(|| (logarithms.iter().sum::<f64>() / logarithms.len() as f64).exp())
}

/// Times the builtins that match `patterns`, or the standard thirty. `progress` hears the number of rows
/// after each.
pub fn run(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<Benchmark, Error> {
    must_be_hardware(device)?;
    let path = peers.sleef.as_deref().unwrap_or(Path::new("libsleef.so.3"));
    let (sleef, sleef_skipped) = match ffi::Sleef::open(path, device.target) {
        Ok(peer) => (Some(peer), None),
        Err(cause) if peers.sleef.is_some() => return Err(Error::Input(cause)),
        Err(cause) => (None, Some(cause)),
    };
    let mut sides =
        measure::Sides { ours: Side::ours(device, peers)?, sleef, others: Side::others(peers)? };
    let overloads = select(patterns)?;
    let row = |&overload: &_| sides.measure(overload).inspect(|_| progress(overloads.len() as u64));
    let rows = overloads.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    let speedups = ["float", "double"].into_iter().flat_map(|ty| {
        [
            speedup("SLEEF", ty, &rows, |row| Some([row.sleef?; 2])),
            speedup("Intel", ty, &rows, |row| Some([row.intel_scalar?, row.intel_wide?])),
            speedup("PoCL", ty, &rows, |row| Some([row.pocl_scalar?, row.pocl_wide?])),
        ]
    });
    let [intel, pocl] = sides.others.map(|side| side?.version);
    Ok(Benchmark {
        format: "clforge-bench",
        version: 1,
        device: device.target.name,
        elements: ELEMENTS,
        repeats: TURNS * REPEATS_IN_A_TURN,
        sleef: sides.sleef.is_some().then(|| path.into()),
        sleef_skipped,
        intel,
        pocl,
        through_driver: peers.driver.is_some(),
        speedups: speedups.flatten().collect(),
        rows,
    })
}

/// The scalar overloads in float and double that take nothing but their own type.
fn select(patterns: &[String]) -> Result<Vec<&'static Overload>, Error> {
    let can_be_timed = |overload: &&Overload| {
        matches!(overload.family, Family::Math | Family::FastMath)
            && [Scalar::Float, Scalar::Double]
                .map(|scalar| Type::from(scalar.by(Width::One)))
                .contains(&overload.result)
            && overload.parameters.iter().all(|&ty| ty == overload.result)
    };
    let standard = patterns.is_empty().then(|| STANDARD.split(' ')).into_iter().flatten();
    let mut chosen = Vec::new();
    for pattern in patterns.iter().map(String::as_str).chain(standard) {
        let (matcher, before) = (WildMatch::new(pattern), chosen.len());
        chosen.extend(
            Catalog::get()
                .overloads()
                .iter()
                .filter(can_be_timed)
                .filter(|overload| matcher.matches(&overload.name)),
        );
        if chosen.len() == before {
            return Err(Error::Input(format!(
                "`{pattern}` matches no math builtin whose arguments all have the type of its result"
            )));
        }
    }
    chosen.sort_by_key(|overload| (overload.operand().map(|ty| ty.scalar), &overload.name));
    chosen.dedup();
    Ok(chosen)
}

/// `theirs` gives the peer's times beside our scalar and our wide kernel.
fn speedup(
    peer: &'static str,
    ty: &'static str,
    rows: &[Row],
    theirs: fn(&Row) -> Option<[Timing; 2]>,
) -> Option<Speedup> {
    let ratios = |row: &Row| {
        theirs(row).map(|[scalar, wide]| [scalar.ns / row.scalar.ns, wide.ns / row.wide.ns])
    };
    let ratios: Vec<_> = rows.iter().filter(|row| row.r#type == ty).filter_map(ratios).collect();
    let [scalar, wide] = [0, 1].map(|side| geometric_mean(ratios.iter().map(|pair| pair[side])));
    Some(Speedup { peer, builtins: ratios.len(), r#type: ty, scalar: scalar?, wide: wide? })
}
