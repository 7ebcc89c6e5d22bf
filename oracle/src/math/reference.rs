//! An exact result, and the error of a computed one.

use clforge_catalog::Scalar;

use crate::ffi::Real;
use crate::float::Format;

/// The exponent of the gap between the numbers in (2^(binade-1), 2^binade]. So at a power of two the
/// smaller gap counts, as the specification says.
#[inline]
fn step_in_binade(format: Format, binade: i64) -> i64 {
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

/// An exact result: `origin + excess * unit`.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    format: Format,
    /// The bits of the correctly rounded result.
    pub rounded: u64,
    /// The bits of a result that is as right.
    other: Option<u64>,
    /// Whether the specification names this very result, and so allows no error.
    pub prescribed: bool,
    /// The nearest finite number.
    origin: f64,
    /// One ULP.
    unit: f64,
    excess: f64,
}

impl Reference {
    /// A NaN is always prescribed.
    pub(super) fn new(format: Format, exact: Real, prescribed: bool) -> Self {
        let rounded = format.nearest(if format == Format::of(Scalar::Double) {
            exact.to_f64()
        } else {
            exact.to_f64_odd()
        });
        let (nearest, largest) = (format.value(rounded), format.value(format.infinity() - 1));
        let origin = nearest.clamp(-largest, largest);
        let unit = step_in_binade(format, exact.binade().unwrap_or(i64::MIN));
        Self {
            format,
            rounded,
            other: None,
            prescribed: prescribed || nearest.is_nan(),
            origin,
            unit: power_of_two(unit),
            excess: exact.distance(origin, unit),
        }
    }

    pub(super) fn or(self, other: Option<u64>) -> Self {
        Self { other, ..self }
    }

    /// The exact result, as near as a double comes.
    pub fn value(&self) -> f64 {
        self.origin + self.excess * self.unit
    }

    /// The size of one ULP.
    pub fn unit(&self) -> f64 {
        self.unit
    }

    /// Whether `bits` is the correctly rounded result, or another that the specification allows as
    /// well. NaNs count as one.
    #[inline]
    pub fn is_rounded(&self, bits: u64) -> bool {
        let bits = self.format.canonical(bits);
        bits == self.rounded || Some(bits) == self.other
    }

    /// Whether `bits` is a zero whose sign is not that of the exact result.
    #[inline]
    pub fn is_zero_of_wrong_sign(&self, bits: u64) -> bool {
        bits & !self.format.sign() == 0 && (bits ^ self.rounded) & self.format.sign() != 0
    }

    /// How far `bits` is from the exact result.
    pub fn distance(&self, bits: u64) -> f64 {
        match self.format.value(bits) {
            got if got.is_finite() && self.value().is_finite() => {
                ((got - self.origin) - self.excess * self.unit).abs()
            }
            _ if self.is_rounded(bits) => 0.0,
            _ => f64::INFINITY,
        }
    }

    /// How far `bits` is from the exact result, in ULPs. Infinity stands for the power of two after
    /// the largest number, and is right for all that lies beyond.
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
        let steps = if got.is_infinite() {
            let largest = self.format.value(self.format.infinity() - 1).copysign(got);
            (largest - self.origin) / self.unit + got.signum()
        } else {
            (got - self.origin) / self.unit
        };
        (steps - self.excess).abs()
    }
}
