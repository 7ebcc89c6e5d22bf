//! Moves `local` variables into the local memory of the launch.
//!
//! Clang makes each a global variable, which the work-groups on different threads would share.
//!
//! ```llvm
//! store i32 1, ptr @k.tile.cl   ; becomes
//! %tile = getelementptr i8, ptr %local_memory, i64 64
//! store i32 1, ptr %tile
//! ```

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use clforge_catalog::{Kernel, Space, abi};
use clforge_ir::{Builder, Machine, Module, Value, replace_globals, value_of, value_type};

use super::reachable;
use crate::Error;
use crate::pipeline::{Compilation, Pass};

/// Records which variables are `local`, as only their address space says so, and retargeting loses that.
pub(crate) const FIND: Pass =
    Pass::infallible("find-local-variables", |c| c.local_variables = names(&c.module));

/// The name of the pass that calls [`place_all`], which each back end gives its own local memory.
pub(crate) const PLACE: &str = "place-local-variables";

/// Builds the address of the work-group's local memory. It must be an instruction, and no constant.
pub(crate) type LocalMemory = for<'c> fn(&Module<'c>, &Builder<'c>) -> Value<'c>;

/// The symbols of the variables in the `local` address space.
pub(crate) fn names(module: &Module) -> Vec<String> {
    let variables = module.get_globals().map(value_of);
    variables
        .filter(|variable| variable.ty().points_into(Space::Local as u32))
        .map(Value::name)
        .collect()
}

/// Places the variables that [`FIND`] recorded, and those that the library has brought since.
pub(crate) fn place_all(c: &mut Compilation, start: LocalMemory) -> Result<(), Error> {
    let mut variables = std::mem::take(&mut c.local_variables);
    variables.extend(Vec::from_iter(
        names(&c.module).into_iter().filter(|name| !variables.contains(name)),
    ));
    place(&c.module, start, &c.machine, &variables, &mut c.kernels)
}

/// Gives each variable an offset that is free in every kernel that can reach it, and sets each kernel's `local_size`.
pub(crate) fn place(
    module: &Module,
    start: LocalMemory,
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
    let reached =
        kernels.iter().map(|kernel| Ok(reachable([super::own_function(module, &kernel.name)?])));
    let reached: Vec<Vec<_>> = reached.collect::<Result<_, Error>>()?;

    // The offsets depend on who uses what, so each use starts with 0 and is patched below.
    let mut uses = HashMap::<usize, Vec<_>>::new();
    for function in module.get_functions().collect::<Vec<_>>() {
        replace_globals(function, &variables, |build, index| {
            let address = build.offset(start(module, build), 0);
            uses.entry(index).or_default().push((function, address));
            build.cast_pointer(address, value_of(variables[index]).ty())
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
        if alignment > abi::MAX_ALIGNMENT {
            let (name, most) = (value_of(*variable).name(), abi::MAX_ALIGNMENT);
            return Err(Error::Unsupported(format!(
                "the local variable {name} needs more than {most}-byte alignment"
            )));
        }
        let offset = owners
            .iter()
            .map(|kernel| kernel.local_size)
            .max()
            .unwrap_or(0)
            .checked_next_multiple_of(alignment)
            .unwrap_or(usize::MAX);
        let end = offset.saturating_add(machine.size_of(value_type(*variable)));
        owners.into_iter().for_each(|kernel| kernel.local_size = end);
        for (_, address) in uses {
            address.set_operand(1, address.operand(1).ty().constant(offset as u64));
        }
    }
    Ok(())
}
