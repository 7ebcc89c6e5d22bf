//! Calls the library's builtins for the operations of LLVM's that a code generator would leave to libm.
//!
//! `__builtin_sinf(x)` is `llvm.sin`, and SPIR-V's `OpFRem` is `frem`. They become `sin(x)` and `fmod(x, y)`.

use clforge_catalog::{Catalog, Mangling, Numeric, Overload, Scalar, Space, Type, Width};
use clforge_ir::Opcode::{LLVMFPExt, LLVMFPToSI, LLVMFPTrunc, LLVMFRem};
use clforge_ir::{Builder, Kind, Module, Value, all_instructions, instructions};

use crate::pipeline::Pass;

/// The intrinsics that have the name and the operands of a builtin. Where the builtin stores a second result, the
/// intrinsic returns a pair.
const SAME_NAME: &str = "acos asin atan atan2 cos cosh exp exp10 exp2 frexp ldexp log log10 log2 modf pow round sin \
    sincos sinh tan tanh";

pub(crate) const PASS: Pass = Pass::infallible("math-to-builtins", |c| to_builtins(&c.module));

pub(super) fn to_builtins(module: &Module) {
    for old in all_instructions(module) {
        if let Some(new) = builtin_for(old).and_then(|builtin| replacement(old, builtin)) {
            old.erase(Some(new));
        }
    }
}

fn builtin_for(instruction: Value) -> Option<&'static str> {
    if instruction.opcode() == Some(LLVMFRem) {
        return Some("fmod");
    }
    let symbol = instruction.callee()?;
    match symbol.strip_prefix("llvm.")?.split('.').next()? {
        "powi" => Some("pown"),
        "lround" | "llround" => Some("round"),
        "lrint" | "llrint" => Some("rint"),
        stem => SAME_NAME.split(' ').find(|&name| name == stem),
    }
}

/// The scalar overload, whose pointer is private if it has one.
fn overload(name: &str, element: Scalar) -> Option<&'static Overload> {
    let first = Type::from(Numeric { scalar: element, width: Width::One });
    Catalog::get().overloads().iter().find(|overload| {
        overload.name == name
            && overload.parameters[0] == first
            && !matches!(overload.parameters.last(), Some(Type::Pointer(p)) if p.space != Space::Private)
    })
}

/// Builds the calls of the builtin. It takes a vector lane by lane, as it may have any length. `None` for binary128,
/// which no builtin has.
fn replacement<'c>(old: Value<'c>, builtin: &str) -> Option<Value<'c>> {
    let (mut operands, build) = (old.operands(), Builder::before(old));
    operands.pop_if(|_| old.callee().is_some());
    let ty = operands[0].ty();
    let (element, real) = match ty.element().kind() {
        Kind::LLVMHalfTypeKind => (Scalar::Half, ty.element()),
        Kind::LLVMFloatTypeKind | Kind::LLVMBFloatTypeKind => {
            (Scalar::Float, ty.element().to_float())
        }
        Kind::LLVMDoubleTypeKind => (Scalar::Double, ty.element()),
        _ => return None,
    };
    let symbol = overload(builtin, element)?.symbol(Mangling::Spir);
    let widen = |x: Value<'c>| match x.ty().is_real() {
        true => build.cast(LLVMFPExt, x, real),
        false => build.resize(x, 32, true),
    };
    let pair = old.ty().fields();
    let types = if pair.is_empty() { vec![old.ty()] } else { pair.clone() };
    let slot = pair.get(1).map(|second| {
        let stored = if second.is_real() { real } else { real.with_bits(32) };
        let first = instructions(old.function())[0];
        (stored, Builder::before(first).variable(stored))
    });

    let mut results = Vec::from_iter(types.iter().map(|ty| ty.poison()));
    for lane in 0..ty.lanes().unwrap_or(1) {
        let arguments = operands.iter().map(|&operand| widen(build.lane(operand, lane)));
        let arguments = Vec::from_iter(arguments.chain(slot.map(|(_, address)| address)));
        let first = build.call_builtin(&symbol, real, &arguments);
        let second = slot.map(|(stored, address)| build.load(stored, address));
        for (result, part) in results.iter_mut().zip([first].into_iter().chain(second)) {
            let wanted = result.ty().element();
            let part = match (part.ty().is_real(), wanted.is_real()) {
                (true, true) => build.cast(LLVMFPTrunc, part, wanted),
                (true, false) => build.cast(LLVMFPToSI, part, wanted),
                (false, _) => build.resize(part, wanted.bits()?, true),
            };
            *result = build.with_lane(*result, lane, part);
        }
    }
    Some(match results[..] {
        [first, second] => {
            build.with_field(build.with_field(old.ty().poison(), 0, first), 1, second)
        }
        _ => results[0],
    })
}
