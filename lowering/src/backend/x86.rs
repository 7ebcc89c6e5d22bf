//! Rules for x86-64.

use clforge_catalog::Extension::{Avx2, Avx512};
use clforge_catalog::Rounding::{Rte, Rtn, Rtp, Rtz};
use clforge_catalog::Scalar::{Double, Float, Half, Int, UChar, UInt, UShort};
use clforge_catalog::{Conversion, Primitive, Rounding, Scalar, Target, Width};

use super::Backend;
use crate::Native;
use crate::Operand::{Immediate, Zeros};
use crate::Step::{self, AtMost, Cast, Divide, Fma, Multiply, RefineRsqrt, Round, Saturate};

pub(super) const BACKEND: Backend = Backend { rule, operations: None };

fn rule(target: &Target, primitive: Primitive, width: Width) -> Option<Vec<Step>> {
    let v3 = target.has(Avx2);
    Some(match primitive {
        Primitive::Fma(_) if v3 => vec![Fma],
        Primitive::Round(_, rounding) if v3 => vec![Round(rounding)],
        Primitive::Convert(conversion) => convert(target, conversion, width)?,
        Primitive::UnpackUnorm8 if v3 => vec![Cast(Float), Divide(255.0)],
        // cvtps2dq turns NaN into INT_MIN, which the two saturating packs turn into 0.
        Primitive::PackUnorm8 => vec![Multiply(255.0), AtMost(255.0), cvtps2dq(), Saturate(UChar)],
        Primitive::HalfRsqrt => vec![rsqrtps(v3, width)],
        Primitive::NativeRsqrt => vec![rsqrtps(v3, width), RefineRsqrt],
        Primitive::RoughRsqrt(scalar) if target.has(Avx512) => vec![vrsqrt14(scalar)],
        _ => return None,
    })
}

/// AVX-512's estimate of a reciprocal square root, whose relative error is below 2^-14.
fn vrsqrt14(scalar: Scalar) -> Step {
    let (suffix, mask) = if scalar == Float { ("ps", UShort) } else { ("pd", UChar) };
    let name = format!("llvm.x86.avx512.rsqrt14.{suffix}.512");
    Step::Native(Native {
        operands: vec![Zeros, Immediate(mask, mask.mask())],
        ..Native::new(name, 512 / scalar.bits() as usize, scalar)
    })
}

/// The estimate of a reciprocal square root. Its relative error is at most 1.5 2^-12, and its bits differ between
/// CPUs.
fn rsqrtps(v3: bool, width: Width) -> Step {
    Step::Native(if v3 && width > Width::Four {
        Native::new("llvm.x86.avx.rsqrt.ps.256", 8, Float)
    } else {
        Native::new("llvm.x86.sse.rsqrt.ps", 4, Float)
    })
}

fn convert(target: &Target, conversion: Conversion, width: Width) -> Option<Vec<Step>> {
    let Conversion { from, to, saturate, rounding } = conversion;
    let v3 = target.has(Avx2);
    Some(match (from, to, rounding) {
        // F16C.
        (Half, Float, _) | (Float, Half, Rte) if v3 => vec![Cast(to)],
        (Float, Half, _) if v3 => vec![vcvtps2ph(rounding, width)],
        (Half, ..) | (_, Half, _) => return None,

        // x86 has no saturating conversion, so those keep their clamps around the Round primitive.
        _ if saturate => return None,
        (_, _, Rtz) if !to.is_float() => vec![Cast(to)],
        _ if !to.is_float() && v3 => vec![Round(rounding), Cast(to)],
        (Float, Int, Rte) => vec![cvtps2dq()],

        (_, _, Rtz | Rtp | Rtn)
            if target.has(Avx512) && to.is_float() && from.precision() > to.precision() =>
        {
            vec![with_embedded_rounding(conversion)]
        }
        _ => return None,
    })
}

/// The two bits that MXCSR, vcvtps2ph and EVEX share.
fn rounding_control(rounding: Rounding) -> u64 {
    match rounding {
        Rte => 0,
        Rtn => 1,
        Rtp => 2,
        Rtz => 3,
    }
}

/// Rounds as MXCSR says, which is to nearest even.
fn cvtps2dq() -> Step {
    Step::Native(Native::new("llvm.x86.sse2.cvtps2dq", 4, Int))
}

fn vcvtps2ph(rounding: Rounding, width: Width) -> Step {
    let lanes = if width <= Width::Four { 4 } else { 8 };
    Step::Native(Native {
        returns: (UShort, 8),
        operands: vec![Immediate(UInt, rounding_control(rounding))],
        ..Native::new(format!("llvm.x86.vcvtps2ph.{}", 32 * lanes), lanes, Half)
    })
}

/// A conversion with a rounding mode in the instruction, which only the 512-bit forms take.
fn with_embedded_rounding(Conversion { from, to, rounding, .. }: Conversion) -> Step {
    const SUPPRESS_EXCEPTIONS: u64 = 8;
    let mode = Immediate(UInt, rounding_control(rounding) | SUPPRESS_EXCEPTIONS);
    let lanes = 512 / from.bits() as usize;
    let (name, operands) = if from == Double {
        ("mask.cvtpd2ps.512".into(), vec![Zeros, Immediate(UChar, 0xff), mode])
    } else {
        let sign = if from.is_signed() { 's' } else { 'u' };
        (format!("{sign}itofp.round.v{lanes}f{}.v{lanes}i{}", to.bits(), from.bits()), vec![mode])
    };
    Step::Native(Native { operands, ..Native::new(format!("llvm.x86.avx512.{name}"), lanes, to) })
}
