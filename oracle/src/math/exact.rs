//! The builtins whose exact results need no more than double arithmetic.

use clforge_catalog::Scalar;

use crate::float::Format;

/// Computes a result in double, which the caller rounds to the format. Double has more than twice
/// the precision of float, so rounding a sum first to double and then to float is harmless.
pub(super) type Rule = fn(Format, &[f64]) -> f64;

/// Checks an int result, of which the specification may allow several. Given the arguments and a
/// result, it returns that result if it is allowed, and otherwise one that is.
pub(super) type IntegerRule = fn(&[f64], i32) -> i32;

pub(super) fn rule(name: &str) -> Option<Rule> {
    Some(match name {
        "ceil" => |_, x| libm::ceil(x[0]),
        "floor" => |_, x| libm::floor(x[0]),
        "rint" => |_, x| libm::rint(x[0]),
        "round" => |_, x| libm::round(x[0]),
        "trunc" => |_, x| libm::trunc(x[0]),
        "fract" => fract,
        "modf" => {
            |_, x| if x[0].is_infinite() { 0.0 } else { x[0] - libm::trunc(x[0]) }.copysign(x[0])
        }

        "copysign" => |_, x| x[0].copysign(x[1]),
        "fabs" => |_, x| x[0].abs(),
        "frexp" => |_, x| libm::frexp(x[0]).0,
        "logb" => |_, x| match x[0].abs() {
            0.0 => f64::NEG_INFINITY,
            a if a.is_finite() => libm::ilogb(a).into(),
            a => a,
        },
        "nan" => |_, _| f64::NAN,
        "nextafter" => nextafter,

        "fdim" => |_, x| if x[0] <= x[1] { 0.0 } else { x[0] - x[1] },
        "fmod" => |_, x| libm::fmod(x[0], x[1]),
        "remainder" => |_, x| libm::remainder(x[0], x[1]),

        "fmax" => |_, x| greatest(x[0], x[1], |x| (0.0, x)),
        "fmin" => |_, x| greatest(x[0], x[1], |x| (0.0, -x)),
        "maxmag" => |_, x| greatest(x[0], x[1], |x| (x.abs(), x)),
        "minmag" => |_, x| greatest(x[0], x[1], |x| (-x.abs(), -x)),
        "clamp" => |_, x| greatest(greatest(x[0], x[1], |x| (0.0, x)), x[2], |x| (0.0, -x)),
        "max" => |_, x| if x[0] < x[1] { x[1] } else { x[0] },
        "min" => |_, x| if x[1] < x[0] { x[1] } else { x[0] },
        "sign" => |_, x| match x[0] {
            0.0 => x[0],
            x if x.is_nan() => 0.0,
            x => x.signum(),
        },
        "step" => |_, x| if x[1] < x[0] { 0.0 } else { 1.0 },
        _ => return None,
    })
}

pub(super) fn integer_rule(name: &str) -> Option<IntegerRule> {
    Some(match name {
        "frexp's exponent" => |x, _| libm::frexp(x[0]).1,
        // Clang's header has FP_ILOGB0 as INT_MIN and FP_ILOGBNAN as INT_MAX.
        "ilogb" => |x, _| match x[0] {
            0.0 => i32::MIN,
            x if x.is_finite() => libm::ilogb(x),
            _ => i32::MAX,
        },
        "gamma's sign" => |x, got| match x[0] {
            x if x.is_nan() || x == f64::NEG_INFINITY => got,
            x if x > 0.0 => 1,
            x if x == libm::floor(x) => 0,
            x if libm::floor(x) % 2.0 == 0.0 => 1,
            _ => -1,
        },
        "remquo's quotient" => |x, got| {
            let (remainder, quotient) = libm::remquo(x[0], x[1]);
            let negative = x[0].is_sign_negative() != x[1].is_sign_negative();
            // The sign and seven low bits are prescribed, and there may be more.
            let same_bits = got.unsigned_abs() % 128 == quotient.unsigned_abs() % 128;
            let is_right = !remainder.is_nan() && same_bits && (got == 0 || (got < 0) == negative);
            if is_right { got } else { quotient % 128 }
        },
        _ => return None,
    })
}

/// The bits of a second result that the specification allows beside the correctly rounded one, if
/// there is any.
pub(super) fn alternative(name: &str, format: Format, x: &[f64]) -> Option<u64> {
    match name {
        // Implementations may return either zero when they are given both.
        "clamp" | "fmax" | "fmin" | "max" | "min" | "maxmag" | "minmag" => {
            let has = |zero: f64| x.iter().any(|x| x.to_bits() == zero.to_bits());
            let result = rule(name)?(format, x);
            (result == 0.0 && has(0.0) && has(-0.0)).then(|| format.nearest(-result))
        }
        // mad may round its product before the addition.
        "mad" if format != Format::of(Scalar::Half) => {
            Some(format.nearest(format.value(format.nearest(x[0] * x[1])) + x[2]))
        }
        _ => None,
    }
}

/// The argument with the greater key, or the first in a tie. A NaN is ignored.
fn greatest(x: f64, y: f64, key: fn(f64) -> (f64, f64)) -> f64 {
    if x.is_nan() || (!y.is_nan() && key(y) > key(x)) { y } else { x }
}

fn fract(format: Format, x: &[f64]) -> f64 {
    let under_one = 1.0 - 0.5 / (1_u64 << format.mantissa_bits()) as f64;
    match x[0] {
        x if x == 0.0 || x.is_infinite() => 0_f64.copysign(x),
        x if x - libm::floor(x) > under_one => under_one,
        x => x - libm::floor(x),
    }
}

fn nextafter(format: Format, x: &[f64]) -> f64 {
    match (x[0], x[1]) {
        (x, y) if x.is_nan() || y.is_nan() => f64::NAN,
        (x, y) if x == y => y,
        (0.0, y) => format.value(1).copysign(y),
        // The bits of a number rise with its magnitude.
        (x, y) if (y > x) == (x > 0.0) => format.value(format.nearest(x) + 1),
        (x, _) => format.value(format.nearest(x) - 1),
    }
}
