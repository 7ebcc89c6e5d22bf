//! The committed accuracy records: that they are deep enough, true, and what the manual shows.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use clforge_catalog::{Accuracy, Bound, Catalog, Family, Limit};
use clforge_check::records::{Method, Records, Worst};
use clforge_harness::check::{Against, Report};
use libtest_mimic::{Failed, Trial};

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn folder() -> PathBuf {
    repository().join("kernel-lib/accuracy")
}

static RECORDS: LazyLock<Records> = LazyLock::new(|| Records::read(&folder()).unwrap());

/// The option that holds a check to the committed records. They are read once for all tests.
pub fn against() -> Option<Against> {
    static AGAINST: LazyLock<Against> = LazyLock::new(|| Against::read(folder(), false).unwrap());
    Some(AGAINST.clone())
}

pub fn trials() -> Vec<Trial> {
    vec![
        Trial::test("records::are_deep_enough", are_deep_enough),
        Trial::test("records::are_what_the_manual_shows", are_what_the_manual_shows),
    ]
}

pub fn has_digest(test: &str) -> bool {
    RECORDS.get(test).is_some_and(|record| record.digest.is_some())
}

/// Requires a report's worst errors to equal the recorded ones. A check against the records also runs their worst inputs.
pub fn are_reproduced(report: &Report) -> Result<(), Failed> {
    let error = |worst: &Option<Worst>| worst.as_ref().map(|worst| worst.error);
    for outcome in &report.outcomes {
        let Some(record) = RECORDS.get(&outcome.test).filter(|record| record.digest.is_some())
        else {
            continue;
        };
        assert_eq!(
            [&outcome.worst_ulp, &outcome.worst_share].map(error),
            [&record.worst_ulp, &record.worst_share].map(error),
            "{}",
            outcome.builtin
        );
    }
    Ok(())
}

/// Each record has as many inputs as `ci/record` gives it, so that nobody can accept changed bits with a shallow record.
fn are_deep_enough() -> Result<(), Failed> {
    for overload in Catalog::get().overloads().iter().filter(|overload| overload.is_uniform()) {
        let (Some(accuracy), Some(ty)) = (Accuracy::of(overload), overload.floating_type()) else {
            continue;
        };
        let is_geometric = overload.family == Family::Geometric;
        let test =
            format!("{} {}", overload.name, if is_geometric { ty } else { ty.scalar.into() });
        let record = RECORDS.get(&test).ok_or(format!("{test} has no record"))?;
        let bits: u32 =
            overload.parameters.iter().filter_map(|ty| Some(ty.numeric()?.scalar.bits())).sum();
        let is_exact = matches!(accuracy.promised, Limit::Fixed(Bound::CorrectlyRounded));
        let is_deep = match record.method {
            Method::Exhaustive => true,
            Method::Sampled { samples, .. } => {
                (bits > 32 || is_geometric)
                    && samples >= if is_geometric { 1_000_000 } else { 10_000_000 }
                    && (is_exact || record.searched > 0)
            }
        };
        assert!(is_deep, "the record of {test} is too shallow");
        assert_eq!(
            [record.digest.is_some(), record.default_digest.is_some()],
            [accuracy.same_bits; 2],
            "{test}"
        );
    }
    Ok(())
}

fn are_what_the_manual_shows() -> Result<(), Failed> {
    let page = fs::read_to_string(repository().join("docs/accuracy.md"))?;
    assert!(page.ends_with(&RECORDS.to_markdown()), "run `ci/record page`");
    Ok(())
}
