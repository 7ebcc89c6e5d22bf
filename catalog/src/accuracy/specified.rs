//! The bounds of the specification's full profile.

use super::Bound::{self, Absolute, AtMost, CorrectlyRounded, Ulp, Unbounded, Undefined};
use super::Limit::{self, Fixed, Varies};
use super::{Call, extremes, power_of_two};
use crate::{Numeric, Scalar};

/// ULPs in half, float and double.
const ULPS: &[(&str, [f64; 3])] = &[
    ("cbrt degrees log1p radians", [2.0, 2.0, 2.0]),
    ("exp exp2 exp10 expm1 log log2 log10", [2.0, 3.0, 3.0]),
    ("acos acosh asin asinh cos cosh cospi hypot sin sincos sinh sinpi", [2.0, 4.0, 4.0]),
    ("acospi asinpi atan atanh atanpi tanh", [2.0, 5.0, 5.0]),
    ("atan2 atan2pi tanpi", [2.0, 6.0, 6.0]),
    ("erf erfc pow pown powr rootn tgamma", [4.0, 16.0, 16.0]),
    ("rsqrt", [1.0, 2.0, 2.0]),
    ("tan", [2.5, 5.0, 5.0]),
];

const EXACT: &str = "ceil copysign fabs fdim floor fma fmax fmin fmod fract frexp ilogb ldexp logb maxmag \
    minmag modf nan nextafter remainder remquo rint round sign step trunc";

pub(super) fn limit(name: &str, ty: Numeric) -> Option<Limit> {
    let column = Scalar::FLOATS.iter().position(|&float| float == ty.scalar)?;
    let lists = |names: &str| names.split(' ').any(|listed| listed == name);
    let n = ty.width.lanes() as f64;
    let ulps = |by_type: [f64; 3]| Fixed(Ulp(by_type[column]));
    Some(match name {
        _ if lists(EXACT) || name.starts_with("cr_") => Fixed(CorrectlyRounded),
        "sqrt" => Fixed([Ulp(1.5), Ulp(3.0), CorrectlyRounded][column]),
        "lgamma" | "lgamma_r" => Fixed(Unbounded),
        // The oracle knows both of the roundings that are right.
        "mad" => Fixed([Undefined, CorrectlyRounded, Undefined][column]),

        "half_cos" | "half_sin" => {
            Varies("8192 ULP up to 2^16", |call| half_angle(call, 8192.0, SINE))
        }
        "half_tan" => Varies("8192 ULP up to 2^16", |call| half_angle(call, 8192.0, Unbounded)),
        _ if name.starts_with("half_") => Fixed(Ulp(8192.0)),
        _ if name.starts_with("native_") => Fixed(Undefined),

        "clamp" => Varies("exact unless the limits are crossed", |call| {
            if call.arguments[1] > call.arguments[2] { Undefined } else { CorrectlyRounded }
        }),
        "max" | "min" => Varies("exact for finite arguments", |call| {
            if call.largest().is_finite() { CorrectlyRounded } else { Undefined }
        }),
        // The specification sets no range for the absolute bound. This is the conformance suite's.
        "mix" if ty.scalar == Scalar::Float => Varies("10^-3 absolute", |call| {
            if call.largest() <= 1.0 && call.arguments[2] >= 0.0 {
                Absolute(1e-3)
            } else {
                Undefined
            }
        }),
        "smoothstep" if ty.scalar == Scalar::Float => {
            Varies("10^-5 absolute", |call| smooth(call, 1e-5))
        }
        "mix" | "smoothstep" => Fixed(Undefined),

        "length" => ulps([0.25 + n / 2.0, 2.75 + n / 2.0, 5.5 + n]),
        "distance" => ulps([2.0 * n, 2.5 + 2.0 * n, 5.5 + 2.0 * n]),
        "normalize" => ulps([1.0 + n, 2.0 + n, 4.5 + n]),
        "dot" => Varies("(2n - 1) max^2 epsilon", |call| {
            products(call, 2.0 * call.lanes() - 1.0, coarse_epsilon(call))
        }),
        "cross" => Varies("3 max^2 epsilon", |call| products(call, 3.0, coarse_epsilon(call))),
        "fast_length" => {
            Varies("8191.5 + n ULP", |call| squares(call.exact, 8191.5 + call.lanes()))
        }
        "fast_distance" => {
            Varies("8191.5 + 2n ULP", |call| squares(call.exact, 8191.5 + 2.0 * call.lanes()))
        }
        "fast_normalize" => {
            Varies("8192 + n ULP", |call| squares(call.largest(), 8192.0 + call.lanes()))
        }

        _ => ulps(ULPS.iter().find(|(names, _)| lists(names))?.1),
    })
}

/// What the conformance suite asks of the sine of a large number.
const SINE: Bound = AtMost(1.0 + 8192.0 * power_of_two(-24));

pub(super) fn half_angle(call: &Call, ulps: f64, beyond: Bound) -> Bound {
    if call.largest() <= power_of_two(16) { Ulp(ulps) } else { beyond }
}

/// The bound for edges in order, and differences that do not overflow.
pub(super) fn smooth(call: &Call, tolerance: f64) -> Bound {
    let defined =
        call.arguments[0] < call.arguments[1] && call.largest() <= extremes(call.ty.scalar).2 / 2.0;
    if defined { Absolute(tolerance) } else { Undefined }
}

/// The specification has float's epsilon for double too.
fn coarse_epsilon(call: &Call) -> f64 {
    extremes(call.ty.scalar).0.max(f32::EPSILON.into())
}

/// The bound for a sum of products that does not overflow. Each of its roundings may underflow.
pub(super) fn products(call: &Call, roundings: f64, epsilon: f64) -> Bound {
    let ((_, smallest, largest), square) =
        (extremes(call.ty.scalar), call.largest() * call.largest());
    if square * call.lanes() < largest {
        Absolute(roundings * (square * epsilon).max(smallest))
    } else {
        Undefined
    }
}

/// The bound for a sum of squares of floats that neither overflows nor underflows. `size` is near its root.
pub(super) fn squares(size: f64, ulps: f64) -> Bound {
    if size == 0.0 || (power_of_two(-62)..power_of_two(63)).contains(&size) {
        Ulp(ulps)
    } else {
        Undefined
    }
}
