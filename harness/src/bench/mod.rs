//! Times the math builtins beside SLEEF.
//!
//! The work is `out[i] = f(x[i])` over 2^19 ordinary inputs on one core, and a time is the best of 15.

mod ffi;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_catalog::{Catalog, Evidence, Overload, Scalar, Width};
use clforge_compiler::{Inlining, Source};
use clforge_oracle::Function;
use clforge_runtime::{Argument, Launch, NdRange};
use serde::Serialize;
use wildmatch::WildMatch;

use crate::check::lanewise_kernel;
use crate::inputs::Inputs;
use crate::values::{pack, unpack};
use crate::worker::{self, LibraryChoice, Worker};
use crate::{Device, Error};

/// The builtins that do enough work to be worth timing.
const TIMED: [&str; 9] = ["cos", "exp", "exp2", "fma", "log", "log2", "pow", "sin", "sqrt"];
const ELEMENTS: usize = 1 << 19;
/// The three sides take turns, so that a slow spell of the machine falls on them all.
const TURNS: usize = 5;
const REPEATS_IN_A_TURN: usize = 3;
/// How many of the timed results go to the oracle, which shows that the timed code does the work.
const JUDGED: usize = 1 << 13;

/// One implementation of one builtin.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Timing {
    /// Nanoseconds for each element.
    pub ns: f64,
    /// The largest error among the judged results.
    pub worst_ulp: f64,
}

impl Timing {
    const NONE: Self = Self { ns: f64::INFINITY, worst_ulp: 0.0 };

    fn absorb(&mut self, other: Self) {
        *self = Self { ns: self.ns.min(other.ns), worst_ulp: self.worst_ulp.max(other.worst_ulp) };
    }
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
}

/// The geometric mean, over one type's rows, of SLEEF's time divided by ours.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Speedup {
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
    pub rows: Vec<Row>,
    pub speedups: Vec<Speedup>,
}

/// Times the math builtins that match `patterns`, or all. `sleef` is the path of its shared library:
/// without one, the system's is used if there is one. `progress` hears the number of rows after each.
pub fn run(
    device: Device,
    patterns: &[String],
    sleef: Option<&Path>,
    progress: impl Fn(u64),
) -> Result<Benchmark, Error> {
    if device.evidence != Evidence::Hardware {
        return Err(Error::Input(format!(
            "{} is {} here, so its speed would mean nothing",
            device.target, device.evidence
        )));
    }
    let path = sleef.unwrap_or(Path::new("libsleef.so.3"));
    let (peer, sleef_skipped) = match ffi::Sleef::open(path, device.target) {
        Ok(peer) => (Some(peer), None),
        Err(cause) if sleef.is_some() => return Err(Error::Input(cause)),
        Err(cause) => (None, Some(cause)),
    };
    let overloads = select(patterns)?;
    let mut worker = Worker::new(worker::DEFAULT_TIME_LIMIT);
    let row = |&overload: &_| {
        measure(&mut worker, device, overload, peer.as_ref())
            .inspect(|_| progress(overloads.len() as u64))
    };
    let rows = overloads.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    Ok(Benchmark {
        format: "clforge-bench",
        version: 1,
        device: device.target.name,
        elements: ELEMENTS,
        repeats: TURNS * REPEATS_IN_A_TURN,
        sleef: peer.is_some().then(|| path.into()),
        sleef_skipped,
        speedups: ["float", "double"].into_iter().filter_map(|ty| speedup(ty, &rows)).collect(),
        rows,
    })
}

fn select(patterns: &[String]) -> Result<Vec<(&'static Overload, Scalar)>, Error> {
    let math = Catalog::get()
        .overloads()
        .iter()
        .filter(|overload| TIMED.contains(&overload.name.as_str()));
    let scalars = math.filter_map(|overload| {
        Some((
            overload,
            overload
                .operand()
                .filter(|ty| ty.width == Width::One && ty.scalar != Scalar::Half)?
                .scalar,
        ))
    });
    let mut all: Vec<_> = scalars.collect();
    let matches =
        |pattern: &String, overload: &Overload| WildMatch::new(pattern).matches(&overload.name);
    if let Some(pattern) =
        patterns.iter().find(|pattern| !all.iter().any(|(overload, _)| matches(pattern, overload)))
    {
        return Err(Error::Input(format!("`{pattern}` matches none of {}", TIMED.join(", "))));
    }
    all.retain(|(overload, _)| {
        patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, overload))
    });
    all.sort_by_key(|&(overload, scalar)| (scalar, &overload.name));
    Ok(all)
}

fn measure(
    worker: &mut Worker,
    device: Device,
    (overload, scalar): (&'static Overload, Scalar),
    peer: Option<&ffi::Sleef>,
) -> Result<Row, Error> {
    let name = overload.name.as_str();
    let function = Function::named(name, scalar)
        .ok_or_else(|| Error::Input(format!("the oracle has no reference for {overload}")))?;
    let mut inputs = Inputs::new(0, name, 0, scalar);
    let calls: Vec<_> = (0..ELEMENTS).map(|_| inputs.ordinary(name)).collect();
    let column = |argument: usize| {
        pack(scalar.into(), &calls.iter().map(|call| call[argument]).collect::<Vec<_>>())
    };
    let columns: Vec<_> = (0..function.arity()).map(column).collect();
    let references: Vec<_> =
        calls[..JUDGED].iter().map(|call| function.reference(&call[..function.arity()])).collect();
    let timing = |time: Duration, results: &[u8]| Timing {
        ns: time.as_secs_f64() * 1e9 / ELEMENTS as f64,
        worst_ulp: references
            .iter()
            .zip(unpack(scalar.into(), results))
            .map(|(reference, bits)| reference.error(bits))
            .fold(0.0, f64::max),
    };

    let mut build = |width: Width| {
        let kernel = lanewise_kernel(overload.widened(width).unwrap_or(overload), name);
        let spir = Source::new("the benchmark's kernel", format!("kernel void timed{kernel}"))
            .to_spir(&[])?
            .module;
        let arguments = [Argument::output(ELEMENTS * scalar.size())]
            .into_iter()
            .chain(columns.iter().cloned().map(Argument::input));
        let launch = Launch {
            kernel: "timed".into(),
            range: NdRange::linear((ELEMENTS / width.lanes()) as u64),
            arguments: arguments.collect(),
        };
        Ok::<_, Error>((worker.build(&spir, &LibraryChoice::Own, device, Inlining::On)?, launch))
    };
    let kernels = [build(Width::One)?, build(Width::Eight)?];

    let (mut ours, mut sleef) = ([Timing::NONE; 2], peer.map(|_| Timing::NONE));
    for _ in 0..TURNS {
        for ((program, launch), best) in kernels.iter().zip(&mut ours) {
            let (time, outputs) = worker.time(program, launch.clone(), REPEATS_IN_A_TURN)?;
            best.absorb(timing(time, &outputs[0]));
        }
        if let Some((peer, best)) = peer.zip(sleef.as_mut()) {
            let (time, results) =
                peer.time(name, scalar, &columns, REPEATS_IN_A_TURN).map_err(Error::Input)?;
            best.absorb(timing(time, &results));
        }
    }
    Ok(Row { builtin: name, r#type: scalar.name(), scalar: ours[0], wide: ours[1], sleef })
}

fn speedup(ty: &'static str, rows: &[Row]) -> Option<Speedup> {
    let rows: Vec<_> = rows
        .iter()
        .filter(|row| row.r#type == ty)
        .filter_map(|row| Some((row, row.sleef?)))
        .collect();
    let mean = |ours: fn(&Row) -> Timing| {
        (rows.iter().map(|(row, sleef)| (sleef.ns / ours(row).ns).ln()).sum::<f64>()
            / rows.len() as f64)
            .exp()
    };
    (!rows.is_empty()).then(|| Speedup {
        r#type: ty,
        scalar: mean(|row| row.scalar),
        wide: mean(|row| row.wide),
    })
}
