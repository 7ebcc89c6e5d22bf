//! The files in `cases/`: whole kernels that have gone wrong in some implementation, or easily could.

use std::fs;
use std::path::{Path, PathBuf};

use clforge_case::{FileResult, Runner, Status, Strictness};
use clforge_catalog::{ImageUnit, Target};
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::worker::{DEFAULT_TIME_LIMIT, LibraryChoice};
use libtest_mimic::{Failed, Trial};

use crate::{choice_for, has_turn, is_deep, reference_target};

const LEVELS: &str = "image_levels_and_samples.cl";

pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let mut files: Vec<_> =
        fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.sort();
    files
}

pub fn run_on_main_targets(
    files: &[PathBuf],
    inlining: Inlining,
    strictness: Strictness,
) -> Result<Vec<FileResult>, Failed> {
    run_on(Target::main(), files, inlining, strictness)
}

pub fn run_on(
    targets: Vec<&'static Target>,
    files: &[PathBuf],
    inlining: Inlining,
    strictness: Strictness,
) -> Result<Vec<FileResult>, Failed> {
    let devices = targets.into_iter().map(Device::open).collect::<Result<_, _>>()?;
    run_on_devices(devices, files, inlining, strictness)
}

pub fn run_on_devices(
    devices: Vec<Device>,
    files: &[PathBuf],
    inlining: Inlining,
    strictness: Strictness,
) -> Result<Vec<FileResult>, Failed> {
    let runner = Runner {
        devices,
        library: LibraryChoice::Own,
        inlining,
        strictness,
        time_limit: DEFAULT_TIME_LIMIT,
        reproducible: false,
    };
    Ok(runner.run(files, || ())?)
}

/// Requires every test of every file to pass. A skip is no pass, and neither is a file that only builds.
pub fn all_pass(results: &[FileResult]) -> Result<(), Failed> {
    for FileResult { file, error, subtests } in results {
        let wrong: Vec<_> = subtests
            .iter()
            .filter(|subtest| subtest.status != Status::Pass || subtest.name == "build")
            .collect();
        if error.is_some() || subtests.is_empty() || !wrong.is_empty() {
            return Err(
                format!("{file}: {} {wrong:#?}", error.as_deref().unwrap_or_default()).into()
            );
        }
    }
    Ok(())
}

pub fn all() -> Vec<PathBuf> {
    files_in(&Path::new(env!("CARGO_MANIFEST_DIR")).join("cases"))
}

/// Runs all the cases on a device with an outside runtime. The files named in `others` must not pass there, and the rest
/// must. Gives the results of `others`.
pub fn all_pass_but(device: Device, others: &[&str]) -> Result<Vec<FileResult>, Failed> {
    let results = run_on_devices(vec![device], &all(), Inlining::On, Strictness::Strict)?;
    let is_named = |result: &FileResult| {
        others.iter().any(|stem| result.file.ends_with(&format!("/{stem}.cl")))
    };
    let (named, rest): (Vec<_>, Vec<_>) = results.into_iter().partition(is_named);
    all_pass(&rest)?;
    assert_eq!(named.len(), others.len());
    let passes = named.chunks(1).find(|one| all_pass(one).is_ok());
    assert_eq!(passes.map(|one| &one[0].file), None);
    Ok(named)
}

/// A test of each case file, on the targets whose sub-group size is fixed. The others use [`all_pass_but`]. Only the
/// reference target has both inlining modes, unless the run is deep.
pub fn trials() -> Vec<Trial> {
    let trial = |file: PathBuf| {
        Trial::test(format!("case::{}", file.file_stem().unwrap().display()), move || {
            let name = file.file_name().unwrap().display().to_string();
            let files = [file];
            let suits = |target: &&'static Target| {
                let capabilities = target.capabilities;
                !capabilities.chooses_sub_group_size
                    && (capabilities.image_unit != Some(ImageUnit::Driver) || name != LEVELS)
                    && has_turn(target, &name)
                    && (target.is_main || Device::open(target).is_ok())
            };
            [Inlining::On, Inlining::Off].into_iter().enumerate().try_for_each(
                |(index, inlining)| {
                    let has_mode = |target: &&'static Target| {
                        is_deep()
                            || *target == reference_target()
                            || choice_for(&format!("{name}{target}"), 2) == index
                    };
                    let targets = Target::all().iter().filter(suits).filter(has_mode).collect();
                    all_pass(&run_on(targets, &files, inlining, Strictness::Strict)?)
                },
            )
        })
    };
    all()
        .into_iter()
        .map(trial)
        .chain([Trial::test("case::levels_on_genisa", levels_on_genisa)])
        .collect()
}

/// Intel's hardware applies a sampler's limits on the level even to a read that names no level, so one test fails there.
fn levels_on_genisa() -> Result<(), Failed> {
    let files: Vec<_> = all().into_iter().filter(|file| file.ends_with(LEVELS)).collect();
    let results = run_on(vec![Target::named("genisa")?], &files, Inlining::On, Strictness::Strict)?;
    let statuses: Vec<_> = results[0].subtests.iter().map(|subtest| subtest.status).collect();
    assert_eq!(statuses, [Status::Pass, Status::Fail, Status::Pass]);
    Ok(())
}
