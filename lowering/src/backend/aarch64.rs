//! Rules for AArch64 with NEON.

use clforge_catalog::Rounding::{Rte, Rtn, Rtp, Rtz};
use clforge_catalog::Scalar::{Double, Float, Half, UChar};
use clforge_catalog::{Conversion, Primitive, Rounding, Scalar, Target, Width};

use super::Backend;
use crate::Native;
use crate::Step::{self, Cast, Divide, Fma, Multiply, Round, Saturate};

pub(super) const BACKEND: Backend = Backend { rule, operations: None };

fn rule(_: &Target, primitive: Primitive, width: Width) -> Option<Vec<Step>> {
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        Primitive::Round(_, rounding) => vec![Round(rounding)],
        Primitive::Convert(Conversion { from, to, rounding, .. }) => match (from, to, rounding) {
            (Half, Float, _) | (Float, Half, Rte) => vec![Cast(to)],
            (Float | Double, ..) if !to.is_float() => to_integer(from, to, rounding, width),
            // Into a floating-point type, only FPCR picks the direction.
            _ => return None,
        },
        Primitive::NarrowToOdd => {
            vec![Step::Native(Native::new("llvm.aarch64.neon.fcvtxn.v2f32.v2f64", 2, Float))]
        }
        // frsqrte has only 8 bits, which is too few for any of these.
        Primitive::NativeRsqrt | Primitive::HalfRsqrt | Primitive::RoughRsqrt(_) => return None,
        Primitive::DivInRange(_) | Primitive::SqrtInRange(_) => return None,
        Primitive::UnpackUnorm8 => vec![Cast(Float), Divide(255.0)],
        Primitive::PackUnorm8 => {
            [vec![Multiply(255.0)], to_integer(Float, UChar, Rte, width)].concat()
        }
    })
}

/// fcvtns, fcvtzs, fcvtps, fcvtms and their unsigned forms round and saturate in one, between lanes
/// of one size.
fn to_integer(from: Scalar, to: Scalar, rounding: Rounding, width: Width) -> Vec<Step> {
    let wide = if to.size() > from.size() { Double } else { from };
    let (whole, sign) = if to.is_signed() { (wide.signed(), 's') } else { (wide.unsigned(), 'u') };
    let native = |direction: char| {
        let (bits, lanes) = (wide.bits(), 128 / wide.bits() as usize);
        let name =
            format!("llvm.aarch64.neon.fcvt{direction}{sign}.v{lanes}i{bits}.v{lanes}f{bits}");
        vec![Step::Native(Native::new(name, lanes, whole))]
    };
    let convert = match rounding {
        Rtz => vec![Saturate(whole)],
        // LLVM makes one instruction of these two, but only for a scalar.
        _ if width == Width::One => vec![Round(rounding), Saturate(whole)],
        Rte => native('n'),
        Rtp => native('p'),
        Rtn => native('m'),
    };
    [vec![Cast(wide)], convert, vec![Saturate(to)]].concat()
}
