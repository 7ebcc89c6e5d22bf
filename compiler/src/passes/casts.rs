//! Gives a cast from a floating-point number to an integer a value where that is out of range.
//!
//! OpenCL C leaves the value to the implementation. In LLVM it is poison, so scalar code, vector code and a folded
//! constant would each give another, and a result would depend on the local size. Here it is what the CPU's own
//! instruction gives: the least integer on x86, and elsewhere the nearest, or 0 for NaN. A cast to a `char` or a
//! `short` goes through `int`.

use clforge_catalog::Arch;
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::ffi::Opcode::*;
use crate::ffi::RealPredicate::LLVMRealOLT;
use crate::ffi::{Before, Kind, Value};

pub(crate) fn define_out_of_range<'c>(
    module: &Module<'c>,
    function: FunctionValue<'c>,
    arch: Arch,
) {
    for old in Value::all_in(function) {
        let is_signed = match old.opcode() {
            Some(LLVMFPToSI) => true,
            Some(LLVMFPToUI) => false,
            _ => continue,
        };
        let (build, mut x) = (Before::new(module, old), old.operand(0));
        if matches!(x.ty().element().kind(), Kind::LLVMHalfTypeKind | Kind::LLVMBFloatTypeKind) {
            x = build.cast(LLVMFPExt, x, x.ty().to_float());
        }
        let wanted = old.ty().bits().unwrap_or(64);
        let (bits, is_signed) = (wanted.next_power_of_two().max(32), is_signed || wanted < 32);
        let is_native = bits <= 64 && x.ty().bits().is_some();
        let new = match (arch, is_signed) {
            (Arch::X86, true) if is_native => signed_on_x86(&build, x, bits),
            (Arch::X86, false) if is_native => unsigned_on_x86(&build, x, bits),
            _ => {
                let (ty, letter) = (x.ty().with_bits(bits), if is_signed { 's' } else { 'u' });
                let symbol = format!("llvm.fpto{letter}i.sat.{}.{}", ty.suffix(), x.ty().suffix());
                build.call(&symbol, ty, &[x])
            }
        };
        old.erase(Some(build.resize(new, wanted, false)));
    }
}

/// 2^(bits - 1), in the type of `x`.
fn limit(x: Value<'_>, bits: u32) -> Value<'_> {
    x.ty().real((1_u64 << (bits - 1)) as f64)
}

/// LLVM's saturating cast would be scalar code on x86.
fn signed_on_x86<'c>(build: &Before<'c>, x: Value<'c>, bits: u32) -> Value<'c> {
    let ty = x.ty().with_bits(bits);
    let magnitude = build.call(&format!("llvm.fabs.{}", x.ty().suffix()), x.ty(), &[x]);
    let fits = build.compare_reals(LLVMRealOLT, magnitude, limit(x, bits));
    build.select(fits, build.cast(LLVMFPToSI, x, ty), ty.constant(1 << (bits - 1)))
}

/// From 2^(bits - 1) on, the signed cast of x gives just the top bit, and that of x - 2^(bits - 1) the others. A
/// negative x wraps around, since its second cast is out of range and adds only the top bit.
fn unsigned_on_x86<'c>(build: &Before<'c>, x: Value<'c>, bits: u32) -> Value<'c> {
    let low = signed_on_x86(build, x, bits);
    let high = signed_on_x86(build, build.binary(LLVMFSub, x, limit(x, bits)), bits);
    let is_high = build.binary(LLVMAShr, low, low.ty().constant((bits - 1).into()));
    build.binary(LLVMOr, low, build.binary(LLVMAnd, high, is_high))
}
