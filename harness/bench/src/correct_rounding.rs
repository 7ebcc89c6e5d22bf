//! Times the correctly rounded builtins against the plain ones, and against the correctly rounded functions of Intel's SVML.

use clforge_catalog::Overload;
use clforge_harness::Error;
use clforge_runtime::Device;
use serde::Serialize;

use crate::ffi::VectorLibrary;
use crate::method::{
    ALTERNATIONS, ELEMENTS, REPEATS_PER_ALTERNATION, Timing, geometric_mean, must_be_this_cpu,
    select,
};
use crate::platform::Peers;
use crate::ranges::Range;
use crate::side::Side;
use crate::work::Work;

/// The timings of one builtin over one range, in float, by a kernel with one element for each work-item.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct RoundedRow {
    pub builtin: &'static str,
    pub range: Range,
    pub rounded: Timing,
    pub plain: Timing,
    /// The timing of SVML's `_cr` function in a C loop, if it has one.
    pub svml: Option<Timing>,
}

/// The speed of the correctly rounded builtins relative to others. Each builtin counts with its worse range.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct RoundedSpeedup {
    pub peer: &'static str,
    pub builtins: usize,
    pub mean: f64,
    pub worst: f64,
    pub worst_builtin: &'static str,
}

/// The results of the benchmark of correct rounding.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Rounded {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub elements: usize,
    pub repeats: usize,
    pub rows: Vec<RoundedRow>,
    pub speedups: Vec<RoundedSpeedup>,
}

/// Times the builtins that match `patterns` and have a correctly rounded form, or by default all that have. After each
/// builtin, `progress` receives their number.
pub fn correct_rounding(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<Rounded, Error> {
    must_be_this_cpu(device)?;
    let all = ["*".to_owned()];
    let plain = select(if patterns.is_empty() { &all } else { patterns })?.into_iter();
    let pairs = Vec::from_iter(plain.filter_map(|it| Some([it.correctly_rounded()?, it])));
    if pairs.is_empty() {
        return Err(Error::Input("none of those builtins has a correctly rounded form".into()));
    }
    let open = |folder: &std::path::PathBuf| VectorLibrary::svml(folder, device.target);
    let svml = peers.intel.as_ref().map(open).transpose().map_err(Error::Input)?;
    let mut sides = [Side::ours(device, peers)?, Side::ours(device, peers)?];
    let mut rows = Vec::new();
    for &pair in &pairs {
        for range in [Range::Narrow, Range::Wide] {
            rows.push(measure(&mut sides, svml.as_ref(), pair, range)?);
        }
        progress(pairs.len() as u64);
    }
    let speedups = [
        speedup("the plain builtins", &rows, |row| Some(row.plain)),
        speedup("SVML", &rows, |row| row.svml),
    ];
    Ok(Rounded {
        format: "clforge-bench-correct-rounding",
        version: 1,
        device: device.target.name,
        elements: ELEMENTS,
        repeats: ALTERNATIONS * REPEATS_PER_ALTERNATION,
        speedups: speedups.into_iter().flatten().collect(),
        rows,
    })
}

/// `sides` and `overloads` have the correctly rounded builtin first, and then the plain one.
fn measure(
    sides: &mut [Side; 2],
    svml: Option<&VectorLibrary>,
    overloads: [&'static Overload; 2],
    range: Range,
) -> Result<RoundedRow, Error> {
    let (work, builtin) = (Work::over(overloads[1], range)?, overloads[1].name.as_str());
    let (mut ours, mut theirs) = ([Timing::NONE; 2], None);
    for _ in 0..ALTERNATIONS {
        for ((side, overload), best) in sides.iter_mut().zip(overloads).zip(&mut ours) {
            let (source, launch) = (Work::source(overload), work.launch(overload.width()));
            let (time, output) = side.time(&source, &launch, REPEATS_PER_ALTERNATION)?;
            best.absorb(work.timing(time, ELEMENTS, &output));
        }
        let time = |it: &VectorLibrary| {
            it.time(builtin, work.scalar, &work.columns, REPEATS_PER_ALTERNATION)
        };
        if let Some((time, output)) = svml.and_then(time) {
            theirs.get_or_insert(Timing::NONE).absorb(work.timing(time, ELEMENTS, &output));
        }
    }
    Ok(RoundedRow { builtin, range, rounded: ours[0], plain: ours[1], svml: theirs })
}

fn speedup(
    peer: &'static str,
    rows: &[RoundedRow],
    theirs: fn(&RoundedRow) -> Option<Timing>,
) -> Option<RoundedSpeedup> {
    let ratio = |row: &RoundedRow| Some(theirs(row)?.ns / row.rounded.ns);
    let worse =
        |both: &[RoundedRow]| Some((ratio(&both[0])?.min(ratio(&both[1])?), both[0].builtin));
    let ratios = Vec::from_iter(rows.chunks(2).filter_map(worse));
    let &(worst, worst_builtin) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mean = geometric_mean(ratios.iter().map(|&(ratio, _)| ratio))?;
    Some(RoundedSpeedup { peer, builtins: ratios.len(), mean, worst, worst_builtin })
}
