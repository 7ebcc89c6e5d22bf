//! Times conversions, memory accesses, images and whole kernels against Intel's runtime and PoCL.

use clforge_catalog::Scalar;
use clforge_check::values::unpack;
use clforge_harness::Error;
use clforge_oracle::float::Format;
use clforge_oracle::integer_value;
use clforge_runtime::Device;
use serde::Serialize;
use wildmatch::WildMatch;

use crate::method::{ALTERNATIONS, REPEATS_PER_ALTERNATION, geometric_mean, must_be_this_cpu};
use crate::side::{Peers, Side};
use crate::tasks::{self, Task};

/// A peer's run of one kernel.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct PeerTime {
    /// The peer's time in nanoseconds, in the same unit as [`KernelRow::ns`].
    pub ns: f64,
    /// The mean absolute difference between the peer's output and clforge's, relative to the mean magnitude of
    /// clforge's. A small value shows that both do the same work.
    pub difference: f64,
}

/// The timings of one kernel.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct KernelRow {
    pub group: &'static str,
    pub kernel: &'static str,
    /// clforge's time in nanoseconds for each element of a one-line kernel, or for each work-item of a whole kernel.
    pub ns: f64,
    pub intel: Option<PeerTime>,
    pub pocl: Option<PeerTime>,
}

/// The geometric means, over a group of kernels, of a peer's time divided by ours.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GroupSpeedup {
    pub group: &'static str,
    pub intel: Option<f64>,
    pub pocl: Option<f64>,
    /// The speed-up over whichever peer is faster on each kernel, if both were timed.
    pub faster: Option<f64>,
}

/// The results of the kernel benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Kernels {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub repeats: usize,
    pub through_driver: bool,
    /// The version of Intel's runtime, if it was timed. `pocl` is that of PoCL.
    pub intel: Option<String>,
    pub pocl: Option<String>,
    pub rows: Vec<KernelRow>,
    pub speedups: Vec<GroupSpeedup>,
}

/// Times the kernels whose names or groups match `patterns`, or by default all. After each row, `progress` receives the
/// total number of rows.
pub fn kernels(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<Kernels, Error> {
    must_be_this_cpu(device)?;
    let matches = |pattern: &String, task: &Task| {
        [task.name, task.group].iter().any(|name| WildMatch::new(pattern).matches(name))
    };
    let mut tasks = tasks::all();
    if let Some(pattern) =
        patterns.iter().find(|pattern| !tasks.iter().any(|task| matches(pattern, task)))
    {
        return Err(Error::Input(format!(
            "`{pattern}` matches no kernel, and none of the groups control, data, image and whole"
        )));
    }
    tasks.retain(|task| {
        patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, task))
    });

    let (mut ours, mut others) = (Side::ours(device, peers)?, Side::others(peers)?);
    let row =
        |task| measure(task, &mut ours, &mut others).inspect(|_| progress(tasks.len() as u64));
    let rows = tasks.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    let speedup = |rows: &[KernelRow]| {
        let against = |theirs: fn(&KernelRow) -> Option<f64>| {
            geometric_mean(rows.iter().filter_map(|row| Some(theirs(row)? / row.ns)))
        };
        GroupSpeedup {
            group: rows[0].group,
            intel: against(|row| Some(row.intel?.ns)),
            pocl: against(|row| Some(row.pocl?.ns)),
            faster: against(|row| Some(row.intel?.ns.min(row.pocl?.ns))),
        }
    };
    let [intel, pocl] = others.map(|side| side?.version);
    Ok(Kernels {
        format: "clforge-bench-kernels",
        version: 1,
        device: device.target.name,
        repeats: ALTERNATIONS * REPEATS_PER_ALTERNATION,
        through_driver: peers.driver.is_some(),
        intel,
        pocl,
        speedups: rows.chunk_by(|a, b| a.group == b.group).map(speedup).collect(),
        rows,
    })
}

fn measure(
    task: &Task,
    ours: &mut Side,
    others: &mut [Option<Side>; 2],
) -> Result<KernelRow, Error> {
    let time = |side: &mut Side| {
        let (time, output) = side.time(&task.source, &task.launch, REPEATS_PER_ALTERNATION)?;
        Ok::<_, Error>((time.as_secs_f64() * 1e9 / task.units as f64, output))
    };
    let (mut ns, mut theirs) = (f64::INFINITY, [None::<PeerTime>; 2]);
    for _ in 0..ALTERNATIONS {
        let (own_ns, own) = time(ours)?;
        ns = ns.min(own_ns);
        for (side, best) in others
            .iter_mut()
            .zip(&mut theirs)
            .filter_map(|(side, best)| Some((side.as_mut()?, best)))
        {
            let (ns, output) = time(side)?;
            let best = best.get_or_insert_with(|| PeerTime {
                ns,
                difference: difference(task.output, &own, &output),
            });
            best.ns = best.ns.min(ns);
        }
    }
    let [intel, pocl] = theirs;
    Ok(KernelRow { group: task.group, kernel: task.name, ns, intel, pocl })
}

fn difference(scalar: Scalar, ours: &[u8], theirs: &[u8]) -> f64 {
    let value = |bits| {
        if scalar.is_float() {
            Format::of(scalar).value(bits)
        } else {
            integer_value(scalar, bits) as f64
        }
    };
    let [ours, theirs] = [ours, theirs]
        .map(|bytes| Vec::from_iter(unpack(scalar.into(), bytes).into_iter().map(value)));
    let distance: f64 = ours.iter().zip(theirs).map(|(a, b)| (a - b).abs()).sum();
    distance / ours.iter().map(|a| a.abs()).sum::<f64>()
}
