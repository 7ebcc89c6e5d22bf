//! How far two values are apart, and how far they may be.

use approx::{abs_diff_eq, relative_eq};
use clforge_catalog::Scalar;
use clforge_oracle::float::Format;
use clforge_oracle::integer_value;
use serde::{Deserialize, Serialize};

/// The differences that the user accepts. Two values agree if they meet any of these limits.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Tolerance {
    /// The largest absolute difference. It applies to integers and stored pixels too.
    pub absolute: Option<f64>,
    /// The largest difference as a fraction of the larger magnitude.
    pub relative: Option<f64>,
    /// The largest difference in ULPs, for floating-point types only.
    pub ulps: Option<u64>,
}

/// The distance between two values, in ULPs or for integers in units. The two zeros are one apart, and NaN is farthest
/// from everything.
pub(crate) fn steps(scalar: Scalar, [a, b]: [u64; 2]) -> u64 {
    let rank = |bits: u64| match scalar.is_float().then(|| Format::of(scalar).sign()) {
        Some(sign) if bits & sign != 0 => -1 - i128::from(bits & !sign),
        Some(_) => bits.into(),
        None => integer_value(scalar, bits),
    };
    let has_nan = scalar.is_float() && [a, b].iter().any(|&bits| Format::of(scalar).is_nan(bits));
    if has_nan && a != b { u64::MAX } else { rank(a).abs_diff(rank(b)) as u64 }
}

impl Tolerance {
    pub(crate) fn accepts(&self, scalar: Scalar, pair: [u64; 2]) -> bool {
        let distance = steps(scalar, pair);
        if distance == 0 {
            return true;
        }
        let [a, b] = pair.map(|bits| {
            if scalar.is_float() {
                Format::of(scalar).value(bits)
            } else {
                integer_value(scalar, bits) as f64
            }
        });
        // Two 64-bit integers may round to one double.
        let (gap, size) =
            (if scalar.is_float() { (a - b).abs() } else { distance as f64 }, a.abs().max(b.abs()));
        gap.is_finite()
            && (self.absolute.is_some_and(|epsilon| abs_diff_eq!(gap, 0.0, epsilon = epsilon))
                || self.relative.is_some_and(|share| match scalar.is_float() {
                    true => relative_eq!(a, b, epsilon = 0.0, max_relative = share),
                    false => gap <= share * size,
                })
                || self.ulps.is_some_and(|ulps| scalar.is_float() && distance <= ulps))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn accepts(tolerance: Tolerance, a: f32, b: f32) -> bool {
        tolerance.accepts(Scalar::Float, [a, b].map(|x| x.to_bits().into()))
    }

    #[test]
    fn each_tolerance_has_its_own_edge() {
        let none = Tolerance::default();
        assert!(accepts(none, f32::NAN, f32::NAN) && !accepts(none, 0.0, -0.0));
        let absolute = Tolerance { absolute: Some(0.5), ..none };
        assert!(accepts(absolute, 1.0, 1.5) && !accepts(absolute, 1.0, 1.51));
        let relative = Tolerance { relative: Some(0.25), ..none };
        assert!(accepts(relative, 400.0, 300.0) && !accepts(relative, 0.4, 0.29));
        let ulps = Tolerance { ulps: Some(2), ..none };
        assert!(
            accepts(ulps, 1.0, 1.0 - f32::EPSILON) && !accepts(ulps, 1.0, 1.0 + 3.0 * f32::EPSILON)
        );
        assert!(accepts(ulps, 0.0, -0.0) && !ulps.accepts(Scalar::Int, [1, 2]));
        assert!(
            absolute.accepts(Scalar::ULong, [7, 7])
                && !absolute.accepts(Scalar::ULong, [u64::MAX, u64::MAX - 1])
        );
    }

    #[test]
    fn no_tolerance_takes_a_number_for_an_infinity_or_a_nan() {
        let any = Tolerance { absolute: Some(f64::MAX), relative: Some(1e9), ulps: Some(u64::MAX) };
        assert!(accepts(any, f32::MAX, f32::MIN));
        assert!(!accepts(any, f32::MAX, f32::INFINITY) && !accepts(any, 1.0, f32::NAN));
    }
}
