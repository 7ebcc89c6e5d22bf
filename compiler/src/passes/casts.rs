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

/// Drops the tests of range that x86's instruction makes by itself. They were there for the optimiser, so it must not
/// run after this.
pub(crate) fn trust_x86(module: &Module) {
    for select in Vec::from_iter(module.get_functions().flat_map(Value::all_in)) {
        if select.opcode() == Some(LLVMSelect)
            && let Some(new) = unguarded(&Before::new(module, select), select)
        {
            select.erase(Some(new));
        }
    }
}

/// Takes `fabs(x) < limit ? f((int)x) : f(least)`, and builds `f((int)x)`. The optimiser has moved `f` into the two
/// arms. It is any number of casts and of operations with a constant.
fn unguarded<'c>(build: &Before<'c>, select: Value<'c>) -> Option<Value<'c>> {
    let [fits, mut cast, otherwise] = select.operands()[..] else { return None };
    let mut steps = Vec::new();
    while cast.opcode()? != LLVMFPToSI {
        let opcode = cast.opcode()?;
        match opcode {
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMSIToFP => {}
            LLVMAdd | LLVMMul | LLVMAnd | LLVMOr | LLVMXor | LLVMShl | LLVMLShr | LLVMAShr
                if cast.operand(1).is_constant() => {}
            _ => return None,
        }
        steps.push((opcode, cast));
        cast = cast.operand(0);
    }
    let (x, bits) = (cast.operand(0), cast.ty().bits().filter(|bits| [32, 64].contains(bits))?);
    let is_the_test = matches!(x.ty().bits(), Some(32 | 64))
        && fits.opcode() == Some(LLVMFCmp)
        && fits.real_predicate() == LLVMRealOLT
        && fits.operand(1) == limit(x, bits)
        && fits.operand(0).callee().is_some_and(|symbol| symbol.starts_with("llvm.fabs."))
        && fits.operand(0).operand(0) == x;
    // On a constant, the builder only folds.
    let apply = |integer| {
        steps.iter().rev().fold(integer, |value, &(opcode, step)| match step.operands()[..] {
            [_, constant] => build.binary(opcode, value, constant),
            _ => build.cast(opcode, value, step.ty()),
        })
    };
    // The `freeze` keeps the code generator from assuming that the cast is in range.
    (is_the_test && apply(cast.ty().constant(1 << (bits - 1))) == otherwise)
        .then(|| apply(build.freeze(cast)))
}
