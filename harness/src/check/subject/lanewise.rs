//! What the builtins that work lane by lane share: `out[i] = f(x[i], ...)` over flat inputs.

use std::ops::Range;

use clforge_catalog::{Numeric, Overload, Scalar};
use clforge_runtime::{Argument, NdRange};

use crate::check::Check;
use crate::values::{canonicalize, literal, pack, show, unpack};

/// How many inputs a subject gets, and how they divide into rounds.
#[derive(Clone, Copy)]
pub(super) struct Coverage {
    /// Whether the inputs are all the bit patterns in order, and not samples.
    pub(super) exhaustive: bool,
    inputs: u64,
}

impl Coverage {
    /// `samples` of `scalar`, or all its values if they are no more or the check asks for them.
    pub(super) fn new(check: &Check, scalar: Scalar, arity: usize, samples: usize) -> Self {
        let exhaustive = arity == 1
            && scalar.bits() <= 32
            && (check.exhaustive || scalar.mask() < samples as u64);
        Self { exhaustive, inputs: if exhaustive { scalar.mask() + 1 } else { samples as u64 } }
    }

    const ROUND: u64 = 1 << 17;

    pub(super) fn rounds(self) -> u64 {
        self.inputs.div_ceil(Self::ROUND)
    }

    pub(super) fn span(self, round: u64) -> Range<u64> {
        round * Self::ROUND..self.inputs.min((round + 1).saturating_mul(Self::ROUND))
    }
}

/// The parameter list and the body of the kernel.
pub(crate) fn kernel(overload: &Overload, builtin: &str) -> String {
    let parameters = overload
        .parameters
        .iter()
        .enumerate()
        .map(|(index, ty)| format!(", global const {ty} *x{index}"));
    let arguments: Vec<_> =
        (0..overload.parameters.len()).map(|index| format!("x{index}[i]")).collect();
    format!(
        "(global {} *out{}) {{ size_t i = get_global_id(0); out[i] = {builtin}({}); }}",
        overload.result,
        parameters.collect::<String>(),
        arguments.join(", ")
    )
}

/// The lanes of each argument.
pub(super) struct Lanes {
    pub(super) operand: Scalar,
    pub(super) result: Scalar,
    pub(super) columns: Vec<Vec<u64>>,
}

impl Lanes {
    fn types(&self, overload: &Overload) -> (Numeric, Numeric) {
        let operand = overload.operand().unwrap_or(self.operand.into());
        (operand, operand.with(self.result))
    }

    pub(super) fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>) {
        let (operand, result) = self.types(overload);
        let items = self.columns[0].len().div_ceil(operand.width.lanes());
        let inputs = self.columns.iter().zip(&overload.parameters).map(|(column, &ty)| {
            Argument::input(if ty == operand.into() {
                pack(operand, column)
            } else {
                // A scalar beside a vector: its column repeats it for each lane.
                pack(
                    self.operand.into(),
                    &column.iter().copied().step_by(operand.width.lanes()).collect::<Vec<_>>(),
                )
            })
        });
        // The odd size leaves a remainder after the vectorised loop, so the scalar body runs too.
        let range = NdRange { local: Some([509, 1, 1]), ..NdRange::linear(items as u64) };
        (range, [Argument::output(items * result.size())].into_iter().chain(inputs).collect())
    }

    pub(super) fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64> {
        let mut results = unpack(self.types(overload).1, &outputs[0]);
        results.truncate(self.columns[0].len());
        canonicalize(self.result, &mut results);
        results
    }

    pub(super) fn arguments(&self, index: usize) -> String {
        self.columns
            .iter()
            .map(|column| show(self.operand, column[index]))
            .collect::<Vec<_>>()
            .join(", ")
    }

    /// A lane's arguments and its neighbours', as the fault may be theirs.
    pub(super) fn describe(&self, overload: &Overload, index: usize) -> String {
        let lanes = self.types(overload).0.width.lanes();
        if lanes == 1 {
            return self.arguments(index);
        }
        let vector = |column: &Vec<u64>| {
            let values = column
                .iter()
                .skip(index - index % lanes)
                .take(lanes)
                .map(|&bits| literal(self.operand, bits));
            format!("({})", values.collect::<Vec<_>>().join(", "))
        };
        let vectors: Vec<_> = self.columns.iter().map(vector).collect();
        format!("{}, in lane {} of {}", self.arguments(index), index % lanes, vectors.join(", "))
    }
}
