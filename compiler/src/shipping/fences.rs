//! Keeps the flags that a user compiles a shipped library with from changing its arithmetic.
//!
//! The library's instructions carry no fast-math flag. But under `-ffp-contract=fast`, which is CUDA's default and
//! part of `-ffast-math`, a back end fuses any product with the sum that uses it, whatever their flags. That
//! undoes the library's compensated sums. So no operation may see how its operands were computed:
//!
//! ```llvm
//! %p = fmul float %a, %b
//! %q = call float @llvm.arithmetic.fence.f32(float %p)
//! %s = fadd float %q, 1.0
//! ```
//!
//! A fence generates no instruction. A back end for which that is not enough builds the operations in its own way.
//!
//! clforge's own back ends fuse nothing without a flag, so the programs that it compiles need none of this.

use clforge_ir::Opcode::{LLVMFAdd, LLVMFDiv, LLVMFMul, LLVMFSub};
use clforge_ir::{Builder, Module, Opcode, Value, all_instructions, attributes};

const FENCE: &str = "llvm.arithmetic.fence";

/// Replaces each sum, difference, product and quotient in `library` by what `rebuild` makes of it.
pub(crate) fn protect<'c>(
    library: &Module<'c>,
    rebuild: fn(&Builder<'c>, Opcode, [Value<'c>; 2]) -> Value<'c>,
) {
    for operation in all_instructions(library) {
        if let Some(opcode @ (LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv)) = operation.opcode() {
            let operands = [0, 1].map(|index| operation.operand(index));
            operation.erase(Some(rebuild(&Builder::before(operation), opcode, operands)));
        }
    }
}

/// Builds an operation with a fence on its result and on each operand.
pub(crate) fn with_fences<'c>(
    build: &Builder<'c>,
    opcode: Opcode,
    operands: [Value<'c>; 2],
) -> Value<'c> {
    let [a, b] = operands.map(|operand| fenced(build, operand));
    fenced(build, build.binary(opcode, a, b))
}

/// An operand needs a fence too, as it may be the caller's own product once the builtin is inlined.
fn fenced<'c>(build: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let is_opaque = |callee: String| callee.starts_with(FENCE) || callee.starts_with("llvm.fma.");
    if x.is_constant() || x.callee().is_some_and(is_opaque) {
        return x;
    }
    // GlobalISel, which AArch64 uses at -O0, never finishes legalising a fence of three lanes.
    if x.ty().lanes() == Some(3) {
        let first_lanes = |x: Value<'c>, count| build.shuffle(x, x.ty().poison(), 0..count);
        return first_lanes(fenced(build, first_lanes(x, 4)), 3);
    }
    build.call(&format!("{FENCE}.{}", x.ty().suffix()), x.ty(), &[x])
}

/// Builds an operation whose operands and result pass through empty assembly, in AMD's vector registers. That back end
/// gives the fence of a uniform value a scalar register, and can then fail with "illegal VGPR to SGPR copy".
pub(crate) fn in_vector_registers<'c>(
    build: &Builder<'c>,
    opcode: Opcode,
    operands: [Value<'c>; 2],
) -> Value<'c> {
    let hide = |x: Value<'c>| {
        if x.is_constant()
            || x.is_hiding()
            || x.callee().is_some_and(|it| it.starts_with("llvm.fma."))
        {
            return x;
        }
        let call = build.hide(x, "v");
        attributes(call).add("nounwind");
        attributes(call).set_number("memory", 0);
        call
    };
    let in_lane = |lane| {
        let [a, b] = operands.map(|x| hide(build.lane(x, lane)));
        hide(build.binary(opcode, a, b))
    };
    let ty = operands[0].ty();
    match ty.lanes() {
        None => in_lane(0),
        Some(lanes) => {
            (0..lanes).fold(ty.poison(), |all, lane| build.with_lane(all, lane, in_lane(lane)))
        }
    }
}
