//! How far a math builtin may be from the exact result.

use std::fmt;

use crate::Scalar;

/// A limit on the error of a result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// The exact result, rounded to nearest even.
    CorrectlyRounded,
    /// At most this many units in the last place.
    Ulp(f64),
}

use Bound::{CorrectlyRounded, Ulp};

/// The full profile's bounds in half, float and double.
const SPECIFIED: &[(&[&str], [Bound; 3])] = &[
    (
        &["acosh", "asinh", "cos", "cosh", "cospi", "sin", "sinh", "sinpi"],
        [Ulp(2.0), Ulp(4.0), Ulp(4.0)],
    ),
    (&["atanh", "tanh"], [Ulp(2.0), Ulp(5.0), Ulp(5.0)]),
    (&["log1p"], [Ulp(2.0); 3]),
    (&["rsqrt"], [Ulp(1.0), Ulp(2.0), Ulp(2.0)]),
    (&["tan"], [Ulp(2.5), Ulp(5.0), Ulp(5.0)]),
    (&["tanpi"], [Ulp(2.0), Ulp(6.0), Ulp(6.0)]),
    (&["exp", "exp2", "exp10", "expm1", "log", "log2", "log10"], [Ulp(2.0), Ulp(3.0), Ulp(3.0)]),
    (&["ceil", "floor", "rint", "round", "trunc"], [CorrectlyRounded; 3]),
    (&["copysign", "fabs", "logb", "nextafter"], [CorrectlyRounded; 3]),
    (&["fdim", "fma", "fmax", "fmin", "maxmag", "minmag"], [CorrectlyRounded; 3]),
    (&["pow", "powr"], [Ulp(4.0), Ulp(16.0), Ulp(16.0)]),
    (&["sqrt"], [Ulp(1.5), Ulp(3.0), CorrectlyRounded]),
];

impl Bound {
    /// What the specification requires of every implementation.
    pub fn specified(builtin: &str, scalar: Scalar) -> Option<Self> {
        let (_, bounds) = SPECIFIED.iter().find(|(names, _)| names.contains(&builtin))?;
        Some(bounds[Scalar::FLOATS.iter().position(|&float| float == scalar)?])
    }

    /// What clforge promises of its own library.
    pub fn promised(builtin: &str, scalar: Scalar) -> Option<Self> {
        Some(match Self::specified(builtin, scalar)? {
            Ulp(_) if builtin != "sqrt" => Ulp(if scalar == Scalar::Half { 0.51 } else { 1.0 }),
            _ => CorrectlyRounded,
        })
    }
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            CorrectlyRounded => f.write_str("correct rounding"),
            Ulp(ulps) => write!(f, "{ulps} ULP"),
        }
    }
}
