//! Rules for AMD's GPUs. `groups.ll` has the operations on work-items, and `images` those on images.

mod images;

use clforge_catalog::Rounding::{Rte, Rtz};
use clforge_catalog::Scalar::{Double, Float, Half, UChar};
use clforge_catalog::{Conversion, Extension, Primitive, Target, Width};
use clforge_ir::{Error, Module};

use super::{Backend, SHARED_OPERATIONS};
use crate::Native;
use crate::Step::{self, Cast, Divide, Fma, Multiply, Round, Saturate};

pub(super) const BACKEND: Backend = Backend { rule, operations: Some(operations) };

fn rule(_: &Target, primitive: Primitive, _: Width) -> Option<Vec<Step>> {
    let native = |name, result| vec![Step::Native(Native::new(name, 1, result))];
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        Primitive::Round(_, rounding) => vec![Round(rounding)],
        Primitive::Convert(Conversion { from, to, saturate, rounding }) => {
            match (from, to, rounding) {
                (Half, Float, _) | (Float, Half, Rte) => vec![Cast(to)],
                (Float, Half, Rtz) => native("__clg_half_toward_zero", Half),
                (Float | Double, ..) if !to.is_float() => {
                    let whole = (rounding != Rtz).then_some(Round(rounding));
                    whole
                        .into_iter()
                        .chain([if saturate { Saturate(to) } else { Cast(to) }])
                        .collect()
                }
                // The other directions need the MODE register, which LLVM does not restore before a function returns.
                _ => return None,
            }
        }
        Primitive::UnpackUnorm8 => vec![Cast(Float), Divide(255.0)],
        Primitive::PackUnorm8 => vec![Multiply(255.0), Round(Rte), Saturate(UChar)],
        // v_rsq_f32 is within 1 ULP.
        Primitive::RoughRsqrt(_) => return None,
        Primitive::NativeRsqrt | Primitive::HalfRsqrt => native("llvm.amdgcn.rsq.f32", Float),
        Primitive::NarrowToOdd | Primitive::DivInRange(_) | Primitive::SqrtInRange(_) => {
            return None;
        }
    })
}

/// The IR of the `__clg_` operations.
fn operations(_: &Module, target: &Target) -> Result<String, Error> {
    let images = target.has(Extension::AmdImages).then(images::operations);
    Ok([SHARED_OPERATIONS, include_str!("groups.ll"), &images.unwrap_or_default()].concat())
}
