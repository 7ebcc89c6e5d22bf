//! Tests the work-item functions, over ranges with offsets and with groups of unequal size.

use clforge_catalog::{Overload, Scalar, Width};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use crate::families::test::{Batch, Test};
use crate::setting::Setting;
use crate::values::pack;

/// The dimensions, the offset, the global size and the local size.
type Shape = (usize, [u64; 3], [u64; 3], [u64; 3]);
const SHAPES: [Shape; 6] = [
    (1, [0, 0, 0], [1, 1, 1], [1, 1, 1]),
    (1, [1 << 33, 0, 0], [200, 1, 1], [64, 1, 1]),
    (2, [0, 0, 0], [12, 6, 1], [4, 3, 1]),
    (2, [3, 9, 0], [7, 10, 1], [8, 4, 1]),
    (3, [0, 0, 0], [4, 6, 10], [2, 2, 5]),
    (3, [5, 0, 7], [7, 5, 11], [3, 2, 4]),
];

/// Each work-item queries these dimensions as constants, and then one that is a kernel argument.
const CONSTANT_DIMENSIONS: [u64; 5] = [0, 1, 2, 3, 0xffff_ffff];
const QUERIES: usize = CONSTANT_DIMENSIONS.len() + 1;

pub(super) struct WorkItem(pub(super) &'static Overload);

/// What the specification says that `builtin` returns at a position in the range.
fn answer(
    builtin: &str,
    (dimensions, offset, global, enqueued): Shape,
    position: [u64; 3],
    dimension: u64,
) -> Option<u64> {
    let each = |value: &dyn Fn(usize) -> u64| [0, 1, 2].map(value);
    let (group, local_id) =
        (each(&|d| position[d] / enqueued[d]), each(&|d| position[d] % enqueued[d]));
    let local_size =
        each(&|d| (0..global[d]).filter(|other| other / enqueued[d] == group[d]).count() as u64);
    let linear = |id: [u64; 3], size: [u64; 3]| id[2] * size[1] * size[0] + id[1] * size[0] + id[0];
    let pick = |values: [u64; 3], beyond| {
        if dimension < dimensions as u64 { values[dimension as usize] } else { beyond }
    };
    Some(match builtin {
        "get_work_dim" => dimensions as u64,
        "get_global_size" => pick(global, 1),
        "get_global_id" => pick(each(&|d| offset[d] + position[d]), 0),
        "get_global_offset" => pick(offset, 0),
        "get_local_size" => pick(local_size, 1),
        "get_enqueued_local_size" => pick(enqueued, 1),
        "get_local_id" => pick(local_id, 0),
        "get_num_groups" => pick(each(&|d| global[d].div_ceil(enqueued[d])), 1),
        "get_group_id" => pick(group, 0),
        "get_global_linear_id" => linear(position, global),
        "get_local_linear_id" => linear(local_id, local_size),
        _ => return None,
    })
}

impl Test for WorkItem {
    fn name(&self) -> String {
        self.0.name.clone()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let dimensions = CONSTANT_DIMENSIONS
            .iter()
            .map(|dimension| format!("{dimension}U"))
            .chain(["dimension".into()]);
        let calls = dimensions.map(|dimension| {
            format!(
                "*out++ = {builtin}({});",
                if overload.parameters.is_empty() { "" } else { &dimension }
            )
        });
        format!(
            "(global ulong *out, ulong3 offset, ulong3 size, uint dimension) {{
               ulong3 at = (ulong3)(get_global_id(0), get_global_id(1), get_global_id(2)) - offset;
               out += ((at.z * size.y + at.y) * size.x + at.x) * {QUERIES};
               {}
             }}",
            calls.collect::<String>()
        )
    }

    fn batches(&self) -> u64 {
        4 * SHAPES.len() as u64
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        self.over(SHAPES[index as usize / 4], index % 4)
    }

    fn batch_on(&self, setting: &Setting, index: u64) -> Option<Box<dyn Batch + '_>> {
        let usual @ (dimensions, offset, mut global, local) = SHAPES[index as usize / 4];
        let device = &setting.device;
        let offset = if setting.has_plain_grids() { [0; 3] } else { offset };
        if setting.has_uniform_groups() {
            global = in_whole_groups(global, local);
        }
        // Intel's CPU runtime crashes on larger ids in a call that is not inlined, which is not a bug in clforge's
        // library.
        let is_ours_there = device.platform.is_some() && !device.has_own_builtins();
        let end = if is_ours_there { 1 << 31 } else { device.target.capabilities.max_range_end };
        let offset = [0, 1, 2].map(|d| offset[d].min(end - global[d]));
        let shape = (dimensions, offset, global, local);
        (shape != usual).then(|| self.over(shape, index % 4))
    }
}

/// Rounds the global size up to a multiple of the local size.
pub(super) fn in_whole_groups(global: [u64; 3], local: [u64; 3]) -> [u64; 3] {
    [0, 1, 2].map(|d| global[d].next_multiple_of(local[d]))
}

impl WorkItem {
    fn over(&self, shape: Shape, variable: u64) -> Box<dyn Batch + '_> {
        let (dimensions, offset, global, local) = shape;
        let query = move |index: usize| {
            let item = (index / QUERIES) as u64;
            let position =
                [item % global[0], item / global[0] % global[1], item / global[0] / global[1]];
            (position, *CONSTANT_DIMENSIONS.get(index % QUERIES).unwrap_or(&variable))
        };
        let count = global.iter().product::<u64>() as usize * QUERIES;
        let answers = (0..count)
            .map(query)
            .map(|(position, dimension)| answer(&self.0.name, shape, position, dimension));
        let vector =
            |lanes: [u64; 3]| Argument::Value(pack(Scalar::ULong.by(Width::Three), &lanes));
        let range = NdRange { dimensions, offset, global, local: Some(local) };
        Box::new(Fixed {
            range,
            arguments: vec![
                Argument::Output(8 * count),
                vector(offset),
                vector(global),
                Argument::Value(pack(Scalar::UInt.into(), &[variable])),
            ],
            ty: Scalar::ULong.into(),
            copies: true,
            expected: answers
                .map(|answer| {
                    Expected::Bits(answer.expect("every work-item function has an answer"))
                })
                .collect(),
            describe: Box::new(move |index| {
                let (position, dimension) = query(index);
                format!(
                    "dimension {dimension}, at {position:?} in a range of {global:?} with groups of {local:?} and offset {offset:?}"
                )
            }),
        })
    }
}
