//! Tests the `convert_` builtins, which must be exact.

use clforge_catalog::{Conversion, Overload, Scalar};
use clforge_oracle::float::Format;
use clforge_runtime::{Argument, NdRange};
use clforge_worker::Contents;

use super::expected::{self, Expected};
use super::lanewise::{self, Coverage, Lanes};
use crate::claims::Claims;
use crate::families::judgement::Judgement;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::options::Check;
use crate::verdict::Kind;

pub(super) struct Convert {
    name: String,
    conversion: Conversion,
    coverage: Coverage,
    seed: u64,
    claims: Claims,
}

impl Convert {
    pub(super) fn new(overload: &Overload, check: &Check, claims: &Claims) -> Option<Self> {
        let conversion = overload.conversion()?;
        let name = format!(
            "{} {}",
            overload.name.replace(|c: char| c.is_ascii_digit(), ""),
            conversion.from
        );
        let coverage =
            Coverage::new(check, conversion.from.bits(), check.samples.get().div_ceil(8));
        Some(Self { name, conversion, coverage, seed: check.seed, claims: claims.clone() })
    }
}

impl Test for Convert {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        lanewise::kernel(overload, builtin)
    }

    fn batches(&self) -> u64 {
        self.coverage.batches()
    }

    fn is_exhaustive(&self) -> bool {
        self.coverage.exhaustive
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        let (span, Conversion { from, to, .. }) = (self.coverage.span(index), self.conversion);
        let values: Vec<_> = if self.coverage.exhaustive {
            span.collect()
        } else {
            let mut inputs = Inputs::new(self.seed, &self.name, index, from);
            [&inputs.for_conversion(span.count()), inputs.edges()].concat()
        };
        let expected = values
            .iter()
            .map(|&bits| Expected::converted(self.conversion, bits, &self.claims))
            .collect();
        Box::new(ConvertBatch {
            lanes: Lanes {
                arguments: vec![from],
                results: vec![to.into()],
                lanes: 1,
                columns: vec![values],
                in_order: self.coverage.exhaustive,
            },
            expected,
        })
    }
}

struct ConvertBatch {
    lanes: Lanes,
    expected: Vec<Expected>,
}

impl Batch for ConvertBatch {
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
        expected::blank_undefined(&self.expected, self.lanes.results(overload, outputs))
    }

    fn contents(&self, overload: &Overload) -> Option<Vec<Contents>> {
        self.lanes.contents(overload)
    }

    fn judge(&self, results: &[u64]) -> Judgement {
        let from = self.lanes.arguments[0];
        expected::judge(&self.expected, results, |index| {
            match from.is_float()
                && !Format::of(from).value(self.lanes.columns[0][index]).is_finite()
            {
                true => Kind::SpecialValue,
                false => Kind::Wrong,
            }
        })
    }

    fn arguments(&self, overload: &Overload, index: usize) -> String {
        self.lanes.describe(overload, index)
    }
}
