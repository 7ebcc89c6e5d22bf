//! An exact result, and the error of a computed one.

use clforge_catalog::Scalar;

use crate::ffi::Real;
use crate::float::Format;

/// The exponent of the ULP of the numbers in (2^(binade-1), 2^binade]. A power of two thus has the
/// smaller of its two gaps as its ULP, as the specification says.
#[inline]
fn ulp_exponent(format: Format, binade: i64) -> i64 {
    let top = binade.saturating_sub(1).min(format.max_exponent().into());
    top.saturating_sub(format.mantissa_bits().into()).max(format.min_step().into())
}

#[inline]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(if exponent < -1022 {
        1 << (exponent + 1074)
    } else {
        ((exponent + 1023) as u64) << 52
    })
}

/// An exact result, held as `nearest_finite + offset * unit`.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    format: Format,
    /// The bits of the correctly rounded result.
    pub rounded: u64,
    /// The bits of a second result that the specification allows.
    alternative: Option<u64>,
    /// Whether the specification prescribes this very result, and so allows no error.
    pub prescribed: bool,
    /// The finite number of the format that is nearest to the exact result.
    nearest_finite: f64,
    /// The size of one ULP.
    unit: f64,
    /// The exact result minus `nearest_finite`, in ULPs.
    offset: f64,
}

impl Reference {
    /// Rounds `exact` to `format`. A NaN result is always prescribed.
    pub(super) fn new(format: Format, exact: Real, prescribed: bool) -> Self {
        let rounded = format.nearest(if format == Format::of(Scalar::Double) {
            exact.to_f64()
        } else {
            exact.to_f64_odd()
        });
        let (nearest, largest) = (format.value(rounded), format.value(format.infinity() - 1));
        let nearest_finite = nearest.clamp(-largest, largest);
        let unit = ulp_exponent(format, exact.binade().unwrap_or(i64::MIN));
        Self {
            format,
            rounded,
            alternative: None,
            prescribed: prescribed || nearest.is_nan(),
            nearest_finite,
            unit: power_of_two(unit),
            offset: exact.distance(nearest_finite, unit),
        }
    }

    pub(super) fn with_alternative(self, alternative: Option<u64>) -> Self {
        Self { alternative, ..self }
    }

    /// The exact result, rounded to double.
    pub fn value(&self) -> f64 {
        self.nearest_finite + self.offset * self.unit
    }

    /// The size of one ULP.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// Whether `bits` is the correctly rounded result, or another that the specification allows as
    /// well. All NaNs count as equal.
    #[inline]
    pub fn is_rounded(&self, bits: u64) -> bool {
        let bits = self.format.canonical(bits);
        bits == self.rounded || Some(bits) == self.alternative
    }

    /// Whether `bits` is a zero whose sign is not that of the exact result.
    #[inline]
    pub fn is_zero_of_wrong_sign(&self, bits: u64) -> bool {
        bits & !self.format.sign() == 0 && (bits ^ self.rounded) & self.format.sign() != 0
    }

    /// The absolute error of `bits`.
    pub fn distance(&self, bits: u64) -> f64 {
        match self.format.value(bits) {
            got if got.is_finite() && self.value().is_finite() => {
                ((got - self.nearest_finite) - self.offset * self.unit).abs()
            }
            _ if self.is_rounded(bits) => 0.0,
            _ => f64::INFINITY,
        }
    }

    /// The error of `bits` in ULPs. An infinity stands for the power of two after the largest
    /// number, and has no error if the exact result lies beyond that.
    #[inline]
    pub fn error(&self, bits: u64) -> f64 {
        let (got, rounded) = (self.format.value(bits), self.format.value(self.rounded));
        if self.is_rounded(bits) && self.format.canonical(bits) != self.rounded {
            return 0.0;
        }
        if got.is_nan() || !rounded.is_finite() {
            if self.is_rounded(bits) {
                return 0.0;
            } else if got.is_nan() || rounded.is_nan() || self.prescribed {
                return f64::INFINITY;
            }
        }
        let ulps = if got.is_infinite() {
            let largest = self.format.value(self.format.infinity() - 1).copysign(got);
            (largest - self.nearest_finite) / self.unit + got.signum()
        } else {
            (got - self.nearest_finite) / self.unit
        };
        (ulps - self.offset).abs()
    }
}
