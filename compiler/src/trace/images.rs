//! Checks each read and write of an image: its coordinates, its sampler and the type of its colour.

use clforge_catalog::{Overload, Scalar, Type};
use clforge_ir::abi::resize;
use inkwell::values::{BasicValueEnum, InstructionValue};

use super::control::{TRACE_FLOAT_COLOR, TRACE_INT_COLOR, TRACE_UINT_COLOR};
use super::emit::Emitter;
use super::{Step, operand};
use crate::Error;

/// What `control.h` calls the colours of this type.
pub fn color_code(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Int => TRACE_INT_COLOR,
        Scalar::UInt => TRACE_UINT_COLOR,
        _ => TRACE_FLOAT_COLOR,
    }
}

/// The library keeps a faulty access from doing harm, so the call stays as it is.
pub(super) fn check<'c>(
    emitter: &mut Emitter<'_, 'c>,
    call: InstructionValue<'c>,
    overload: &Overload,
    place: &str,
) -> Result<(), Error> {
    let parameters = &overload.parameters[..];
    let &[Type::Image(shape, _), second, .., last] = &[parameters, &[overload.result]].concat()[..]
    else {
        return Ok(());
    };
    let is_write = last == Type::Void;
    let color = if is_write { parameters[parameters.len() - 1] } else { last };
    let Some(color) = color.numeric().filter(|_| !overload.is_own()) else { return Ok(()) };

    emitter.builder.position_before(&call);
    let mark = emitter.mark_plain(place, if is_write { Step::Write } else { Step::Read })?;
    let image = emitter.image(call)?;
    let [color, dimensions] =
        [color_code(color.scalar) as usize, shape.dimensions()].map(|each| emitter.number(each));
    let (builder, zero, mut at) = (&emitter.builder, emitter.number(0), [emitter.number(0); 3]);

    if second == Type::Sampler {
        let context = emitter.module.get_context();
        let are_integers = parameters[2].numeric().is_some_and(|ty| !ty.scalar.is_float());
        for (axis, bits) in at.iter_mut().enumerate().take(shape.dimensions()) {
            let real = match resize(builder, operand(call, 2)?, axis, 1)? {
                BasicValueEnum::IntValue(index) => {
                    builder.build_signed_int_to_float(index, context.f32_type(), "")?.into()
                }
                real => real,
            };
            *bits = emitter.unsigned(builder.build_bit_cast(real, context.i32_type(), "")?)?;
        }
        let sampler = emitter.address(operand(call, 1)?.into_pointer_value())?;
        let ([x, y, z], are_integers) = (at, emitter.number(are_integers.into()));
        let operands = [mark, image, color, dimensions, x, y, z, sampler, are_integers];
        return emitter.call("sample", &operands).map(drop);
    }

    let axes = (0..shape.dimensions()).chain(shape.is_array().then_some(2));
    for (lane, axis) in axes.enumerate() {
        at[axis] = emitter.signed(resize(builder, operand(call, 1)?, lane, 1)?)?;
    }
    let has_index = parameters.len() > 2 + usize::from(is_write);
    let index = if has_index { emitter.signed(operand(call, 2)?)? } else { zero };
    let [level, sample] = if shape.is_multisample() { [zero, index] } else { [index, zero] };
    let ([x, y, z], is_write) = (at, emitter.number(is_write.into()));
    let operands = [mark, image, color, dimensions, x, y, z, level, sample, is_write];
    emitter.call("pixel", &operands).map(drop)
}
