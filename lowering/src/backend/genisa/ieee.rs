//! Keeps divisions and square roots correctly rounded. IGC takes LLVM's own operations for estimates.

use clforge_ir::{Builder, Module, Opcode, all_instructions};

use super::INTRINSIC;

/// Turns each division and each square root of floats that no flag allows to be an estimate into the intrinsic that
/// rounds once.
pub fn round_correctly(module: &Module) {
    for old in all_instructions(module) {
        if old.allows_approximation() || old.allows_reciprocal() {
            continue;
        }
        let (ty, is_root) =
            (old.ty(), old.callee().is_some_and(|callee| callee.starts_with("llvm.sqrt.")));
        let (symbol, operands) = match ty.bits() {
            Some(32) if is_root => (format!("{INTRINSIC}IEEE.Sqrt"), old.arguments()),
            Some(bits @ (32 | 64)) if old.is(&[Opcode::LLVMFDiv]) => {
                (format!("{INTRINSIC}IEEE.Divide.f{bits}"), old.operands())
            }
            _ => continue,
        };
        let build = Builder::before(old);
        let new = (0..ty.lanes().unwrap_or(1)).fold(ty.zero(), |all, lane| {
            let arguments =
                Vec::from_iter(operands.iter().map(|&operand| build.lane(operand, lane)));
            build.with_lane(all, lane, build.call(&symbol, ty.element(), &arguments))
        });
        old.erase(Some(new));
    }
}
