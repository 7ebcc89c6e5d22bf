//! Runs case files on devices.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_catalog::{Driver, Evidence};
use clforge_compiler::{self as compiler, EXTENSIONS, Inlining};
use clforge_harness::worker::{self, BuiltProgram, Compiler, Failure, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Builtins, Error, UsersLibrary};
use clforge_runtime::{Argument, Device, Launch, NdRange, Outputs, printed_text};
use clforge_trace::{CauseKind, PRINT_BUFFER_BYTES};
use serde::Serialize;

use crate::bind::arguments;
use crate::compare::{Strictness, mismatches};
use crate::inspect::{Inspection, inspect};
use crate::parse::{CaseFile, Config, Test};
use crate::picture;

/// The platform name that `platform_regex` is matched against.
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

/// The result of one `[test]` on one device. A file without tests has one subtest, for its build.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct Subtest {
    pub name: String,
    pub device: &'static str,
    pub evidence: Evidence,
    pub status: Status,
    /// The reason for a skip, or each mismatch or kernel error of a failure.
    pub details: Vec<String>,
    /// Remarks that do not change the status: where other devices may behave differently, and what could not be
    /// checked.
    pub notes: Vec<String>,
    /// Whose builtins ran, if a kernel was launched.
    pub builtins: Option<Builtins>,
    /// What the kernel printed.
    pub printed: String,
    /// The PNG files that its output images were written to.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<PathBuf>,
}

/// The results of one case file.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct FileResult {
    pub file: String,
    /// An error in the file itself. What ran before it was found is still listed.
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

/// A test that a device has run.
struct Launched {
    /// The index of the test, and that of its subtest.
    test: usize,
    subtest: usize,
    device: Device,
    failure: Option<Failure>,
}

impl Subtest {
    fn new(name: &str, device: Device, status: Status, details: Vec<String>) -> Self {
        Self {
            name: name.into(),
            device: device.name(),
            evidence: if status == Status::Skip { Evidence::Skipped } else { device.evidence },
            status,
            details,
            notes: Vec::new(),
            builtins: None,
            printed: String::new(),
            pictures: Vec::new(),
        }
    }

    /// Adds the findings from tracing this subtest's launch.
    fn add(&mut self, inspection: &Result<Inspection, String>, launched: &Launched) {
        let Inspection { fault, unportable, uses_sub_groups } = match inspection {
            Ok(inspection) => inspection,
            Err(cause) => {
                return self.notes.push(format!(
                    "The kernel could not be traced, so no access and no barrier was checked: {cause}"
                ));
            }
        };
        self.notes.extend(unportable.iter().map(|cause| format!("Not portable: {cause}")));
        let Some(fault) = fault else { return };
        // The trace uses the CPU's sub-group size, so its error may not occur on a device that chooses its own.
        let has_own_sub_groups = launched.device.target.capabilities.chooses_sub_group_size;
        if *uses_sub_groups && has_own_sub_groups {
            return self.notes.push(format!("With the sub-groups of a CPU: {fault}"));
        }
        // The device's own error for a divergent barrier says the same, but has no source line, so drop it.
        if launched.failure.is_some() && fault.kind == CauseKind::DivergentBarrier {
            self.details.clear();
        }
        self.details.insert(0, fault.to_string());
        self.status = Status::Fail;
    }
}

impl Runner {
    /// Runs the files on all cores, and calls `progress` after each. Only a broken set-up is an error.
    pub fn run(
        &self,
        files: &[PathBuf],
        progress: impl Fn() + Sync,
    ) -> Result<Vec<FileResult>, Error> {
        self.run_and_draw(files, None, progress)
    }

    /// Runs the files as [`Self::run`] does. With a `folder`, each output image is also written there as a PNG file.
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
        let library = UsersLibrary::open(&mut Worker::new(self.time_limit), &self.library)?;
        // A target that the library does not suit is refused when it links. A platform would ignore the library.
        if let Some(library) = &library
            && self.devices.iter().all(Device::has_own_builtins)
        {
            library.check_devices(&self.devices)?;
        }
        worker::for_each(
            files,
            || Worker::new(self.time_limit).reusing_process(library.is_none()),
            |worker, path| {
                let mut subtests = Vec::new();
                let error = match self.file(worker, path, library.as_ref(), folder, &mut subtests) {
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
        library: Option<&UsersLibrary>,
        folder: Option<&Path>,
        subtests: &mut Vec<Subtest>,
    ) -> Result<(), Error> {
        let case = CaseFile::read(path)?;
        let mut request = case.build_request();
        request.is_reproducible = self.reproducible;
        let mut launches = Vec::new();
        for &device in &self.devices {
            let Some(program) = self.build(worker, path, &case, &request, device, subtests)? else {
                continue;
            };
            let library = library.filter(|library| library.suits(&device));
            let calls =
                library.map(|_| Ok::<_, Error>(worker.calls(request.spir()?)?)).transpose()?;
            for (index, test) in case.tests.iter().enumerate() {
                let at_fault =
                    |cause| Error::Input(format!("{}:{}: {cause}", path.display(), test.line));
                let (mut subtest, outputs) = match self.test(worker, &program, device, test) {
                    Err(Failure::Rejected(cause)) => return Err(at_fault(cause)),
                    outcome => outcome?,
                };
                if let Some((folder, outputs)) = folder.zip(outputs.as_ref().ok()) {
                    let stem = path.file_stem().unwrap_or_default().display();
                    let (number, name) = (index + 1, picture::in_a_file_name(device.name()));
                    let file =
                        |index| folder.join(format!("{stem}.test{number}.arg{index}.{name}.png"));
                    subtest.pictures =
                        picture::write_all(&test.outputs, outputs, file).map_err(at_fault)?;
                }
                if subtest.status != Status::Skip {
                    let kernel = test.settings.kernel.as_deref().unwrap_or_default();
                    let calls =
                        calls.iter().flat_map(|calls| calls.by_kernel.get(kernel)).flatten();
                    subtest.builtins =
                        Some(library.map_or(Builtins::of(&device), |file| {
                            file.builtins(calls, self.inlining)
                        }));
                    let failure = outputs.err();
                    launches.push(Launched {
                        test: index,
                        subtest: subtests.len(),
                        device,
                        failure,
                    });
                }
                subtests.push(subtest);
            }
        }
        self.trace(worker, &case, &request, &launches, subtests);
        for subtest in subtests.iter_mut().filter(|subtest| subtest.status == Status::Pass) {
            if let Some(reason) = subtest.builtins.as_ref().and_then(Builtins::reason_to_doubt) {
                (subtest.status, subtest.evidence) = (Status::Skip, Evidence::Skipped);
                subtest.details = vec![reason];
            }
        }
        Ok(())
    }

    /// Builds the program, and returns it if it has tests to run. Otherwise adds the file's subtests for this device.
    fn build(
        &self,
        worker: &mut Worker,
        path: &Path,
        case: &CaseFile,
        request: &BuildRequest,
        device: Device,
        subtests: &mut Vec<Subtest>,
    ) -> Result<Option<BuiltProgram>, Error> {
        let built = match reason_to_skip(&case.config, device) {
            Some(reason) => Err(reason),
            None => match request.build(worker, device, &self.library, self.inlining) {
                Err(Error::Worker(Failure::Skipped(lack)))
                    if device.target.capabilities.driver != Some(Driver::Host) =>
                {
                    Err(lack)
                }
                built => Ok(built),
            },
        };
        let (status, details) = match (built, case.config.expect_build_fail) {
            (Err(reason), _) => (Status::Skip, vec![reason]),
            (
                Ok(Err(
                    Error::Compiler(
                        compiler::Error::Source { .. } | compiler::Error::BuildOption(_),
                    )
                    | Error::Worker(Failure::Rejected(_)),
                )),
                true,
            ) => (Status::Pass, Vec::new()),
            (Ok(Err(error)), _) => return Err(error),
            (Ok(Ok(_)), true) => {
                (Status::Fail, vec!["the program was built, and should not have been".into()])
            }
            (Ok(Ok(program)), false) if !case.tests.is_empty() => return Ok(Some(program)),
            (Ok(Ok(_)), false) if worker.calls(request.spir()?)?.is_empty => {
                return Err(Error::Input(format!(
                    "{} has no test, and no code to build",
                    path.display()
                )));
            }
            (Ok(Ok(_)), false) => (Status::Pass, Vec::new()),
        };
        let names = case.tests.iter().map(|test| test.name.as_str());
        let names = names.chain(case.tests.is_empty().then_some("build"));
        subtests.extend(names.map(|name| Subtest::new(name, device, status, details.clone())));
        Ok(None)
    }

    /// Runs one test on one device. Returns the subtest, and the bytes of the kernel's arguments or why the launch gave
    /// none.
    fn test(
        &self,
        worker: &mut Worker,
        program: &BuiltProgram,
        device: Device,
        test: &Test,
    ) -> Result<(Subtest, Result<Outputs, Failure>), Failure> {
        let without_outputs = |status, failure: Failure| {
            Ok((Subtest::new(&test.name, device, status, vec![failure.to_string()]), Err(failure)))
        };
        if test.settings.range.group_is_too_large() {
            let lack = format!("a work-group has at most {} work-items", NdRange::MAX_GROUP_SIZE);
            return without_outputs(Status::Skip, Failure::Skipped(lack));
        }
        let name = test.settings.kernel.clone().unwrap_or_default();
        let kernel = program.kernel(&name);
        let kernel = kernel
            .ok_or_else(|| Failure::Rejected(format!("the program has no kernel `{name}`")))?;
        let mut arguments = arguments(test, kernel).map_err(Failure::Rejected)?;
        arguments.extend(kernel.prints.then_some(Argument::PrintBuffer(PRINT_BUFFER_BYTES)));
        let launch = Launch::new(name, test.settings.range, arguments);
        let outputs = match worker.run(program, launch) {
            Err(failure @ (Failure::Fault(_) | Failure::TimedOut(_))) => {
                return without_outputs(Status::Fail, failure);
            }
            Err(lack @ Failure::Skipped(_)) => return without_outputs(Status::Skip, lack),
            outputs => outputs?,
        };

        let mut details = Vec::new();
        for spec in &test.outputs {
            let mismatches = mismatches(spec, &outputs[spec.index], self.strictness);
            if !test.settings.expect_fail {
                details.extend(mismatches);
            } else if mismatches.is_empty() {
                details.push(format!("argument {} matches, and should not have", spec.index));
            }
        }
        let status = if details.is_empty() { Status::Pass } else { Status::Fail };
        let printed = outputs.get(kernel.parameters.len()).map(|bytes| printed_text(bytes));
        let subtest = Subtest::new(&test.name, device, status, details);
        Ok((Subtest { printed: printed.unwrap_or_default(), ..subtest }, Ok(outputs)))
    }

    /// Traces each test that was launched, once for all devices, and fails the subtests whose kernel has a bug.
    fn trace(
        &self,
        worker: &mut Worker,
        case: &CaseFile,
        request: &BuildRequest,
        launches: &[Launched],
        subtests: &mut [Subtest],
    ) {
        let mut ends = BTreeMap::<_, bool>::new();
        for Launched { test, failure, .. } in launches {
            *ends.entry(*test).or_default() |= failure.is_none();
        }
        if ends.is_empty() {
            return;
        }
        let tests = Vec::from_iter(ends.iter().map(|(&test, &ends)| (&case.tests[test], ends)));
        let inspections: Vec<_> = match inspect(worker, request, &tests, self.time_limit) {
            Ok(each) => each.into_iter().map(|one| one.map_err(|why| why.to_string())).collect(),
            Err(error) => tests.iter().map(|_| Err(error.to_string())).collect(),
        };
        let inspections = BTreeMap::from_iter(ends.into_keys().zip(inspections));
        for launched in launches {
            subtests[launched.subtest].add(&inspections[&launched.test], launched);
        }
    }
}

/// Why a device cannot run a case file with this configuration, if it cannot.
pub fn reason_to_skip(config: &Config, device: Device) -> Option<String> {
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
    let too_new =
        device.installed_platform().filter(|_| device.has_own_builtins()).and_then(|platform| {
            let latest = u64::from(platform.description.language);
            let needed = config.version_min.filter(|&needed| needed > latest)?;
            Some(format!("{} lacks OpenCL C {}.{}", device.name(), needed / 10, needed % 10))
        });
    (lacking.map(|extension| format!("clforge lacks {extension}")))
        .or(beyond_platform)
        .or(too_new)
        .or(unmatched.map(|(pattern, name)| format!("{name} does not match `{pattern}`")))
        .or(no_version.map(|_| "clc_version_max is below clc_version_min".into()))
}
