//! The `convert_` builtins.

use clforge_catalog::{Conversion, Scalar};

use crate::float::{Finite, Format};

/// Converts the value with these bits, and returns the bits of the result. Returns `None` where the
/// result is implementation-defined: for a floating-point number outside the range of an integer
/// type, without `_sat`.
pub fn convert(conversion: Conversion, bits: u64) -> Option<u64> {
    let Conversion { from, to, saturate, rounding } = conversion;
    let integer = match (from.is_float(), to.is_float()) {
        (true, true) => return Some(Format::of(from).convert(bits, Format::of(to), rounding)),
        (false, true) => {
            let n = integer_value(from, bits);
            let x = Finite { negative: n < 0, mantissa: n.unsigned_abs() as u64, exponent: 0 };
            return Some(Format::of(to).round(x, rounding));
        }
        (false, false) => integer_value(from, bits),
        (true, false) => {
            let format = Format::of(from);
            if format.is_nan(bits) {
                return saturate.then_some(0);
            }
            let magnitude =
                format.finite(bits).map_or(i128::MAX, |x| x.round_to_multiple(0, rounding) as i128);
            if bits & format.sign() == 0 { magnitude } else { -magnitude }
        }
    };
    let (min, max) = crate::integer::range(to);
    let clamped = integer.clamp(min, max);
    let result = if saturate { clamped } else { integer };
    (clamped == result || !from.is_float()).then_some(result as u64 & to.mask())
}

/// The value of an integer of type `scalar` that has these bits.
pub fn integer_value(scalar: Scalar, bits: u64) -> i128 {
    let negative = scalar.is_signed() && bits >> (scalar.bits() - 1) == 1;
    i128::from(bits) - (i128::from(negative) << scalar.bits())
}
