//! Shows that a target's checks can fail, by planting a bug in the instructions that a lowering rule wrote.

use clforge_catalog::{Catalog, Target};
use clforge_compiler::{Build, Distribution, Inlining};
use clforge_harness::check::{Check, Promise};
use clforge_harness::worker::LibraryChoice;
use libtest_mimic::Failed;
use regex::Regex;

use crate::builtins::passing;

/// Checks that `builtin` passes, and that it gives wrong results once `replacement` has replaced each match of `pattern` in
/// the library's IR.
pub fn is_caught(
    target: &'static Target,
    builtin: &str,
    pattern: &str,
    replacement: &str,
) -> Result<(), Failed> {
    let mut overloads = Catalog::get().overloads().iter();
    let overload = overloads.find(|o| o.to_string() == builtin).ok_or("no such builtin")?;
    let sound = Distribution::part(&Build::new(target)?, &[overload])?;

    let context = clforge_ir::context();
    let text = clforge_ir::parse_bitcode(&context, &sound)?.to_string();
    let edited = Regex::new(pattern)?.replace_all(&text, replacement);
    assert!(edited != text, "the library has no `{pattern}`");
    let buggy = clforge_ir::bitcode(&clforge_ir::parse_text(&context, edited.as_bytes())?);

    let folder = tempfile::tempdir()?;
    let check = |name: &str, bitcode: &[u8]| {
        std::fs::write(folder.path().join(name), bitcode)?;
        Ok::<_, Failed>(Check {
            patterns: vec![builtin.replace('*', "?")],
            library: LibraryChoice::File(folder.path().join(name)),
            inlining: vec![Inlining::On],
            samples: 4000.try_into()?,
            ..Check::default()
        })
    };
    assert_eq!(passing(&check("sound.bc", &sound)?)?.outcomes.len(), 1);
    let failures = clforge_harness::check::run(&check("buggy.bc", &buggy)?, |_, _| ())?.failures;
    let is_wrong = |promise| matches!(promise, Promise::Specification | Promise::Accuracy);
    assert!(failures.iter().any(|failure| is_wrong(failure.promise)), "{failures:#?}");
    Ok(())
}
