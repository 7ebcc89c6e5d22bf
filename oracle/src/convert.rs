//! The `convert_` builtins.

use clforge_catalog::{Conversion, Scalar};

use crate::float::{Finite, Format};

/// The bits of the result, or `None` where the specification leaves it to the implementation: a
/// floating-point number out of an integer type's range, without `_sat`.
pub fn convert(conversion: Conversion, bits: u64) -> Option<u64> {
    let Conversion { from, to, saturate, rounding } = conversion;
    let whole = match (from.is_float(), to.is_float()) {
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
            let magnitude = format.finite(bits).map_or(i128::MAX, |x| x.steps(0, rounding) as i128);
            if bits & format.sign() == 0 { magnitude } else { -magnitude }
        }
    };
    let (min, max) = crate::integer::range(to);
    let fitted = whole.clamp(min, max);
    let result = if saturate { fitted } else { whole };
    (fitted == result || !from.is_float()).then_some(result as u64 & to.mask())
}

/// The value of an integer's bits.
pub fn integer_value(scalar: Scalar, bits: u64) -> i128 {
    let negative = scalar.is_signed() && bits >> (scalar.bits() - 1) == 1;
    i128::from(bits) - (i128::from(negative) << scalar.bits())
}
