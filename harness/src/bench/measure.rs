//! Times one builtin on each side.

use std::time::Duration;

use clforge_catalog::{Overload, Scalar, Width};
use clforge_oracle::{Function, Reference};
use clforge_runtime::{Argument, Launch, NdRange};

use super::ffi::Sleef;
use super::side::Side;
use super::{ELEMENTS, REPEATS_IN_A_TURN, Row, TURNS, Timing};
use crate::Error;
use crate::check::lanewise_kernel;
use crate::inputs::Inputs;
use crate::values::{pack, unpack};

/// How many of the timed results go to the oracle, which shows that the timed code does the work.
const JUDGED: usize = 1 << 13;
const WIDTHS: [Width; 2] = [Width::One, Width::Eight];

pub(super) struct Sides {
    pub(super) ours: Side,
    pub(super) sleef: Option<Sleef>,
    /// Intel's runtime and PoCL.
    pub(super) others: [Option<Side>; 2],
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

    /// A kernel for each width.
    pub(super) fn source(overload: &'static Overload) -> String {
        let kernel = |width: Width| {
            let rest = lanewise_kernel(overload.widened(width).unwrap_or(overload), &overload.name);
            format!("kernel void timed_{}{rest}\n", width.lanes())
        };
        WIDTHS.map(kernel).concat()
    }

    pub(super) fn launch(&self, width: Width) -> Launch {
        let inputs = self.columns.iter().cloned().map(Argument::input);
        Launch {
            kernel: format!("timed_{}", width.lanes()),
            range: NdRange::linear((ELEMENTS / width.lanes()) as u64),
            arguments: [Argument::Output(ELEMENTS * self.scalar.size())]
                .into_iter()
                .chain(inputs)
                .collect(),
        }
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

        let (source, launches) = (Work::source(overload), WIDTHS.map(|width| work.launch(width)));

        let (mut ours, mut sleef, mut others) = ([Timing::NONE; 2], None, [[None; 2]; 2]);
        for _ in 0..TURNS {
            for (width, launch) in launches.iter().enumerate() {
                let time = |side: &mut Side| {
                    side.time(&source, launch, REPEATS_IN_A_TURN)
                        .map(|(time, output)| timing(time, &output))
                };
                ours[width].absorb(time(&mut self.ours)?);
                for (side, timings) in self.others.iter_mut().zip(&mut others) {
                    if let Some(side) = side {
                        timings[width].get_or_insert(Timing::NONE).absorb(time(side)?);
                    }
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
        let ([scalar_time, wide], [[intel_scalar, intel_wide], [pocl_scalar, pocl_wide]]) =
            (ours, others);
        Ok(Row {
            builtin: name,
            r#type: scalar.name(),
            scalar: scalar_time,
            wide,
            sleef,
            intel_scalar,
            intel_wide,
            pocl_scalar,
            pocl_wide,
        })
    }
}
