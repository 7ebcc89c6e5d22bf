//! Checks each read and write of an image: its coordinates, its sampler and the type of its colour.

use clforge_catalog::{Overload, Scalar, Type};
use clforge_ir::Opcode::{LLVMBitCast, LLVMSIToFP};
use clforge_ir::Value;

use super::control::{TRACE_FLOAT_COLOR, TRACE_INT_COLOR, TRACE_UINT_COLOR};
use super::emit::Emitter;
use super::{Step, Use, sanitize};

/// What `control.h` calls the colours of this type.
pub fn color_code(scalar: Scalar) -> u32 {
    match scalar {
        Scalar::Int => TRACE_INT_COLOR,
        Scalar::UInt => TRACE_UINT_COLOR,
        _ => TRACE_FLOAT_COLOR,
    }
}

/// A pixel that a builtin accesses with no sampler.
pub(super) struct Pixel<'c> {
    pub(super) mark: Value<'c>,
    /// The index of the image's argument.
    pub(super) image: Value<'c>,
    /// What `pixel` of `checks.cl` gives.
    pub(super) place: Value<'c>,
}

/// Checks one call of an image builtin. The library keeps a wrong access from doing harm, so the call stays as it is.
pub(super) fn check<'c>(
    emitter: &mut Emitter<'_, 'c>,
    call: Value<'c>,
    overload: &Overload,
    place: &str,
) -> Option<Pixel<'c>> {
    let parameters = &overload.parameters[..];
    let &[Type::Image(shape, _), second, .., last] = &[parameters, &[overload.result]].concat()[..]
    else {
        return None;
    };
    let is_write = last == Type::Void;
    let color = if is_write { parameters[parameters.len() - 1] } else { last };
    let color = color.numeric().filter(|_| !overload.is_own())?;

    emitter.build.move_before(call);
    let step = if is_write { Step::Write } else { Step::Read };
    let flags = sanitize::flags_of(call, &step);
    let mark = emitter.mark_access(place, step, flags);
    emitter.note_use(call.operand(0), Use::of(flags, 1, None));
    let image = emitter.image(call);
    let [color, dimensions] =
        [color_code(color.scalar) as usize, shape.dimensions()].map(|each| emitter.number(each));
    let (build, zero, mut at) = (&emitter.build, emitter.number(0), [emitter.number(0); 3]);

    if second == Type::Sampler {
        let are_integers = parameters[2].numeric().is_some_and(|ty| !ty.scalar.is_float());
        for (axis, bits) in at.iter_mut().enumerate().take(shape.dimensions()) {
            let lane = build.lane(call.operand(2), axis as u32);
            let real = if are_integers {
                build.cast(LLVMSIToFP, lane, build.types().float())
            } else {
                lane
            };
            *bits = emitter.unsigned(build.cast(LLVMBitCast, real, build.types().integer(32)));
        }
        let sampler = build.address(call.operand(1));
        let ([x, y, z], are_integers) = (at, emitter.number(are_integers.into()));
        let operands = [mark, image, color, dimensions, x, y, z, sampler, are_integers];
        emitter.call("sample", &operands);
        return None;
    }

    let axes = (0..shape.dimensions()).chain(shape.is_array().then_some(2));
    for (lane, axis) in axes.enumerate() {
        at[axis] = emitter.signed(build.lane(call.operand(1), lane as u32));
    }
    let has_index = parameters.len() > 2 + usize::from(is_write);
    let index = if has_index { emitter.signed(call.operand(2)) } else { zero };
    let [level, sample] = if shape.is_multisample() { [zero, index] } else { [index, zero] };
    let ([x, y, z], is_write) = (at, emitter.number(is_write.into()));
    let operands = [mark, image, color, dimensions, x, y, z, level, sample, is_write];
    Some(Pixel { mark, image, place: emitter.call("pixel", &operands) })
}
