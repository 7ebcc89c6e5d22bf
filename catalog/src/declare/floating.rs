//! Math, common and geometric functions.

use super::{Declarations, declare};
use crate::Qualifier::Plain;
use crate::Scalar::{Float, Half, Int};
use crate::{Numeric, Scalar, Space, Width};

const UNARY: &str = "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erf erfc \
    exp exp2 exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt \
    tan tanh tanpi tgamma trunc";
const BINARY: &str =
    "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder";

pub(super) fn math(d: &mut Declarations) {
    for t in Numeric::all(&Scalar::FLOATS) {
        let int = t.with(Int);
        declare!(d, UNARY: t => t);
        declare!(d, BINARY: t, t => t);
        declare!(d, "fma mad": t, t, t => t);
        declare!(d, "ilogb": t => int);
        declare!(d, "ldexp pown rootn": t, int => t);
        declare!(d, "nan": t.with(t.scalar.unsigned()) => t);
        if t.width != Width::One {
            declare!(d, "fmax fmin": t, t.scalar => t);
            declare!(d, "ldexp": t, Int => t);
        }
        for space in Space::WRITABLE {
            declare!(d, "fract modf sincos": t, space.pointer(Plain, t) => t);
            declare!(d, "frexp lgamma_r": t, space.pointer(Plain, int) => t);
            declare!(d, "remquo": t, t, space.pointer(Plain, int) => t);
        }
    }
}

pub(super) fn fast_math(d: &mut Declarations) {
    for t in Numeric::all(&[Float]) {
        for tier in ["half", "native"] {
            for name in [
                "cos", "exp", "exp2", "exp10", "log", "log2", "log10", "recip", "rsqrt", "sin",
                "sqrt", "tan",
            ] {
                declare!(d, (format!("{tier}_{name}")): t => t);
            }
            declare!(d, (format!("{tier}_divide {tier}_powr")): t, t => t);
        }
    }
}

/// clforge's own correctly rounded forms. The math builtins that it leaves out are exact.
pub(super) fn correctly_rounded(d: &mut Declarations) {
    const EXACT: [&str; 7] = ["ceil", "fabs", "floor", "logb", "rint", "round", "trunc"];
    let unary = UNARY.split_ascii_whitespace().filter(|name| !EXACT.contains(name));
    let unary = String::from_iter(unary.map(|name| format!("cr_{name} ")));
    for t in Numeric::all(&[Half, Float]) {
        declare!(d, unary: t => t);
        declare!(d, "cr_atan2 cr_atan2pi cr_hypot cr_pow cr_powr": t, t => t);
        declare!(d, "cr_pown cr_rootn": t, t.with(Int) => t);
        for space in Space::WRITABLE {
            declare!(d, "cr_sincos": t, space.pointer(Plain, t) => t);
            declare!(d, "cr_lgamma_r": t, space.pointer(Plain, t.with(Int)) => t);
        }
    }
}

pub(super) fn common(d: &mut Declarations) {
    for t in Numeric::all(&Scalar::FLOATS) {
        declare!(d, "degrees radians sign": t => t);
        declare!(d, "max min step": t, t => t);
        declare!(d, "clamp mix smoothstep": t, t, t => t);
        if t.width != Width::One {
            let s = t.scalar;
            declare!(d, "max min": t, s => t);
            declare!(d, "step": s, t => t);
            declare!(d, "clamp": t, s, s => t);
            declare!(d, "mix": t, t, s => t);
            declare!(d, "smoothstep": s, s, t => t);
        }
    }
}

pub(super) fn geometric(d: &mut Declarations) {
    for t in Numeric::all(&Scalar::FLOATS).filter(|t| t.width <= Width::Four) {
        declare!(d, "length": t => t.scalar);
        declare!(d, "distance dot": t, t => t.scalar);
        declare!(d, "normalize": t => t);
        if t.width >= Width::Three {
            declare!(d, "cross": t, t => t);
        }
        if t.scalar == Float {
            declare!(d, "fast_length": t => Float);
            declare!(d, "fast_distance": t, t => Float);
            declare!(d, "fast_normalize": t => t);
        }
    }
}
