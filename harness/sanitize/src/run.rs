//! Runs the launches of a file or of a capture under the sanitizer, and gathers the findings by kernel.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::time::Duration;

use clforge_case::reason_to_skip;
use clforge_harness::worker::{Failure, Worker};
use clforge_harness::{BuildRequest, Error};
use clforge_launches::{CommandLineLaunch, FileLaunches, Replay, Selection, name_of, source_line};
use clforge_runtime::Device;
use clforge_trace::{Sanitized, Sanitizer, TRACE_SLOWDOWN, Work};

use crate::report::{FORMAT, KernelReport, Located, Report};

/// What to sanitize.
#[derive(Clone, Debug)]
pub struct Sanitize {
    /// A capture, a case file, or with `launch` any kernel file.
    pub path: PathBuf,
    /// What the report calls the input.
    pub name: String,
    /// The launch, if the file does not give it.
    pub launch: Option<CommandLineLaunch>,
    /// The launches of a capture to check.
    pub selection: Selection,
    /// Build options, which follow the input's own.
    pub build_options: Vec<String>,
    /// The time limit that a launch would have on a device.
    pub time_limit: Duration,
    /// The command line that repeats this run.
    pub replay: String,
}

/// Keeps a broken set-up an error, and makes anything else the reason why a launch is not checked.
fn or_reason<T>(outcome: Result<T, impl Into<Error>>) -> Result<Result<T, String>, Error> {
    match outcome.map_err(Into::into) {
        Err(error @ Error::Worker(Failure::Setup(_))) => Err(error),
        outcome => Ok(outcome.map_err(|error| error.to_string())),
    }
}

impl Report {
    fn kernel(&mut self, name: &str) -> &mut KernelReport {
        let index =
            self.kernels.iter().position(|it| it.kernel == name).unwrap_or(self.kernels.len());
        self.kernels.extend(
            (index == self.kernels.len())
                .then(|| KernelReport { kernel: name.into(), ..KernelReport::default() }),
        );
        &mut self.kernels[index]
    }

    fn skip(&mut self, kernel: &str, launch: String, reason: String) {
        let report = self.kernel(kernel);
        report.unchecked += 1;
        if report.reasons.iter().all(|(_, known)| *known != reason) {
            report.reasons.push((launch, reason));
        }
    }

    fn add(&mut self, request: &BuildRequest, work: &Work, outcome: &Result<Sanitized, String>) {
        let report = self.kernel(&work.kernel.name);
        for finding in outcome.iter().flat_map(|it| &it.findings) {
            if let Some(known) =
                report.findings.iter_mut().find(|known| known.finding.is_like(finding))
            {
                known.finding.count += finding.count;
                known.launches += 1;
                continue;
            }
            let places =
                finding.cause.place.iter().chain(finding.other.as_ref().map(|other| &other.place));
            let line = |place: &String| {
                Some((place.rsplit_once(':')?.0.into(), source_line(&request.source, place)?))
            };
            let mut lines = Vec::from_iter(places.filter_map(line));
            lines.dedup();
            report.findings.push(Located {
                finding: finding.clone(),
                launch: work.name.clone(),
                launches: 1,
                lines,
            });
        }
        match outcome {
            Ok(Sanitized { lack: None, .. }) => report.checked += 1,
            Ok(Sanitized { lack: Some(reason), .. }) | Err(reason) => {
                self.skip(&work.kernel.name, work.name.clone(), reason.clone())
            }
        }
    }
}

impl Sanitize {
    /// Runs the launches. Before each, `progress` gets its name, its index and the number of launches.
    pub fn run(&self, progress: &dyn Fn(&str, usize, usize)) -> Result<Report, Error> {
        let mut report = Report {
            format: FORMAT.0.into(),
            version: FORMAT.1,
            input: self.name.clone(),
            replay: self.replay.clone(),
            kernels: Vec::new(),
            stopped: None,
        };
        let worker = &mut Worker::new(self.time_limit * TRACE_SLOWDOWN);
        if self.path.is_dir() {
            self.capture(worker, &mut report, progress)
        } else {
            self.file(worker, &mut report, progress)
        }?;
        Ok(report)
    }

    fn file(
        &self,
        worker: &mut Worker,
        report: &mut Report,
        progress: &dyn Fn(&str, usize, usize),
    ) -> Result<(), Error> {
        let FileLaunches { case, request, works } = FileLaunches::read(
            worker,
            &self.path,
            self.launch.as_ref(),
            &self.build_options,
            false,
        )?;
        let (host, file) = (Device::host()?, self.path.display());
        if let Some(reason) = case.and_then(|case| reason_to_skip(&case.config, host)) {
            return Err(Error::Input(format!("{file} was not checked: {reason}")));
        }
        let kernels = BTreeSet::from_iter(works.iter().map(|work| work.kernel.name.clone()));
        let sanitizer = Sanitizer::new(worker, &request, &Vec::from_iter(kernels))?;
        for (index, work) in works.iter().enumerate() {
            progress(&work.name, index, works.len());
            match sanitizer.run(worker, work) {
                Err(Failure::Rejected(cause)) => {
                    return Err(Error::Input(format!("{file}: {}: {cause}", work.name)));
                }
                outcome => report.add(&request, work, &or_reason(outcome)?),
            }
        }
        Ok(())
    }

    fn capture(
        &self,
        worker: &mut Worker,
        report: &mut Report,
        progress: &dyn Fn(&str, usize, usize),
    ) -> Result<(), Error> {
        let mut replay = Replay::open(&self.path, &self.build_options, false)?;
        let (capture, mut sanitizers) = (replay.capture.clone(), HashMap::new());
        let launches = || capture.launches.iter().map(|recorded| &recorded.launch);
        for (index, launch) in launches().enumerate() {
            if !self.selection.has(launch.number, &launch.kernel) {
                replay.finish(launch, None);
                continue;
            }
            progress(&name_of(launch), index, capture.launches.len());
            let (program, work) = match replay.work(launch)? {
                Ok(both) => both,
                Err(reason) => {
                    report.skip(&launch.kernel, name_of(launch), reason);
                    replay.finish(launch, None);
                    continue;
                }
            };
            if let Entry::Vacant(entry) = sanitizers.entry(launch.program) {
                // The kernels of a program are compiled together, as they share its variables.
                let own = launches().filter(|it| {
                    it.program == launch.program && self.selection.has(it.number, &it.kernel)
                });
                let mut kernels = BTreeSet::from_iter(own.map(|it| it.kernel.clone()));
                kernels.retain(|name| program.interfaces.iter().any(|it| it.kernel.name == *name));
                entry.insert(or_reason(Sanitizer::new(
                    worker,
                    &program.request,
                    &Vec::from_iter(kernels),
                ))?);
            }
            let outcome = match &sanitizers[&launch.program] {
                Ok(sanitizer) => or_reason(sanitizer.run(worker, &work))?,
                Err(reason) => Err(reason.clone()),
            };
            report.add(&program.request, &work, &outcome);
            replay.finish(launch, outcome.as_ref().ok().map(|it| &it.unwritten[..]));
        }
        for (number, kernel, reason) in
            capture.lost.iter().filter(|(number, kernel, _)| self.selection.has(*number, kernel))
        {
            report.skip(kernel, format!("launch {number} ({kernel})"), reason.clone());
        }
        report.stopped = capture.stopped.clone().filter(|_| self.selection.launches.is_empty());
        Ok(())
    }
}
