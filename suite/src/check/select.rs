//! Picks the overloads that a check covers, and groups those that must give the same bits.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Family, Overload};
use wildmatch::WildMatch;

use super::subject::{self, Subject};
use super::{Check, Claims, Skip, Stage};
use crate::Error;

/// Overloads that get the same inputs: the widths of one builtin and type.
pub(super) struct Group {
    pub(super) subject: Box<dyn Subject>,
    pub(super) overloads: Vec<&'static Overload>,
    /// Those of the subject's rounds that are to run.
    pub(super) rounds: Range<u64>,
}

impl Group {
    /// Whether no other shard has any of its rounds.
    pub(super) fn is_whole(&self) -> bool {
        self.rounds == (0..self.subject.rounds())
    }
}

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

/// A name, a family or a signature, with `*` and `?`.
pub(super) struct Pattern(WildMatch);

impl Pattern {
    pub(super) fn new(text: &str) -> Self {
        Self(WildMatch::new(&without_blanks(text)))
    }

    /// Those that it names, in the catalog's order.
    pub(super) fn overloads(&self) -> impl Iterator<Item = &'static Overload> {
        static SIGNATURES: LazyLock<Vec<String>> = LazyLock::new(|| {
            Catalog::get()
                .overloads()
                .iter()
                .map(|each| without_blanks(&each.to_string()))
                .collect()
        });
        let named =
            Catalog::get().overloads().iter().zip(&*SIGNATURES).filter(|(overload, signature)| {
                [&overload.name, overload.family.name(), signature]
                    .iter()
                    .any(|name| self.0.matches(name))
            });
        named.map(|(overload, _)| overload)
    }
}

/// The overloads that the patterns name, in the catalog's order. With no patterns, that is all.
pub(super) fn matching(patterns: &[String]) -> Result<Vec<&'static Overload>, Error> {
    if patterns.is_empty() {
        return Ok(Catalog::get().overloads().iter().collect());
    }
    let mut named = HashSet::new();
    for text in patterns {
        let found: Vec<_> = Pattern::new(text).overloads().collect();
        if found.is_empty() {
            return Err(Error::Input(format!("no builtin, family or signature matches `{text}`")));
        }
        named.extend(found);
    }
    Ok(Catalog::get().overloads().iter().filter(|overload| named.contains(overload)).collect())
}

/// The signatures that the stage could run, and that the groups do not have.
pub(super) fn left_out(groups: &[Group], stage: &impl Stage) -> HashSet<String> {
    let chosen: HashSet<_> =
        groups.iter().flat_map(|group| group.overloads.iter().copied()).collect();
    let others = Catalog::get().overloads().iter().filter(|each| !chosen.contains(each));
    others.filter(|each| stage.lacks(each).is_none()).map(ToString::to_string).collect()
}

/// Whether the oracle knows what flushing allows the overload.
fn is_judged_when_flushing(overload: &Overload) -> bool {
    use Family::*;
    matches!(
        overload.family,
        Math | FastMath | Common | Geometric | Relational | Convert | LoadStore
    )
}

/// The groups of all shards, and the overloads that were asked for and cannot be.
pub(super) fn groups(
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
        } else if let Some(subject) = subject::of(overload, check, claims) {
            let index = *by_name.entry(subject.name()).or_insert_with(|| {
                groups.push(Group { rounds: 0..subject.rounds(), subject, overloads: Vec::new() });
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
            *blake3::hash(format!("{} {}", check.seed, group.subject.name()).as_bytes()).as_bytes()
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
