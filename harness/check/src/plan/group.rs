//! Picks the overloads that a check covers, and groups those that must give the same bits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use clforge_catalog::{Catalog, Family, Overload};

use crate::claims::Claims;
use crate::error::Error;
use crate::families::test::Test;
use crate::families::test_of;
use crate::implementation::Implementation;
use crate::options::Check;
use crate::pattern::matching;
use crate::report::outcome::Skip;

/// Overloads that get the same inputs: the widths of one builtin and type.
pub(crate) struct Group {
    pub(crate) test: Box<dyn Test>,
    pub(crate) overloads: Vec<&'static Overload>,
    /// The range of the test's batches to run.
    pub(crate) batches: Range<u64>,
}

impl Group {
    /// Whether this check shard runs all of the test's batches.
    pub(crate) fn is_whole(&self) -> bool {
        self.batches == (0..self.test.batches())
    }
}

/// The signatures that the implementation could run, and that are in none of the groups.
pub(crate) fn left_out(groups: &[Group], implementation: &dyn Implementation) -> HashSet<String> {
    let chosen: HashSet<_> =
        groups.iter().flat_map(|group| group.overloads.iter().copied()).collect();
    let others = Catalog::get().overloads().iter().filter(|each| !chosen.contains(each));
    others.filter(|each| implementation.lacks(each).is_none()).map(ToString::to_string).collect()
}

/// Whether the oracle knows which results of the overload are valid when subnormal numbers are flushed.
fn is_judged_when_flushing(overload: &Overload) -> bool {
    use Family::*;
    matches!(
        overload.family,
        Math | FastMath | CrMath | Common | Geometric | Relational | Convert | LoadStore
    )
}

/// The groups of the whole check, before sharding, and the requested overloads that must be skipped.
pub(crate) fn groups(
    check: &Check,
    has: &dyn Fn(&Overload) -> bool,
    lacks: &dyn Fn(&Overload) -> Option<String>,
    claims: &Claims,
) -> Result<(Vec<Group>, Vec<Skip>), Error> {
    let is_in_mode = |overload| !check.flush_to_zero || is_judged_when_flushing(overload);
    let mut overloads = matching(&check.patterns)?;
    if check.patterns.is_empty() {
        overloads.retain(|&overload| has(overload) && is_in_mode(overload));
    }

    let (mut groups, mut skipped, mut by_name) = (Vec::new(), Vec::new(), HashMap::new());
    for overload in overloads {
        let mut skip = |reason: &str| {
            skipped.push(Skip { builtin: overload.to_string(), reason: reason.into() })
        };
        if let Some(reason) = lacks(overload) {
            skip(&reason);
        } else if !is_in_mode(overload) {
            skip("--flush-to-zero does not cover its family");
        } else if let Some(test) = test_of(overload, check, claims) {
            let index = *by_name.entry(test.name()).or_insert_with(|| {
                groups.push(Group { batches: 0..test.batches(), test, overloads: Vec::new() });
                groups.len() - 1
            });
            groups[index].overloads.push(overload);
        } else {
            skip("the oracle has no reference for it");
        }
    }
    if let (true, Some(skip)) = (groups.is_empty(), skipped.first()) {
        return Err(Error::Input(format!(
            "there is nothing to check: for {}, {}",
            skip.builtin, skip.reason
        )));
    }

    if groups.is_empty() {
        return Err(Error::Input(
            "there is nothing to check: --flush-to-zero covers none of the library's builtins"
                .into(),
        ));
    }

    if let Some(width) = check.width {
        groups.retain_mut(|group| {
            let suits = |overload: &&Overload| {
                overload.family == Family::Geometric
                    || (overload.is_uniform() && overload.width() == width)
            };
            group.overloads = Vec::from_iter(group.overloads.iter().copied().find(suits));
            !group.overloads.is_empty()
        });
    }
    if check.quick {
        let draw = |group: &Group| {
            *blake3::hash(format!("{} {}", check.seed, group.test.name()).as_bytes()).as_bytes()
        };
        let mut draws = HashMap::<_, Vec<_>>::new();
        for group in &groups {
            draws.entry(group.overloads[0].family).or_default().push(draw(group));
        }
        for draws in draws.values_mut() {
            draws.sort();
            draws.truncate(draws.len().div_ceil(16));
        }
        groups.retain(|group| draws[&group.overloads[0].family].contains(&draw(group)));
    }
    if groups.is_empty() {
        return Err(Error::Input(
            "there is nothing to check: --width leaves none of the builtins".into(),
        ));
    }
    Ok((groups, skipped))
}
