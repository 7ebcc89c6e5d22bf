//! The binary operations of atomics, reductions and scans, selected by the word in a builtin's
//! name, such as `add`.

use clforge_catalog::Scalar;

use crate::float::Format;
use crate::integer::range;
use crate::integer_value;

/// Applies `operation` to the values with the bits `a` and `b`, or returns `None` if the type has
/// no such operation. A minimum or a maximum ignores a NaN, and orders -0 before +0.
pub fn combine(operation: &str, scalar: Scalar, a: u64, b: u64) -> Option<u64> {
    if scalar.is_float() {
        let format = Format::of(scalar);
        let (x, y) = (format.value(a), format.value(b));
        let numbers = [x, y].into_iter().filter(|x| !x.is_nan());
        return Some(format.nearest(match operation {
            "add" => x + y,
            "sub" => x - y,
            "mul" => x * y,
            "min" => numbers.min_by(f64::total_cmp).unwrap_or(x),
            "max" => numbers.max_by(f64::total_cmp).unwrap_or(x),
            _ => return None,
        }));
    }
    let (x, y) = (integer_value(scalar, a), integer_value(scalar, b));
    let value = match operation {
        "add" => x + y,
        "sub" => x - y,
        "mul" => x.wrapping_mul(y),
        "min" => x.min(y),
        "max" => x.max(y),
        "and" => x & y,
        "or" => x | y,
        "xor" => x ^ y,
        _ => return None,
    };
    Some(value as u64 & scalar.mask())
}

/// The identity element of `operation`, which an exclusive scan gives its first work-item.
pub(crate) fn identity(operation: &str, scalar: Scalar) -> u64 {
    if scalar.is_float() {
        return Format::of(scalar).nearest(match operation {
            "min" => f64::INFINITY,
            "max" => f64::NEG_INFINITY,
            _ => f64::from(operation == "mul"),
        });
    }
    let value = match operation {
        "min" => range(scalar).1,
        "max" => range(scalar).0,
        "and" => -1,
        _ => i128::from(operation == "mul"),
    };
    value as u64 & scalar.mask()
}
