//! Runs case files on devices.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_catalog::{Evidence, Kernel, ParameterKind, abi};
use clforge_compiler::{self as compiler, EXTENSIONS, Inlining, SpirModule};
use clforge_runtime::{Argument, Launch, NdRange, printed_text};
use serde::Serialize;

use super::argument::{Array, Data, Spec, Value};
use super::compare::Strictness;
use super::parse::{CaseFile, Config, Test};
use crate::values::{pack, show, unpack};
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
}

type Ending = (Status, Vec<String>);

/// The least that OpenCL's full profile allows.
const PRINT_BUFFER_BYTES: usize = 1 << 20;

impl Runner {
    /// Runs the files on all cores, and calls `progress` after each. Only a broken set-up is an error.
    pub fn run(
        &self,
        files: &[PathBuf],
        progress: impl Fn() + Sync,
    ) -> Result<Vec<FileResult>, Error> {
        clforge_toolchain::Clang::find().map_err(compiler::Error::from)?;
        worker::for_each(
            files,
            || Worker::new(self.time_limit),
            |worker, path| {
                let mut subtests = Vec::new();
                let error = match self.file(worker, path, &mut subtests) {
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
        subtests: &mut Vec<Subtest>,
    ) -> Result<(), Error> {
        let case = CaseFile::read(path)?;
        let mut spir = None;
        for &device in &self.devices {
            let printed = Cell::default();
            let mut record = |name: &str, (status, details): Ending| {
                let evidence =
                    if status == Status::Skip { Evidence::Skipped } else { device.evidence };
                subtests.push(Subtest {
                    name: name.into(),
                    device: device.target.name,
                    evidence,
                    status,
                    details,
                    printed: printed.take(),
                });
            };
            if let Some(reason) = reason_to_skip(&case.config, device) {
                let names: Vec<_> = case.tests.iter().map(|test| test.name.as_str()).collect();
                for name in if names.is_empty() { vec!["build"] } else { names } {
                    record(name, (Status::Skip, vec![reason.clone()]));
                }
                continue;
            }
            match (self.build(worker, &case, device, &mut spir), case.config.expect_build_fail) {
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
                    for test in &case.tests {
                        let ending =
                            self.test(worker, &program, test, &printed).map_err(|failure| {
                                match failure {
                                    Failure::Rejected(cause) => Error::Input(format!(
                                        "{}:{}: {cause}",
                                        path.display(),
                                        test.line
                                    )),
                                    failure => failure.into(),
                                }
                            });
                        record(&test.name, ending?);
                    }
                }
            }
        }
        Ok(())
    }

    /// `spir` keeps the front end's work from one device to the next.
    fn build(
        &self,
        worker: &mut Worker,
        case: &CaseFile,
        device: Device,
        spir: &mut Option<SpirModule>,
    ) -> Result<Program, Error> {
        let spir = match spir {
            Some(spir) => spir,
            None => {
                let version = version(&case.config);
                // A later -cl-std, from the file, wins.
                let standard = format!("-cl-std=CL{}.{}", version / 10, version % 10);
                spir.insert(
                    case.source
                        .to_spir(&[&[standard], &case.config.build_options[..]].concat())?
                        .module,
                )
            }
        };
        Ok(worker.build(spir, &self.library, device, self.inlining)?)
    }

    fn test(
        &self,
        worker: &mut Worker,
        program: &Program,
        test: &Test,
        printed: &Cell<String>,
    ) -> Result<Ending, Failure> {
        let skip = |reason| Ok((Status::Skip, vec![reason]));
        if test.settings.range.group_is_too_large() {
            return skip(format!(
                "a work-group has at most {} work-items",
                NdRange::MAX_GROUP_SIZE
            ));
        }
        if let Some(Spec { value: Value::OtherImage(format), .. }) =
            specs(test).find(|spec| matches!(spec.value, Value::OtherImage(_)))
        {
            return skip(format!("the library lacks the image format {format}"));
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
                return Ok((Status::Fail, vec![failure.to_string()]));
            }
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
            let mismatches = self.mismatches(spec, &outputs[spec.index]);
            if !test.settings.expect_fail {
                details.extend(mismatches);
            } else if mismatches.is_empty() {
                details.push(format!("argument {} matches, and should not have", spec.index));
            }
        }
        Ok((if details.is_empty() { Status::Pass } else { Status::Fail }, details))
    }

    fn mismatches(&self, spec: &Spec, bytes: &[u8]) -> Vec<String> {
        const SHOWN: usize = 16;
        let (Value::Buffer(array) | Value::Image(array, _)) = &spec.value else {
            return Vec::new();
        };
        let scalar = array.ty.scalar;
        let pairs = unpack(array.ty, bytes).into_iter().zip(array.lanes()).enumerate();
        let mut wrong = pairs.filter(|&(_, (got, expected))| {
            !spec.tolerance.accepts(scalar, got, expected, self.strictness)
        });
        let describe = |(index, (got, expected))| {
            format!(
                "argument {}, value {index}: got {}, expected {}",
                spec.index,
                show(scalar, got),
                show(scalar, expected)
            )
        };
        let mut lines: Vec<_> = wrong.by_ref().take(SHOWN).map(describe).collect();
        lines.extend(
            Some(wrong.count())
                .filter(|&more| more > 0)
                .map(|more| format!("and {more} more in argument {}", spec.index)),
        );
        lines
    }
}

/// The OpenCL C version in use: 2.0, as in piglit, unless the file needs another.
fn version(config: &Config) -> u64 {
    config.version_min.unwrap_or(0).max(20).min(config.version_max.unwrap_or(30))
}

fn reason_to_skip(config: &Config, device: Device) -> Option<String> {
    let lacking =
        config.extensions.iter().find(|extension| !EXTENSIONS.contains(&extension.as_str()));
    let names = [(&config.platform, PLATFORM), (&config.device, device.target.name)];
    let unmatched = names.into_iter().find_map(|(pattern, name)| {
        Some((pattern.as_ref().filter(|pattern| !pattern.is_match(name))?, name))
    });
    let no_version = config.version_min.filter(|&min| min > version(config));
    (lacking.map(|extension| format!("clforge lacks {extension}")))
        .or(unmatched.map(|(pattern, name)| format!("{name} does not match `{pattern}`")))
        .or(no_version.map(|_| "clc_version_max is below clc_version_min".into()))
}

fn specs(test: &Test) -> impl Iterator<Item = &Spec> {
    test.inputs.iter().chain(&test.outputs)
}

fn arguments(test: &Test, kernel: &Kernel) -> Result<Vec<Argument>, String> {
    if let Some(spec) = specs(test).find(|spec| spec.index >= kernel.parameters.len()) {
        return Err(format!(
            "{} has no argument {}: it takes {}, counted from 0",
            kernel.name,
            spec.index,
            kernel.parameters.len()
        ));
    }
    let argument = |(index, kind): (usize, ParameterKind)| {
        let spec = specs(test)
            .find(|spec| spec.index == index)
            .ok_or_else(|| format!("argument {index} of {} is not given", kernel.name))?;
        let read_back = test.outputs.iter().any(|output| output.index == index);
        let is_input = test.inputs.iter().any(|input| input.index == index);
        let bytes = |array: &Array| {
            if is_input {
                pack(array.ty, &array.lanes())
            } else {
                vec![Argument::UNSET; array.size()]
            }
        };
        Ok(match &spec.value {
            Value::Plain(array @ Array { data: Data::Null, .. })
            | Value::Buffer(array @ Array { data: Data::Null, .. }) => match kind {
                ParameterKind::Local => Argument::Local(array.size().max(8)),
                _ if read_back => {
                    return Err(format!("argument {index} is NULL, so it cannot be an output"));
                }
                _ => Argument::Null,
            },
            Value::Plain(array) => Argument::Value(bytes(array)),
            Value::Buffer(array) => {
                Argument::Buffer { bytes: bytes(array), alignment: abi::MAX_ALIGNMENT, read_back }
            }
            Value::Image(array, layout) => {
                Argument::Image { layout: *layout, pixels: bytes(array), read_back }
            }
            Value::Sampler(sampler) => Argument::Sampler(*sampler),
            Value::OtherImage(_) => Argument::Null,
        })
    };
    kernel.parameters.iter().map(|parameter| parameter.kind).enumerate().map(argument).collect()
}
