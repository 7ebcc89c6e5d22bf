//! Runs one kernel on several devices, and explains each difference. docs/diff.md says how.

mod bare;
mod causes;
mod diverge;
mod findings;
mod imitate;
mod npy;
mod pair;
mod pictures;
mod routine;
mod shrink;
mod text;
mod tracer;
mod values;
mod witness;
mod work;

use std::path::PathBuf;
use std::time::Duration;

use clforge_catalog::Evidence;
use clforge_compiler::{Interface, Source};
use clforge_runtime::Argument;
use clforge_suite::check::Claims;

pub use bare::Bare;
pub use findings::*;
pub use values::Tolerance;

use self::causes::{Causes, OTHER_FILLING, Runs};
use self::tracer::{Setting, Trace, Tracer};
use self::witness::Witness;
use self::work::Work;
use crate::case::parse::{CaseFile, Config};
use crate::case::run::reason_to_skip;
use crate::recipe::Recipe;
use crate::worker::{Compiler, Failure, LibraryChoice, Program, Worker};
use crate::{Device, Error};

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
    /// Whether to follow every difference of a large launch, and not just the largest.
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
        let mut worker = Worker::new(self.time_limit);
        let works = self.works(case.as_ref(), &worker.interfaces(recipe.spir()?)?)?;

        let summary = Some(self.library.files())
            .filter(|files| !files.is_empty())
            .map(|files| worker.summarize_all(files))
            .transpose()?;
        let suits = |device: &Device| {
            !device.has_own_builtins()
                && summary.as_ref().is_none_or(|file| file.suits(device.target))
        };
        if let Some(file) = summary.as_ref().filter(|_| !self.devices.iter().any(suits)) {
            return Err(Error::Input(format!(
                "the library is for {}, which is none of the devices",
                file.target
            )));
        }
        let (no_config, mut parties) = (Config::default(), Vec::new());
        for &device in &self.devices {
            progress(format!("building for {}", device.name()));
            let file = summary.as_ref().filter(|_| suits(&device));
            let claims = file.map_or(Claims::of(&device), |file| Claims {
                own: file.own,
                flushes: file.flushes.clone(),
            });
            let library = if suits(&device) { &self.library } else { &LibraryChoice::Own };
            let mut witness =
                Witness::new(device, claims, library, &recipe, Worker::new(self.time_limit));
            let program =
                match reason_to_skip(case.as_ref().map_or(&no_config, |case| &case.config), device)
                {
                    Some(reason) => Err(Failure::NeedsHardware(reason)),
                    None => match witness.build(&recipe) {
                        Err(Error::Worker(failure))
                            if !matches!(failure, Failure::Setup(_) | Failure::Rejected(_)) =>
                        {
                            Err(failure)
                        }
                        built => Ok(built?),
                    },
                };
            parties.push(Party { witness, program });
        }
        let comparisons =
            works.iter().map(|work| self.compare(work, &recipe, &mut parties, &progress));
        Ok(Findings {
            format: findings::FORMAT.0.into(),
            version: findings::FORMAT.1,
            file: self.file.display().to_string(),
            reproducible: self.reproducible,
            tolerance: self.tolerance,
            replay: self.replay.clone(),
            comparisons: comparisons.collect::<Result<_, _>>()?,
        })
    }

    fn works(&self, case: Option<&CaseFile>, interfaces: &[Interface]) -> Result<Vec<Work>, Error> {
        let file = self.file.display();
        let Some(case) = case.filter(|case| !case.tests.is_empty()) else {
            let work = self.bare.clone().unwrap_or_default().work(interfaces);
            return Ok(vec![work.map_err(|cause| Error::Input(format!("{file}: {cause}")))?]);
        };
        let works = case.tests.iter().map(|test| {
            let name = test.settings.kernel.as_deref().unwrap_or_default();
            let interface = interfaces
                .iter()
                .find(|each| each.kernel.name == name)
                .ok_or(format!("the program has no kernel `{name}`"));
            interface
                .and_then(|interface| Work::of_test(test, interface))
                .map_err(|cause| Error::Input(format!("{file}:{}: {cause}", test.line)))
        });
        works.collect()
    }

    fn compare(
        &self,
        work: &Work,
        recipe: &Recipe,
        parties: &mut [Party],
        progress: &dyn Fn(String),
    ) -> Result<Comparison, Error> {
        let (mut causes, mut runs, mut ran) =
            (Causes::new(work, self.tolerance), Vec::new(), Vec::new());
        for party in parties.iter_mut() {
            let device = party.witness.device;
            progress(format!("running {} on {}", work.name, device.name()));
            let mut run = Run {
                device: device.name().into(),
                evidence: device.evidence,
                skipped: None,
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
                    (run.evidence, run.skipped) = (Evidence::Skipped, Some(reason))
                }
                Err(Failure::Rejected(cause)) => {
                    return Err(Error::Input(format!(
                        "{}: {}: {cause}",
                        self.file.display(),
                        work.name
                    )));
                }
                Err(failure @ Failure::Setup(_)) => return Err(failure.into()),
                Err(failure) => {
                    _ = causes.add(
                        CauseKind::Failure,
                        Some(device.name()),
                        format!("It gave no result: {failure}"),
                    )
                }
            }
            runs.push(run);
        }

        progress(format!("tracing {}", work.name));
        let mut notes = Vec::new();
        let is_worth_it = !ran.is_empty() || !causes.found.is_empty();
        let traced = is_worth_it.then(|| self.census(work, recipe, &mut causes)).transpose();
        let mut traced = traced.unwrap_or_else(|error| {
            notes.push(format!(
                "The kernel could not be traced, so no access and no step was checked: {error}"
            ));
            None
        });
        let (is_compared, mut pairs) = (ran.len() >= self.devices.len().min(2), Vec::new());
        if let Some(((first, ours), others)) = ran.split_first_mut() {
            for (second, theirs) in others {
                let devices = [first.device, second.device].map(|device| device.name().to_owned());
                progress(format!("comparing {} with {}", devices[0], devices[1]));
                let (mut pair, mut differences) =
                    pair::compare(self, work, devices, [ours, theirs]);
                differences.retain(|each| !causes.unsettled.contains(&each.view(work).index));
                match &mut traced {
                    _ if pair.verdict != Verdict::Unexplained => {}
                    _ if differences.is_empty() => pair.verdict = causes.verdict(),
                    Some((tracer, census)) => match pair::follow(
                        self,
                        tracer,
                        census,
                        [first, second],
                        differences,
                        &mut pair,
                    ) {
                        Err(Error::Worker(failure)) => {
                            pair.suspects.push(format!("the trace gave no result: {failure}"))
                        }
                        followed => followed?,
                    },
                    None => {}
                }
                pairs.push(pair);
            }
        }
        let otherwise = if is_compared { Verdict::Same } else { Verdict::NotCompared };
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
            notes,
        })
    }

    /// Traces the whole launch, for the causes that lie in the kernel.
    fn census<'w>(
        &self,
        work: &'w Work,
        recipe: &Recipe,
        causes: &mut Causes,
    ) -> Result<(Tracer<'w>, Trace), Error> {
        let mut tracer = Tracer::new(
            recipe,
            work,
            Worker::new(self.time_limit * TRACE_SLOWDOWN).on_one_thread(),
        )?;
        let usual = tracer.run(Setting { notes_writers: true, ..Setting::default() })?;
        if !causes.of_accesses(&tracer, &usual) {
            let mirrored = tracer.run(Setting { is_mirrored: true, ..Setting::default() })?;
            if !causes.of_accesses(&tracer, &mirrored) {
                causes.of_order(&tracer, &usual, &mirrored);
            }
        }
        Ok((tracer, usual))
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
