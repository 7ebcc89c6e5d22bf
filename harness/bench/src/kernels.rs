//! Times conversions, memory accesses, images and whole kernels against Intel's runtime and PoCL.

use clforge_catalog::Scalar;
use clforge_check::values::unpack;
use clforge_harness::Error;
use clforge_harness::worker::Failure;
use clforge_oracle::float::Format;
use clforge_oracle::integer_value;
use clforge_runtime::Device;
use serde::Serialize;

use crate::method::{
    ALTERNATIONS, REPEATS_PER_ALTERNATION, geometric_mean, matching, must_be_this_cpu,
};
use crate::platform::Peers;
use crate::side::Side;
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
    /// The number of elements or work-items in a launch.
    pub units: usize,
    pub intel: Option<PeerTime>,
    pub pocl: Option<PeerTime>,
    /// Why Intel's runtime could not build or run the kernel. `pocl_skipped` is the same for PoCL.
    pub intel_skipped: Option<String>,
    pub pocl_skipped: Option<String>,
}

impl KernelRow {
    /// The time of the faster of the peers that ran the kernel, divided by clforge's.
    pub fn speedup(&self) -> Option<f64> {
        [self.intel, self.pocl].into_iter().flatten().map(|peer| peer.ns / self.ns).reduce(f64::min)
    }
}

/// The kernel of a group on which clforge does worst against a peer.
#[derive(Clone, Copy, Debug, Serialize)]
#[allow(missing_docs)]
pub struct WorstRow {
    pub kernel: &'static str,
    pub speedup: f64,
}

/// The geometric means, over a group of kernels, of a peer's time divided by ours, and the worst row of each.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GroupSpeedup {
    pub group: &'static str,
    pub intel: Option<f64>,
    pub pocl: Option<f64>,
    /// The speed-up over whichever peer is faster on each kernel, if both are installed.
    pub faster: Option<f64>,
    pub worst_intel: Option<WorstRow>,
    pub worst_pocl: Option<WorstRow>,
    pub worst_faster: Option<WorstRow>,
}

/// The results of the kernel benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Kernels {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub repeats: usize,
    /// The number of cores that each side may use.
    pub cores: usize,
    pub through_driver: bool,
    /// The version of Intel's runtime, if it was timed. `pocl` is that of PoCL.
    pub intel: Option<String>,
    pub pocl: Option<String>,
    pub rows: Vec<KernelRow>,
    /// An entry for each group, and one for `image and whole` together if both were timed.
    pub speedups: Vec<GroupSpeedup>,
}

/// Times the kernels whose names, themes or groups match `patterns`, or by default all. Each platform has one
/// core, unless `uses_all_cores`. After each row, `progress` receives the total number of rows.
pub fn kernels(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    uses_all_cores: bool,
    progress: impl Fn(u64),
) -> Result<Kernels, Error> {
    must_be_this_cpu(device)?;
    let names = |task: &Task| [task.name, task.theme, task.group];
    let tasks = matching(tasks::all(), patterns, names).map_err(|pattern| {
        Error::Input(format!(
            "`{pattern}` matches no kernel or theme, and none of the groups control, data, image and whole"
        ))
    })?;

    let (mut ours, mut others) = (Side::ours(device, peers)?, Side::others(peers)?);
    for side in others.iter_mut().flatten().chain([&mut ours]) {
        side.uses_all_cores = uses_all_cores;
    }
    let row =
        |task| measure(task, &mut ours, &mut others).inspect(|_| progress(tasks.len() as u64));
    let rows = tasks.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    let has_both = others.iter().all(Option::is_some);
    let groups = rows.chunk_by(|a, b| a.group == b.group);
    let mut speedups = Vec::from_iter(groups.map(|rows| summarise(rows[0].group, rows, has_both)));
    if let [.., GroupSpeedup { group: "image", .. }, GroupSpeedup { group: "whole", .. }] =
        speedups[..]
    {
        let first = rows.iter().take_while(|row| row.group != "image").count();
        speedups.push(summarise("image and whole", &rows[first..], has_both));
    }
    let [intel, pocl] = others.map(|side| side?.version);
    Ok(Kernels {
        format: "clforge-bench-kernels",
        version: 1,
        device: device.target.name,
        repeats: ALTERNATIONS * REPEATS_PER_ALTERNATION,
        cores: if uses_all_cores { rayon::current_num_threads() } else { 1 },
        through_driver: peers.driver.is_some(),
        intel,
        pocl,
        rows,
        speedups,
    })
}

fn summarise(group: &'static str, rows: &[KernelRow], has_both_peers: bool) -> GroupSpeedup {
    let against = |speedup: &dyn Fn(&KernelRow) -> Option<f64>| {
        let each = || {
            rows.iter()
                .filter_map(|row| Some(WorstRow { kernel: row.kernel, speedup: speedup(row)? }))
        };
        (
            geometric_mean(each().map(|row| row.speedup)),
            each().min_by(|a, b| a.speedup.total_cmp(&b.speedup)),
        )
    };
    let (intel, worst_intel) = against(&|row| Some(row.intel?.ns / row.ns));
    let (pocl, worst_pocl) = against(&|row| Some(row.pocl?.ns / row.ns));
    let (faster, worst_faster) = against(&|row| row.speedup().filter(|_| has_both_peers));
    GroupSpeedup { group, intel, pocl, faster, worst_intel, worst_pocl, worst_faster }
}

fn measure(
    task: &Task,
    ours: &mut Side,
    others: &mut [Option<Side>; 2],
) -> Result<KernelRow, Error> {
    let launch = task.launch();
    let time = |side: &mut Side| {
        let (time, output) = side.time(&task.source, &launch, REPEATS_PER_ALTERNATION)?;
        Ok::<_, Error>((time.as_secs_f64() * 1e9 / task.units as f64, output))
    };
    let (mut ns, mut theirs, mut skipped) = (f64::INFINITY, [None::<PeerTime>; 2], [None, None]);
    for _ in 0..ALTERNATIONS {
        let (own_ns, own) = time(ours)?;
        ns = ns.min(own_ns);
        for ((side, best), skipped) in others.iter_mut().zip(&mut theirs).zip(&mut skipped) {
            let (Some(side), None) = (side, &skipped) else { continue };
            match time(side) {
                Ok((ns, output)) => {
                    let best = best.get_or_insert_with(|| PeerTime {
                        ns,
                        difference: difference(task.output(), &own, &output),
                    });
                    best.ns = best.ns.min(ns);
                }
                // PoCL generates a kernel's code at its launch, and aborts if a builtin is missing.
                Err(Error::Worker(
                    Failure::Unsupported(reason)
                    | Failure::Skipped(reason)
                    | Failure::Fault(reason),
                )) => (*best, *skipped) = (None, Some(reason)),
                Err(error) => return Err(error),
            }
        }
    }
    let ([intel, pocl], [intel_skipped, pocl_skipped]) = (theirs, skipped);
    let &Task { group, name: kernel, units, .. } = task;
    Ok(KernelRow { group, kernel, ns, units, intel, pocl, intel_skipped, pocl_skipped })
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

#[cfg(test)]
mod tests {
    use super::*;

    fn row(kernel: &'static str, peers: [Option<f64>; 2]) -> KernelRow {
        let [intel, pocl] = peers.map(|ns| Some(PeerTime { ns: ns?, difference: 0.0 }));
        KernelRow {
            group: "whole",
            kernel,
            ns: 2.0,
            units: 1,
            intel,
            pocl,
            intel_skipped: None,
            pocl_skipped: None,
        }
    }

    #[test]
    fn a_kernel_that_one_peer_skips_counts_against_the_other() {
        let rows = [row("both", [Some(32.0), Some(16.0)]), row("one", [Some(1.0), None])];
        let summary = summarise("whole", &rows, true);
        let worst = [summary.worst_intel, summary.worst_pocl, summary.worst_faster];
        assert_eq!(
            worst.map(|worst| worst.map(|row| (row.kernel, row.speedup))),
            [("one", 0.5), ("both", 8.0), ("one", 0.5)].map(Some)
        );
        assert!((summary.faster.unwrap() - 2.0).abs() < 1e-12);
        assert!(summarise("whole", &rows, false).faster.is_none());
    }
}
