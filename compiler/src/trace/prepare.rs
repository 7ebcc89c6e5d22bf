//! Brings kernels into the form that is traced: each one function, with parameters for the trace's buffers.

use clforge_catalog::Space;
use clforge_ir::Opcode::LLVMLoad;
use clforge_ir::{
    Function, Machine, Module, Value, attributes, calls, delete_function, instructions, is_defined,
    name, value_of, value_type,
};

use super::BUFFERS;
use super::sanitize::Declarations;
use crate::Error;
use crate::passes::{self, call_graph, inline, linkage};

/// Leaves the kernels as the only functions, with their variables in registers and their constants in their places.
/// With `declarations`, it stays known where a variable has no value.
pub(super) fn flatten<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernels: &[String],
    declarations: Option<&mut Declarations>,
) -> Result<Vec<Function<'c>>, Error> {
    linkage::keep_only(module, machine, |symbol| kernels.iter().any(|kernel| kernel == symbol))?;
    super::expand::block_accesses(module)?;
    // LLVM would fold a read past a constant array to poison, and leave nothing to check.
    let hide_tables = |are_hidden| {
        let tables =
            module.get_globals().filter(|&global| value_type(global).array_length().is_some());
        tables
            .filter(|table| table.is_constant())
            .for_each(|table| table.set_externally_initialized(are_hidden));
    };
    hide_tables(true);
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        inline::force(function);
        calls(function).into_iter().for_each(|call| attributes(call).remove("noinline"));
    }
    machine.run(module, "always-inline,globaldce")?;
    if let Some(declarations) = declarations {
        machine.run(module, "function(unreachableblockelim)")?;
        module.get_functions().for_each(|function| declarations.mark(function));
        // A read may race or stray even if nothing uses its value.
        let is_shared = |load: &Value| {
            [Space::Global, Space::Local, Space::Generic]
                .iter()
                .any(|&it| load.accessed().0.ty().points_into(it as u32))
        };
        let loads = module.get_functions().flat_map(instructions).filter(|it| it.is(&[LLVMLoad]));
        loads.filter(is_shared).for_each(|load| _ = load.with_volatile(true));
    }
    machine.run(module, "function(mem2reg,instsimplify)")?;
    hide_tables(false);
    // A block's literal holds the address of a function that has been inlined. One with a barrier cannot stay.
    let is_called = |function| {
        module.get_functions().any(|caller| passes::callees(caller).any(|each| each == function))
    };
    if call_graph::has_only_direct_calls(module) {
        let left = module.get_functions().filter(|&function| {
            is_defined(function) && !kernels.contains(&name(function)) && !is_called(function)
        });
        for function in left.collect::<Vec<_>>() {
            value_of(function).replace(value_of(function).ty().zero());
            delete_function(function);
        }
    }
    let flat = |kernel: &String| {
        let function = passes::function(module, kernel)?;
        match passes::callees(function).find(|&callee| is_defined(callee)) {
            Some(callee) => Err(Error::Unsupported(format!(
                "{} calls itself, which OpenCL C forbids",
                name(callee)
            ))),
            None => Ok(function),
        }
    };
    kernels.iter().map(flat).collect()
}

/// Gives the kernel its further parameters.
pub(super) fn with_buffers<'c>(module: &Module<'c>, kernel: Function<'c>) -> Function<'c> {
    passes::added_parameters::append_buffers(module, kernel, BUFFERS, "ulong*")
}
