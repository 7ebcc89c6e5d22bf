//! Runs case files on devices.

use std::cell::Cell;
use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_catalog::Evidence;
use clforge_compiler::{self as compiler, EXTENSIONS, Inlining};
use clforge_runtime::{Argument, Launch, NdRange, printed_text};
use serde::Serialize;

use super::bind::arguments;
use super::compare::{Strictness, mismatches};
use super::parse::{CaseFile, Config, Test};
use super::picture;
use crate::worker::{self, Failure, LibraryChoice, Program, Worker};
use crate::{Device, Error};

/// What `platform_regex` is matched against.
const PLATFORM: &str = "clforge";

/// How a subtest ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Status {
    Pass,
    Skip,
    Fail,
}

/// One `[test]` on one device. A file without tests has one, for its build.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Subtest {
    pub name: String,
    pub device: &'static str,
    pub evidence: Evidence,
    pub status: Status,
    /// The reason for a skip, or each mismatch of a failure.
    pub details: Vec<String>,
    /// What the kernel printed.
    pub printed: String,
    /// The PNG files that its output images were written to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<PathBuf>,
}

/// What became of one file.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct FileResult {
    pub file: String,
    /// A fault in the file itself. What ran before it was found is still listed.
    pub error: Option<String>,
    pub subtests: Vec<Subtest>,
}

/// How to run case files.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Runner {
    pub devices: Vec<Device>,
    pub library: LibraryChoice,
    pub inlining: Inlining,
    pub strictness: Strictness,
    pub time_limit: Duration,
    pub reproducible: bool,
}

type Ending = (Status, Vec<String>);

/// The least that OpenCL's full profile allows.
pub(crate) const PRINT_BUFFER_BYTES: usize = 1 << 20;

impl Runner {
    /// Runs the files on all cores, and calls `progress` after each. Only a broken set-up is an error.
    pub fn run(
        &self,
        files: &[PathBuf],
        progress: impl Fn() + Sync,
    ) -> Result<Vec<FileResult>, Error> {
        self.run_and_draw(files, None, progress)
    }

    /// The same. With a `folder`, each output image is also written there as a PNG file.
    pub fn run_and_draw(
        &self,
        files: &[PathBuf],
        folder: Option<&Path>,
        progress: impl Fn() + Sync,
    ) -> Result<Vec<FileResult>, Error> {
        if let Some(folder) = folder {
            let mut stems = HashSet::new();
            if let Some(file) = files.iter().find(|file| !stems.insert(file.file_stem())) {
                return Err(Error::Input(format!(
                    "the pictures of {} would replace those of an earlier file of that name",
                    file.display()
                )));
            }
            fs::create_dir_all(folder).map_err(clforge_toolchain::Error::io("create", folder))?;
        }
        clforge_toolchain::Clang::find().map_err(compiler::Error::from)?;
        worker::for_each(
            files,
            || Worker::new(self.time_limit),
            |worker, path| {
                let mut subtests = Vec::new();
                let error = match self.file(worker, path, folder, &mut subtests) {
                    Err(error @ Error::Worker(Failure::Setup(_))) => return Err(error),
                    outcome => outcome.err().map(|error| error.to_string()),
                };
                progress();
                Ok(FileResult { file: path.display().to_string(), error, subtests })
            },
        )
    }

    fn file(
        &self,
        worker: &mut Worker,
        path: &Path,
        folder: Option<&Path>,
        subtests: &mut Vec<Subtest>,
    ) -> Result<(), Error> {
        let case = CaseFile::read(path)?;
        let mut recipe = case.recipe();
        recipe.is_reproducible = self.reproducible;
        for &device in &self.devices {
            let (printed, pictures) = (Cell::default(), Cell::default());
            let mut record = |name: &str, (status, details): Ending| {
                let evidence =
                    if status == Status::Skip { Evidence::Skipped } else { device.evidence };
                subtests.push(Subtest {
                    name: name.into(),
                    device: device.name(),
                    evidence,
                    status,
                    details,
                    printed: printed.take(),
                    pictures: pictures.take(),
                });
            };
            let built = match reason_to_skip(&case.config, device) {
                Some(reason) => Err(reason),
                None => match recipe.build(worker, device, &self.library, self.inlining) {
                    Err(Error::Worker(Failure::NeedsHardware(lack))) if device.target.is_gpu() => {
                        Err(lack)
                    }
                    built => Ok(built),
                },
            };
            let Ok(built) = built.map_err(|reason| {
                let names: Vec<_> = case.tests.iter().map(|test| test.name.as_str()).collect();
                for name in if names.is_empty() { vec!["build"] } else { names } {
                    record(name, (Status::Skip, vec![reason.clone()]));
                }
            }) else {
                continue;
            };
            match (built, case.config.expect_build_fail) {
                (
                    Err(
                        Error::Compiler(
                            compiler::Error::Source { .. } | compiler::Error::BuildOption(_),
                        )
                        | Error::Worker(Failure::Rejected(_)),
                    ),
                    true,
                ) => {
                    record("build", (Status::Pass, Vec::new()));
                }
                (Err(error), _) => return Err(error),
                (Ok(_), true) => record(
                    "build",
                    (Status::Fail, vec!["the program was built, and should not have been".into()]),
                ),
                (Ok(_), false) if case.tests.is_empty() => {
                    record("build", (Status::Pass, Vec::new()))
                }
                (Ok(program), false) => {
                    for (test, number) in case.tests.iter().zip(1..) {
                        let at_fault = |cause| {
                            Error::Input(format!("{}:{}: {cause}", path.display(), test.line))
                        };
                        let (ending, outputs) = match self.test(worker, &program, test, &printed) {
                            Err(Failure::Rejected(cause)) => return Err(at_fault(cause)),
                            outcome => outcome?,
                        };
                        if let Some(folder) = folder {
                            let stem = path.file_stem().unwrap_or_default().display();
                            let file = |index| {
                                folder.join(format!(
                                    "{stem}.test{number}.arg{index}.{}.png",
                                    crate::in_a_file_name(device.name())
                                ))
                            };
                            pictures.set(
                                picture::write_all(&test.outputs, &outputs, file)
                                    .map_err(at_fault)?,
                            );
                        }
                        record(&test.name, ending);
                    }
                }
            }
        }
        Ok(())
    }

    /// Also gives the bytes of the kernel's arguments, if it ran.
    fn test(
        &self,
        worker: &mut Worker,
        program: &Program,
        test: &Test,
        printed: &Cell<String>,
    ) -> Result<(Ending, Vec<Vec<u8>>), Failure> {
        let skip = |reason| Ok(((Status::Skip, vec![reason]), Vec::new()));
        if test.settings.range.group_is_too_large() {
            return skip(format!(
                "a work-group has at most {} work-items",
                NdRange::MAX_GROUP_SIZE
            ));
        }
        let name = test.settings.kernel.clone().unwrap_or_default();
        let kernel = program.artifact.kernels.iter().find(|kernel| kernel.name == name);
        let kernel = kernel
            .ok_or_else(|| Failure::Rejected(format!("the program has no kernel `{name}`")))?;
        let mut arguments = arguments(test, kernel).map_err(Failure::Rejected)?;
        arguments.extend(kernel.prints.then_some(Argument::Printed(PRINT_BUFFER_BYTES)));
        let launch = Launch { kernel: name, range: test.settings.range, arguments };
        let outputs = match worker.run(program, launch) {
            Err(failure @ (Failure::Fault(_) | Failure::TimedOut(_))) => {
                return Ok(((Status::Fail, vec![failure.to_string()]), Vec::new()));
            }
            Err(Failure::NeedsHardware(lack)) => return skip(lack),
            outputs => outputs?,
        };

        printed.set(
            outputs
                .get(kernel.parameters.len())
                .map(|bytes| printed_text(bytes))
                .unwrap_or_default(),
        );

        let mut details = Vec::new();
        for spec in &test.outputs {
            let mismatches = mismatches(spec, &outputs[spec.index], self.strictness);
            if !test.settings.expect_fail {
                details.extend(mismatches);
            } else if mismatches.is_empty() {
                details.push(format!("argument {} matches, and should not have", spec.index));
            }
        }
        Ok(((if details.is_empty() { Status::Pass } else { Status::Fail }, details), outputs))
    }
}

pub(crate) fn reason_to_skip(config: &Config, device: Device) -> Option<String> {
    let lacking =
        config.extensions.iter().find(|extension| !EXTENSIONS.contains(&extension.as_str()));
    let names = [(&config.platform, PLATFORM), (&config.device, device.name())];
    let unmatched = names.into_iter().find_map(|(pattern, name)| {
        Some((pattern.as_ref().filter(|pattern| !pattern.is_match(name))?, name))
    });
    let no_version = config.version_min.filter(|&min| min > config.version());
    let beyond_platform = device.installed_platform().and_then(|platform| {
        let mut needs = config.extensions.iter().map(String::as_str);
        needs.find_map(|name| platform.description.lacks_extension(name, device.has_own_builtins()))
    });
    (lacking.map(|extension| format!("clforge lacks {extension}")))
        .or(beyond_platform)
        .or(unmatched.map(|(pattern, name)| format!("{name} does not match `{pattern}`")))
        .or(no_version.map(|_| "clc_version_max is below clc_version_min".into()))
}
