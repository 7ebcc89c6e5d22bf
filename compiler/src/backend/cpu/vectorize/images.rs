//! Specialises vector code for the commonest image format, as the code for all formats is too large to vectorise.
//!
//! A launch with any other format runs the scalar code.

use std::mem::offset_of;

use clforge_catalog::image::{ChannelOrder, ChannelType, Shape};
use clforge_catalog::{Kernel, ParameterKind, abi};
use clforge_ir::Opcode::LLVMAnd;
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{Builder, Function, Value, calls};

/// The fields of a descriptor that vector code takes for granted, by their offsets.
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
pub(super) fn assume<'c>(build: &Builder<'c>, kernel: &Kernel, arguments: &mut [Value<'c>]) {
    // LLVM would not put a copy of bytes in registers, as the library's loads of its fields overlap.
    let words = build.types().integer(32).vector(size_of::<abi::Image>() as u32 / 4);
    for (index, _) in of(kernel) {
        let mut fields = build.load(words, arguments[index]).aligned(8);
        for (offset, value) in ASSUMED {
            fields = build.with_lane(fields, offset as u32 / 4, build.integer(32, value.into()));
        }
        arguments[index] = build.variable(words);
        build.store(fields, arguments[index]);
    }
}

/// Builds the test of whether the vector code may run with these arguments.
pub(crate) fn have_assumed_format<'c>(
    build: &Builder<'c>,
    kernel: &Kernel,
    arguments: &[Value<'c>],
) -> Value<'c> {
    let fields = of(kernel).flat_map(|(index, _)| ASSUMED.map(|field| (index, field)));
    fields.fold(build.integer(1, 1), |all, (index, (offset, value))| {
        let wanted = build.integer(32, value.into());
        let actual = build.load(wanted.ty(), build.offset(arguments[index], offset));
        build.binary(LLVMAnd, all, build.compare(LLVMIntEQ, actual, wanted))
    })
}

/// Replaces the x86 intrinsic with which a write rounds its colour by LLVM's general one. That can be widened, and
/// becomes the same instruction.
pub(super) fn generalise_rounding(item: Function) {
    for call in calls(item)
        .into_iter()
        .filter(|call| call.callee().as_deref() == Some("llvm.x86.sse2.cvtps2dq"))
    {
        call.erase(Some(Builder::before(call).call(
            "llvm.lrint.v4i32.v4f32",
            call.ty(),
            &[call.operand(0)],
        )));
    }
}
