//! Times the math builtins on an NVIDIA GPU, against NVIDIA's OpenCL driver on the same kernels.

use clforge_catalog::Overload;
use clforge_harness::Error;
use clforge_runtime::{Argument, Device, Launch, NdRange, gpu_name};
use serde::Serialize;

use crate::method::{ELEMENTS, Timing, geometric_mean, must_be_hardware, select};
use crate::platform::{Peers, Platform};
use crate::side::Side;
use crate::work::Work;

const STREAMED: usize = 1 << 26;
/// The number of work-items in the `chain` kernel, and the number of dependent calls that each makes.
const CHAIN: [usize; 2] = [1 << 21, 128];
const GROUP_SIZE: u64 = 256;
const REPEATS: usize = 10;

/// The timings of one builtin in one type. Each pair has clforge's and then NVIDIA's.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GpuRow {
    pub builtin: &'static str,
    pub r#type: &'static str,
    pub streaming: [Timing; 2],
    pub chain: [Timing; 2],
}

/// The geometric mean, over one type's rows, of NVIDIA's time divided by ours.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GpuSpeedup {
    pub r#type: &'static str,
    pub builtins: usize,
    pub streaming: f64,
    pub chain: f64,
}

/// The results of the GPU benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct GpuBenchmark {
    pub format: &'static str,
    pub version: u32,
    pub gpu: &'static str,
    pub driver: String,
    pub repeats: usize,
    pub rows: Vec<GpuRow>,
    pub speedups: Vec<GpuSpeedup>,
}

/// The source of the `streaming` and `chain` kernels. In `chain`, the lowest bit of each argument depends on the
/// previous result, so no call can be removed or hoisted, and the inputs stay ordinary. The last call takes the
/// unmodified inputs, so that the oracle can check its result.
fn source(overload: &Overload) -> String {
    let (name, ty, [_, calls]) = (&overload.name, overload.result, CHAIN);
    let bits = overload.operand().map_or("uint", |ty| ty.scalar.unsigned().name());
    let each = |item: &dyn Fn(usize) -> String| {
        (0..overload.parameters.len()).map(item).collect::<Vec<_>>().join(", ")
    };
    let parameters = format!("global {ty} *out, {}", each(&|n| format!("global const {ty} *x{n}")));
    format!(
        "kernel void streaming({parameters}) {{ size_t i = get_global_id(0); out[i] = {name}({}); }}
         kernel void chain({parameters}) {{
           size_t i = get_global_id(0);
           {bits} {};
           {ty} y = 0;
           _Pragma(\"unroll 4\") for (int left = {calls} - 1; left >= 0; left--) {{
             {bits} last = as_{bits}(y) & (left != 0);
             y = {name}({});
           }}
           out[i] = y;
         }}",
        each(&|n| format!("x{n}[i]")),
        each(&|n| format!("a{n} = as_{bits}(x{n}[i])")),
        each(&|n| format!("as_{ty}(a{n} ^ last)")),
    )
}

/// Times the builtins that match `patterns`, or by default a standard set of thirty. After each row, `progress`
/// receives the total number of rows.
pub fn on_gpu(
    device: Device,
    patterns: &[String],
    progress: impl Fn(u64),
) -> Result<GpuBenchmark, Error> {
    must_be_hardware(device)?;
    let overloads = select(patterns)?;
    let mut sides = [Side::ours(device, &Peers::default())?, Side::of(&Platform::nvidia())?];
    let mut rows = Vec::new();
    for &overload in &overloads {
        let (work, text) = (Work::new(overload)?, source(overload));
        let mut pair = |kernel: &str, items: usize, calls: usize| {
            let tiles =
                [vec![0; work.columns[0].len()]].into_iter().chain(work.columns.iter().cloned());
            let launch = Launch::new(
                kernel,
                NdRange { local: Some([GROUP_SIZE, 1, 1]), ..NdRange::linear(items as u64) },
                tiles.map(|bytes| Argument::Tiled { bytes, times: items / ELEMENTS }).collect(),
            );
            let [ours, theirs] = sides.each_mut().map(|side| {
                let (time, output) = side.time(&text, &launch, REPEATS)?;
                Ok::<_, Error>(work.timing(time, items * calls, &output))
            });
            Ok::<_, Error>([ours?, theirs?])
        };
        let (streaming, chain) =
            (pair("streaming", STREAMED, 1)?, pair("chain", CHAIN[0], CHAIN[1])?);
        rows.push(GpuRow { builtin: &overload.name, r#type: work.scalar.name(), streaming, chain });
        progress(overloads.len() as u64);
    }
    let speedup = |ty: &'static str| {
        let rows: Vec<_> = rows.iter().filter(|row| row.r#type == ty).collect();
        let mean = |pair: fn(&GpuRow) -> [Timing; 2]| {
            geometric_mean(
                rows.iter().map(|&row| pair(row)).map(|[ours, theirs]| theirs.ns / ours.ns),
            )
        };
        let (streaming, chain) = (mean(|row| row.streaming)?, mean(|row| row.chain)?);
        Some(GpuSpeedup { r#type: ty, builtins: rows.len(), streaming, chain })
    };
    let speedups = ["float", "double"].into_iter().filter_map(speedup).collect();
    Ok(GpuBenchmark {
        format: "clforge-bench-gpu",
        version: 1,
        gpu: gpu_name()?,
        driver: sides[1].version.take().unwrap_or_default(),
        repeats: REPEATS,
        rows,
        speedups,
    })
}
