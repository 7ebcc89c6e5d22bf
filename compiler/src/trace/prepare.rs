//! Brings kernels into the form that is traced: each one function, with parameters for the trace's buffers.

use clforge_catalog::Space;
use clforge_ir::{
    Machine, Vectorize, append_parameter, delete_function, is_defined, name, replace_uses,
};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv;
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use super::BUFFERS;
use crate::Error;
use crate::passes::{self, inline, linkage, signature};

/// Leaves the kernels as the only functions, with their variables in registers and their constants in their places.
pub(super) fn flatten<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernels: &[String],
) -> Result<Vec<FunctionValue<'c>>, Error> {
    linkage::keep_only(module, machine, |symbol| kernels.iter().any(|kernel| kernel == symbol))?;
    // LLVM would fold a read past a constant array to poison, and leave nothing to check.
    let hide_tables = |are_hidden| {
        let tables = module.get_globals().filter(|global| global.get_value_type().is_array_type());
        tables
            .filter(|table| table.is_constant())
            .for_each(|table| table.set_externally_initialized(are_hidden));
    };
    hide_tables(true);
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        inline::force(function);
        for (_, call) in clforge_ir::calls(function) {
            let noinline = Attribute::get_named_enum_kind_id("noinline");
            call.remove_enum_attribute(AttributeLoc::Function, noinline);
        }
    }
    machine.run(module, "always-inline,globaldce,function(mem2reg,instsimplify)", Vectorize::No)?;
    hide_tables(false);
    // A block's literal holds the address of a function that has been inlined. One with a barrier cannot stay.
    let is_called = |function| {
        module.get_functions().any(|caller| passes::callees(caller).any(|each| each == function))
    };
    let mut calls = module.get_functions().flat_map(clforge_ir::calls);
    if calls.all(|(_, call)| call.get_called_fn_value().is_some()) {
        let left = module.get_functions().filter(|&function| {
            is_defined(function) && !kernels.contains(&name(function)) && !is_called(function)
        });
        for function in left.collect::<Vec<_>>() {
            let address = function.as_global_value().as_pointer_value();
            replace_uses(function, address.get_type().const_null());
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
pub(super) fn with_buffers<'c>(
    module: &Module<'c>,
    mut kernel: FunctionValue<'c>,
) -> FunctionValue<'c> {
    let context = module.get_context();
    let (space, text) = (
        context.i32_type().const_int(Space::Global as u64, false),
        context.metadata_string("ulong*"),
    );
    let descriptions = [
        ("kernel_arg_addr_space", space.into()),
        ("kernel_arg_type", text.into()),
        ("kernel_arg_base_type", text.into()),
    ];
    let descriptions = descriptions.map(|(kind, added)| {
        (kind, [signature::operands(kernel, kind), vec![added; BUFFERS]].concat())
    });
    for _ in 0..BUFFERS {
        let longer = append_parameter(
            module,
            kernel,
            context.ptr_type(AddressSpace::from(Space::Global as u16)).into(),
        );
        replace_uses(kernel, longer);
        delete_function(std::mem::replace(&mut kernel, longer));
    }
    for (kind, operands) in descriptions {
        kernel
            .as_global_value()
            .set_metadata(context.metadata_node(&operands), context.get_kind_id(kind));
    }
    kernel.set_call_conventions(LLVMSPIRKERNELCallConv as u32);
    kernel
}
