//! Ceilings, which limit the error and the number of wrong results of a known failure.

use serde::{Deserialize, Serialize};

use crate::report::outcome::Failure;
use crate::values::show_ulps;

/// The size of one overload's failure, or the limit on that size. An empty ceiling allows no failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Ceiling {
    /// The largest error, for the kind `error`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<f64>,
    /// The number of wrong results. If this is `None` and `error` is set, any number is allowed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub wrong: Option<Count>,
}

/// How many results were wrong, and on which inputs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Count {
    /// The number of wrong results.
    pub count: u64,
    /// The total number of results.
    pub of: u64,
    /// The seed of the inputs.
    pub seed: u64,
}

impl Count {
    /// The largest number of wrong results on the inputs of `other` that does not count as growth.
    fn allowance(self, other: Self) -> f64 {
        if (self.of, self.seed) == (other.of, other.seed) {
            return self.count as f64;
        }
        // Different samples hit a bug more or less often by chance. The special values are the same in every run, so
        // fewer samples need not give fewer failures.
        let growth = (other.of as f64 / self.of.max(1) as f64).max(1.0);
        (2.0 * self.count as f64 + 16.0) * growth
    }
}

impl Ceiling {
    /// The size of a failure, where `count` of the `results` are wrong in that way. It is `None` for a failure that has
    /// no size, such as a crash.
    pub(crate) fn of(failure: &Failure, count: u64, results: u64) -> Option<Self> {
        let wrong = (count > 0).then_some(Count { count, of: results, seed: failure.seed });
        Some(Self { error: failure.error, wrong }).filter(|size| *size != Self::default())
    }

    /// Describes how a failure of this `size` exceeds the ceiling, if it does.
    pub(crate) fn exceeded_by(self, size: Self) -> Option<String> {
        let limit = self.error.unwrap_or(0.0);
        if let Some(error) = size.error.filter(|&error| error > limit) {
            let show =
                |error: f64| if error < 0.01 { format!("{error:.3e}") } else { show_ulps(error) };
            return Some(format!("its error has grown from {} to {}", show(limit), show(error)));
        }
        let now = size.wrong?;
        let before = match (self.wrong, self.error) {
            (None, Some(_)) if size.error.is_some() => return None,
            (wrong, _) => wrong.unwrap_or(Count { count: 0, ..now }),
        };
        (now.count as f64 > before.allowance(now)).then(|| {
            format!(
                "its wrong results have grown from {} of {} to {} of {}",
                before.count, before.of, now.count, now.of
            )
        })
    }

    /// The smallest ceiling that allows both `self` and `other`.
    pub(crate) fn max(self, other: Self) -> Self {
        Self {
            error: self.error.into_iter().chain(other.error).reduce(f64::max),
            wrong: self.wrong.into_iter().chain(other.wrong).max_by_key(|wrong| wrong.count),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn wrong(count: u64, of: u64, seed: u64) -> Ceiling {
        Ceiling { error: None, wrong: Some(Count { count, of, seed }) }
    }

    #[test]
    fn a_count_is_exact_on_the_same_inputs_and_allows_for_chance_on_others() {
        let holds =
            |count, of, seed| wrong(10, 1000, 1).exceeded_by(wrong(count, of, seed)).is_none();
        assert!(holds(10, 1000, 1) && !holds(11, 1000, 1));
        assert!(holds(20, 1000, 2) && !holds(100, 1000, 2));
        assert!(holds(150, 10_000, 1) && !holds(1000, 10_000, 1));
        assert!(holds(10, 100, 1));
    }

    #[test]
    fn an_error_is_held_to_a_count_only_where_there_is_one() {
        let size = |error, count| Ceiling { error: Some(error), ..wrong(count, 1000, 1) };
        assert!(size(5.0, 10).exceeded_by(size(4.0, 11)).is_some());
        assert!(Ceiling { error: Some(5.0), wrong: None }.exceeded_by(size(4.0, 11)).is_none());
        assert!(Ceiling::default().exceeded_by(size(4.0, 1)).is_some());
    }
}
