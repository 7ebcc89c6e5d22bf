//! Each overload that a GPU's library claims gets through that GPU's code generator.

use std::collections::BTreeSet;

use clforge_catalog::{Artifact, Catalog};
use clforge_compiler::{Options, Source};
use clforge_harness::check::{Check, TestKernel};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, LibraryChoice, Worker};
use libtest_mimic::Failed;

use crate::{is_deep, sample_for};

/// Compiles a kernel for each claimed overload, or for a sample of them, and gives `inspect` the programs.
pub fn for_each_program(
    options: Options,
    mut inspect: impl FnMut(&Artifact) -> Result<(), Failed>,
) -> Result<(), Failed> {
    let is_claimed = |overload: &_| options.target.lacks(overload).is_none();
    let (mut worker, mut compiled) = (Worker::new(60 * DEFAULT_TIME_LIMIT), BTreeSet::new());
    let check = if is_deep() { Check::default() } else { sample_for(options.target)? };
    let mut errors = String::new();
    for mut kernels in check.programs()? {
        kernels.retain(|kernel| is_claimed(kernel.overload));
        let Some(first) = kernels.first() else { continue };
        let source =
            Source::new(format!("{} and others", first.overload), TestKernel::by_symbol(&kernels));
        let spir = source.to_spir(&["-cl-std=CL3.0".into()])?.module;
        let outcome = worker.compile(&spir, &LibraryChoice::Own, options).map_err(Failed::from);
        let outcome = outcome.and_then(|artifact| {
            assert_eq!(artifact.kernels.len(), kernels.len());
            inspect(&artifact)
        });
        if let Err(cause) = outcome {
            errors += &format!("{}: {}\n", spir.name(), cause.message().unwrap_or_default());
        }
        compiled.extend(kernels.iter().map(|kernel| kernel.overload.to_string()));
    }
    assert!(!compiled.is_empty());
    let claimed = Catalog::get().overloads().iter().filter(|overload| is_claimed(overload));
    let left_out = claimed.map(ToString::to_string).find(|name| !compiled.contains(name));
    assert_eq!(left_out.filter(|_| is_deep()), None);
    if errors.is_empty() { Ok(()) } else { Err(errors.into()) }
}
