//! Tests barriers, fences and asynchronous copies. Each kernel passes values through local memory, and they arrive only
//! if the builtin works.

use clforge_catalog::{Numeric, Overload, Scalar, Space, Type, Width};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use crate::claims::Claims;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::values::{pack, quieted};

/// The work-group size. Two groups run, and each moves one element per work-item.
const GROUP_SIZE: usize = 20;
const ITEMS: usize = 2 * GROUP_SIZE;
/// The distance between elements in global memory, for a strided copy.
const STRIDE: usize = 3;

pub(super) struct Exchange {
    overload: &'static Overload,
    /// The element type. A 3-vector is copied as a 4-vector.
    ty: Numeric,
    seed: u64,
    is_own: bool,
}

impl Exchange {
    pub(super) fn new(overload: &'static Overload, seed: u64, claims: &Claims) -> Self {
        let pointer = overload.parameters.iter().find(|ty| matches!(ty, Type::Pointer(_)));
        let ty = pointer.and_then(|ty| ty.element()).unwrap_or(Scalar::UInt.into());
        Self {
            overload,
            ty: if ty.width == Width::Three { ty.scalar.by(Width::Four) } else { ty },
            seed,
            is_own: claims.own,
        }
    }

    fn copies_out(&self) -> bool {
        matches!(self.overload.parameters[0], Type::Pointer(pointer) if pointer.space == Space::Global)
            && self.overload.name.starts_with("async")
    }

    /// The strides of the input and of the output.
    fn strides(&self) -> (usize, usize) {
        match (self.overload.name.contains("strided"), self.copies_out()) {
            (false, _) => (1, 1),
            (true, false) => (STRIDE, 1),
            (true, true) => (1, STRIDE),
        }
    }

    /// Whether each work-item reads its neighbour's element. A fence does not wait for other work-items, so with a
    /// fence each reads its own.
    fn swaps(&self) -> bool {
        !self.overload.name.contains("fence") && self.overload.name != "prefetch"
    }
}

impl Test for Exchange {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, overload: &Overload, builtin: &str) -> String {
        let (ty, (from, to), parameters) = (self.ty, self.strides(), &overload.parameters);
        let (other, barrier) =
            (if self.swaps() { "i ^ 1" } else { "i" }, "barrier(CLK_LOCAL_MEM_FENCE);");
        let stride = if from * to > 1 { format!("{STRIDE},") } else { String::new() };
        let copy = |target: &str, source: &str| {
            format!(
                "event_t e = {builtin}(({}){target}, ({}){source}, {GROUP_SIZE}, {stride} 0); wait_group_events(1, &e);",
                parameters[0], parameters[1]
            )
        };
        let body = match overload.name.as_str() {
            _ if self.copies_out() => format!("t[{other}] = in[i]; {barrier} {}", copy("out", "t")),
            name if name.starts_with("async") => {
                format!("{} out[i] = t[{other}];", copy("t", "in"))
            }
            "wait_group_events" if !self.is_own => format!(
                "event_t e = async_work_group_copy(t, in, {GROUP_SIZE}, 0); {builtin}(1, &e); out[i] = t[{other}];"
            ),
            // clforge's `wait_group_events` is also a barrier, which this kernel relies on.
            "wait_group_events" => format!(
                "event_t e = async_work_group_copy(t, in, 0, 0); t[i] = in[i]; {builtin}(1, &e); out[i] = t[{other}];"
            ),
            "prefetch" => {
                format!("{builtin}(({})in, {GROUP_SIZE}); out[i] = in[i];", parameters[0])
            }
            // The specification asks only for a valid value.
            "get_fence" if !self.is_own => format!(
                "out[i] = ({builtin}((void *)out) | {builtin}((void *)t)) & ~(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE) ? ~in[i] : in[i];"
            ),
            "get_fence" => {
                let has =
                    |pointer: &str, flag: &str| format!("({builtin}((void *){pointer}) & {flag})");
                format!(
                    "out[i] = {} && {} ? in[i] : ~in[i];",
                    has("out", "CLK_GLOBAL_MEM_FENCE"),
                    has("t", "CLK_LOCAL_MEM_FENCE")
                )
            }
            _ => {
                let argument = |parameter: &Type| match parameter {
                    Type::MemoryOrder => "memory_order_acq_rel",
                    Type::MemoryScope => "memory_scope_device",
                    _ => "CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE",
                };
                format!(
                    "t[i] = in[i]; {builtin}({}); out[i] = t[{other}];",
                    parameters.iter().map(argument).collect::<Vec<_>>().join(", ")
                )
            }
        };
        format!(
            "(global {ty} *out, global const {ty} *in) {{ local {ty} t[{GROUP_SIZE}]; size_t i = get_local_id(0);
               in += get_group_id(0) * {GROUP_SIZE} * {from}; out += get_group_id(0) * {GROUP_SIZE} * {to}; {body} }}"
        )
    }

    fn batches(&self) -> u64 {
        1
    }

    fn batch(&self, _: u64) -> Box<dyn Batch + '_> {
        let (ty, (from, to), lanes) = (self.ty, self.strides(), self.ty.width.lanes());
        let mut inputs = Inputs::new(self.seed, &self.name(), 0, ty.scalar);
        let values: Vec<_> = (0..ITEMS * from * lanes).map(|_| inputs.bits()).collect();
        let unset = u64::from_le_bytes([Argument::UNSET; 8]) & ty.scalar.mask();
        let expected = |index: usize| {
            let (element, source) =
                (index / lanes, (index / lanes / to) ^ usize::from(self.swaps()));
            Expected::Bits(if element % to == 0 {
                quieted(ty.scalar, values[source * from * lanes + index % lanes])
            } else {
                unset
            })
        };
        Box::new(Fixed {
            range: NdRange {
                local: Some([GROUP_SIZE as u64, 1, 1]),
                ..NdRange::linear(ITEMS as u64)
            },
            arguments: vec![
                Argument::Output(ITEMS * to * ty.size()),
                Argument::input(pack(ty, &values)),
            ],
            ty,
            copies: true,
            expected: (0..ITEMS * to * lanes).map(expected).collect(),
            describe: Box::new(move |index| {
                format!("lane {} of element {} of the output", index % lanes, index / lanes)
            }),
        })
    }
}
