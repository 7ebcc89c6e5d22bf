//! What a module's entry points need from their host.

use std::collections::HashMap;

use rspirv::dr::{Instruction, Module, Operand};
use rspirv::spirv::{Decoration, ExecutionModel, Op};

/// What one entry point needs from its host.
pub(super) struct Needs {
    /// The set and the binding of each resource, in order.
    pub(super) bindings: Vec<[u32; 2]>,
    pub(super) is_compute: bool,
    /// Whether some kernel of the module has a barrier, which every invocation of a work-group must reach.
    pub(super) has_barrier: bool,
}

/// The needs of each entry point of a module, by its name.
pub(super) fn needs(module: &Module) -> HashMap<String, Needs> {
    let has_barrier = module.all_inst_iter().any(|each| each.class.opcode == Op::ControlBarrier);
    let [sets, bindings] =
        [Decoration::DescriptorSet, Decoration::Binding].map(|kind| decorated(module, kind));
    let of_entry = |entry: &Instruction| {
        let [model, _, Operand::LiteralString(name), variables @ ..] = &entry.operands[..] else {
            return None;
        };
        let variables = variables.iter().filter_map(Operand::id_ref_any);
        let mut bindings: Vec<_> =
            variables.filter_map(|id| Some([*sets.get(&id)?, *bindings.get(&id)?])).collect();
        bindings.sort_unstable();
        let is_compute = *model == ExecutionModel::GLCompute.into();
        Some((name.clone(), Needs { bindings, is_compute, has_barrier }))
    };
    module.entry_points.iter().filter_map(of_entry).collect()
}

/// The literal of each decoration of one kind, by the id that it decorates.
fn decorated(module: &Module, wanted: Decoration) -> HashMap<u32, u32> {
    let number = |each: &Instruction| match each.operands[..] {
        [Operand::IdRef(id), Operand::Decoration(kind), Operand::LiteralBit32(number)]
            if kind == wanted =>
        {
            Some((id, number))
        }
        _ => None,
    };
    module.annotations.iter().filter_map(number).collect()
}
