//! Moves a program's private memory into AMDGPU's scratch space, behind the flat pointers that it goes on using.

use clforge_ir::{by_value, calls, instructions, is_defined, name, replace_uses};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::types::{BasicType, BasicTypeEnum};
use inkwell::values::{BasicValue, FunctionValue, InstructionOpcode, PointerValue};

use crate::Error;

/// `module` has AMDGPU's data layout.
pub(crate) fn place(module: &Module) -> Result<(), Error> {
    let builder = module.get_context().create_builder();
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        move_variables(&builder, function)?;
        copy_arguments(&builder, function)?;
        for (_, call) in calls(function) {
            for place in (0..call.count_arguments()).map(AttributeLoc::Param) {
                in_memory().for_each(|kind| call.remove_enum_attribute(place, kind));
            }
        }
    }
    Ok(())
}

/// The attributes that would have LLVM make flat variables of its own.
fn in_memory() -> impl Iterator<Item = u32> {
    ["byval", "sret"].into_iter().map(Attribute::get_named_enum_kind_id)
}

fn is_flat(pointer: PointerValue) -> bool {
    pointer.get_type().get_address_space() == AddressSpace::default()
}

fn flat_variable<'c>(
    builder: &Builder<'c>,
    variable: PointerValue<'c>,
    alignment: u32,
) -> Result<PointerValue<'c>, Error> {
    if alignment != 0 {
        clforge_ir::abi::align(variable, alignment as usize)?;
    }
    let flat = variable.get_type().get_context().ptr_type(AddressSpace::default());
    Ok(builder.build_address_space_cast(variable, flat, "")?)
}

fn move_variables<'c>(builder: &Builder<'c>, function: FunctionValue<'c>) -> Result<(), Error> {
    // These must name a variable itself, and not a cast of it.
    let markers = calls(function).filter(|(_, call)| {
        let callee = call.get_called_fn_value().map(name).unwrap_or_default();
        callee.starts_with("llvm.lifetime.") && callee.ends_with(".p0")
    });
    markers.collect::<Vec<_>>().into_iter().for_each(|(marker, _)| marker.erase_from_basic_block());

    let variables = instructions(function).filter(|&instruction| {
        instruction.get_opcode() == InstructionOpcode::Alloca
            && PointerValue::try_from(instruction).is_ok_and(is_flat)
    });
    for old in variables.collect::<Vec<_>>() {
        let count = old.get_operand(0).and_then(|count| count.value());
        let (Ok(ty), Ok(alignment), Some(count)) =
            (old.get_allocated_type(), old.get_alignment(), count)
        else {
            return Err(clforge_ir::Error("a private variable has no type".into()).into());
        };
        builder.position_before(&old);
        let new = builder.build_array_alloca(ty, count.into_int_value(), "")?;
        replace_uses(old, flat_variable(builder, new, alignment)?);
        old.erase_from_basic_block();
    }
    Ok(())
}

/// The callee makes its own copy of what it takes by value.
fn copy_arguments<'c>(builder: &Builder<'c>, function: FunctionValue<'c>) -> Result<(), Error> {
    let Some(first) = instructions(function).next() else { return Ok(()) };
    for (index, argument) in (0..).zip(function.get_param_iter()) {
        let place = AttributeLoc::Param(index);
        let copied = |_: &BasicTypeEnum| is_flat(argument.into_pointer_value());
        if let Some((ty, size)) =
            by_value(function, index).filter(copied).and_then(|ty| Some((ty, ty.size_of()?)))
        {
            let alignment = function
                .get_enum_attribute(place, Attribute::get_named_enum_kind_id("align"))
                .map_or(0, |alignment| alignment.get_enum_value() as u32);
            builder.position_before(&first);
            let copy = flat_variable(builder, builder.build_alloca(ty, "")?, alignment)?;
            replace_uses(argument, copy.as_basic_value_enum());
            let least = alignment.max(1);
            builder.build_memcpy(copy, least, argument.into_pointer_value(), least, size)?;
            // They said of the copy what now holds of the original only.
            ["readnone", "writeonly", "initializes"]
                .map(Attribute::get_named_enum_kind_id)
                .into_iter()
                .for_each(|kind| function.remove_enum_attribute(place, kind));
        }
        in_memory().for_each(|kind| function.remove_enum_attribute(place, kind));
    }
    Ok(())
}
