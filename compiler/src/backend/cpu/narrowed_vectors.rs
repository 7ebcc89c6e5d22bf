//! Keeps LLVM 22 from aborting where a vector moves from an SVE register into a NEON register.
//!
//! The code generator narrows a vector of over 128 bits with SVE's `uzp1`. If the result is then zero-extended, as for
//! `uitofp` or `udiv`, it applies a fold that holds only for NEON's `uzp1`, and cannot select what that leaves. Empty inline
//! assembly keeps the two apart.
//!
//! ```llvm
//! %narrow = trunc <4 x i64> %x to <4 x i16>   ; is followed by
//! %hidden = call <4 x i16> asm "", "=w,0"(<4 x i16> %narrow)
//! ```

use clforge_catalog::Extension::Sve;
use clforge_ir::Opcode::LLVMStore;
use clforge_ir::{Builder, Value, all_instructions};

use crate::pipeline::Pass;

const NEON_BITS: u32 = 128;

pub(super) const HIDE: Pass = Pass::infallible("hide-narrowed-vectors", |c| {
    if c.options.isa.has(Sve) {
        all_instructions(&c.module).into_iter().for_each(|each| _ = hide_if_narrowed(each));
    }
});

/// The size of a vector of numbers.
fn size(x: Value) -> Option<u32> {
    Some(x.ty().lanes()? * x.ty().bits()?)
}

fn hide_if_narrowed(x: Value) -> Option<()> {
    let lanes = x.ty().lanes().filter(|&lanes| lanes > 1)?;
    let bits = x.ty().bits().filter(|bits| [8, 16, 32, 64].contains(bits))?;
    let has_wide_operand = x.operands().into_iter().any(|each| size(each) > Some(NEON_BITS));
    // A store may narrow the vector itself.
    let users = Vec::from_iter(x.users().into_iter().filter(|user| !user.is(&[LLVMStore])));
    if lanes * bits > NEON_BITS || !has_wide_operand || users.is_empty() {
        return None;
    }
    // An operand of the assembly must fill a register, or half of one.
    let (build, filled) =
        (Builder::before(x.next_instruction()?), lanes.next_power_of_two().max(64 / bits));
    let resized = |x, lanes: u32| match Value::ty(x).lanes() == Some(lanes) {
        true => x,
        false => build.slice(x, 0, lanes as usize),
    };
    let hidden = resized(build.hide(resized(x, filled), "w"), lanes);
    for user in users {
        let uses = user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == x);
        uses.for_each(|(index, _)| user.set_operand(index, hidden));
    }
    Some(())
}
