//! Math builtins, against MPFR.

use clforge_catalog::{Bound, Overload, Scalar};
use clforge_oracle::{Function, Reference};
use clforge_runtime::{Argument, NdRange};

use super::lanewise::{self, Coverage, Lanes};
use super::{Judgement, Round, Subject};
use crate::check::{Check, Promise};
use crate::inputs::Inputs;

pub(super) struct Math {
    builtin: &'static str,
    scalar: Scalar,
    /// The lanes that share the second argument, which is a scalar in `fmax(float4, float)`.
    sharing: usize,
    function: Function,
    specified: Bound,
    promised: Bound,
    coverage: Coverage,
    seed: u64,
}

impl Math {
    pub(super) fn new(overload: &'static Overload, check: &Check) -> Option<Self> {
        let (builtin, scalar) = (overload.name.as_str(), overload.operand()?.scalar);
        let function = Function::named(builtin, scalar)?;
        let (vector, uniform) =
            (overload.operand()?, overload.parameters.iter().all(|&ty| ty == overload.result));
        // Every half is cheap enough for each run.
        let samples = check.samples.get().max(if scalar == Scalar::Half && function.arity() == 1 {
            1 << 16
        } else {
            0
        });
        Some(Self {
            builtin,
            scalar,
            sharing: if uniform { 1 } else { vector.width.lanes() },
            function,
            specified: Bound::specified(builtin, scalar)?,
            promised: Bound::promised(builtin, scalar)?,
            coverage: Coverage::new(check, scalar, function.arity(), samples),
            seed: check.seed,
        })
    }

    /// The promise that a result breaks, and how.
    #[inline]
    fn breach(&self, reference: &Reference, bits: u64, error: f64) -> Option<(Promise, Problem)> {
        let exceeds = |bound| !matches!(bound, Bound::Ulp(ulps) if error <= ulps);
        Some(if reference.is_rounded(bits) {
            return None;
        } else if reference.prescribed {
            (Promise::Specification, Problem::Prescribed)
        } else if exceeds(self.specified) {
            (Promise::Specification, Problem::Beyond(self.specified))
        } else if exceeds(self.promised) {
            (Promise::Accuracy, Problem::Beyond(self.promised))
        } else if reference.is_zero_of_wrong_sign(bits) {
            (Promise::Accuracy, Problem::Prescribed)
        } else {
            return None;
        })
    }
}

enum Problem {
    Prescribed,
    Beyond(Bound),
}

impl Subject for Math {
    fn name(&self) -> String {
        let shared = if self.sharing > 1 { format!(" by {}", self.sharing) } else { String::new() };
        format!("{} {}{shared}", self.builtin, self.scalar)
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        lanewise::kernel(overload, builtin)
    }

    fn rounds(&self) -> u64 {
        self.coverage.rounds()
    }

    fn round(&self, index: u64) -> Box<dyn Round + '_> {
        let (span, arity) = (self.coverage.span(index), self.function.arity());
        let mut columns: Vec<Vec<_>> = if self.coverage.exhaustive {
            vec![span.collect()]
        } else {
            let mut inputs = Inputs::new(self.seed, &self.name(), index, self.scalar);
            let calls = inputs.for_math(self.builtin, span.count());
            // The first round also has every combination of the special values.
            let edges = inputs.edges();
            let combinations = if index == 0 { edges.len().pow(arity as u32) } else { 0 };
            let column = |argument: usize| {
                let special = (0..combinations)
                    .map(move |n| edges[n / edges.len().pow(argument as u32) % edges.len()]);
                calls.iter().map(|call| call[argument]).chain(special).collect()
            };
            (0..arity).map(column).collect()
        };
        for vector in columns.iter_mut().skip(1).flat_map(|column| column.chunks_mut(self.sharing))
        {
            vector.fill(vector[0]);
        }
        Box::new(MathRound {
            math: self,
            lanes: Lanes { operand: self.scalar, result: self.scalar, columns },
        })
    }
}

struct MathRound<'a> {
    math: &'a Math,
    lanes: Lanes,
}

impl Round for MathRound<'_> {
    fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>) {
        self.lanes.launch(overload)
    }

    fn scalar(&self) -> Scalar {
        self.lanes.result
    }

    fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64> {
        self.lanes.results(overload, outputs)
    }

    fn judge(&self, results: &[u64]) -> Judgement {
        /// Far more than the error of an estimate.
        const MARGIN: f64 = 1e-6;
        let Self { math, lanes } = self;
        let exact = |index: usize| {
            math.function
                .reference(&lanes.columns.iter().map(|column| column[index]).collect::<Vec<_>>())
        };
        let sure_below = if let Bound::Ulp(ulps) = math.promised { ulps } else { 0.5 } - MARGIN;
        let (mut judgement, mut worst) = (Judgement::default(), (0.0, 0));
        for (index, &bits) in results.iter().enumerate() {
            // An exhaustive sweep asks MPFR only about results that an estimate cannot clear.
            let estimate = math
                .coverage
                .exhaustive
                .then(|| math.function.estimate(lanes.columns[0][index]))
                .flatten();
            let cleared = estimate.map(|estimate| (estimate, estimate.error(bits)));
            let cleared = cleared.filter(|(estimate, error)| {
                *error < sure_below && math.breach(estimate, bits, *error).is_none()
            });
            let error = cleared.map(|(_, error)| error).unwrap_or_else(|| {
                let reference = exact(index);
                let error = reference.error(bits);
                if let Some((promise, problem)) = math.breach(&reference, bits, error) {
                    judgement.add(promise, index, reference.rounded, || match problem {
                        Problem::Prescribed if reference.is_zero_of_wrong_sign(bits) => {
                            "the zero has the wrong sign".into()
                        }
                        Problem::Prescribed => "this special value must be exact".into(),
                        Problem::Beyond(bound) => {
                            format!("the error is {error:.3} ULP, and the bound is {bound}")
                        }
                    });
                }
                error
            });
            if error > worst.0 {
                worst = (error, index);
            }
        }
        Judgement { worst: Some((exact(worst.1).error(results[worst.1]), worst.1)), ..judgement }
    }

    fn arguments(&self, _: &Overload, index: usize) -> String {
        self.lanes.arguments(index)
    }

    fn describe(&self, overload: &Overload, index: usize) -> String {
        self.lanes.describe(overload, index)
    }
}
