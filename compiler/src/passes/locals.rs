//! Moves `local` variables into the local memory of the launch.
//!
//! Clang makes each a global variable, which the work-groups on different threads would share.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use clforge_catalog::{Kernel, Space, abi};
use clforge_ir::{Machine, byte_offset, replace_globals};
use inkwell::AddressSpace;
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{BasicValue, PointerValue};

use super::reachable;
use crate::Error;

/// Only before retargeting does the address space tell `local` variables from others.
pub(crate) fn names(module: &Module) -> Vec<String> {
    let local = AddressSpace::from(Space::Local as u16);
    let variables = module
        .get_globals()
        .filter(|global| global.as_pointer_value().get_type().get_address_space() == local);
    variables.map(|variable| variable.get_name().to_string_lossy().into_owned()).collect()
}

/// Gives each variable an offset that is free in every kernel that can reach it, and sets each
/// kernel's `local_size`. `start` builds the address of local memory, as an instruction.
pub(crate) fn place<'c>(
    module: &Module<'c>,
    start: fn(&Module<'c>, &Builder<'c>) -> Result<PointerValue<'c>, clforge_ir::Error>,
    machine: &Machine,
    names: &[String],
    kernels: &mut [Kernel],
) -> Result<(), Error> {
    let mut variables: Vec<_> = names.iter().filter_map(|name| module.get_global(name)).collect();
    // The most aligned go first, for the least padding.
    variables.sort_by_key(|variable| Reverse(variable.get_alignment()));
    if variables.is_empty() {
        return Ok(());
    }
    let context = module.get_context();
    let reached =
        kernels.iter().map(|kernel| Ok(reachable([super::own_function(module, &kernel.name)?])));
    let reached: Vec<Vec<_>> = reached.collect::<Result<_, Error>>()?;

    // The offsets depend on who uses what, so each use starts with 0 and is patched below.
    let mut uses = HashMap::<usize, Vec<_>>::new();
    for function in module.get_functions().collect::<Vec<_>>() {
        replace_globals(function, &variables, |builder, index| {
            let address =
                byte_offset(builder, start(module, builder)?, context.i64_type().const_zero());
            uses.entry(index).or_default().push((function, address));
            let own = variables[index].as_pointer_value().get_type();
            Ok(builder.build_pointer_cast(address, own, "")?)
        })?;
    }

    for (index, variable) in variables.iter().enumerate() {
        let uses = uses.remove(&index).unwrap_or_default();
        let users: HashSet<_> = uses.iter().map(|&(function, _)| function).collect();
        let owners = kernels
            .iter_mut()
            .zip(&reached)
            .filter(|(_, reached)| reached.iter().any(|f| users.contains(f)));
        let owners: Vec<_> = owners.map(|(kernel, _)| kernel).collect();

        let alignment = Some(variable.get_alignment() as usize)
            .filter(|&bytes| bytes != 0)
            .unwrap_or(abi::MAX_ALIGNMENT);
        let ty = BasicTypeEnum::try_from(variable.get_value_type())
            .ok()
            .filter(|_| alignment <= abi::MAX_ALIGNMENT);
        let ty = ty.ok_or_else(|| {
            Error::Unsupported(format!(
                "the local variable {} needs more than {}-byte alignment",
                variable.get_name().to_string_lossy(),
                abi::MAX_ALIGNMENT
            ))
        })?;
        let offset = owners
            .iter()
            .map(|kernel| kernel.local_size)
            .max()
            .unwrap_or(0)
            .checked_next_multiple_of(alignment)
            .unwrap_or(usize::MAX);
        let end = offset.saturating_add(machine.size_of(&ty));
        owners.into_iter().for_each(|kernel| kernel.local_size = end);
        for address in uses.iter().filter_map(|(_, address)| address.as_instruction_value()) {
            address.set_operand(1, context.i64_type().const_int(offset as u64, false));
        }
    }
    Ok(())
}
