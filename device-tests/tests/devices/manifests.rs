//! A GPU's library defines all that its target claims, and its manifest gives a reason for the rest.

use clforge_catalog::{Catalog, Driver, Target};
use clforge_compiler::{Build, Distribution};
use libtest_mimic::{Failed, Trial};

use crate::is_deep;

/// A whole library takes a minute to build, so all but one wait for the nightly script.
pub fn trials() -> Vec<Trial> {
    let targets =
        Target::all().iter().filter(|target| target.capabilities.driver != Some(Driver::Host));
    let targets =
        targets.filter(|target| is_deep() || target.capabilities.driver == Some(Driver::OpenCl));
    targets.map(|target| Trial::test(format!("manifest::{target}"), || is_whole(target))).collect()
}

fn is_whole(target: &'static Target) -> Result<(), Failed> {
    let manifest = Distribution::build(&Build::new(target)?, || ())?.manifest;
    let mut missing = 0;
    for (reason, symbols) in manifest.families.values().flat_map(|family| &family.missing) {
        for symbol in symbols {
            let overload = Catalog::get().by_spir_name(symbol).ok_or("no such overload")?;
            assert_eq!(target.lacks(overload), Some(&**reason), "{overload}");
            missing += 1;
        }
    }
    assert_eq!(manifest.defined + missing, manifest.in_scope);
    assert!(
        target.capabilities.driver == Some(Driver::Vulkan)
            || 100 * manifest.defined >= 95 * manifest.in_scope
    );
    Ok(())
}
