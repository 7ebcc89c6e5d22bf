//! What the specification says of one lane of a result.

use clforge_catalog::{Bound, Scalar};

use super::expected::Expected;

/// What the specification says of one lane of a result.
#[derive(Clone, Debug)]
pub struct Assessment {
    /// The lane's type.
    pub scalar: Scalar,
    /// The bits of the value nearest to the exact result, if the specification defines one.
    pub right: Option<u64>,
    /// The error, if it has a meaning in ULPs.
    pub ulps: Option<f64>,
    /// The error bound of the specification. For an integer, correct rounding means the exact result.
    pub bound: Bound,
    /// How the lane violates the bound, if it does.
    pub breach: Option<String>,
}

impl Assessment {
    /// Assesses a result that must be exact. `missed` holds the expected bits if `bits` is wrong.
    pub(super) fn exact(scalar: Scalar, bits: u64, missed: Option<u64>) -> Self {
        let breach = missed.map(|_| "the result must be exact".into());
        Self {
            scalar,
            right: missed.or(Some(bits)),
            ulps: None,
            bound: Bound::CorrectlyRounded,
            breach,
        }
    }

    /// Assesses a result that the specification leaves open.
    pub(super) fn open(scalar: Scalar) -> Self {
        Self { scalar, right: None, ulps: None, bound: Bound::Undefined, breach: None }
    }

    pub(super) fn expecting(expected: Expected, scalar: Scalar, bits: u64) -> Self {
        match expected {
            Expected::Any => Self::open(scalar),
            _ => Self::exact(scalar, bits, expected.missed_by(bits)),
        }
    }
}
