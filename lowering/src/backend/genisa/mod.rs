//! Rules for Intel's GPUs, as IGC 1.0.12504 has them. `builtins` has those of the `__builtin_IB_` names.

mod builtins;
mod define;
mod effects;
mod ieee;

use clforge_catalog::Rounding::{Rte, Rtz};
use clforge_catalog::Scalar::{Double, Float, Half, Int, Long, UInt, ULong};
use clforge_catalog::{Conversion, Primitive, Rounding, Scalar, Target, Width};
use clforge_ir::{Error, Module};

pub use effects::describe_intrinsics;
pub use ieee::round_correctly;

use super::Backend;
use crate::Native;
use crate::Step::{self, Cast, Fma, Round};

/// What the names of IGC's intrinsics start with.
pub const INTRINSIC: &str = "llvm.genx.GenISA.";
/// What the names of IGC's builtins start with.
pub const BUILTIN: &str = "__builtin_IB_";
/// What the name of an operation on an image or a sampler starts with, until the compiler knows the binding. An image
/// is then a `global` pointer, and a sampler a `constant` one.
pub const UNBOUND: &str = "__clforge_igc_";

pub(super) const BACKEND: Backend = Backend { rule, operations: Some(operations) };

fn rule(_: &Target, primitive: Primitive, _: Width) -> Option<Vec<Step>> {
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        // The rounding instructions take no doubles.
        Primitive::Round(Float, rounding) => vec![round(rounding)],
        Primitive::Convert(conversion) => convert(conversion)?,
        Primitive::NativeRsqrt | Primitive::HalfRsqrt => vec![intrinsic("rsq.f32", Float)],
        _ => return None,
    })
}

fn intrinsic(name: &str, result: Scalar) -> Step {
    Step::Native(Native::new(format!("{INTRINSIC}{name}"), 1, result))
}

fn round(rounding: Rounding) -> Step {
    if rounding == Rte { intrinsic("ROUNDNE", Float) } else { Round(rounding) }
}

/// The intrinsics are used for the pairs of types that IGC has a builtin for. None is specified out of range.
fn convert(Conversion { from, to, saturate, rounding }: Conversion) -> Option<Vec<Step>> {
    let directed = |stem: &str| {
        let [to_name, from_name] = [to, from]
            .map(|ty| format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, 8 * ty.size()));
        intrinsic(&format!("{stem}.{}.{to_name}.{from_name}", &rounding.suffix()[1..]), to)
    };
    Some(match (from, to, rounding) {
        _ if saturate => return None,
        (Half, Float, _) | (Float, Half, Rte) | (Double, Float, Rte) => vec![Cast(to)],
        (Float | Double, _, Rtz) if !to.is_float() => vec![Cast(to)],
        (Float, ..) if !to.is_float() => vec![round(rounding), Cast(to)],
        (Double, ..) if !to.is_float() => {
            vec![directed(if to.is_signed() { "ftoi" } else { "ftoui" })]
        }
        (.., Rte) => return None,
        (Float | Double, Half, _) | (Double, Float, _) => vec![directed("ftof")],
        (Int, Float, _) | (Long, Double, _) => vec![directed("itof")],
        (UInt, Float, _) | (ULong, Double, _) => vec![directed("uitof")],
        _ => return None,
    })
}

/// Applies what rules there are beyond the primitives', and gives the IR of the `__clg_` operations.
fn operations(library: &Module, _: &Target) -> Result<String, Error> {
    define::builtins(library)?;
    round_correctly(library);
    describe_intrinsics(library);
    Ok("@__clforge_exchange_memory = linkonce_odr addrspace(3) global [1024 x i64] undef
        define spir_func ptr addrspace(3) @__clg_exchange_slots() {
          ret ptr addrspace(3) @__clforge_exchange_memory
        }"
    .into())
}
