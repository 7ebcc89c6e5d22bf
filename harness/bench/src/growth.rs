//! Measures how time and memory grow with the size of the work.

use std::time::Instant;

use clforge_compiler::{Inlining, Source};
use clforge_harness::Error;
use clforge_harness::worker::{self, Compiler, LibraryChoice, Worker};
use clforge_runtime::{Argument, Device, Launch, NdRange};
use serde::Serialize;

use crate::method::{ELEMENTS, must_be_this_cpu};

const FACTOR: usize = 10;
const REPEATS: usize = 3;

/// The cost of going from a program's source to the results of its first kernel.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Cost {
    /// The value of the quantity that grows, such as the number of kernels.
    pub size: usize,
    /// The shortest time of three runs.
    pub seconds: f64,
    /// The peak memory of the process that compiles and runs the program.
    pub megabytes: u64,
}

/// The costs at the usual value of one quantity, and at ten times that value.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GrowthRow {
    pub what: &'static str,
    pub usual: Cost,
    pub tenfold: Cost,
}

/// The results of the growth benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Growth {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub rows: Vec<GrowthRow>,
}

/// Runs the growth benchmark. After each row, `progress` receives the total number of rows.
pub fn growth(device: Device, progress: impl Fn(u64)) -> Result<Growth, Error> {
    must_be_this_cpu(device)?;
    let quantities =
        [("elements", 8 * ELEMENTS), ("kernels in a file", 10), ("builtin calls in a kernel", 20)];
    let row = |(index, (what, usual))| {
        let cost = |size| {
            let mut sizes = [1024, 1, 1];
            sizes[index] = size;
            measure(device, size, sizes)
        };
        let row = GrowthRow { what, usual: cost(usual)?, tenfold: cost(FACTOR * usual)? };
        progress(quantities.len() as u64);
        Ok(row)
    };
    let rows = quantities.into_iter().enumerate().map(row).collect::<Result<_, Error>>()?;
    Ok(Growth { format: "clforge-bench-growth", version: 1, device: device.target.name, rows })
}

fn measure(
    device: Device,
    size: usize,
    [elements, kernels, calls]: [usize; 3],
) -> Result<Cost, Error> {
    let kernel = |number: usize| {
        let call = |call: usize| {
            format!("x = {}(x + {}.5f);\n", ["sin", "exp", "log", "atan"][call % 4], number + call)
        };
        format!(
            "kernel void k{number}(global float *out) {{ float x = (int)get_global_id(0) & 7; {} out[get_global_id(0)] = x; }}\n",
            String::from_iter((0..calls).map(call))
        )
    };
    let source = String::from_iter((0..kernels).map(kernel));
    let launch = Launch {
        kernel: "k0".into(),
        range: NdRange::linear(elements as u64),
        arguments: vec![Argument::Output(4 * elements)],
    };
    let mut cost = Cost { size, seconds: f64::INFINITY, megabytes: u64::MAX };
    for _ in 0..REPEATS {
        let (mut worker, start) = (Worker::new(worker::DEFAULT_TIME_LIMIT), Instant::now());
        let spir = Source::new("the benchmark's kernels", &source).to_spir(&[])?.module;
        let program = worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?;
        worker.run(&program, launch.clone())?;
        cost.seconds = cost.seconds.min(start.elapsed().as_secs_f64());
        cost.megabytes = cost.megabytes.min(worker::peak_bytes(&mut worker)?.div_ceil(1_000_000));
    }
    Ok(cost)
}
