//! Rules for SPIR-V's Vulkan flavour. A conversion there cannot name a direction or saturate, so those keep their
//! portable bodies.

mod operations;

use clforge_catalog::Scalar::Float;
use clforge_catalog::{Conversion, Primitive, Target, Width};

use super::Backend;
use crate::Native;
use crate::Step::{self, Cast, Round};
use operations::operations;

pub(super) const BACKEND: Backend = Backend { rule, operations: Some(operations) };

fn rule(_: &Target, primitive: Primitive, _: Width) -> Option<Vec<Step>> {
    Some(match primitive {
        // The compiler gives each lane to one scalar function, as Vulkan's own need not be fused.
        Primitive::Fma(_) => vec![Step::Fma],
        // Mesa's own rounding of a double is wrong for some.
        Primitive::Round(Float, rounding) => vec![Round(rounding)],
        Primitive::Convert(Conversion { from: Float, to, saturate: false, rounding })
            if !to.is_float() =>
        {
            vec![Round(rounding), Cast(to)]
        }
        // Vulkan, "Precision of Individual Operations": 2 ULP.
        Primitive::NativeRsqrt | Primitive::HalfRsqrt => {
            vec![Step::Native(Native::new("llvm.spv.rsqrt.f32", 1, Float))]
        }
        _ => return None,
    })
}
