//! Tests the work-group and sub-group builtins, over groups of unequal size. Where the specification allows it, some
//! work-items skip the call.

use clforge_catalog::{Family, Numeric, Overload, Scalar, abi};
use clforge_oracle::float::Format;
use clforge_oracle::{Answer, Group};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed, describe_arguments};
use super::work_item::in_whole_groups;
use crate::claims::Claims;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::setting::Setting;
use crate::values::pack;

/// The dimensions, the global size and the local size of a batch.
type Shape = (usize, [u64; 3], [u64; 3]);
const SHAPES: [Shape; 4] = [
    (1, [183, 1, 1], [40, 1, 1]),
    (1, [23, 1, 1], [5, 1, 1]),
    (2, [16, 9, 1], [8, 4, 1]),
    (3, [7, 5, 9], [3, 2, 4]),
];

/// The builtins that some work-items of a sub-group may skip.
const NON_UNIFORM: [&str; 6] =
    ["non_uniform", "ballot", "clustered_reduce", "elect", "first", "shuffle"];

/// The name suffixes of the builtins that return a truth value, apart from the logical operations.
const PREDICATES: [&str; 6] = ["all", "any", "equal", "elect", "inverse_ballot", "bit_extract"];

pub(super) struct Collective {
    overload: &'static Overload,
    parameters: Vec<Numeric>,
    result: Numeric,
    seed: u64,
    is_own: bool,
}

impl Collective {
    pub(super) fn new(overload: &'static Overload, seed: u64, claims: &Claims) -> Option<Self> {
        let parameters =
            overload.parameters.iter().map(|ty| ty.numeric()).collect::<Option<Vec<_>>>()?;
        let calls = [Some(parameters.iter().map(|ty| vec![1; ty.width.lanes()]).collect())];
        Group { size: [1; 3], enqueued: 1, sub_group_size: 1, calls: &calls }
            .answer(overload, 0, 0)?;
        Some(Self {
            overload,
            parameters,
            result: overload.result.numeric()?,
            seed,
            is_own: claims.own,
        })
    }

    /// What a result must be, given the oracle's answer. Only clforge promises that true is 1, and that a broadcast
    /// takes 0 for the dimensions that it does not name.
    fn expected(&self, answer: Answer, dimensions: usize) -> Expected {
        let name = &self.overload.name;
        let is_predicate =
            name.contains("logical") || PREDICATES.iter().any(|end| name.ends_with(end));
        match answer {
            _ if self.is_own => Expected::computed(self.result.scalar, answer),
            _ if name == "work_group_broadcast" && self.parameters.len() <= dimensions => {
                Expected::Any
            }
            Answer::Bits(1) if is_predicate => Expected::NonZero,
            _ => Expected::computed(self.result.scalar, answer),
        }
    }

    /// Generates the lanes of the first argument for a group's work-items. NaN and -0 occur only if `allows_special`.
    fn values(&self, inputs: &mut Inputs, count: usize, allows_special: bool) -> Vec<u64> {
        let (name, scalar) = (&self.overload.name, self.parameters[0].scalar);
        let choices = match inputs.with_edges(count.max(2)) {
            // Sums and products of these values are exact in any order.
            _ if scalar.is_float() && (name.ends_with("add") || name.ends_with("mul")) => {
                [-2.0, -1.0, -0.5, 0.5, 1.0, 2.0].map(|x| Format::of(scalar).nearest(x)).to_vec()
            }
            // A vote needs groups that are unanimous, and groups that are nearly so.
            any if ["all", "any", "equal", "ballot"].iter().any(|end| name.ends_with(end))
                || name.contains("logical") =>
            {
                let pair = if inputs.below(2) == 0 { [0, any[0]] } else { [any[0], 0] };
                [vec![pair[0]; 30], vec![pair[1]; inputs.below(3) * inputs.below(8)]].concat()
            }
            any if scalar.is_float() && !allows_special => {
                let is_open = |bits| {
                    Format::of(scalar).is_nan(bits) || bits == Format::of(scalar).nearest(-0.0)
                };
                any.into_iter().map(|bits| if is_open(bits) { 0 } else { bits }).collect()
            }
            any => any,
        };
        (0..count).map(|_| choices[inputs.below(choices.len())]).collect()
    }

    /// Generates argument `index`, which is not the first, for each work-item of a group. Only for a shuffle may it
    /// differ between work-items.
    fn control(&self, inputs: &mut Inputs, index: usize, size: [u64; 3]) -> Vec<u64> {
        let (name, count) = (&self.overload.name, size.iter().product::<u64>() as usize);
        let lanes = count.min(abi::SUB_GROUP_SIZE as usize);
        let mut pick = || match self.parameters[index].scalar {
            Scalar::ULong => inputs.below(size[index - 1] as usize) as u64,
            Scalar::Int => u64::from((inputs.below(80) as i32 - 40) as u32),
            _ if name.contains("clustered") => 1 << inputs.below(lanes.ilog2() as usize + 1),
            _ => inputs.below(lanes) as u64,
        };
        if name.contains("shuffle") {
            (0..count).map(|_| pick()).collect()
        } else {
            vec![pick(); count]
        }
    }
}

/// The positions in a box, with dimension 0 fastest.
fn positions([x, y, z]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..x * y * z).map(move |n| [n % x, n / x % y, n / x / y])
}

impl Test for Collective {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let indexed = || self.parameters.iter().enumerate();
        format!(
            "(global {} *out, global const uchar *active{}) {{ size_t i = get_global_linear_id(); if (active[i]) out[i] = {builtin}({}); }}",
            overload.result,
            indexed()
                .map(|(index, ty)| format!(", global const {ty} *x{index}"))
                .collect::<String>(),
            indexed().map(|(index, _)| format!("x{index}[i]")).collect::<Vec<_>>().join(", ")
        )
    }

    fn batches(&self) -> u64 {
        SHAPES.len() as u64
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        self.over(SHAPES[index as usize], index, true)
    }

    /// Adapts a batch to plain grids, or to an OpenCL platform. How a platform divides a work-group into sub-groups is predictable only in
    /// one dimension, and with at least one whole sub-group. A minimum or maximum gets no NaN and no -0, as their
    /// effect is unspecified.
    fn batch_on(&self, setting: &Setting, index: u64) -> Option<Box<dyn Batch + '_>> {
        let (mut dimensions, mut global, mut local) = SHAPES[index as usize];
        if setting.has_plain_grids() {
            return Some(self.over(
                (dimensions, in_whole_groups(global, local), local),
                index,
                true,
            ));
        }
        setting.device.installed_platform()?;
        if self.overload.family == Family::SubGroup {
            dimensions = 1;
            [global, local] = [global, local].map(|sizes| [sizes.iter().product(), 1, 1]);
            local[0] = local[0].max(abi::SUB_GROUP_SIZE.into());
        }
        if setting.has_uniform_groups() {
            global = in_whole_groups(global, local);
        }
        let orders = ["min", "max"].iter().any(|end| self.overload.name.ends_with(end));
        Some(self.over((dimensions, global, local), index, !orders))
    }
}

impl Collective {
    fn over(
        &self,
        (dimensions, global, local): Shape,
        index: u64,
        allows_special: bool,
    ) -> Box<dyn Batch + '_> {
        let lanes = self.result.width.lanes();
        let items = global.iter().product::<u64>() as usize;
        let scalar = self.parameters.first().map_or(Scalar::UInt, |ty| ty.scalar);
        let mut inputs = Inputs::new(self.seed, &self.name(), index, scalar);
        let may_skip = NON_UNIFORM.iter().any(|word| self.overload.name.contains(word));

        let mut columns: Vec<_> =
            self.parameters.iter().map(|ty| vec![0; items * ty.width.lanes()]).collect();
        let (mut active, mut expected) = (vec![0; items], vec![Expected::Any; items * lanes]);
        for corner in positions([0, 1, 2].map(|d| global[d].div_ceil(local[d]))) {
            let size = [0, 1, 2].map(|d| local[d].min(global[d] - corner[d] * local[d]));
            let count = size.iter().product::<u64>() as usize;
            let own_columns: Vec<_> = self
                .parameters
                .iter()
                .enumerate()
                .map(|(index, ty)| match index {
                    0 => self.values(&mut inputs, count * ty.width.lanes(), allows_special),
                    1 if self.parameters.len() == 3 && self.overload.name.contains("shuffle") => {
                        self.values(&mut inputs, count * ty.width.lanes(), allows_special)
                    }
                    _ => self.control(&mut inputs, index, size),
                })
                .collect();
            let skipping = if may_skip { inputs.below(4) } else { 0 };
            let call = |id: usize| {
                let arguments = own_columns.iter().map(|column| {
                    column[id * (column.len() / count)..][..column.len() / count].to_vec()
                });
                (inputs.below(4) >= skipping).then(|| arguments.collect::<Vec<_>>())
            };
            let calls: Vec<_> = (0..count).map(call).collect();
            let group = Group {
                size,
                enqueued: local.iter().product::<u64>() as usize,
                sub_group_size: abi::SUB_GROUP_SIZE as usize,
                calls: &calls,
            };

            for (id, (position, call)) in positions(size).zip(&calls).enumerate() {
                let [x, y, z] = [0, 1, 2].map(|d| corner[d] * local[d] + position[d]);
                let item = ((z * global[1] + y) * global[0] + x) as usize;
                active[item] = call.is_some().into();
                for (column, argument) in columns.iter_mut().zip(call.iter().flatten()) {
                    column[item * argument.len()..][..argument.len()].copy_from_slice(argument);
                }
                for lane in 0..lanes {
                    expected[item * lanes + lane] = self.expected(
                        group.answer(self.overload, id, lane).unwrap_or(Answer::Undefined),
                        dimensions,
                    );
                }
            }
        }
        let buffers = columns
            .iter()
            .zip(&self.parameters)
            .map(|(column, &ty)| Argument::input(pack(ty, column)));
        let parameters = self.parameters.clone();
        Box::new(Fixed {
            range: NdRange { dimensions, offset: [0; 3], global, local: Some(local) },
            arguments: [Argument::Output(items * self.result.size()), Argument::input(active)]
                .into_iter()
                .chain(buffers)
                .collect(),
            ty: self.result,
            copies: false,
            expected,
            describe: Box::new(move |index| {
                let arguments = describe_arguments(&parameters, &columns, index / lanes);
                format!(
                    "({arguments}) of work-item {} among {global:?} in groups of {local:?}",
                    index / lanes
                )
            }),
        })
    }
}
