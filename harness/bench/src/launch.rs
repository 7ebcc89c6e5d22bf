//! Times the build and first launch of a new kernel and an empty launch, and measures the speed-up from using all cores.

use std::time::Instant;

use clforge_harness::Error;
use clforge_runtime::{Argument, Device, Launch, NdRange};
use serde::Serialize;

use crate::latency::empty_launch;
use crate::method::{ALTERNATIONS, REPEATS_PER_ALTERNATION, must_be_this_cpu, new_salt};
use crate::platform::{Peers, Platform};
use crate::side::Side;
use crate::tasks;

const BUILDS: usize = 9;
const ITEMS: usize = 1024;

/// The measurements of one OpenCL platform.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct LaunchRow {
    pub platform: &'static str,
    /// The median of nine times from the source of a one-line kernel, which is in no cache, to its results.
    pub first_launch_ms: f64,
    /// The median time from the enqueue of one work-item that does nothing to the return of `clFinish`.
    pub empty_launch_us: f64,
    /// The Mandelbrot kernel's time on one core, divided by its time on all cores.
    pub speedup_on_all_cores: f64,
    /// The speed-up on all cores with four times the work, where the latency of waking a core matters less.
    pub speedup_when_longer: f64,
}

/// The results of the launch benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Launches {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub cores: usize,
    pub rows: Vec<LaunchRow>,
}

/// Runs the launch benchmark. `peers` must name the folder of clforge's driver.
pub fn launches(device: Device, peers: &Peers) -> Result<Launches, Error> {
    must_be_this_cpu(device)?;
    let Some(ours) = Platform::ours(device, peers)? else {
        return Err(Error::Input(
            "launches are timed through the driver: name its folder, as in --driver dist/vendors"
                .into(),
        ));
    };
    let [intel, pocl] = Platform::others(peers)?;
    let platforms = [("clforge", Some(ours)), ("Intel", intel), ("PoCL", pocl)];
    let rows =
        platforms.into_iter().filter_map(|(label, platform)| Some(measure(label, &platform?)));
    Ok(Launches {
        format: "clforge-bench-launch",
        version: 1,
        device: device.target.name,
        cores: rayon::current_num_threads(),
        rows: rows.collect::<Result<_, _>>()?,
    })
}

fn measure(label: &'static str, platform: &Platform) -> Result<LaunchRow, Error> {
    let empty_launch_us = empty_launch(platform)?.as_secs_f64() * 1e6;
    let mut sides = [Side::of(platform)?, Side::of(platform)?];
    let arguments = vec![Argument::Output(4 * ITEMS)];
    let launch = Launch::new("k", NdRange::linear(ITEMS as u64), arguments);
    let mut times = Vec::new();
    // The first build is not counted: it starts the platform, and compiles the parts of the library that are needed.
    for _ in 0..=BUILDS {
        let new = new_salt();
        let source = format!(
            "kernel void k(global float *x) {{ x[get_global_id(0)] = sin((float)((uint)get_global_id(0) ^ {new}u)); }}"
        );
        let start = Instant::now();
        sides[1].run(&source, &launch)?;
        times.push(start.elapsed());
    }
    times[1..].sort();

    let mut speedup = |side| {
        let (task, mut best) = (tasks::mandelbrot(side), [f64::INFINITY; 2]);
        for index in (0..ALTERNATIONS).flat_map(|_| [0, 1]) {
            let (time, _) =
                sides[index].time(&task.source, &task.launch(), REPEATS_PER_ALTERNATION)?;
            best[index] = best[index].min(time.as_secs_f64());
        }
        Ok::<_, Error>(best[0] / best[1])
    };
    Ok(LaunchRow {
        platform: label,
        first_launch_ms: times[1 + BUILDS / 2].as_secs_f64() * 1e3,
        empty_launch_us,
        speedup_on_all_cores: speedup(512)?,
        speedup_when_longer: speedup(1024)?,
    })
}
