//! Takes apart the casts that move bits between lanes, which LLVM's scalarizer leaves.

use inkwell::module::Module;

use crate::Error;
use crate::ffi::Opcode::{LLVMBitCast, LLVMLShr, LLVMOr, LLVMShl};
use crate::ffi::{Before, Type, Value};
use crate::program::spirv::legalize::each_instruction;

pub(super) fn repack(module: &Module) -> Result<(), Error> {
    each_instruction(module, |build, cast| {
        let x = cast.operands().first().copied().filter(|_| cast.opcode() == Some(LLVMBitCast));
        Ok(x.filter(|x| x.ty().lanes() != cast.ty().lanes())
            .and_then(|x| moved(build, x, cast.ty())))
    })
}

/// Each new lane is joined from the old ones that it overlaps.
fn moved<'c>(build: &Before<'c>, x: Value<'c>, to: Type<'c>) -> Option<Value<'c>> {
    let (old, new) = (x.ty().bits()?, to.bits()?);
    let shifted =
        |opcode, x: Value<'c>, by: u32| build.binary(opcode, x, x.ty().constant(by.into()));
    Some((0..to.lanes().unwrap_or(1)).fold(to.zero(), |result, index| {
        let start = index * new;
        let lane =
            (start / old..(start + new).div_ceil(old)).fold(build.integer(new, 0), |lane, from| {
                let part = build.cast(LLVMBitCast, build.lane(x, from), build.integer(old, 0).ty());
                let part = build.resize(
                    shifted(LLVMLShr, part, start.saturating_sub(from * old)),
                    new,
                    false,
                );
                build.binary(
                    LLVMOr,
                    lane,
                    shifted(LLVMShl, part, (from * old).saturating_sub(start)),
                )
            });
        build.with_lane(result, index, build.cast(LLVMBitCast, lane, to.element()))
    }))
}
