//! The bounds that clforge holds its own library to.

use super::Bound::{self, Absolute, AtMost, CorrectlyRounded, Ulp, Undefined};
use super::Limit::{self, Fixed, Varies};
use super::specified::{half_angle, products, smooth, squares};
use super::{Call, extremes, power_of_two};
use crate::{Numeric, Scalar};

pub(super) fn limit(name: &str, ty: Numeric, specified: Limit) -> Limit {
    let is_half = ty.scalar == Scalar::Half;
    match name {
        _ if name.starts_with("native_") || name.starts_with("half_") => fast_tier(name),
        "lgamma" | "lgamma_r" if !is_half => Varies(
            "1 ULP, or epsilon / 32 absolute where x < 0 and the result is under 1/16",
            |call| {
                let near_a_zero = call.arguments[0] < 0.0 && call.exact.abs() < 1.0 / 16.0;
                if near_a_zero { Absolute(epsilon(call) / 32.0) } else { Ulp(1.0) }
            },
        ),
        "mad" if !is_half => Fixed(CorrectlyRounded),
        "clamp" | "max" | "min" | "sqrt" => Fixed(CorrectlyRounded),
        "mix" => Varies("3 epsilon max(x, y) absolute", |call| {
            let ((_, smallest, largest), size) = (
                extremes(call.ty.scalar),
                Call { arguments: &call.arguments[..2], ..*call }.largest(),
            );
            let defined = (0.0..=1.0).contains(&call.arguments[2]) && size <= largest / 2.0;
            if defined { Absolute((3.0 * epsilon(call) * size).max(smallest)) } else { Undefined }
        }),
        "smoothstep" => Varies("3 epsilon absolute", |call| smooth(call, 3.0 * epsilon(call))),
        "dot" => Varies("(2n - 1) max^2 epsilon absolute", |call| {
            products(call, 2.0 * call.lanes() - 1.0, epsilon(call))
        }),
        "cross" => Varies("3 max^2 epsilon absolute", |call| products(call, 3.0, epsilon(call))),
        "fast_length" | "fast_distance" => Varies("4 ULP", |call| squares(call.exact, 4.0)),
        "fast_normalize" => Varies("4 ULP", |call| squares(call.largest(), 4.0)),
        _ if matches!(specified, Fixed(CorrectlyRounded)) => specified,
        _ => Fixed(Ulp(if is_half { 0.51 } else { 1.0 })),
    }
}

fn epsilon(call: &Call) -> f64 {
    extremes(call.ty.scalar).0
}

/// The native_ bounds are the specification's relaxed ones, or tighter.
fn fast_tier(name: &str) -> Limit {
    fn growing(call: &Call, slope: f64) -> Bound {
        // Further out, the result is 0 or infinite.
        Ulp(3.0 + (slope * call.largest().min(150.0)).floor())
    }
    match name {
        "native_cos" | "native_sin" => {
            Varies("2^-22 absolute up to 2^8, and 2^-17 up to 2^16", |call| {
                if call.largest() <= power_of_two(8) {
                    Absolute(power_of_two(-22))
                } else if call.largest() <= power_of_two(16) {
                    Absolute(power_of_two(-17))
                } else {
                    AtMost(1.0)
                }
            })
        }
        "native_exp" => Varies("3 + floor(2 abs(x)) ULP", |call| growing(call, 2.0)),
        "native_exp10" => Varies("3 + floor(4 abs(x)) ULP", |call| growing(call, 4.0)),
        "native_exp2" => Fixed(Ulp(3.0)),
        "native_log" | "native_log2" | "native_log10" => {
            Varies("3 ULP, or 2^-22 absolute from 1/2 to 2", |call| {
                if (0.5..=2.0).contains(&call.arguments[0]) {
                    Absolute(power_of_two(-22))
                } else {
                    Ulp(3.0)
                }
            })
        }
        "native_powr" => Fixed(Ulp(1024.0)),
        "native_rsqrt" => Fixed(Ulp(6.0)),
        "half_cos" | "half_sin" => {
            Varies("8192 ULP up to 2^16", |call| half_angle(call, 8192.0, AtMost(1.0)))
        }
        _ if ["_divide", "_recip", "_sqrt"].iter().any(|end| name.ends_with(end)) => {
            Fixed(CorrectlyRounded)
        }
        _ => Fixed(Ulp(8192.0)),
    }
}
