//! Runs one kernel on several devices, and explains each difference. docs/diff.md says how.

mod bare;
mod causes;
mod diverge;
mod faults;
mod findings;
mod imitate;
pub(crate) mod inspect;
mod leeway;
mod npy;
mod pair;
mod pictures;
mod races;
mod routine;
mod shrink;
mod text;
mod tracer;
mod values;
mod witness;
mod work;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

use clforge_catalog::Evidence;
use clforge_compiler::trace::Calls;
use clforge_compiler::{Interface, Source};
use clforge_runtime::Argument;
use clforge_suite::check::Claims;

pub use bare::Bare;
pub use findings::*;
pub use values::Tolerance;

use self::causes::{Causes, OTHER_FILLING, Runs};
use self::pair::Difference;
use self::tracer::{Setting, Trace, Tracer};
use self::witness::Witness;
use self::work::Work;
use crate::builtins::UsersLibrary;
use crate::case::parse::{CaseFile, Config};
use crate::case::run::reason_to_skip;
use crate::recipe::Recipe;
use crate::worker::{Compiler, Failure, LibraryChoice, Program, Worker};
use crate::{Builtins, Device, Error};

/// How often each device runs the same launch.
const REPEATS: usize = 3;
/// How much slower than a device the traced kernel may be.
const TRACE_SLOWDOWN: u32 = 10;

/// What to compare, and how.
#[derive(Clone, Debug)]
pub struct Diff {
    /// A case file, or with `bare` any kernel file.
    pub file: PathBuf,
    /// The launch, if the file does not give it.
    pub bare: Option<Bare>,
    /// They follow a case file's own.
    pub build_options: Vec<String>,
    /// Each is compared with the first that runs.
    pub devices: Vec<Device>,
    /// For the devices that it suits. The others keep clforge's.
    pub library: LibraryChoice,
    /// Differences within this need no cause.
    pub tolerance: Tolerance,
    /// See [`clforge_compiler::SpirModule::reproducible`].
    pub reproducible: bool,
    /// Whether to go on following the differences of a large launch once its verdict is known.
    pub follows_all: bool,
    /// Whether the findings have pictures.
    pub draws: bool,
    /// The folder for small case files.
    pub cases: PathBuf,
    /// The time that each launch gets.
    pub time_limit: Duration,
    /// The command that asks for all this.
    pub replay: String,
}

/// A device, and the program if it has one.
struct Party<'a> {
    witness: Witness<'a>,
    program: Result<Program, Failure>,
    /// The user's library, if the program is linked against it.
    library: Option<&'a UsersLibrary>,
}

impl Diff {
    /// `progress` hears what is being done.
    pub fn run(&self, progress: impl Fn(String)) -> Result<Findings, Error> {
        let case = if self.bare.is_some() { None } else { Some(CaseFile::read(&self.file)?) };
        let mut recipe = match &case {
            Some(case) => case.recipe(),
            None => Recipe::new(Source::read(&self.file)?, Vec::new()),
        };
        recipe.options.extend(self.build_options.iter().cloned());
        recipe.is_reproducible = self.reproducible;
        let mut comparisons = self.compare_all(case.as_ref(), &recipe, &progress)?;
        if comparisons.iter().flat_map(|each| &each.pairs).any(leeway::is_excused) {
            // What it finds in steps is not reported, so its small cases are not kept.
            let cases = tempfile::tempdir().map_err(clforge_toolchain::Error::io(
                "create a folder in",
                &std::env::temp_dir(),
            ))?;
            let strict = Self { cases: cases.path().into(), draws: false, ..self.clone() };
            let recipe = recipe.uncontracted(|option| !leeway::is_relaxing(option));
            let strict = strict.compare_all(case.as_ref(), &recipe, &progress)?;
            comparisons
                .iter_mut()
                .zip(&strict)
                .for_each(|(each, strict)| leeway::hold_to(each, strict));
        }
        let causes = comparisons.iter().flat_map(|comparison| &comparison.causes);
        Ok(Findings {
            format: findings::FORMAT.0.into(),
            // An earlier release can read a document that has no newer kind of cause.
            version: causes.map(|cause| cause.kind.version()).max().unwrap_or(1),
            file: self.file.display().to_string(),
            reproducible: self.reproducible,
            tolerance: self.tolerance,
            replay: self.replay.clone(),
            comparisons,
        })
    }

    /// Builds the program for each device, and compares each launch.
    fn compare_all(
        &self,
        case: Option<&CaseFile>,
        recipe: &Recipe,
        progress: &dyn Fn(String),
    ) -> Result<Vec<Comparison>, Error> {
        let mut worker = Worker::new(self.time_limit);
        let works = self.works(case, &worker.interfaces(recipe.spir()?)?)?;

        let users = UsersLibrary::open(&mut worker, &self.library)?;
        let suits = |device: &Device| {
            users.as_ref().map_or(!device.has_own_builtins(), |library| library.suits(device))
        };
        users.iter().try_for_each(|library| library.check_devices(&self.devices))?;
        let calls = worker.calls(recipe.spir()?)?;
        let (no_config, mut parties) = (Config::default(), Vec::new());
        for &device in &self.devices {
            progress(format!("building for {}", device.name()));
            let file = users.as_ref().filter(|_| suits(&device));
            let claims = file.map_or(Claims::of(&device), |file| Claims {
                own: file.summary.own,
                flushes: file.summary.flushes.clone(),
            });
            let library = if suits(&device) { &self.library } else { &LibraryChoice::Own };
            let mut witness =
                Witness::new(device, claims, library, recipe, Worker::new(self.time_limit));
            let program = match reason_to_skip(case.map_or(&no_config, |case| &case.config), device)
            {
                Some(reason) => Err(Failure::NeedsHardware(reason)),
                None => match witness.build(recipe) {
                    Err(Error::Worker(failure))
                        if !matches!(failure, Failure::Setup(_) | Failure::Rejected(_)) =>
                    {
                        Err(failure)
                    }
                    built => Ok(built?),
                },
            };
            parties.push(Party { witness, program, library: file });
        }
        works
            .iter()
            .map(|work| self.compare(work, recipe, &calls, &mut parties, progress))
            .collect()
    }

    fn works(&self, case: Option<&CaseFile>, interfaces: &[Interface]) -> Result<Vec<Work>, Error> {
        let file = self.file.display();
        let Some(case) = case.filter(|case| !case.tests.is_empty()) else {
            let work = self.bare.clone().unwrap_or_default().work(interfaces);
            return Ok(vec![work.map_err(|cause| Error::Input(format!("{file}: {cause}")))?]);
        };
        let works = case.tests.iter().map(|test| {
            Work::of_test(test, interfaces)
                .map_err(|cause| Error::Input(format!("{file}:{}: {cause}", test.line)))
        });
        works.collect()
    }

    fn compare(
        &self,
        work: &Work,
        recipe: &Recipe,
        calls: &Calls,
        parties: &mut [Party],
        progress: &dyn Fn(String),
    ) -> Result<Comparison, Error> {
        let (mut causes, mut runs, mut ran) =
            (Causes::new(work, self.tolerance), Vec::new(), Vec::new());
        for party in parties.iter_mut() {
            let device = party.witness.device;
            progress(format!("running {} on {}", work.name, device.name()));
            let calls = calls.by_kernel.get(&work.kernel.name).into_iter().flatten();
            let builtins = party.library.map_or(Builtins::of(&device), |file| file.builtins(calls));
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
                    ran.push((&mut party.witness, outputs));
                }
                Err(Failure::NeedsHardware(reason)) => {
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
        let traced = is_worth_it.then(|| self.census(work, recipe, &mut causes)).transpose();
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
                    let witnesses = [&mut **first, &mut **second];
                    match self.explain(
                        traced.as_mut(),
                        witnesses,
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

    /// Why equal outputs would show nothing, if they would not.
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

    /// Traces the whole launch, for the causes that lie in the kernel.
    fn census<'w>(
        &self,
        work: &'w Work,
        recipe: &Recipe,
        causes: &mut Causes,
    ) -> Result<(Tracer<'w>, Trace), Error> {
        let mut tracer = Tracer::new(recipe, work, Worker::new(self.time_limit * TRACE_SLOWDOWN))?;
        let usual = tracer.run(Setting { notes_writers: true, ..Setting::default() })?;
        if let Err(failure) = causes.of_traces(&mut tracer, &usual) {
            causes.notes.push(format!("The search for data races gave no result: {failure}"));
        }
        Ok((tracer, usual))
    }

    /// Gives a verdict to a pair that has differences.
    fn explain(
        &self,
        mut traced: Option<&mut (Tracer, Trace)>,
        witnesses: [&mut Witness; 2],
        differences: Vec<Difference>,
        causes: &mut Causes,
        pair: &mut Pair,
        progress: &dyn Fn(String),
    ) -> Result<(), Error> {
        let arguments =
            BTreeSet::from_iter(differences.iter().map(|each| each.argument(causes.work)));
        if let Some((tracer, census)) = &mut traced {
            arguments.iter().try_for_each(|&each| causes.of_atomic_writes(tracer, census, each))?;
        }
        if arguments.iter().all(|each| causes.unsettled.contains(each)) {
            pair.verdict = causes.verdict_on_values();
        }
        let Some((tracer, census)) = traced else { return Ok(()) };
        // The order of atomic operations may change any value, but it excuses no wrong builtin on the way there.
        if pair.verdict != Verdict::NotAllowed {
            let unsettled = &causes.unsettled;
            pair::follow(
                self,
                (tracer, census),
                witnesses,
                differences,
                unsettled,
                pair,
                progress,
            )?;
        }
        if pair.verdict == Verdict::Unexplained && causes.is_kernel_at_fault(tracer, census)? {
            pair.verdict = Verdict::NotAllowed;
        }
        if let Some(place) = &causes.undefined_at {
            pair.suspects = vec![format!("the kernel at {place}, and neither device")];
        }
        Ok(())
    }
}

impl Party<'_> {
    fn run(&mut self, work: &Work) -> Result<Runs, Failure> {
        let program = self.program.as_ref().map_err(Failure::clone)?;
        self.witness.silences.clear();
        let mut run = |filling| self.witness.worker.run(program, work.launch(filling, Vec::new()));
        let repeated = (0..REPEATS).map(|_| run(Argument::UNSET)).collect::<Result<_, _>>()?;
        let refilled =
            work.views.iter().any(|view| view.is_unset).then(|| run(OTHER_FILLING)).transpose()?;
        Ok(Runs { repeated, refilled })
    }
}
