//! Times the math builtins on inputs of which one in a hundred takes the slow path.

use clforge_catalog::{Overload, Scalar, Width};
use clforge_check::inputs::Inputs;
use clforge_harness::Error;
use clforge_oracle::float::Format;
use clforge_runtime::Device;
use serde::Serialize;

use crate::method::{ALTERNATIONS, ELEMENTS, REPEATS_PER_ALTERNATION, must_be_this_cpu, select};
use crate::platform::Peers;
use crate::side::Side;
use crate::work::Work;

const ONE_IN: u64 = 100;

/// Builtins, with a first argument that takes their slow path in float, and one that does in double.
const SLOW: &[(&str, [f64; 2])] = &[
    ("sin cos tan", [1.234e30, 1.234e200]),
    ("exp sinh cosh", [88.5, 709.5]),
    ("exp2", [127.5, 1023.5]),
    ("exp10", [38.4, 308.1]),
    ("log log2 log10 pow", [0.0, 0.0]),
    ("rsqrt cbrt sinpi", [1e-30, 1e-290]),
    ("asinh acosh hypot", [1e30, 1e200]),
    ("erfc", [9.0, 9.0]),
    ("fmod", [1e12, 1e24]),
];

/// One builtin's time in nanoseconds for each element of a scalar kernel, with ordinary and with mixed inputs.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct SlowRow {
    pub builtin: &'static str,
    pub r#type: &'static str,
    pub ordinary_ns: f64,
    pub mixed_ns: f64,
}

/// The results of the slow-path benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct SlowInputs {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub rows: Vec<SlowRow>,
}

fn slow_input(overload: &Overload, scalar: Scalar) -> Option<u64> {
    let (_, values) =
        SLOW.iter().find(|(names, _)| names.split(' ').any(|name| name == overload.name))?;
    Some(Format::of(scalar).nearest(values[usize::from(scalar == Scalar::Double)]))
}

/// Times the builtins that [`run`](crate::run) would select and that have a slow path.
pub fn slow_inputs(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<SlowInputs, Error> {
    must_be_this_cpu(device)?;
    let (mut side, overloads, mut rows) =
        (Side::ours(device, peers)?, select(patterns)?, Vec::new());
    for &overload in &overloads {
        progress(overloads.len() as u64);
        let mut work = Work::new(overload)?;
        let Some(slow) = slow_input(overload, work.scalar) else { continue };
        let (source, ordinary) = (Work::source(overload), work.launch(Width::One));
        let (mut dice, size) = (Inputs::new(0, "slow", 0, Scalar::ULong), work.scalar.size());
        for element in
            work.columns[0].chunks_mut(size).filter(|_| dice.bits().is_multiple_of(ONE_IN))
        {
            element.copy_from_slice(&slow.to_le_bytes()[..size]);
        }
        let (launches, mut best) = ([ordinary, work.launch(Width::One)], [f64::INFINITY; 2]);
        for index in (0..ALTERNATIONS).flat_map(|_| [0, 1]) {
            let (time, _) = side.time(&source, &launches[index], REPEATS_PER_ALTERNATION)?;
            best[index] = best[index].min(time.as_secs_f64() * 1e9 / ELEMENTS as f64);
        }
        rows.push(SlowRow {
            builtin: &overload.name,
            r#type: work.scalar.name(),
            ordinary_ns: best[0],
            mixed_ns: best[1],
        });
    }
    if rows.is_empty() {
        return Err(Error::Input(
            "the benchmark has no slow input for any of those builtins".into(),
        ));
    }
    Ok(SlowInputs { format: "clforge-bench-slow", version: 1, device: device.target.name, rows })
}
