//! Compares a kernel's outputs with the values that a case file expects.

use approx::abs_diff_eq;
use clforge_catalog::Scalar;
use clforge_check::values::{show, unpack};
use clforge_oracle::float::Format;
use clforge_oracle::integer_value;

use crate::image;
use crate::value::{Array, Data, Spec, Tolerance, Value};

/// How to treat the expectations that piglit's own tester does not really check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Infinities, NaN and the sign of zero must match, and a tolerance without `ulp` is absolute.
    Strict,
    /// As in piglit: an expected infinity or NaN, or a tolerance without `ulp`, accepts any number, and the two zeros
    /// are equal.
    Lenient,
}

impl Tolerance {
    pub(crate) fn accepts(
        self,
        scalar: Scalar,
        got: u64,
        expected: u64,
        strictness: Strictness,
    ) -> bool {
        let amount = match self {
            Self::Steps(steps) => {
                return integer_value(scalar, got).abs_diff(integer_value(scalar, expected))
                    <= steps.into();
            }
            // Files use a huge tolerance for results that the specification leaves open.
            Self::Ulps(ulps) if ulps >= f64::from(scalar.precision().max(24)).exp2() => {
                return true;
            }
            Self::Ulps(amount) | Self::Absolute(amount) => amount,
        };
        let (format, lenient) = (Format::of(scalar), strictness == Strictness::Lenient);
        let (x, want) = (format.value(got), format.value(expected));
        if format.canonical(got) == format.canonical(expected) {
            return true;
        } else if x.is_nan() || !want.is_finite() || x == want {
            return lenient && !x.is_nan();
        }
        match self {
            Self::Ulps(_) => {
                // One ULP is the gap to the next number away from zero, or for the largest finite number the gap below
                // it.
                let magnitude = (expected & !format.sign()).min(format.infinity() - 2);
                (x - want).abs() <= amount * (format.value(magnitude + 1) - format.value(magnitude))
            }
            _ => (lenient && amount > 0.0) || abs_diff_eq!(x, want, epsilon = amount),
        }
    }
}

/// A line for each of the first values of an output that are not as expected.
pub(crate) fn mismatches(spec: &Spec, bytes: &[u8], strictness: Strictness) -> Vec<String> {
    const SHOWN: usize = 16;
    let (array, got) = match &spec.value {
        Value::Image(Array { data: Data::Any, .. }, _) => return Vec::new(),
        Value::Image(array, layout) => {
            (array, unpack(array.ty, &image::collect(layout, array.ty, bytes)))
        }
        Value::Buffer(array) => (array, unpack(array.ty, bytes)),
        _ => return Vec::new(),
    };
    let scalar = array.ty.scalar;
    let pairs = got.into_iter().zip(array.lanes()).enumerate();
    let mut wrong = pairs
        .filter(|&(_, (got, expected))| !spec.tolerance.accepts(scalar, got, expected, strictness));
    let describe = |(index, (got, expected))| {
        format!(
            "argument {}, value {index}: got {}, expected {}",
            spec.index,
            show(scalar, got),
            show(scalar, expected)
        )
    };
    let mut lines: Vec<_> = wrong.by_ref().take(SHOWN).map(describe).collect();
    lines.extend(
        Some(wrong.count())
            .filter(|&more| more > 0)
            .map(|more| format!("and {more} more in argument {}", spec.index)),
    );
    lines
}

#[cfg(test)]
mod tests {
    use super::Tolerance::*;
    use super::*;

    /// Whether the strict mode and the lenient mode each accept `got`.
    fn accepts(tolerance: Tolerance, got: f32, expected: f32) -> [bool; 2] {
        [Strictness::Strict, Strictness::Lenient].map(|mode| {
            tolerance.accepts(Scalar::Float, got.to_bits().into(), expected.to_bits().into(), mode)
        })
    }

    #[test]
    fn tolerances_are_exact() {
        assert_eq!(accepts(Ulps(2.0), 1.0 + 2.0 * f32::EPSILON, 1.0), [true; 2]);
        assert_eq!(accepts(Ulps(2.0), 1.0 + 3.0 * f32::EPSILON, 1.0), [false; 2]);
        assert_eq!(accepts(Ulps(1.0), 1.0, f32::MAX), [false; 2]);
        assert_eq!(accepts(Ulps(1.0), f32::NAN, 1.0), [false; 2]);
        assert_eq!(accepts(Ulps(0.0), -f32::NAN, f32::NAN), [true; 2]);
        assert_eq!(accepts(Ulps(16_777_216.0), f32::NAN, 1.0), [true; 2]);
        assert_eq!(accepts(Absolute(0.5), 1.5, 1.0), [true; 2]);
        assert!(Steps(2).accepts(Scalar::Char, 0xff, 1, Strictness::Strict));
        assert!(!Steps(2).accepts(Scalar::UChar, 0xff, 1, Strictness::Strict));
    }

    #[test]
    fn only_the_lenient_mode_has_piglits_holes() {
        assert_eq!(accepts(Ulps(4.0), 3.0, f32::INFINITY), [false, true]);
        assert_eq!(accepts(Ulps(4.0), f32::NEG_INFINITY, f32::INFINITY), [false, true]);
        assert_eq!(accepts(Ulps(4.0), 3.0, f32::NAN), [false, true]);
        assert_eq!(accepts(Ulps(4.0), -0.0, 0.0), [false, true]);
        assert_eq!(accepts(Absolute(1e-6), 1000.0, 1.0), [false, true]);
    }
}
