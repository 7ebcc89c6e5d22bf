//! The patterns that name overloads.

use std::collections::HashSet;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Overload};
use wildmatch::WildMatch;

use crate::error::Error;

fn without_blanks(text: &str) -> String {
    text.split_whitespace().collect()
}

/// A name, a family or a signature, with `*` and `?`.
pub(crate) struct Pattern {
    whole: WildMatch,
    /// The text before the first wildcard. Comparing it rules out most names, in a fraction of the time of a match.
    prefix: String,
}

impl Pattern {
    pub(crate) fn new(text: &str) -> Self {
        let text = without_blanks(text);
        let prefix = text.chars().take_while(|character| !"*?".contains(*character)).collect();
        Self { whole: WildMatch::new(&text), prefix }
    }

    /// The overloads that the pattern matches, in the catalog's order.
    pub(crate) fn overloads(&self) -> impl Iterator<Item = &'static Overload> {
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
                    .any(|name| name.starts_with(&self.prefix) && self.whole.matches(name))
            });
        named.map(|(overload, _)| overload)
    }
}

/// The overloads that the patterns name, in the catalog's order. With no patterns, that is all.
pub(crate) fn matching(patterns: &[String]) -> Result<Vec<&'static Overload>, Error> {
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
