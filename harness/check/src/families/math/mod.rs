//! Tests the math, common and geometric builtins against MPFR.

mod judge;

use clforge_catalog::{Accuracy, Bound, Family, Limit, Overload, Scalar, Width};
use clforge_oracle::Function;
use clforge_runtime::{Argument, NdRange};
use clforge_worker::Contents;

use super::lanewise::{self, Coverage, Lanes};
use crate::claims::Claims;
use crate::families::judgement::Judgement;
use crate::families::test::{Batch, Test};
use crate::inputs::{Inputs, edges};
use crate::options::Check;
use crate::search::{self, Leader};

pub(super) use self::judge::assess;
pub(crate) use self::judge::fixed_ulps;

pub(super) struct Math {
    overload: &'static Overload,
    function: Function,
    accuracy: Accuracy,
    /// For each argument, the lanes that share it: 4 for the second of `fmax(float4, float)`.
    sharing: Vec<usize>,
    coverage: Coverage,
    seed: u64,
    search: bool,
    /// Whether the samples include arguments whose exact result is a tie.
    has_midpoints: bool,
}

/// The accuracy that is required of an overload, in a library that makes these claims.
pub(super) fn accuracy_of(overload: &Overload, claims: &Claims) -> Option<Accuracy> {
    let mut accuracy = Accuracy::of(overload)?;
    accuracy.may_flush |= claims.flushes.contains(&overload.floating_type()?.scalar);
    Some(accuracy)
}

impl Math {
    pub(super) fn new(overload: &'static Overload, check: &Check, claims: &Claims) -> Option<Self> {
        let (function, lanes) = (Function::of(overload)?, overload.floating_type()?.width.lanes());
        let arguments = overload.parameters.iter().filter_map(|ty| ty.numeric());
        let sharing: Vec<_> =
            arguments.map(|ty| if ty.width == Width::One { lanes } else { 1 }).collect();
        let can_count = overload.family != Family::Geometric && overload.is_uniform();
        let bits = if can_count {
            function.arguments().iter().map(|scalar| scalar.bits()).sum()
        } else {
            u32::MAX
        };
        // Trying every half value is cheap enough for each run.
        let samples = check.samples.get().max(if bits == 16 { 1 << 16 } else { 0 });
        let (mut accuracy, coverage) =
            (accuracy_of(overload, claims)?, Coverage::new(check, bits, samples));
        if check.correctly_rounded && overload.family == Family::Math && overload.name != "mad" {
            let exact = Limit::Fixed(Bound::CorrectlyRounded);
            (accuracy.specified, accuracy.promised) = (exact, exact);
        }
        // A correctly rounded builtin has no worst error to search for.
        let is_exact = matches!(accuracy.promised, Limit::Fixed(Bound::CorrectlyRounded));
        let search = check.search && !coverage.exhaustive && !is_exact && overload.is_uniform();
        let has_midpoints = overload.family == Family::CrMath || check.correctly_rounded;
        Some(Self {
            overload,
            function,
            accuracy,
            sharing,
            coverage,
            seed: check.seed,
            search,
            has_midpoints,
        })
    }

    fn inputs(&self, purpose: &str, stream: u64) -> Inputs {
        Inputs::new(self.seed, &(self.name() + purpose), stream, self.function.operand().scalar)
    }

    fn sampled(&self, batch: u64, count: usize) -> Vec<Vec<u64>> {
        let mut inputs = self.inputs("", batch);
        let mut calls = if self.overload.family == Family::Geometric {
            inputs.for_geometry(self.function.operand().width.lanes(), count)
        } else {
            inputs.for_math(self.function.name(), count)
        };
        if self.has_midpoints {
            calls.extend(inputs.for_midpoints(self.function.name(), count / 8));
        }
        let mut columns: Vec<Vec<_>> = (0..self.function.arity())
            .map(|index| calls.iter().map(|call| call[index]).collect())
            .collect();
        // The first batch also has every combination of the special values.
        if batch == 0 && self.function.operand().width == Width::One {
            let edges: Vec<_> =
                self.function.arguments().iter().map(|&scalar| edges(scalar)).collect();
            let (combinations, mut period) = (edges.iter().map(Vec::len).product(), 1);
            for (column, edges) in columns.iter_mut().zip(&edges) {
                column.extend((0..combinations).map(|n| edges[n / period % edges.len()]));
                period *= edges.len();
            }
        }
        columns
    }

    fn batch_of(&self, mut columns: Vec<Vec<u64>>, in_order: bool) -> Box<dyn Batch + '_> {
        for (column, &lanes) in
            columns.iter_mut().zip(&self.sharing).filter(|(_, lanes)| **lanes > 1)
        {
            column.chunks_mut(lanes).for_each(|vector| vector.fill(vector[0]));
        }
        let function = &self.function;
        let (arguments, lanes) = (function.arguments().to_vec(), function.operand().width.lanes());
        Box::new(MathBatch {
            math: self,
            lanes: Lanes { arguments, results: function.results(), lanes, columns, in_order },
        })
    }
}

impl Test for Math {
    fn name(&self) -> String {
        let lanes = self.sharing.iter().max().filter(|&&lanes| lanes > 1);
        let shared = lanes.map_or(String::new(), |lanes| format!(" by {lanes}"));
        format!("{} {}{shared}", self.overload.name, self.function.operand())
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        lanewise::kernel(overload, builtin)
    }

    fn batches(&self) -> u64 {
        self.coverage.batches()
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        let span = self.coverage.span(index);
        let columns = match (self.coverage.exhaustive, self.function.arity()) {
            (false, _) => self.sampled(index, span.count()),
            (true, 1) => vec![span.collect()],
            (true, _) => {
                vec![span.clone().map(|n| n & 0xffff).collect(), span.map(|n| n >> 16).collect()]
            }
        };
        self.batch_of(columns, self.coverage.exhaustive)
    }

    fn is_exhaustive(&self) -> bool {
        self.coverage.exhaustive
    }

    fn accuracy(&self) -> Option<Accuracy> {
        Some(self.accuracy)
    }

    fn given(&self, calls: &[Vec<u64>]) -> Option<Box<dyn Batch + '_>> {
        let (arguments, lanes) = (self.function.arguments(), self.function.operand().width.lanes());
        let column = |(index, scalar): (usize, &Scalar)| {
            calls
                .iter()
                .flat_map(|call| &call[index * lanes..][..lanes])
                .map(|bits| bits & scalar.mask())
                .collect()
        };
        let suits =
            !calls.is_empty() && calls.iter().all(|call| call.len() == arguments.len() * lanes);
        suits.then(|| self.batch_of(arguments.iter().enumerate().map(column).collect(), false))
    }

    fn around(&self, leaders: &[Leader], stream: u64) -> Option<Box<dyn Batch + '_>> {
        let lanes = self.function.operand().width.lanes();
        let scalars: Vec<_> =
            self.function.arguments().iter().flat_map(|&scalar| vec![scalar; lanes]).collect();
        self.given(&search::offspring(leaders, &scalars, &mut self.inputs(" search", stream)))
    }
}

struct MathBatch<'a> {
    math: &'a Math,
    lanes: Lanes,
}

impl Batch for MathBatch<'_> {
    fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>) {
        self.lanes.launch(overload)
    }

    fn inputs(&self) -> Option<usize> {
        Some(self.lanes.calls())
    }

    fn scalar(&self, index: usize) -> Scalar {
        self.lanes.scalar(index)
    }

    fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64> {
        self.lanes.results(overload, outputs)
    }

    fn contents(&self, overload: &Overload) -> Option<Vec<Contents>> {
        self.lanes.contents(overload)
    }

    fn judge(&self, results: &[u64]) -> Judgement {
        judge::judge(
            &self.math.function,
            self.math.accuracy,
            &self.lanes,
            results,
            self.math.search,
        )
    }

    fn arguments(&self, _: &Overload, index: usize) -> String {
        self.lanes.arguments(index)
    }

    fn call(&self, index: usize) -> Vec<u64> {
        self.lanes.call(index)
    }

    fn describe(&self, overload: &Overload, index: usize) -> String {
        self.lanes.describe(overload, index)
    }
}
