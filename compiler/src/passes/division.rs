//! Keeps integer division from trapping.
//!
//! In OpenCL C, dividing by zero or the least number by -1 gives some value. In LLVM it is undefined,
//! and on x86 a signal. So such a divisor becomes 1.
//!
//! ```llvm
//! %q = udiv i32 %a, %b   ; becomes
//! %zero = icmp eq i32 %b, 0
//! %safe = select i1 %zero, i32 1, i32 %b
//! %q = udiv i32 %a, %safe
//! ```

use clforge_ir::Opcode::{LLVMAnd, LLVMOr, LLVMSDiv, LLVMSRem, LLVMShl, LLVMUDiv, LLVMURem};
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{Builder, Value, all_instructions};

use crate::pipeline::Pass;

pub(crate) const PASS: Pass = Pass::infallible("guard-division", |c| {
    let all = all_instructions(&c.module).into_iter();
    all.filter(|each| each.is(&[LLVMSDiv, LLVMSRem, LLVMUDiv, LLVMURem])).for_each(guard);
});

fn guard(division: Value) {
    let (build, ty) = (Builder::before(division), division.ty());
    let divisor = build.freeze(division.operand(1));
    let mut traps = build.compare(LLVMIntEQ, divisor, ty.zero());
    if division.is(&[LLVMSDiv, LLVMSRem]) {
        let least = build.binary(
            LLVMShl,
            ty.constant(1),
            ty.constant(u64::from(ty.bits().unwrap_or(1)) - 1),
        );
        let is_least = build.compare(LLVMIntEQ, build.freeze(division.operand(0)), least);
        let by_minus_one = build.compare(LLVMIntEQ, divisor, ty.ones());
        traps = build.binary(LLVMOr, traps, build.binary(LLVMAnd, is_least, by_minus_one));
    }
    division.set_operand(1, build.select(traps, ty.constant(1), divisor));
}
