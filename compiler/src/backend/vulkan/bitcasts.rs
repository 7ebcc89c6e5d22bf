//! Takes apart the casts that move bits between lanes, which LLVM's scalariser leaves.
//!
//! For example, `bitcast <2 x i32> %v to i64` becomes the first lane, joined by `or` with the second shifted by 32.

use clforge_ir::Opcode::{LLVMBitCast, LLVMLShr, LLVMOr, LLVMShl};
use clforge_ir::{Builder, Module, Type, Value};

use crate::Error;
use crate::backend::spirv::legalize::each_instruction;
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("split-bitcasts", |c| repack(&c.module));

fn repack(module: &Module) -> Result<(), Error> {
    each_instruction(module, |build, cast| {
        let x = cast.operands().first().copied().filter(|_| cast.opcode() == Some(LLVMBitCast));
        Ok(x.filter(|x| x.ty().lanes() != cast.ty().lanes())
            .and_then(|x| moved(build, x, cast.ty())))
    })
}

/// Builds one cast. Each new lane is joined from the old ones that it overlaps.
fn moved<'c>(build: &Builder<'c>, x: Value<'c>, to: Type<'c>) -> Option<Value<'c>> {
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
