//! Rules for AArch64 with NEON.

use clforge_catalog::Rounding::Rte;
use clforge_catalog::Scalar::{Double, Float, Half, UChar};
use clforge_catalog::{Conversion, Primitive, Rounding, Scalar};

use crate::Native;
use crate::Step::{self, Cast, Fma, Over, Round, Saturate, Times};

pub(crate) fn rule(primitive: Primitive) -> Option<Vec<Step>> {
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        Primitive::Round(_, rounding) => vec![Round(rounding)],
        Primitive::Convert(Conversion { from, to, rounding, .. }) => match (from, to, rounding) {
            (Half, Float, _) | (Float, Half, Rte) => vec![Cast(to)],
            (Float | Double, ..) if !to.is_float() => to_integer(from, to, rounding),
            // Into a floating-point type, only FPCR picks the direction.
            _ => return None,
        },
        Primitive::NarrowToOdd => {
            vec![Step::Native(Native::new("llvm.aarch64.neon.fcvtxn.v2f32.v2f64", 2, Float))]
        }
        Primitive::UnpackUnorm8 => vec![Cast(Float), Over(255.0)],
        Primitive::PackUnorm8 => [vec![Times(255.0)], to_integer(Float, UChar, Rte)].concat(),
    })
}

/// fcvtns, fcvtzs, fcvtps, fcvtms and their unsigned twins round and saturate in one, between lanes
/// of one size. LLVM selects them for a rounding that feeds a saturating conversion.
fn to_integer(from: Scalar, to: Scalar, rounding: Rounding) -> Vec<Step> {
    let wide = if to.size() > from.size() { Double } else { from };
    let same_size = if to.is_signed() { wide.signed() } else { wide.unsigned() };
    vec![Cast(wide), Round(rounding), Saturate(same_size), Saturate(to)]
}
