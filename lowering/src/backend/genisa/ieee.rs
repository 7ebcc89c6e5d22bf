//! Keeps divisions and square roots correctly rounded. IGC takes LLVM's own operations for estimates.

use clforge_ir::Opcode::{LLVMFDiv, LLVMFPExt, LLVMFPTrunc};
use clforge_ir::{Builder, Module, all_instructions};

use super::INTRINSIC;

/// Turns each division and each square root that no flag allows to be an estimate into the intrinsic that rounds once.
///
/// Halves go through the intrinsics for floats. A float has over twice a half's digits, so rounding twice does no harm.
pub fn round_correctly(module: &Module) {
    for old in all_instructions(module) {
        if old.allows_approximation() || old.allows_reciprocal() {
            continue;
        }
        let (ty, is_root) =
            (old.ty(), old.callee().is_some_and(|callee| callee.starts_with("llvm.sqrt.")));
        let (symbol, operands) = match ty.bits() {
            Some(16 | 32) if is_root => (format!("{INTRINSIC}IEEE.Sqrt"), old.arguments()),
            Some(bits @ (16 | 32 | 64)) if old.is(&[LLVMFDiv]) => {
                (format!("{INTRINSIC}IEEE.Divide.f{}", bits.max(32)), old.operands())
            }
            _ => continue,
        };
        let build = Builder::before(old);
        let computed = if ty.bits() == Some(16) { build.types().float() } else { ty.element() };
        let new = (0..ty.lanes().unwrap_or(1)).fold(ty.zero(), |all, lane| {
            // A cast to a value's own type builds nothing.
            let widen = |&operand| build.cast(LLVMFPExt, build.lane(operand, lane), computed);
            let result = build.call(&symbol, computed, &Vec::from_iter(operands.iter().map(widen)));
            build.with_lane(all, lane, build.cast(LLVMFPTrunc, result, ty.element()))
        });
        old.erase(Some(new));
    }
}
