//! Times one builtin on each side.

use std::time::Duration;

use clforge_catalog::{Overload, Scalar, Width};
use clforge_compiler::{Inlining, Source};
use clforge_oracle::{Function, Reference};
use clforge_runtime::{Argument, Launch, NdRange};

use super::ffi::Sleef;
use super::{ELEMENTS, REPEATS_IN_A_TURN, Row, TURNS, Timing};
use crate::check::lanewise_kernel;
use crate::inputs::Inputs;
use crate::values::{pack, unpack};
use crate::worker::{Compiler, LibraryChoice, Worker};
use crate::{Device, Error};

/// How many of the timed results go to the oracle, which shows that the timed code does the work.
const JUDGED: usize = 1 << 13;

pub(super) struct Sides {
    pub(super) device: Device,
    pub(super) ours: Worker,
    pub(super) sleef: Option<Sleef>,
    pub(super) intel: Option<Worker>,
    /// Known once it has run.
    pub(super) intel_version: Option<String>,
}

/// The inputs of one builtin, and the right answers for the first of them.
pub(super) struct Work {
    pub(super) scalar: Scalar,
    /// The bytes of each argument.
    pub(super) columns: Vec<Vec<u8>>,
    references: Vec<Reference>,
}

impl Work {
    pub(super) fn new(overload: &'static Overload) -> Result<Self, Error> {
        let function = Function::of(overload)
            .ok_or_else(|| Error::Input(format!("the oracle has no reference for {overload}")))?;
        let scalar = function.operand().scalar;
        // A builtin of the fast tier gets the inputs of its plain one.
        let mut inputs = Inputs::new(0, function.name(), 0, scalar);
        let calls: Vec<_> = (0..ELEMENTS).map(|_| inputs.ordinary(function.name())).collect();
        let column = |argument: usize| {
            pack(scalar.into(), &calls.iter().map(|call| call[argument]).collect::<Vec<_>>())
        };
        let references =
            calls[..JUDGED].iter().map(|call| function.reference(&call[..function.arity()]));
        Ok(Self {
            scalar,
            columns: (0..function.arity()).map(column).collect(),
            references: references.collect(),
        })
    }

    /// Of so many `calls`, which left these `results`.
    pub(super) fn timing(&self, time: Duration, calls: usize, results: &[u8]) -> Timing {
        let pairs = self.references.iter().zip(unpack(self.scalar.into(), results));
        let errors = pairs.map(|(reference, bits)| reference.error(bits));
        Timing {
            ns: time.as_secs_f64() * 1e9 / calls as f64,
            worst_ulp: errors.fold(0.0, f64::max),
        }
    }
}

impl Timing {
    const NONE: Self = Self { ns: f64::INFINITY, worst_ulp: 0.0 };

    fn absorb(&mut self, other: Self) {
        *self = Self { ns: self.ns.min(other.ns), worst_ulp: self.worst_ulp.max(other.worst_ulp) };
    }
}

impl Sides {
    pub(super) fn measure(&mut self, overload: &'static Overload) -> Result<Row, Error> {
        let work = Work::new(overload)?;
        let (name, scalar, columns) = (overload.name.as_str(), work.scalar, &work.columns);
        let timing = |time, results: &[u8]| work.timing(time, ELEMENTS, results);

        let mut build = |width: Width| {
            let text = format!(
                "kernel void timed{}",
                lanewise_kernel(overload.widened(width).unwrap_or(overload), name)
            );
            let spir = Source::new("the benchmark's kernel", &text).to_spir(&[])?.module;
            let arguments = [Argument::Output(ELEMENTS * scalar.size())]
                .into_iter()
                .chain(columns.iter().cloned().map(Argument::input));
            let range = NdRange::linear((ELEMENTS / width.lanes()) as u64);
            let launch = Launch { kernel: "timed".into(), range, arguments: arguments.collect() };
            Ok::<_, Error>((
                text,
                self.ours.build(&spir, &LibraryChoice::Own, self.device, Inlining::On)?,
                launch,
            ))
        };
        let kernels = [build(Width::One)?, build(Width::Eight)?];

        let (mut ours, mut sleef, mut intel) = ([Timing::NONE; 2], None, [None; 2]);
        for _ in 0..TURNS {
            for (side, (text, program, launch)) in kernels.iter().enumerate() {
                let (time, outputs) = self.ours.time(program, launch.clone(), REPEATS_IN_A_TURN)?;
                ours[side].absorb(timing(time, &outputs[0]));
                if let Some(worker) = &mut self.intel {
                    let (peer, time, outputs) = worker.on_platform(
                        "Intel",
                        text,
                        Some(launch.clone()),
                        Some(REPEATS_IN_A_TURN),
                    )?;
                    intel[side].get_or_insert(Timing::NONE).absorb(timing(time, &outputs[0]));
                    self.intel_version = Some(peer.version);
                }
            }
            if let Some((time, results)) = self
                .sleef
                .as_ref()
                .and_then(|peer| peer.time(name, scalar, columns, REPEATS_IN_A_TURN))
            {
                sleef.get_or_insert(Timing::NONE).absorb(timing(time, &results));
            }
        }
        let ([scalar_time, wide], [intel_scalar, intel_wide]) = (ours, intel);
        Ok(Row {
            builtin: name,
            r#type: scalar.name(),
            scalar: scalar_time,
            wide,
            sleef,
            intel_scalar,
            intel_wide,
        })
    }
}
