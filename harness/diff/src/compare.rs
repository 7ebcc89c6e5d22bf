//! Runs each launch on every device, and collects the findings.

use std::collections::BTreeSet;

use clforge_case::{Config, reason_to_skip};
use clforge_catalog::Evidence;
use clforge_check::Claims;
use clforge_compiler::Inlining;
use clforge_compiler::trace::Calls;
use clforge_harness::worker::{BuiltProgram, Compiler, Failure, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Builtins, Error, UsersLibrary};
use clforge_launches::FileLaunches;
use clforge_runtime::{Argument, Device};
use clforge_trace::{Sanitizer, Setting, TRACE_SLOWDOWN, Trace, Tracer, Work};

use crate::causes::{Causes, OTHER_FILLING, Runs};
use crate::findings::*;
use crate::options::Diff;
use crate::pair::{self, Difference};
use crate::reproducer::Reproducer;
use crate::{pictures, relaxations};

/// The number of times that each device runs the same launch.
const REPEATS: usize = 3;
/// A device in the comparison, with its program or the reason why it has none.
struct DeviceProgram<'a> {
    reproducer: Reproducer<'a>,
    program: Result<BuiltProgram, Failure>,
    /// The user's library, if the program is linked against it.
    library: Option<&'a UsersLibrary>,
}

impl Diff {
    /// Runs the diff. `progress` is called with a description of each stage, and for a capture `count` with the number of
    /// launches that are done and the number of all.
    pub fn run(
        &self,
        progress: &dyn Fn(String),
        count: &dyn Fn(usize, usize),
    ) -> Result<Findings, Error> {
        let (comparisons, same_launches) = match &self.other {
            Some(other) => self.of_two_captures(other, progress, count)?,
            None if self.file.is_dir() => self.of_capture(progress, count)?,
            None => {
                let worker = &mut Worker::new(self.time_limit);
                let FileLaunches { case, request, works } = FileLaunches::read(
                    worker,
                    &self.file,
                    self.launch.as_ref(),
                    &self.build_options,
                    self.reproducible,
                )?;
                (
                    self.explain_all(
                        &case.map(|case| case.config).unwrap_or_default(),
                        &request,
                        &works,
                        progress,
                    )?,
                    0,
                )
            }
        };
        let causes = comparisons.iter().flat_map(|comparison| &comparison.causes);
        // An earlier release can read a document that has no newer kind of cause, and is of no capture.
        let least = if self.file.is_dir() { FORMAT.1 } else { 1 };
        Ok(Findings {
            format: FORMAT.0.into(),
            version: causes.map(|cause| cause.kind.version()).fold(least, u32::max),
            file: self.file.display().to_string(),
            reproducible: self.reproducible,
            tolerance: self.tolerance,
            replay: self.replay.clone(),
            comparisons,
            same_launches,
        })
    }

    /// Compares some launches of one program, and explains each difference.
    pub(crate) fn explain_all(
        &self,
        config: &Config,
        request: &BuildRequest,
        works: &[Work],
        progress: &dyn Fn(String),
    ) -> Result<Vec<Comparison>, Error> {
        let mut comparisons = self.compare_all(config, request, works, progress)?;
        if comparisons.iter().flat_map(|each| &each.pairs).any(relaxations::is_excused) {
            // The steps of the run without relaxing options are not reported, so its case files are not kept.
            let cases = tempfile::tempdir().map_err(clforge_toolchain::Error::io(
                "create a folder in",
                &std::env::temp_dir(),
            ))?;
            let strict = Self { cases: cases.path().into(), draws: false, ..self.clone() };
            let request = request.uncontracted(|option| !relaxations::is_relaxing(option));
            let strict = strict.compare_all(config, &request, works, progress)?;
            comparisons
                .iter_mut()
                .zip(&strict)
                .for_each(|(each, strict)| relaxations::hold_to(each, strict));
        }
        Ok(comparisons)
    }

    /// Builds the program for each device, and compares each launch.
    fn compare_all(
        &self,
        config: &Config,
        request: &BuildRequest,
        works: &[Work],
        progress: &dyn Fn(String),
    ) -> Result<Vec<Comparison>, Error> {
        let mut worker = Worker::new(self.time_limit);
        let users = UsersLibrary::open(&mut worker, &self.library)?;
        let suits = |device: &Device| {
            users.as_ref().map_or(!device.has_own_builtins(), |library| library.suits(device))
        };
        users.iter().try_for_each(|library| library.check_devices(&self.devices))?;
        let calls = worker.calls(request.spir()?)?;
        let mut parties = Vec::new();
        for &device in &self.devices {
            progress(format!("building for {}", device.name()));
            let file = users.as_ref().filter(|_| suits(&device));
            let claims = file.map_or(Claims::of(&device), |file| Claims {
                own: file.summary.own,
                flushes: file.summary.flushes.clone(),
            });
            let library = if suits(&device) { &self.library } else { &LibraryChoice::Own };
            let mut reproducer =
                Reproducer::new(device, claims, library, request, Worker::new(self.time_limit));
            let program = match reason_to_skip(config, device) {
                Some(reason) => Err(Failure::Skipped(reason)),
                None => match reproducer.build(request) {
                    Err(Error::Worker(failure))
                        if !matches!(failure, Failure::Setup(_) | Failure::Rejected(_)) =>
                    {
                        Err(failure)
                    }
                    built => Ok(built?),
                },
            };
            parties.push(DeviceProgram { reproducer, program, library: file });
        }
        works
            .iter()
            .map(|work| self.compare(work, request, &calls, &mut parties, progress))
            .collect()
    }

    fn compare(
        &self,
        work: &Work,
        request: &BuildRequest,
        calls: &Calls,
        parties: &mut [DeviceProgram],
        progress: &dyn Fn(String),
    ) -> Result<Comparison, Error> {
        let (mut causes, mut runs, mut ran) =
            (Causes::new(work, self.tolerance), Vec::new(), Vec::new());
        for party in parties.iter_mut() {
            let device = party.reproducer.device;
            progress(format!("running {} on {}", work.name, device.name()));
            let calls = calls.by_kernel.get(&work.kernel.name).into_iter().flatten();
            let builtins = party
                .library
                .map_or(Builtins::of(&device), |file| file.builtins(calls, Inlining::On));
            let mut run = Run {
                device: device.name().into(),
                evidence: device.evidence,
                skipped: None,
                builtins: Some(builtins),
                pictures: Vec::new(),
            };
            match party.run(work) {
                Ok(mut results) => {
                    causes.of_runs(device.name(), &results);
                    let outputs = results.repeated.swap_remove(0);
                    run.pictures.extend(work.views.iter().filter(|_| self.draws).filter_map(
                        |view| {
                            Some(Picture {
                                argument: work.labels[view.index].clone(),
                                png: pictures::of(&view.layout?, &outputs[view.index])?,
                            })
                        },
                    ));
                    ran.push((&mut party.reproducer, outputs));
                }
                Err(Failure::Skipped(reason)) => {
                    (run.evidence, run.skipped, run.builtins) =
                        (Evidence::Skipped, Some(reason), None)
                }
                Err(Failure::Rejected(cause)) => {
                    return Err(Error::Input(format!(
                        "{}: {}: {cause}",
                        self.file.display(),
                        work.name
                    )));
                }
                Err(failure @ Failure::Setup(_)) => return Err(failure.into()),
                Err(failure) => causes.of_failure(device.name(), &failure),
            }
            runs.push(run);
        }

        progress(format!("tracing {}", work.name));
        let is_worth_it = !ran.is_empty() || !causes.found.is_empty();
        // A kernel that has a bug needs no other explanation.
        let is_sound = is_worth_it && self.sanitize(work, request, &mut causes);
        let traced = is_sound.then(|| self.full_trace(work, request, &mut causes)).transpose();
        let mut traced = traced.unwrap_or_else(|error| {
            causes.notes.push(format!(
                "The kernel could not be traced, so no access and no step was checked: {error}"
            ));
            None
        });
        let (lack, mut pairs) = (self.lack_of_evidence(work, &runs), Vec::new());
        if let Some(((first, ours), others)) = ran.split_first_mut() {
            for (second, theirs) in others {
                let devices = [first.device, second.device].map(|device| device.name().to_owned());
                progress(format!("comparing {} with {}", devices[0], devices[1]));
                let (mut pair, differences) = pair::compare(self, work, devices, [ours, theirs]);
                if pair.verdict == Verdict::Unexplained {
                    let reproducers = [&mut **first, &mut **second];
                    match self.explain(
                        traced.as_mut(),
                        reproducers,
                        differences,
                        &mut causes,
                        &mut pair,
                        progress,
                    ) {
                        Err(Error::Worker(failure)) => {
                            pair.suspects.push(format!("the trace gave no result: {failure}"))
                        }
                        explained => explained?,
                    }
                }
                pairs.push(pair);
            }
        }
        let otherwise = if lack.is_some() { Verdict::NotCompared } else { Verdict::Same };
        causes.notes.extend(lack.map(|lack| format!("It cannot pass: {lack}.")));
        let verdict = pairs
            .iter()
            .map(|pair| pair.verdict)
            .chain([causes.verdict()])
            .fold(otherwise, Verdict::max);
        Ok(Comparison {
            name: work.name.clone(),
            kernel: work.kernel.name.clone(),
            verdict,
            runs,
            causes: causes.found,
            pairs,
            notes: causes.notes,
        })
    }

    /// The reason why equal outputs would prove nothing, if there is one.
    fn lack_of_evidence(&self, work: &Work, runs: &[Run]) -> Option<String> {
        let ran: Vec<_> = runs.iter().flat_map(|run| &run.builtins).collect();
        match ran.iter().find(|builtins| matches!(builtins, Builtins::Library { .. })) {
            _ if ran.len() < 2 => Some("a comparison needs two devices that run the kernel".into()),
            _ if work.views.is_empty() => {
                Some("the kernel has no buffer, and no image that it may write".into())
            }
            Some(builtins) => builtins.reason_to_doubt(),
            None if self.library.files().is_empty() => None,
            None => Some("no device that takes the library ran the kernel".into()),
        }
    }

    /// Adds the causes that the sanitizer finds. Returns whether there are none.
    fn sanitize(&self, work: &Work, request: &BuildRequest, causes: &mut Causes) -> bool {
        let worker = &mut Worker::new(self.time_limit * TRACE_SLOWDOWN);
        let sanitizer = Sanitizer::new(worker, request, std::slice::from_ref(&work.kernel.name));
        match sanitizer.and_then(|sanitizer| Ok(sanitizer.run(worker, work)?)) {
            Ok(sanitized) => causes.of_sanitizer(sanitized, &request.source),
            Err(error) => causes.notes.push(format!("The kernel could not be sanitized: {error}")),
        }
        causes.undefined_at.is_none()
    }

    /// Traces the whole launch, to find the causes that lie in the kernel.
    fn full_trace<'w>(
        &self,
        work: &'w Work,
        request: &BuildRequest,
        causes: &mut Causes,
    ) -> Result<(Tracer<'w>, Trace), Error> {
        let mut tracer = Tracer::new(request, work, Worker::new(self.time_limit * TRACE_SLOWDOWN))?;
        let usual = tracer.run(Setting { notes_writers: true, ..Setting::default() })?;
        if let Err(failure) = causes.of_traces(&mut tracer, &usual) {
            causes.notes.push(format!("The run in reverse gave no result: {failure}"));
        }
        Ok((tracer, usual))
    }

    /// Gives a verdict to a pair that has differences.
    fn explain(
        &self,
        traced: Option<&mut (Tracer, Trace)>,
        reproducers: [&mut Reproducer; 2],
        differences: Vec<Difference>,
        causes: &mut Causes,
        pair: &mut Pair,
        progress: &dyn Fn(String),
    ) -> Result<(), Error> {
        let arguments =
            BTreeSet::from_iter(differences.iter().map(|each| each.argument(causes.work)));
        if let Some(place) = &causes.undefined_at {
            (pair.verdict, pair.suspects) =
                (Verdict::NotAllowed, vec![format!("the kernel at {place}, and neither device")]);
            return Ok(());
        }
        if let Some((tracer, full_trace)) = &traced {
            arguments
                .iter()
                .for_each(|&each| causes.of_atomic_writes(&tracer.traced, full_trace, each));
        }
        if arguments.iter().all(|each| causes.unsettled.contains(each)) {
            pair.verdict = causes.verdict_on_values();
        }
        let Some((tracer, full_trace)) = traced else { return Ok(()) };
        // The order of atomic operations may change any value, but it does not excuse a wrong builtin result that feeds
        // them.
        if pair.verdict != Verdict::NotAllowed {
            let unsettled = &causes.unsettled;
            pair::follow(
                self,
                (tracer, full_trace),
                reproducers,
                differences,
                unsettled,
                pair,
                progress,
            )?;
        }
        Ok(())
    }
}

impl DeviceProgram<'_> {
    fn run(&mut self, work: &Work) -> Result<Runs, Failure> {
        let program = self.program.as_ref().map_err(Failure::clone)?;
        self.reproducer.replay_errors.clear();
        let mut run =
            |filling| self.reproducer.worker.run(program, work.launch(filling, Vec::new()));
        let repeated = (0..REPEATS).map(|_| run(Argument::UNSET)).collect::<Result<_, _>>()?;
        let refilled =
            work.views.iter().any(|view| view.is_unset).then(|| run(OTHER_FILLING)).transpose()?;
        Ok(Runs { repeated, refilled })
    }
}
