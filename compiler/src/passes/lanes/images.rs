//! The lanes serve images of the commonest format only, as the code for all of them is too large to widen.

use std::mem::offset_of;

use clforge_catalog::image::{ChannelOrder, ChannelType, Shape};
use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::abi::align;
use clforge_ir::byte_offset;
use inkwell::IntPredicate;
use inkwell::builder::Builder;
use inkwell::context::ContextRef;
use inkwell::module::Module;
use inkwell::values::{BasicMetadataValueEnum, FunctionValue, IntValue};

use crate::Error;
use crate::ffi::{Before, Value};

/// The fields of a descriptor that the lanes take for granted, by their offsets.
const ASSUMED: [(usize, u32); 3] = [
    (offset_of!(abi::Image, channel_order), ChannelOrder::Rgba as u32),
    (offset_of!(abi::Image, channel_type), ChannelType::UnormInt8 as u32),
    (offset_of!(abi::Image, samples), 1),
];

/// The indices and the shapes of a kernel's images.
pub(super) fn of(kernel: &Kernel) -> impl Iterator<Item = (usize, Shape)> {
    kernel.parameters.iter().enumerate().filter_map(|(index, parameter)| match parameter.kind {
        ParameterKind::Image(shape) => Some((index, shape)),
        _ => None,
    })
}

/// Replaces each image among a kernel's arguments with a copy in which those fields are constants.
pub(super) fn assume<'c>(
    builder: &Builder<'c>,
    context: ContextRef<'c>,
    kernel: &Kernel,
    arguments: &mut [BasicMetadataValueEnum<'c>],
) -> Result<(), Error> {
    // LLVM would not put a copy of bytes in registers, as the library's loads of its fields overlap.
    let (word, words) = (context.i32_type(), size_of::<abi::Image>() as u32 / 4);
    for (index, _) in of(kernel) {
        let original =
            builder.build_load(word.vec_type(words), arguments[index].into_pointer_value(), "")?;
        align(original, 8)?;
        let mut fields = original.into_vector_value();
        for (offset, value) in ASSUMED {
            let [value, lane] =
                [value.into(), offset as u64 / 4].map(|number| word.const_int(number, false));
            fields = builder.build_insert_element(fields, value, lane, "")?;
        }
        let copy = builder.build_alloca(fields.get_type(), "")?;
        builder.build_store(copy, fields)?;
        arguments[index] = copy.into();
    }
    Ok(())
}

/// Builds the test of whether the lanes may run with these arguments.
pub(crate) fn suit<'c>(
    builder: &Builder<'c>,
    context: ContextRef<'c>,
    kernel: &Kernel,
    arguments: &[BasicMetadataValueEnum<'c>],
) -> Result<IntValue<'c>, Error> {
    let mut all = context.bool_type().const_all_ones();
    for ((index, _), (offset, value)) in
        of(kernel).flat_map(|image| ASSUMED.map(|field| (image, field)))
    {
        let (offset, value) = (
            context.i64_type().const_int(offset as u64, false),
            context.i32_type().const_int(value.into(), false),
        );
        let address = byte_offset(builder, arguments[index].into_pointer_value(), offset);
        let actual = builder.build_load(value.get_type(), address, "")?.into_int_value();
        all = builder.build_and(
            all,
            builder.build_int_compare(IntPredicate::EQ, actual, value, "")?,
            "",
        )?;
    }
    Ok(all)
}

/// A write rounds its colour with one of x86's own intrinsics. LLVM can widen its general one, and makes the same
/// instruction of it.
pub(super) fn generalise_rounding<'c>(module: &Module<'c>, item: FunctionValue<'c>) {
    for call in Value::all_in(item)
        .into_iter()
        .filter(|each| each.callee().as_deref() == Some("llvm.x86.sse2.cvtps2dq"))
    {
        call.erase(Some(Before::new(module, call).call(
            "llvm.lrint.v4i32.v4f32",
            call.ty(),
            &[call.operand(0)],
        )));
    }
}
