//! Gives a cast from a floating-point number to an integer a value where that is out of range.
//!
//! OpenCL C leaves the value to the implementation. In LLVM it is poison, so scalar code, vector code and a folded
//! constant would each give another, and a result would depend on the local size. Here it is what the CPU's own
//! instruction gives: the least integer on x86, and elsewhere the nearest, or 0 for NaN. A cast to a `char` or a
//! `short` goes through `int`.
//!
//! ```llvm
//! %n = fptosi float %x to i32   ; becomes, on AArch64
//! %n = call i32 @llvm.fptosi.sat.i32.f32(float %x)
//! ```

use clforge_catalog::Overload;
use clforge_ir::Opcode::{LLVMFPExt, LLVMFPToSI, LLVMFPToUI};
use clforge_ir::{Builder, Kind, Value, instructions};

use super::Cpu;
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("define-casts", |c| {
    let cpu = Cpu::of(c)?;
    let all = super::program_and_builtins(c, may_overflow).into_iter().flat_map(instructions);
    all.filter(|each| each.is(&[LLVMFPToSI, LLVMFPToUI])).for_each(|cast| define(cpu, cast));
    Ok(())
});

fn may_overflow(overload: &Overload) -> bool {
    overload.conversion().is_some_and(|it| it.from.is_float() && !it.to.is_float() && !it.saturate)
}

fn define(cpu: &Cpu, old: Value) {
    let (build, mut x) = (Builder::before(old), old.operand(0));
    if matches!(x.ty().element().kind(), Kind::LLVMHalfTypeKind | Kind::LLVMBFloatTypeKind) {
        x = build.cast(LLVMFPExt, x, x.ty().to_float());
    }
    let wanted = old.ty().bits().unwrap_or(64);
    let (bits, is_signed) =
        (wanted.next_power_of_two().max(32), old.is(&[LLVMFPToSI]) || wanted < 32);
    old.erase(Some(build.resize((cpu.cast_to_integer)(&build, x, bits, is_signed), wanted, false)));
}

/// Builds a cast that gives the nearest integer, and 0 for NaN.
pub(super) fn saturating<'c>(
    build: &Builder<'c>,
    x: Value<'c>,
    bits: u32,
    is_signed: bool,
) -> Value<'c> {
    let (ty, letter) = (x.ty().with_bits(bits), if is_signed { 's' } else { 'u' });
    build.call(&format!("llvm.fpto{letter}i.sat.{}.{}", ty.suffix(), x.ty().suffix()), ty, &[x])
}
