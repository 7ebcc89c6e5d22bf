//! What build options let a device do that the specification otherwise forbids.

use clforge_catalog::Scalar;
use clforge_oracle::float::Format;

use crate::findings::{Comparison, Pair, Verdict};

const MAD: &str = "-cl-mad-enable";
const UNSAFE: &str = "-cl-unsafe-math-optimizations";
const FAST: &str = "-cl-fast-relaxed-math";
const FINITE: &str = "-cl-finite-math-only";
const UNSIGNED_ZEROS: &str = "-cl-no-signed-zeros";
const FLUSHING: &str = "-cl-denorms-are-zero";

/// Whether a build option lets a compiler change the results of arithmetic.
pub(crate) fn is_relaxing(option: &str) -> bool {
    [MAD, UNSAFE, FAST, FINITE, UNSIGNED_ZEROS, FLUSHING].contains(&option)
}

/// What a program's options allow.
#[derive(Clone, Copy, Default)]
pub(crate) struct Relaxations {
    /// Whether there is any relaxing option.
    pub(crate) is_relaxed: bool,
    /// Whether subnormal numbers may be flushed to zero.
    pub(crate) flushes: bool,
    assumes_finite: bool,
    ignores_zero_signs: bool,
}

impl Relaxations {
    pub(crate) fn of(options: &[String]) -> Self {
        let has = |names: &[&str]| options.iter().any(|option| names.contains(&option.as_str()));
        Self {
            is_relaxed: options.iter().any(|option| is_relaxing(option)),
            flushes: has(&[FLUSHING, UNSAFE, FAST]),
            assumes_finite: has(&[FINITE, FAST]),
            ignores_zero_signs: has(&[UNSIGNED_ZEROS, UNSAFE, FAST]),
        }
    }

    /// Whether the options let a step give any result when this value is one of its operands or its correct result.
    pub(crate) fn frees(self, scalar: Scalar, bits: u64) -> bool {
        scalar.is_float() && {
            let format = Format::of(scalar);
            (self.assumes_finite && !format.value(bits).is_finite())
                || (self.ignores_zero_signs && bits == format.sign())
        }
    }
}

/// Whether the pair's differences are allowed only because of relaxing options.
pub(crate) fn is_excused(pair: &Pair) -> bool {
    pair.verdict == Verdict::Allowed && pair.accounted_for < pair.followed
}

/// Marks differences as unexplained unless they go away in `strict`, the same comparison without the relaxing options.
/// Those options excuse only the differences that they cause.
pub(crate) fn hold_to(comparison: &mut Comparison, strict: &Comparison) {
    for pair in comparison.pairs.iter_mut().filter(|pair| is_excused(pair)) {
        let mut same = strict.pairs.iter().filter(|other| other.devices == pair.devices);
        if same.next().is_none_or(|other| other.accounted_for < other.followed) {
            (pair.verdict, comparison.verdict) =
                (Verdict::Unexplained, comparison.verdict.max(Verdict::Unexplained));
        } else {
            pair.suspects = vec![
                "the relaxing build options: without them and without contraction, no value is unexplained".into(),
            ];
        }
    }
}
