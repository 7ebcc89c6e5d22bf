//! Finds the launches of a capture that differ between devices, and the launch at which two captures part.
//!
//! Each launch starts from its recorded inputs, so one that differs does not make the later ones differ.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use clforge_case::Config;
use clforge_compiler::Inlining;
use clforge_harness::worker::{BuiltProgram, Failure, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Error, UsersLibrary};
use clforge_launches::{Hash, Launch, Program, Recorded, Replay, name_of};
use clforge_runtime::{Argument, Device, Outputs};
use clforge_trace::{Sanitizer, TRACE_SLOWDOWN, Work};

use crate::findings::{Comparison, Pair, Verdict};
use crate::options::Diff;
use crate::pair;

/// The comparisons of the launches that differ or were not compared, and the number of the others.
type Outcome = (Vec<Comparison>, usize);

const HOW_TO_EXPLAIN: &str = "--launch explains one of these, and --follow-all explains all.";

/// A device, with the programs that it has built so far.
struct Runner<'a> {
    device: Device,
    library: &'a LibraryChoice,
    worker: Worker,
    programs: HashMap<Hash, Result<BuiltProgram, Failure>>,
}

impl Runner<'_> {
    fn run(&mut self, hash: Hash, request: &BuildRequest, work: &Work) -> Result<Outputs, Failure> {
        let build =
            || match request.build(&mut self.worker, self.device, self.library, Inlining::On) {
                Err(Error::Worker(failure)) => Err(failure),
                built => built.map_err(|error| Failure::Skipped(error.to_string())),
            };
        let program =
            self.programs.entry(hash).or_insert_with(build).as_ref().map_err(Failure::clone)?;
        self.worker.run(program, work.launch(Argument::UNSET, Vec::new()))
    }
}

/// A comparison with no runs of its own, which the text shows in one line.
fn listed(
    name: String,
    kernel: &str,
    verdict: Verdict,
    pairs: Vec<Pair>,
    note: String,
) -> Comparison {
    Comparison {
        name,
        kernel: kernel.into(),
        verdict,
        runs: Vec::new(),
        causes: Vec::new(),
        pairs,
        notes: vec![note],
    }
}

fn not_compared(name: String, kernel: &str, reason: &str) -> Comparison {
    listed(name, kernel, Verdict::NotCompared, Vec::new(), format!("It cannot pass: {reason}."))
}

/// Whether the sanitizer finds an error in a launch.
fn is_faulty(worker: &mut Worker, request: &BuildRequest, work: &Work) -> bool {
    let sanitizer = Sanitizer::new(worker, request, std::slice::from_ref(&work.kernel.name));
    let sanitized = sanitizer.ok().and_then(|sanitizer| sanitizer.run(worker, work).ok());
    worker.unload_all();
    sanitized.is_some_and(|it| it.findings.iter().any(|finding| !finding.cause.allowed))
}

/// The recorded contents of each of a launch's views after it, if the capture has them all.
fn recorded_outputs(
    replay: &Replay,
    recorded: &Recorded,
    work: &Work,
) -> Result<Option<Outputs>, Error> {
    let mut all = vec![Vec::new(); work.arguments.len()];
    for view in &work.views {
        let Some(memory) = recorded.launch.arguments[view.index].memory() else { continue };
        let Some(hashes) = &recorded.outputs else { return Ok(None) };
        all[view.index] = replay
            .contents(hashes.get(view.index).copied().flatten().unwrap_or(memory.contents))?;
        if all[view.index].len() != memory.part.len() {
            return Ok(None);
        }
    }
    Ok(Some(all))
}

/// What makes two launches other ones, if anything does.
fn mismatch(a: &Launch, b: &Launch) -> Option<String> {
    let shapes = |it: &Launch| {
        Vec::from_iter(
            it.arguments
                .iter()
                .map(|it| it.memory().map(|memory| (memory.part.len(), memory.layout))),
        )
    };
    match () {
        _ if a.kernel != b.kernel => Some(format!(
            "the program chose the kernel {} in one and {} in the other",
            a.kernel, b.kernel
        )),
        _ if a.global != b.global => Some(format!(
            "the program chose the global size {:?} in one and {:?} in the other",
            a.global, b.global
        )),
        _ if shapes(a) != shapes(b) => {
            Some("the program passed buffers or images of other sizes".into())
        }
        _ => None,
    }
}

/// What else differs between two launches that are alike, and may explain their outputs.
fn other_inputs(a: &Launch, b: &Launch, work: &Work) -> Vec<String> {
    let note = |(index, name): (usize, &String)| {
        let [x, y] = [a, b].map(|it| &it.arguments[index]);
        let has_view = work.views.iter().any(|view| view.index == index);
        match x.memory().zip(y.memory()) {
            None if x == y => None,
            Some((x, y)) if x.offset != y.offset => {
                Some(format!("The program passed another offset into {name}."))
            }
            Some((x, y)) if x.contents == y.contents || (has_view && x.layout.is_some()) => None,
            _ if work.unwritten[index].is_empty() => {
                Some(format!("{name} differs before the launch."))
            }
            _ => Some(format!(
                "{name} differs before the launch, and the program has not written all of it."
            )),
        }
    };
    let mut notes =
        Vec::from_iter(work.labels.iter().take(a.arguments.len()).enumerate().filter_map(note));
    notes.extend(
        (a.program != b.program)
            .then(|| "The program built other code, or with other options.".into()),
    );
    notes.extend((a.local != b.local).then(|| "The program chose another local size.".into()));
    notes
}

impl Diff {
    fn runners(&self) -> Result<Vec<Runner<'_>>, Error> {
        let users = UsersLibrary::open(&mut Worker::new(self.time_limit), &self.library)?;
        users.iter().try_for_each(|library| library.check_devices(&self.devices))?;
        let runner = |&device: &Device| {
            let suits =
                users.as_ref().map_or(!device.has_own_builtins(), |library| library.suits(&device));
            let library = if suits { &self.library } else { &LibraryChoice::Own };
            Runner {
                device,
                library,
                worker: Worker::new(self.time_limit),
                programs: HashMap::new(),
            }
        };
        Ok(self.devices.iter().map(runner).collect())
    }

    /// Compares one launch in full, on the devices that take its program.
    fn explain_launch(
        &self,
        program: &Program,
        work: Work,
        progress: &dyn Fn(String),
    ) -> Result<Vec<Comparison>, Error> {
        let mut own = self.clone();
        own.devices.retain(|device| {
            !device.has_own_builtins() || program.request.source.opencl_c().is_some()
        });
        own.explain_all(&Config::default(), &program.request, &[work], progress)
    }

    pub(crate) fn of_capture(
        &self,
        progress: &dyn Fn(String),
        count: &dyn Fn(usize, usize),
    ) -> Result<Outcome, Error> {
        let mut replay = Replay::open(&self.file, &self.build_options, self.reproducible)?;
        let (capture, mut runners) = (replay.capture.clone(), self.runners()?);
        let (mut worker, mut sanitized) =
            (Worker::new(self.time_limit * TRACE_SLOWDOWN), HashSet::new());
        let (mut comparisons, mut same, mut worst) = (Vec::new(), 0, None);
        for (index, Recorded { launch, .. }) in capture.launches.iter().enumerate() {
            let made = self
                .selection
                .has(launch.number, &launch.kernel)
                .then(|| replay.work(launch))
                .transpose()?;
            replay.finish(launch, None);
            let (program, mut work) = match made {
                None => continue,
                Some(Ok(both)) => both,
                Some(Err(reason)) => {
                    comparisons.push(not_compared(name_of(launch), &launch.kernel, &reason));
                    continue;
                }
            };
            progress(work.name.clone());
            count(index, capture.launches.len());
            replay.add_views(launch, &program, &mut work);
            let (mut ran, mut has_failed) = (Vec::new(), false);
            for runner in &mut runners {
                match runner.run(launch.program, &program.request, &work) {
                    Ok(outputs) => ran.push((runner.device.name().to_owned(), outputs)),
                    Err(failure @ Failure::Setup(_)) => return Err(failure.into()),
                    Err(failure) => has_failed |= !matches!(failure, Failure::Skipped(_)),
                }
            }
            let compare = |(name, outputs): &(String, Outputs)| {
                pair::compare(self, &work, [ran[0].0.clone(), name.clone()], [&ran[0].1, outputs]).0
            };
            let pairs = Vec::from_iter(ran.iter().skip(1).map(compare));
            // A kernel's bug need not show as a difference, so the first launch of each kernel is sanitized.
            let is_first = sanitized.insert((launch.program, &launch.kernel));
            let has_bug = is_first && is_faulty(&mut worker, &program.request, &work);
            let verdict = pairs
                .iter()
                .map(|pair| pair.verdict)
                .chain((has_failed || has_bug).then_some(Verdict::Unexplained))
                .max();
            match verdict {
                None => comparisons.push(not_compared(
                    work.name,
                    &launch.kernel,
                    "a comparison needs two devices that run the kernel",
                )),
                Some(Verdict::Same) => same += 1,
                // Until one launch fails, the verdict on the whole rests on each of them.
                Some(Verdict::Unexplained)
                    if worst < Some(Verdict::Unexplained) || has_bug || self.follows_all =>
                {
                    for explained in self.explain_launch(&program, work, progress)? {
                        let verdict = explained.verdict;
                        let is_brief =
                            worst.is_some() && verdict == Verdict::Allowed && !self.follows_all;
                        worst = worst.max(Some(verdict));
                        comparisons.push(match is_brief {
                            true => listed(
                                explained.name,
                                &launch.kernel,
                                verdict,
                                explained.pairs,
                                HOW_TO_EXPLAIN.into(),
                            ),
                            false => explained,
                        });
                    }
                }
                Some(verdict @ Verdict::Unexplained) => {
                    comparisons.push(listed(
                        work.name,
                        &launch.kernel,
                        verdict,
                        pairs,
                        HOW_TO_EXPLAIN.into(),
                    ));
                }
                Some(verdict) => comparisons.push(Comparison {
                    notes: Vec::new(),
                    ..listed(work.name, &launch.kernel, verdict, pairs, String::new())
                }),
            }
        }
        let lost =
            capture.lost.iter().filter(|(number, kernel, _)| self.selection.has(*number, kernel));
        comparisons.extend(lost.map(|(number, kernel, reason)| {
            not_compared(format!("launch {number} ({kernel})"), kernel, reason)
        }));
        let stopped = capture.stopped.iter().filter(|_| self.selection.launches.is_empty());
        comparisons.extend(stopped.map(|reason| {
            not_compared(
                "the later launches".into(),
                "",
                &format!("the recording stopped, as {reason}"),
            )
        }));
        if comparisons.is_empty() && same == 0 {
            return Err(Error::Input(format!("{} has no such launch", self.file.display())));
        }
        Ok((comparisons, same))
    }

    pub(crate) fn of_two_captures(
        &self,
        other: &Path,
        progress: &dyn Fn(String),
        count: &dyn Fn(usize, usize),
    ) -> Result<Outcome, Error> {
        let mut replay = Replay::open(&self.file, &self.build_options, self.reproducible)?;
        let second = Replay::open(other, &[], false)?;
        let (captures, names) = (
            [replay.capture.clone(), second.capture.clone()],
            [&self.file, other].map(|it| it.display().to_string()),
        );
        let [ours, theirs] = captures.each_ref().map(|capture| {
            Vec::from_iter(
                capture
                    .launches
                    .iter()
                    .filter(|it| self.selection.has(it.launch.number, &it.launch.kernel)),
            )
        });
        let (mut comparisons, mut same) = (Vec::new(), 0);
        let parting = |launch: &Launch, how: &str| {
            listed(
                name_of(launch),
                &launch.kernel,
                Verdict::Unexplained,
                Vec::new(),
                format!("The captures part here: {how}."),
            )
        };
        for (index, (a, b)) in ours.iter().zip(&theirs).enumerate() {
            count(index, ours.len());
            let (launch, made) = (&a.launch, mismatch(&a.launch, &b.launch));
            if let Some(how) = made {
                comparisons.push(parting(launch, &how));
                return Ok((comparisons, same));
            }
            if a.outputs.is_some() && a.outputs == b.outputs {
                replay.finish(launch, None);
                same += 1;
                continue;
            }
            let made = replay.work(launch)?;
            replay.finish(launch, None);
            let (program, mut work) = match made {
                Ok(both) => both,
                Err(reason) => {
                    comparisons.push(not_compared(name_of(launch), &launch.kernel, &reason));
                    continue;
                }
            };
            replay.add_views(launch, &program, &mut work);
            let (Some(mut first), Some(mut last)) =
                (recorded_outputs(&replay, a, &work)?, recorded_outputs(&second, b, &work)?)
            else {
                comparisons.push(not_compared(
                    work.name,
                    &launch.kernel,
                    "it was not seen to end in both captures",
                ));
                continue;
            };
            // Bytes that the launch leaves as they were hold whatever each driver's memory did.
            for index in work.views.iter().map(|view| view.index) {
                let before = |replay: &Replay, it: &Recorded| {
                    it.launch.arguments[index]
                        .memory()
                        .map_or(Ok(Vec::new()), |it| replay.contents(it.contents))
                };
                let (olds, news) = (
                    before(&replay, a)?.into_iter().zip(before(&second, b)?),
                    first[index].iter_mut().zip(&mut last[index]),
                );
                olds.zip(news)
                    .filter(|((x, y), (p, q))| (x, y) == (&**p, &**q))
                    .for_each(|(_, (p, q))| *q = *p);
            }
            let pair = pair::compare(self, &work, names.clone(), [&first, &last]).0;
            if pair.verdict != Verdict::Unexplained {
                same += usize::from(pair.verdict == Verdict::Same);
                let note = "The recorded outputs differ within the tolerance.";
                comparisons.extend((pair.verdict != Verdict::Same).then(|| {
                    listed(work.name, &launch.kernel, pair.verdict, vec![pair], note.into())
                }));
                continue;
            }
            let mut found = Comparison {
                pairs: vec![pair],
                ..parting(launch, "the launch gave other outputs")
            };
            found.notes.push(format!(
                "One is from {}, and the other from {}.",
                launch.device, b.launch.device
            ));
            found.notes.extend(other_inputs(launch, &b.launch, &work));
            let outputs = Vec::from_iter(
                self.runners()?
                    .iter_mut()
                    .filter_map(|it| it.run(launch.program, &program.request, &work).ok()),
            );
            let is_given = |recorded: &Outputs| {
                outputs.iter().any(|it| {
                    pair::compare(self, &work, names.clone(), [it, recorded]).0.verdict
                        == Verdict::Same
                })
            };
            let is_reproduced = is_given(&first) && is_given(&last);
            let explained = self.explain_launch(&program, work, progress)?;
            match explained.first().filter(|it| is_reproduced || it.verdict == Verdict::NotAllowed)
            {
                Some(replayed) => found.verdict = replayed.verdict,
                None => found
                    .notes
                    .push("The devices here do not give both of the recorded outputs.".into()),
            }
            comparisons.extend(explained.into_iter().chain([found]));
            return Ok((comparisons, same));
        }
        if let Some(unmatched) = ours.get(theirs.len()).or(theirs.get(ours.len())) {
            comparisons.push(parting(
                &unmatched.launch,
                &format!("only {} has this launch", names[usize::from(ours.len() < theirs.len())]),
            ));
        }
        let is_partial =
            captures.iter().any(|capture| capture.stopped.is_some() || !capture.lost.is_empty())
                || ours.is_empty();
        comparisons.extend(is_partial.then(|| {
            not_compared("the other launches".into(), "", "the captures lack some or all of them")
        }));
        Ok((comparisons, same))
    }
}
