//! Exports a check as a bundle, which `clforge-replay` runs without LLVM.

use std::path::Path;
use std::{env, fs};

use clforge_catalog::{Artifact, Driver};
use clforge_check::bundle::Bundle;
use clforge_check::{Check, Report, TestKernel, Verdict};
use clforge_compiler::{Inlining, Options};
use clforge_runtime::Device;
use clforge_toolchain::{self as toolchain, Tool};

use super::compiled::to_spir;
use super::run::run;
use crate::error::Error;
use crate::worker::{self, Compiler, Worker};

/// Compiles the kernels for the check's targets, which need not run on this machine, and returns the bundle's size.
///
/// A check that uses no oracle takes its expected digests from the accuracy records. Otherwise they come from a run on
/// this CPU. If that run fails, its report is returned instead.
pub fn export(
    check: &Check,
    folder: &Path,
    progress: impl Fn(u64, u64) + Sync,
) -> Result<Result<u64, Box<Report>>, Error> {
    if let Some(name) = check.platforms.first() {
        return Err(Error::Input(format!(
            "a bundle is for targets: name {name} when it is replayed"
        )));
    }
    if check.flush_to_zero {
        return Err(Error::Input("a bundle holds digests, and flushing to zero has none".into()));
    }
    let check = &Check { shard: check.shard.of_whole_tests(), ..check.clone() };
    let mut bundle = Bundle::new(check, folder)?;
    let programs = check.programs()?;
    bundle.digests = if check.is_digest_only() {
        check.recorded_digests()?
    } else {
        let here = Check {
            targets: vec![Device::host()?.target],
            inlining: vec![Inlining::On],
            ..check.clone()
        };
        let report = run(&here, |done, total| progress(done, total + programs.len() as u64))?;
        if !report.failures.is_empty() {
            return Ok(Err(report.into()));
        }
        let held =
            report.outcomes.into_iter().filter(|outcome| outcome.same_bits != Verdict::Exempt);
        held.map(|outcome| (outcome.test, outcome.digest)).collect()
    };

    let numbered: Vec<_> = programs.iter().enumerate().collect();
    worker::for_each(
        &numbered,
        || Worker::new(check.time_limit),
        |worker, &(number, kernels)| {
            let spir = to_spir(kernels)?;
            for (&target, &inlining) in check
                .targets
                .iter()
                .flat_map(|target| check.inlining.iter().map(move |inlining| (target, inlining)))
            {
                let mut artifact = worker.compile(
                    &spir,
                    &check.library,
                    Options { inlining, ..Options::new(target) },
                )?;
                if target.capabilities.driver == Some(Driver::Host) {
                    make_shared(&mut artifact)?;
                }
                Bundle::write_program(folder, number, target.name, inlining, &artifact)?;
            }
            progress(1, programs.len() as u64);
            Ok::<_, Error>(())
        },
    )?;
    bundle.programs =
        programs.iter().map(|kernels| kernels.iter().map(TestKernel::key).collect()).collect();
    Ok(Ok(bundle.write(folder)?))
}

/// Links the object into a shared object, which the system's dynamic loader can load without LLVM.
fn make_shared(artifact: &mut Artifact) -> Result<(), toolchain::Error> {
    let object = tempfile::NamedTempFile::new()
        .map_err(toolchain::Error::io("create a file in", &env::temp_dir()))?;
    fs::write(&object, &artifact.code).map_err(toolchain::Error::io("write", object.path()))?;
    let options =
        ["-shared", "--strip-all", "-o", "-"].map(Path::new).into_iter().chain([object.path()]);
    artifact.code = Tool::lld()?.run(options, b"")?.stdout;
    Ok(())
}
