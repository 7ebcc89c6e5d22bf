//! Makes accuracy records from a check's report.

use crate::options::Check;
use crate::records::{Record, Records, Worst};
use crate::report::document::Report;
use crate::report::outcome::Outcome;
use crate::verdict::Verdict;

impl Records {
    /// The records of what `check` found, which must have passed. `by_default` is the report of the same
    /// check with the default seed and samples.
    pub fn of(check: &Check, report: &Report, by_default: &Report) -> Self {
        let mut records = Self::default();
        let digest = |outcome: &Outcome| {
            (outcome.same_bits != Verdict::Exempt).then(|| outcome.digest.clone())
        };
        let outcomes = report.outcomes.iter().map(|outcome| (outcome, true));
        for (outcome, is_deep) in
            outcomes.chain(by_default.outcomes.iter().map(|outcome| (outcome, false)))
        {
            let Some((builtin, ty)) =
                outcome.test.split_once(' ').filter(|_| outcome.skipped.is_none())
            else {
                continue;
            };
            let record =
                records.0.entry(builtin.into()).or_default().entry(ty.into()).or_insert_with(
                    || Record {
                        worst_ulp: None,
                        worst_share: None,
                        method: check.method(outcome.exhaustive),
                        searched: outcome.searched,
                        digest: digest(outcome),
                        default_digest: None,
                    },
                );
            if !is_deep {
                record.default_digest = digest(outcome);
            }
            Worst::raise(&mut record.worst_ulp, outcome.worst_ulp.clone());
            Worst::raise(&mut record.worst_share, outcome.worst_share.clone());
        }
        records
    }
}
