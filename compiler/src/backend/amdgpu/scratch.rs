//! Moves a program's private memory into AMDGPU's scratch space, behind the flat pointers that it goes on using.
//!
//! ```llvm
//! %x = alloca i32   ; becomes
//! %scratch = alloca i32, addrspace(5)
//! %x = addrspacecast ptr addrspace(5) %scratch to ptr
//! ```

use clforge_ir::{
    Builder, Function, Opcode, Value, by_value, calls, instructions, is_defined,
    parameter_attributes, parameters,
};

use crate::pipeline::Pass;

/// The attributes that would have LLVM make flat variables of its own.
const IN_MEMORY: [&str; 2] = ["byval", "sret"];

/// The module must have AMDGPU's data layout, from which a new `alloca` takes its address space.
pub(super) const PASS: Pass = Pass::infallible("move-to-scratch", |c| {
    for function in c.module.get_functions().filter(|&function| is_defined(function)) {
        move_variables(function);
        copy_arguments(function);
        for call in calls(function) {
            for index in 0..call.arguments().len() {
                IN_MEMORY
                    .into_iter()
                    .for_each(|name| parameter_attributes(call, index).remove(name));
            }
        }
    }
});

fn to_flat<'c>(build: &Builder<'c>, variable: Value<'c>) -> Value<'c> {
    build.cast_pointer(variable, build.types().pointer(0))
}

fn move_variables(function: Function) {
    // A lifetime marker must name a variable itself, and not a cast of it.
    let is_marker = |call: &Value| {
        call.callee()
            .is_some_and(|callee| callee.starts_with("llvm.lifetime.") && callee.ends_with(".p0"))
    };
    calls(function).into_iter().filter(is_marker).for_each(|marker| marker.erase(None));

    for old in instructions(function)
        .into_iter()
        .filter(|each| each.is(&[Opcode::LLVMAlloca]) && each.ty().points_into(0))
    {
        let build = Builder::before(old);
        let new = build.variables(old.allocated_type(), old.operand(0)).aligned(old.alignment());
        old.erase(Some(to_flat(&build, new)));
    }
}

/// Has a function make its own copy of what it takes by value.
fn copy_arguments(function: Function) {
    let build = Builder::before(instructions(function)[0]);
    for (index, argument) in parameters(function).into_iter().enumerate() {
        let attributes = parameter_attributes(function, index);
        if let Some(ty) = by_value(function, index).filter(|_| argument.ty().points_into(0)) {
            let (variable, alignment) =
                (build.variable(ty), attributes.number("align").map(|bytes| bytes as u32));
            let copy = to_flat(&build, variable.aligned(alignment.unwrap_or(variable.alignment())));
            argument.replace(copy);
            build.copy_memory(copy, argument, ty.size_expression(), alignment.unwrap_or(1));
            // These described the copy, and do not hold of the original.
            ["readnone", "writeonly", "initializes"]
                .into_iter()
                .for_each(|name| attributes.remove(name));
        }
        IN_MEMORY.into_iter().for_each(|name| attributes.remove(name));
    }
}
