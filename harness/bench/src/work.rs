//! The kernels and the inputs with which one math builtin is timed.

use std::time::Duration;

use clforge_catalog::{Overload, Scalar, Width};
use clforge_check::inputs::Inputs;
use clforge_check::values::{pack, unpack};
use clforge_harness::Error;
use clforge_harness::check::lanewise_kernel;
use clforge_oracle::{Function, Reference};
use clforge_runtime::{Argument, Launch, NdRange};

use crate::method::{ELEMENTS, Timing};
use crate::ranges::Range;

/// The number of timed results that the oracle checks, to show that the timed code computes the function.
const JUDGED: usize = 1 << 13;
/// The widths of the kernels.
const WIDTHS: [Width; 3] = [Width::One, Width::Eight, Width::Sixteen];

/// The inputs of one builtin, and the reference results for the first `JUDGED` of them.
pub(crate) struct Work {
    pub(crate) scalar: Scalar,
    /// The input buffer of each argument.
    pub(crate) columns: Vec<Vec<u8>>,
    references: Vec<Reference>,
}

impl Work {
    pub(crate) fn new(overload: &'static Overload) -> Result<Self, Error> {
        Self::over(overload, Range::Narrow)
    }

    pub(crate) fn over(overload: &'static Overload, range: Range) -> Result<Self, Error> {
        let function = Function::of(overload)
            .ok_or_else(|| Error::Input(format!("the oracle has no reference for {overload}")))?;
        let scalar = function.operand().scalar;
        // A `native_*` or `half_*` builtin gets the inputs of its full-precision counterpart.
        let mut inputs = Inputs::new(0, function.name(), 0, scalar);
        let calls: Vec<_> =
            (0..ELEMENTS).map(|_| range.draw(&mut inputs, function.name())).collect();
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

    /// The source of a kernel for each of the `WIDTHS`.
    pub(crate) fn source(overload: &'static Overload) -> String {
        let kernel = |width: Width| {
            let rest = lanewise_kernel(overload.widened(width).unwrap_or(overload), &overload.name);
            format!("kernel void timed_{}{rest}\n", width.lanes())
        };
        WIDTHS.map(kernel).concat()
    }

    pub(crate) fn launch(&self, width: Width) -> Launch {
        let inputs = self.columns.iter().cloned().map(Argument::input);
        Launch::new(
            format!("timed_{}", width.lanes()),
            NdRange::linear((ELEMENTS / width.lanes()) as u64),
            [Argument::Output(ELEMENTS * self.scalar.size())].into_iter().chain(inputs).collect(),
        )
    }

    /// Computes the time for each of `calls` calls, and the worst error in `results`.
    pub(crate) fn timing(&self, time: Duration, calls: usize, results: &[u8]) -> Timing {
        let pairs = self.references.iter().zip(unpack(self.scalar.into(), results));
        let errors = pairs.map(|(reference, bits)| reference.error(bits));
        Timing {
            ns: time.as_secs_f64() * 1e9 / calls as f64,
            worst_ulp: errors.fold(0.0, f64::max),
        }
    }
}
