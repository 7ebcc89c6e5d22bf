//! Turns each call of printf into one of `support/print.cl`, with its arguments in an array.
//!
//! No two targets pass vectors to a variadic function in the same way.

use clforge_catalog::Space;
use clforge_ir::{Machine, byte_offset, calls, delete_function, is_defined, replace_uses};
use inkwell::AddressSpace;
use inkwell::module::Module;
use inkwell::values::{BasicValue, BasicValueEnum};

use crate::Error;

const PRINT: &str = "__clforge_print";
/// A `struct argument` is its size and then this many bytes.
const MAX_BYTES: u64 = 128;
const SLOT: u64 = 8 + MAX_BYTES;

/// Says whether the program prints.
pub(crate) fn pack_arguments(module: &Module, machine: &Machine) -> Result<bool, Error> {
    let Some(printf) = module.get_function("printf").filter(|&function| !is_defined(function))
    else {
        return Ok(false);
    };
    let context = module.get_context();
    let (builder, word, int) = (context.create_builder(), context.i64_type(), context.i32_type());
    let wrong = |cause: &str| Error::Mismatch(format!("printf is {cause}"));
    if !printf.get_first_param().is_some_and(|format| {
        format.is_pointer_value() && printf.get_type().get_return_type() == Some(int.into())
    }) {
        return Err(wrong("declared with another type than OpenCL's"));
    }
    let generic = context.ptr_type(AddressSpace::from(Space::Generic as u16));
    let to_generic = |value| match value {
        BasicValueEnum::PointerValue(pointer) => {
            builder.build_address_space_cast(pointer, generic, "").map(Into::into)
        }
        _ => Ok(value),
    };
    let parameters = [generic.into(), generic.into(), int.into()];
    let print = module.add_function(PRINT, int.fn_type(&parameters, false), None);

    for caller in module.get_functions().collect::<Vec<_>>() {
        let of_printf: Vec<_> =
            calls(caller).filter(|(_, call)| call.get_called_fn_value() == Some(printf)).collect();
        for (instruction, call) in of_printf {
            let values: Vec<_> = (0..call.count_arguments())
                .filter_map(|index| instruction.get_operand(index)?.value())
                .collect();
            let (Some((&format, values)), Some(start)) =
                (values.split_first(), clforge_ir::instructions(caller).next())
            else {
                return Err(wrong("called with no format"));
            };
            builder.position_before(&start);
            let array = builder
                .build_alloca(word.array_type((values.len() as u64 * SLOT / 8) as u32), "")?;
            builder.position_before(&instruction);
            for (offset, &value) in (0..).step_by(SLOT as usize).zip(values) {
                let size = Some(machine.size_of(&value.get_type()) as u64)
                    .filter(|&size| size <= MAX_BYTES);
                let size = word.const_int(
                    size.ok_or_else(|| wrong("given a value of over 128 bytes"))?,
                    false,
                );
                for (offset, value) in
                    [(offset, size.as_basic_value_enum()), (offset + 8, to_generic(value)?)]
                {
                    let store = builder.build_store(
                        byte_offset(&builder, array, word.const_int(offset, false)),
                        value,
                    )?;
                    store.set_alignment(8).map_err(|error| clforge_ir::Error(error.to_string()))?;
                }
            }
            let count = int.const_int(values.len() as u64, false);
            replace_uses(
                instruction,
                builder.build_call(
                    print,
                    &[to_generic(format)?.into(), to_generic(array.into())?.into(), count.into()],
                    "",
                )?,
            );
            instruction.erase_from_basic_block();
        }
    }
    if printf.as_global_value().as_pointer_value().get_first_use().is_none() {
        delete_function(printf);
    }
    Ok(true)
}
