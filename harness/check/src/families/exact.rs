//! Tests the integer, relational and shuffle builtins, which must be exact.

use clforge_catalog::{Family, Numeric, Overload};
use clforge_oracle::{Answer, exact_answer};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed, describe_arguments};
use super::lanewise;
use crate::claims::Claims;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::options::Check;
use crate::values::pack;

pub(super) struct Exact {
    overload: &'static Overload,
    parameters: Vec<Numeric>,
    result: Numeric,
    seed: u64,
    lanes: usize,
    claims: Claims,
}

impl Exact {
    pub(super) fn new(overload: &'static Overload, check: &Check, claims: &Claims) -> Option<Self> {
        let parameters =
            overload.parameters.iter().map(|ty| ty.numeric()).collect::<Option<Vec<_>>>()?;
        let zeros: Vec<_> = parameters.iter().map(|ty| &[0; 16][..ty.width.lanes()]).collect();
        exact_answer(overload, &zeros, 0)?;
        let lanes = check.samples.get().div_ceil(4).min(1 << 20);
        Some(Self {
            overload,
            parameters,
            result: overload.result.numeric()?,
            seed: check.seed,
            lanes,
            claims: claims.clone(),
        })
    }

    /// The total width in bits of one lane of all the arguments.
    fn bits(&self) -> u32 {
        self.parameters.iter().map(|ty| ty.scalar.bits()).sum()
    }

    /// Every combination of arguments, for a builtin that works lane by lane. The first argument changes fastest.
    fn every_input(&self) -> Vec<Vec<u64>> {
        let count = (1_u64 << self.bits()).next_multiple_of(self.result.width.lanes() as u64);
        let column = |(index, ty): (u32, &Numeric)| {
            (0..count).map(|n| n >> (index * ty.scalar.bits()) & ty.scalar.mask()).collect()
        };
        (0..).zip(&self.parameters).map(column).collect()
    }

    fn sampled(&self) -> Vec<Vec<u64>> {
        let (name, items) =
            (self.overload.name.as_str(), self.lanes.div_ceil(self.overload.width().lanes()));
        let mut columns = Vec::<Vec<u64>>::new();
        for (index, ty) in self.parameters.iter().enumerate() {
            let mut inputs = Inputs::new(self.seed, &self.name(), index as u64, ty.scalar);
            let mut column = inputs.with_edges(items * ty.width.lanes());
            // Adjust the random bits, which would seldom be valid arguments, equal, or all of one sign.
            for (place, bits) in column.iter_mut().enumerate() {
                let item = place / ty.width.lanes();
                *bits = match name {
                    _ if item % 4 == 0 => *bits,
                    "mul24" | "mad24" if index < 2 && ty.scalar.is_signed() => {
                        u64::from((*bits as i32 >> 8) as u32)
                    }
                    "mul24" | "mad24" if index < 2 => *bits >> 8,
                    "amd_pack" => (inputs.below(1 << 14) as f32 / 16.0).to_bits().into(),
                    "amd_msad" | "amd_mqsad" if index == 1 => {
                        *bits & !(0xff << (8 * inputs.below(4)))
                    }
                    "all" | "any" if inputs.below(16) > 0 => {
                        *bits & (ty.scalar.mask() >> 1)
                            | (item as u64 % 2) << (ty.scalar.bits() - 1)
                    }
                    _ if name.starts_with("bitfield") && index + 2 >= self.parameters.len() => {
                        let used = if index + 1 == self.parameters.len() {
                            columns[index - 1][place]
                        } else {
                            0
                        };
                        inputs.below((u64::from(self.result.scalar.bits()) - used + 1) as usize)
                            as u64
                    }
                    _ if index == 1 && *ty == self.parameters[0] && inputs.below(8) == 0 => {
                        columns[0][place]
                    }
                    _ => *bits,
                };
            }
            columns.push(column);
        }
        columns
    }
}

/// What one lane of the result must be. A comparison may treat a subnormal number as zero if the library flushes its
/// type.
pub(super) fn answer(
    overload: &Overload,
    arguments: &[&[u64]],
    lane: usize,
    claims: &Claims,
) -> Option<Expected> {
    let exact =
        Expected::copy(overload.result.numeric()?.scalar, exact_answer(overload, arguments, lane)?);
    let scalar = overload.operand()?.scalar;
    if !(overload.name.starts_with("is") && claims.flushes.contains(&scalar)) {
        return Some(exact);
    }
    let flush =
        |lanes: &&[u64]| Vec::from_iter(lanes.iter().map(|&bits| claims.flushed(scalar, bits)));
    let flushed: Vec<_> = arguments.iter().map(flush).collect();
    Some(
        match (
            exact,
            exact_answer(overload, &Vec::from_iter(flushed.iter().map(Vec::as_slice)), lane)?,
        ) {
            (Expected::Bits(right), Answer::Bits(other)) => Expected::Either(right, other),
            _ => exact,
        },
    )
}

impl Test for Exact {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        lanewise::kernel(overload, builtin)
    }

    fn batches(&self) -> u64 {
        1
    }

    fn is_exhaustive(&self) -> bool {
        self.bits() <= 16
            && self.overload.family != Family::Shuffle
            && self.parameters.iter().all(|ty| ty.width == self.result.width)
    }

    fn batch(&self, _: u64) -> Box<dyn Batch + '_> {
        let columns = if self.is_exhaustive() { self.every_input() } else { self.sampled() };
        let (items, lanes) =
            (columns[0].len() / self.parameters[0].width.lanes(), self.result.width.lanes());
        let mut expected = Vec::with_capacity(items * lanes);
        let mut arguments = Vec::new();
        for item in 0..items {
            arguments.clear();
            arguments.extend(
                columns
                    .iter()
                    .map(|column| &column[item * (column.len() / items)..][..column.len() / items]),
            );
            expected.extend(
                (0..lanes).filter_map(|lane| answer(self.overload, &arguments, lane, &self.claims)),
            );
        }
        let inputs = columns
            .iter()
            .zip(&self.parameters)
            .map(|(column, &ty)| Argument::input(pack(ty, column)));
        let parameters = self.parameters.clone();
        Box::new(Fixed {
            range: NdRange {
                local: Some([lanewise::GROUP_SIZE, 1, 1]),
                ..NdRange::linear(items as u64)
            },
            arguments: [Argument::Output(items * self.result.size())]
                .into_iter()
                .chain(inputs)
                .collect(),
            ty: self.result,
            copies: true,
            expected,
            describe: Box::new(move |index| {
                format!(
                    "{}, in lane {} of the result",
                    describe_arguments(&parameters, &columns, index / lanes),
                    index % lanes
                )
            }),
        })
    }
}
