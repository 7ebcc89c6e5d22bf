//! Times the math builtins against SLEEF, Intel's OpenCL runtime and PoCL.
//!
//! The work is `out[i] = f(x[i])` over 2^19 inputs on one core, and a time is the best of 15. Each builtin is timed over two
//! ranges, and counts with the one in which it does worse.

use std::path::{Path, PathBuf};

use clforge_catalog::{Overload, Width};
use clforge_harness::Error;
use clforge_runtime::Device;
use serde::Serialize;

use crate::ffi::VectorLibrary;
use crate::method::{
    ALTERNATIONS, ELEMENTS, REPEATS_PER_ALTERNATION, Timing, geometric_mean, must_be_hardware,
    select,
};
use crate::platform::Peers;
use crate::ranges::Range;
use crate::side::Side;
use crate::work::Work;

/// The timings of one builtin in one type.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Row {
    pub builtin: &'static str,
    pub r#type: &'static str,
    pub range: Range,
    /// clforge's timing for a kernel with one element for each work-item.
    pub scalar: Timing,
    /// clforge's timing for a kernel with a vector of `wide_lanes` elements for each work-item.
    pub wide: Timing,
    pub sleef: Option<Timing>,
    /// The timing of the scalar kernel on Intel's runtime. `intel_wide` is that of the wide kernel.
    pub intel_scalar: Option<Timing>,
    pub intel_wide: Option<Timing>,
    /// The timing of the scalar kernel on PoCL. `pocl_wide` is that of the wide kernel.
    pub pocl_scalar: Option<Timing>,
    pub pocl_wide: Option<Timing>,
}

impl Row {
    /// The product of both kernels' speeds, relative to Intel's if that was timed.
    fn merit(&self) -> f64 {
        let theirs = self.intel_scalar.zip(self.intel_wide).map_or(1.0, |(a, b)| a.ns * b.ns);
        theirs / (self.scalar.ns * self.wide.ns)
    }
}

/// The geometric mean, over one type's rows, of a peer's time divided by ours.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Speedup {
    pub peer: &'static str,
    /// The number of builtins that the peer was timed on.
    pub builtins: usize,
    pub r#type: &'static str,
    pub scalar: f64,
    pub wide: f64,
    /// The least ratio of either kernel.
    pub worst: f64,
    pub worst_builtin: &'static str,
}

/// The results of the math benchmark.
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
    /// The version of PoCL, if it was timed.
    pub pocl: Option<String>,
    /// Whether clforge ran through the OpenCL API.
    pub through_driver: bool,
    /// The lanes of the wide kernel: 16 with registers of 512 bits, and otherwise 8.
    pub wide_lanes: usize,
    /// Each builtin over the range in which it does worse against Intel's runtime, or without that is slower.
    pub rows: Vec<Row>,
    /// Each builtin over its other range.
    pub other_rows: Vec<Row>,
    pub speedups: Vec<Speedup>,
}

/// Times the builtins that match `patterns`, or by default a standard set of thirty. After each row, `progress`
/// receives the total number of rows.
pub fn run(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<Benchmark, Error> {
    must_be_hardware(device)?;
    let path = peers.sleef.as_deref().unwrap_or(Path::new("libsleef.so.3"));
    let (sleef, sleef_skipped) = match VectorLibrary::sleef(path, device.target) {
        Ok(peer) => (Some(peer), None),
        Err(cause) if peers.sleef.is_some() => return Err(Error::Input(cause)),
        Err(cause) => (None, Some(cause)),
    };
    let wide = if device.target.register_bits >= 512 { Width::Sixteen } else { Width::Eight };
    let mut sides =
        Sides { wide, ours: Side::ours(device, peers)?, sleef, others: Side::others(peers)? };
    let overloads = select(patterns)?;
    let (mut rows, mut other_rows) = (Vec::new(), Vec::new());
    for &overload in &overloads {
        let mut both =
            [sides.measure(overload, Range::Narrow)?, sides.measure(overload, Range::Wide)?];
        both.sort_by(|a, b| a.merit().total_cmp(&b.merit()));
        let [worse, better] = both;
        rows.push(worse);
        other_rows.push(better);
        progress(overloads.len() as u64);
    }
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
        repeats: ALTERNATIONS * REPEATS_PER_ALTERNATION,
        sleef: sides.sleef.is_some().then(|| path.into()),
        sleef_skipped,
        intel,
        pocl,
        through_driver: peers.driver.is_some(),
        speedups: speedups.flatten().collect(),
        wide_lanes: wide.lanes(),
        rows,
        other_rows,
    })
}

/// The speed-up over one peer in one type. `theirs` gives the peer's timings to compare with our scalar and wide
/// kernel.
fn speedup(
    peer: &'static str,
    ty: &'static str,
    rows: &[Row],
    theirs: fn(&Row) -> Option<[Timing; 2]>,
) -> Option<Speedup> {
    let ratios = |row: &Row| {
        let [scalar, wide] = theirs(row)?;
        Some(([scalar.ns / row.scalar.ns, wide.ns / row.wide.ns], row.builtin))
    };
    let ratios: Vec<_> = rows.iter().filter(|row| row.r#type == ty).filter_map(ratios).collect();
    let [scalar, wide] =
        [0, 1].map(|side| geometric_mean(ratios.iter().map(|(pair, _)| pair[side])));
    let least = ratios.iter().map(|&([scalar, wide], builtin)| (scalar.min(wide), builtin));
    let (worst, worst_builtin) = least.min_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(Speedup {
        peer,
        builtins: ratios.len(),
        r#type: ty,
        scalar: scalar?,
        wide: wide?,
        worst,
        worst_builtin,
    })
}

struct Sides {
    wide: Width,
    ours: Side,
    sleef: Option<VectorLibrary>,
    /// Intel's runtime and PoCL.
    others: [Option<Side>; 2],
}

impl Sides {
    fn measure(&mut self, overload: &'static Overload, range: Range) -> Result<Row, Error> {
        let work = Work::over(overload, range)?;
        let (name, scalar, columns) = (overload.name.as_str(), work.scalar, &work.columns);
        let timing = |time, results: &[u8]| work.timing(time, ELEMENTS, results);

        let (source, launches) =
            (Work::source(overload), [Width::One, self.wide].map(|width| work.launch(width)));

        let (mut ours, mut sleef, mut others) = ([Timing::NONE; 2], None, [[None; 2]; 2]);
        for _ in 0..ALTERNATIONS {
            for (width, launch) in launches.iter().enumerate() {
                let time = |side: &mut Side| {
                    side.time(&source, launch, REPEATS_PER_ALTERNATION)
                        .map(|(time, output)| timing(time, &output))
                };
                ours[width].absorb(time(&mut self.ours)?);
                for (side, timings) in self.others.iter_mut().zip(&mut others) {
                    if let Some(side) = side {
                        timings[width].get_or_insert(Timing::NONE).absorb(time(side)?);
                    }
                }
            }
            if let Some((time, results)) = self
                .sleef
                .as_ref()
                .and_then(|peer| peer.time(name, scalar, columns, REPEATS_PER_ALTERNATION))
            {
                sleef.get_or_insert(Timing::NONE).absorb(timing(time, &results));
            }
        }
        let ([scalar_time, wide], [[intel_scalar, intel_wide], [pocl_scalar, pocl_wide]]) =
            (ours, others);
        Ok(Row {
            builtin: name,
            r#type: scalar.name(),
            range,
            scalar: scalar_time,
            wide,
            sleef,
            intel_scalar,
            intel_wide,
            pocl_scalar,
            pocl_wide,
        })
    }
}
