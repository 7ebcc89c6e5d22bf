//! Times what a program waits for besides a kernel's own speed: its build, and the use of more cores.

use std::time::{Instant, SystemTime};

use clforge_harness::Error;
use clforge_runtime::{Argument, Device, Launch, NdRange};
use serde::Serialize;

use crate::method::{REPEATS_IN_A_TURN, TURNS, must_be_this_cpu};
use crate::side::{Peers, Side};
use crate::tasks;

const BUILDS: usize = 9;
const ITEMS: usize = 1024;

/// One platform.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct LaunchRow {
    pub platform: &'static str,
    /// From the source of a one-line kernel that no cache has, to its results. It is the median of nine.
    pub first_launch_ms: f64,
    /// Mandelbrot's time on one core, over its time on all.
    pub speedup_on_all_cores: f64,
    /// The same with four times the work, where the time in which a core wakes counts for less.
    pub speedup_when_longer: f64,
}

/// All that was measured.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Launches {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub cores: usize,
    pub rows: Vec<LaunchRow>,
}

/// `peers` must name clforge's driver.
pub fn launches(device: Device, peers: &Peers) -> Result<Launches, Error> {
    must_be_this_cpu(device)?;
    if peers.driver.is_none() {
        return Err(Error::Input(
            "launches are timed through the driver: name its folder, as in --driver dist/vendors"
                .into(),
        ));
    }
    let open = || {
        Ok::<_, Error>([Some(Side::ours(device, peers)?)].into_iter().chain(Side::others(peers)?))
    };
    let sides = ["clforge", "Intel", "PoCL"].into_iter().zip(open()?.zip(open()?));
    let rows = sides.filter_map(|(platform, (one, all))| Some(measure(platform, [one?, all?])));
    Ok(Launches {
        format: "clforge-bench-launch",
        version: 1,
        device: device.target.name,
        cores: rayon::current_num_threads(),
        rows: rows.collect::<Result<_, _>>()?,
    })
}

fn measure(platform: &'static str, mut sides: [Side; 2]) -> Result<LaunchRow, Error> {
    let arguments = vec![Argument::Output(4 * ITEMS)];
    let launch = Launch { kernel: "k".into(), range: NdRange::linear(ITEMS as u64), arguments };
    let mut times = Vec::new();
    // The first starts the platform, and compiles what the kernel needs of the library.
    for _ in 0..=BUILDS {
        let new = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros() as u32;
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
        for index in (0..TURNS).flat_map(|_| [0, 1]) {
            let (time, _) = sides[index].time(&task.source, &task.launch, REPEATS_IN_A_TURN)?;
            best[index] = best[index].min(time.as_secs_f64());
        }
        Ok::<_, Error>(best[0] / best[1])
    };
    Ok(LaunchRow {
        platform,
        first_launch_ms: times[1 + BUILDS / 2].as_secs_f64() * 1e3,
        speedup_on_all_cores: speedup(512)?,
        speedup_when_longer: speedup(1024)?,
    })
}
