//! Rules for NVIDIA's GPUs. `nvptx.ll` has the operations that take no part in arithmetic.

use clforge_catalog::Rounding::{Rte, Rtn, Rtp, Rtz};
use clforge_catalog::Scalar::{Double, Float, Half, Int, Long, UChar, UInt, ULong};
use clforge_catalog::{Conversion, Primitive, Rounding, Scalar};

use crate::Native;
use crate::Step::{self, Cast, Fma, Over, Round, Saturate, Times, WithoutNan};

pub(crate) fn rule(primitive: Primitive) -> Option<Vec<Step>> {
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        Primitive::Round(_, rounding) => vec![Round(rounding)],
        Primitive::Convert(conversion) => convert(conversion)?,
        Primitive::UnpackUnorm8 => vec![Cast(Float), Over(255.0)],
        Primitive::PackUnorm8 => vec![Times(255.0), cvt(Float, UInt, Rte), Saturate(UChar)],
        // PTX ISA, "rsqrt": a relative error of at most 2^-22.9.
        Primitive::NativeRsqrt | Primitive::HalfRsqrt => {
            vec![Step::Native(Native::new("llvm.nvvm.rsqrt.approx.ftz.f", 1, Float))]
        }
        _ => return None,
    })
}

fn convert(Conversion { from, to, saturate, rounding }: Conversion) -> Option<Vec<Step>> {
    Some(match (from, to, rounding) {
        (Half, Float, _) | (Float | Double, Half, Rte) => vec![Cast(to)],
        // Before sm_80, LLVM has no intrinsic for the other directions.
        (Half, ..) | (_, Half, _) => return None,
        _ if !to.is_float() => {
            let whole = if to.size() >= 4 {
                to
            } else if to.is_signed() {
                Int
            } else {
                UInt
            };
            // PTX ISA, "cvt": it always saturates, but with 64 bits on either side NaN gives the top bit.
            let nan = saturate && (from == Double || to.size() == 8);
            nan.then_some(WithoutNan)
                .into_iter()
                .chain([cvt(from, whole, rounding), Saturate(to)])
                .collect()
        }
        _ if rounding != Rte && from.precision() > to.precision() => vec![cvt(from, to, rounding)],
        _ => return None,
    })
}

/// One rounding, in the named direction.
fn cvt(from: Scalar, to: Scalar, rounding: Rounding) -> Step {
    let letters = |scalar| match scalar {
        Float => "f",
        Double => "d",
        Long => "ll",
        ULong => "ull",
        UInt => "ui",
        _ => "i",
    };
    let direction = match rounding {
        Rte => "rn",
        Rtz => "rz",
        Rtp => "rp",
        Rtn => "rm",
    };
    Step::Native(Native::new(
        format!("llvm.nvvm.{}2{}.{direction}", letters(from), letters(to)),
        1,
        to,
    ))
}
