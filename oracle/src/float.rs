//! Half, float and double as IEEE 754 formats, with rounding done in integer arithmetic.

use std::ffi::CString;

use clforge_catalog::{Rounding, Scalar};

use crate::ffi::Real;

/// The double nearest to a C hexadecimal literal, whose exponent may be missing.
pub fn parse_hexadecimal(text: &str) -> Option<f64> {
    Some(Real::from_hexadecimal(&CString::new(text).ok()?)?.to_f64())
}

/// A finite number, exactly: ±mantissa 2^exponent.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Finite {
    pub(crate) negative: bool,
    pub(crate) mantissa: u64,
    pub(crate) exponent: i32,
}

impl Finite {
    /// Rounds the number to a multiple of 2^step, and returns the magnitude of that multiple
    /// divided by 2^step. The result saturates far beyond 64 bits.
    pub(crate) fn round_to_multiple(self, step: i32, rounding: Rounding) -> u128 {
        let mantissa = u128::from(self.mantissa);
        if self.exponent >= step {
            return if mantissa == 0 {
                0
            } else if self.exponent - step > 63 {
                1 << 126
            } else {
                mantissa << (self.exponent - step)
            };
        }
        let dropped = (step - self.exponent).min(100);
        let (truncated, remainder, half) =
            (mantissa >> dropped, mantissa & ((1 << dropped) - 1), 1 << (dropped - 1));
        let away = match rounding {
            Rounding::Rte => remainder > half || (remainder == half && truncated % 2 == 1),
            Rounding::Rtz => false,
            Rounding::Rtp => remainder != 0 && !self.negative,
            Rounding::Rtn => remainder != 0 && self.negative,
        };
        truncated + u128::from(away)
    }
}

/// An IEEE 754 binary format.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Format(Scalar);

impl Format {
    /// The format of half, float or double.
    #[inline]
    pub const fn of(scalar: Scalar) -> Self {
        assert!(scalar.is_float());
        Self(scalar)
    }

    /// The width of the mantissa field, which excludes the hidden bit.
    #[inline]
    pub const fn mantissa_bits(self) -> u32 {
        self.0.precision() - 1
    }

    /// The exponent of the largest binade.
    #[inline]
    pub const fn max_exponent(self) -> i32 {
        (1 << (self.0.bits() - self.0.precision() - 1)) - 1
    }

    /// The exponent of the smallest subnormal number, which is the smallest ULP.
    #[inline]
    pub const fn min_step(self) -> i32 {
        1 - self.max_exponent() - self.mantissa_bits() as i32
    }

    /// The sign bit.
    #[inline]
    pub const fn sign(self) -> u64 {
        1 << (self.0.bits() - 1)
    }

    /// The bits of positive infinity.
    #[inline]
    pub const fn infinity(self) -> u64 {
        self.sign() - (1 << self.mantissa_bits())
    }

    /// The bits of the quiet NaN with no payload.
    #[inline]
    pub const fn nan(self) -> u64 {
        self.infinity() | 1 << (self.mantissa_bits() - 1)
    }

    /// Whether the bits are any NaN.
    #[inline]
    pub const fn is_nan(self, bits: u64) -> bool {
        bits & !self.sign() > self.infinity()
    }

    /// Returns the bits unchanged, except that every NaN becomes [`Self::nan`].
    #[inline]
    pub const fn canonical(self, bits: u64) -> u64 {
        if self.is_nan(bits) { self.nan() } else { bits }
    }

    /// Decodes the bits, or returns `None` for an infinity or a NaN.
    pub(crate) fn finite(self, bits: u64) -> Option<Finite> {
        let magnitude = bits & !self.sign();
        let binades = (magnitude >> self.mantissa_bits()).saturating_sub(1);
        (magnitude < self.infinity()).then(|| Finite {
            negative: bits != magnitude,
            mantissa: magnitude - (binades << self.mantissa_bits()),
            exponent: self.min_step() + binades as i32,
        })
    }

    /// Rounds `x` to this format, and returns the bits.
    pub(crate) fn round(self, x: Finite, rounding: Rounding) -> u64 {
        let sign = if x.negative { self.sign() } else { 0 };
        let Some(top) = x.mantissa.checked_ilog2() else { return sign };
        let step = (x.exponent + top as i32 - self.mantissa_bits() as i32).max(self.min_step());
        // The hidden bit, and any carry out of the mantissa, add to the exponent field.
        let magnitude = (((step - self.min_step()) as u128) << self.mantissa_bits())
            + x.round_to_multiple(step, rounding);
        let overflows_to_largest = rounding == Rounding::Rtz
            || rounding == if x.negative { Rounding::Rtp } else { Rounding::Rtn };
        sign | magnitude.min((self.infinity() - u64::from(overflows_to_largest)).into()) as u64
    }

    /// Converts the value with these bits to the format `to`, with a single rounding.
    pub fn convert(self, bits: u64, to: Self, rounding: Rounding) -> u64 {
        match self.finite(bits) {
            Some(x) => to.round(x, rounding),
            None if self.is_nan(bits) => to.nan(),
            None => to.infinity() | if bits & self.sign() == 0 { 0 } else { to.sign() },
        }
    }

    /// The value that the bits encode, which a double always holds exactly.
    #[inline]
    pub fn value(self, bits: u64) -> f64 {
        match self.0 {
            Scalar::Double => f64::from_bits(bits),
            Scalar::Float => f32::from_bits(bits as u32).into(),
            _ => half::f16::from_bits(bits as u16).to_f64_const(),
        }
    }

    /// Rounds `value` to nearest even in this format, and returns the bits.
    pub fn nearest(self, value: f64) -> u64 {
        Self(Scalar::Double).convert(value.to_bits(), self, Rounding::Rte)
    }

    /// The value as a C hexadecimal literal, such as `-0x1.8p+3`.
    pub fn hexadecimal(self, bits: u64) -> String {
        let sign = if bits & self.sign() == 0 { "" } else { "-" };
        let Some(x) = self.finite(bits) else {
            return if self.is_nan(bits) { "nan".into() } else { format!("{sign}inf") };
        };
        let Some(top) = x.mantissa.checked_ilog2() else { return format!("{sign}0x0p+0") };
        let fraction = format!(".{:016x}", x.mantissa << (63 - top) << 1);
        format!(
            "{sign}0x1{}p{:+}",
            fraction.trim_end_matches('0').trim_end_matches('.'),
            x.exponent + top as i32
        )
    }
}
