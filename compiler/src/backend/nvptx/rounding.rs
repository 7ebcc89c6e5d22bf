//! Keeps `ptxas` from fusing the shipped library's arithmetic.
//!
//! It fuses a `mul` and an `add` that name no rounding, whatever fences the IR had. So each operation becomes the
//! intrinsic that does name it: `fadd float` becomes `llvm.nvvm.add.rn.f`.

use clforge_ir::Opcode::{LLVMFDiv, LLVMFMul, LLVMFPExt, LLVMFPTrunc, LLVMFSub};
use clforge_ir::{Builder, Opcode, Value};

/// Builds one operation. The intrinsics take scalar floats and doubles. A float has over twice a half's digits, so
/// rounding twice gives the rounded result for halves.
pub(super) fn with_named_rounding<'c>(
    build: &Builder<'c>,
    opcode: Opcode,
    [a, b]: [Value<'c>; 2],
) -> Value<'c> {
    let (element, float) = (a.ty().element(), build.types().float());
    let (wide, letter) = if element.bits() == Some(64) { (element, 'd') } else { (float, 'f') };
    let (name, b) = match opcode {
        LLVMFMul => ("mul", b),
        LLVMFDiv => ("div", b),
        LLVMFSub => ("add", build.negate(b)),
        _ => ("add", b),
    };
    (0..a.ty().lanes().unwrap_or(1)).fold(a.ty().zero(), |all, index| {
        let operands = [a, b].map(|x| build.cast(LLVMFPExt, build.lane(x, index), wide));
        let lane = build.call(&format!("llvm.nvvm.{name}.rn.{letter}"), wide, &operands);
        build.with_lane(all, index, build.cast(LLVMFPTrunc, lane, element))
    })
}
