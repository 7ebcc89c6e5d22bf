//! Gives a kernel more parameters than its source declares.

use clforge_catalog::Space;
use clforge_ir::calling_convention::SPIR_KERNEL;
use clforge_ir::{
    Builder, Function, Metadata, Module, Type, Types, append_parameter, delete_function,
    instructions, parameters, value_of,
};
use serde::{Deserialize, Serialize};

use crate::Error;

/// What a kernel needs in order to get its shared virtual memory as buffers.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct SharedParameters {
    /// The number of buffers that it reaches only through pointers in its arguments. Each gets a parameter.
    pub reached: usize,
    /// The pointer parameters that may point past the start of their buffer. For each, a `ulong` with that offset follows
    /// the reached buffers.
    pub shifted: Vec<usize>,
}

fn append<'c>(
    module: &Module<'c>,
    mut kernel: Function<'c>,
    count: usize,
    (ty, space, type_name): (Type<'c>, Space, &str),
) -> Function<'c> {
    let (space, text) = (
        Metadata::constant(Types::of(module).integer(32).constant(space as u64)),
        Metadata::string(module, type_name),
    );
    let descriptions = [
        ("kernel_arg_addr_space", space),
        ("kernel_arg_type", text),
        ("kernel_arg_base_type", text),
    ]
    .map(|(kind, added)| {
        (kind, [value_of(kernel).metadata_operands(kind), vec![added; count]].concat())
    });
    for _ in 0..count {
        let longer = append_parameter(module, kernel, ty);
        value_of(kernel).copy_metadata_to(value_of(longer));
        value_of(kernel).replace(value_of(longer));
        delete_function(std::mem::replace(&mut kernel, longer));
    }
    for (kind, operands) in descriptions {
        value_of(kernel).set_metadata(kind, Metadata::node(module, &operands));
    }
    kernel.set_call_conventions(SPIR_KERNEL);
    kernel
}

/// Appends `count` parameters of the type `global ELEMENT *`, as `type_name` spells it, to a kernel that nothing calls.
pub(crate) fn append_buffers<'c>(
    module: &Module<'c>,
    kernel: Function<'c>,
    count: usize,
    type_name: &str,
) -> Function<'c> {
    let pointer = Types::of(module).pointer(Space::Global as u32);
    append(module, kernel, count, (pointer, Space::Global, type_name))
}

impl SharedParameters {
    pub(crate) fn add_to(&self, module: &Module, name: &str) -> Result<(), Error> {
        let kernel = super::function(module, name)?;
        let own = parameters(kernel);
        let is_called = value_of(kernel).users().iter().any(|user| user.opcode().is_some());
        if is_called
            || self.shifted.iter().any(|&at| own.get(at).is_none_or(|it| !it.ty().is_pointer()))
        {
            return Err(clforge_ir::Error(format!(
                "{name} cannot take its shared memory as buffers"
            ))
            .into());
        }
        let kernel = append_buffers(module, kernel, self.reached, "void*");
        let offset = (Types::of(module).integer(64), Space::Private, "ulong");
        let kernel = append(module, kernel, self.shifted.len(), offset);
        let (all, build) = (parameters(kernel), Builder::before(instructions(kernel)[0]));
        for (&at, &offset) in self.shifted.iter().zip(&all[own.len() + self.reached..]) {
            let shifted = build.advance(all[at], offset);
            all[at].replace(shifted);
            shifted.set_operand(0, all[at]);
        }
        Ok(())
    }
}
