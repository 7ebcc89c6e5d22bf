//! Reproduces single steps of a kernel on one device, by running their replay kernels there.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use clforge_catalog::Scalar;
use clforge_check::Claims;
use clforge_compiler::{Inlining, Source};
use clforge_harness::worker::{BuiltProgram, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Error};
use clforge_oracle::float::Format;
use clforge_runtime::Device;
use clforge_trace::{Answers, Call, Tracer};

use crate::relaxations::Relaxations;
use crate::replay_kernel::{Form, PRAGMA, ReplayKernel, split};

/// The calls of one replay kernel: for each, the lanes of each operand.
pub(crate) type Question<'q> = (&'q ReplayKernel<'q>, &'q [Vec<Vec<u64>>]);

pub(crate) struct Reproducer<'a> {
    pub(crate) device: Device,
    pub(crate) claims: Claims,
    pub(crate) relaxations: Relaxations,
    pub(crate) library: &'a LibraryChoice,
    pub(crate) request: &'a BuildRequest,
    pub(crate) worker: Worker,
    /// By the source of a replay kernel: its program and its name there, or why it has none.
    kernels: HashMap<String, Result<(Rc<BuiltProgram>, String), String>>,
    fuses: HashMap<Scalar, bool>,
    /// By site: why the device could not replay the step.
    pub(crate) replay_errors: BTreeMap<usize, String>,
}

impl<'a> Reproducer<'a> {
    pub(crate) fn new(
        device: Device,
        mut claims: Claims,
        library: &'a LibraryChoice,
        request: &'a BuildRequest,
        worker: Worker,
    ) -> Self {
        // A reproducible program is compiled as if it had no relaxing option.
        let relaxations = if request.is_reproducible {
            Relaxations::default()
        } else {
            Relaxations::of(&request.options)
        };
        for scalar in [Scalar::Float, Scalar::Double] {
            if relaxations.flushes && !claims.flushes.contains(&scalar) {
                claims.flushes.push(scalar);
            }
        }
        Self {
            device,
            claims,
            relaxations,
            library,
            request,
            worker,
            kernels: HashMap::new(),
            fuses: HashMap::new(),
            replay_errors: BTreeMap::new(),
        }
    }

    pub(crate) fn build(&mut self, request: &BuildRequest) -> Result<BuiltProgram, Error> {
        request.build(&mut self.worker, self.device, self.library, Inlining::On)
    }

    /// Builds the replay kernels in one program, or else each in its own.
    fn prepare(&mut self, replays: &[&ReplayKernel]) {
        let names: Vec<_> = (0..replays.len()).map(|index| format!("step{index}")).collect();
        let text: String =
            replays.iter().zip(&names).map(|(replay, name)| replay.kernel(name, None)).collect();
        match self
            .build(&self.request.like(Source::new("the replay", PRAGMA.to_owned() + &text)))
            .map(Rc::new)
        {
            Err(_) if replays.len() > 1 => {
                replays.chunks(1).for_each(|replay| self.prepare(replay))
            }
            built => {
                let built = built.map_err(|error| error.to_string());
                let entry = |(replay, name): (&&ReplayKernel, String)| {
                    (replay.kernel("", None), built.clone().map(|program| (program, name)))
                };
                self.kernels.extend(replays.iter().zip(names).map(entry));
            }
        }
    }

    /// Runs each replay kernel on its calls, and returns the lanes of each call's results.
    pub(crate) fn ask(&mut self, questions: &[Question]) -> Vec<Result<Vec<Vec<u64>>, String>> {
        let sources: Vec<_> = questions.iter().map(|(replay, _)| replay.kernel("", None)).collect();
        let new =
            sources.iter().zip(questions).filter(|(source, _)| !self.kernels.contains_key(*source));
        let new: BTreeMap<_, _> = new.map(|(source, (replay, _))| (source, *replay)).collect();
        if !new.is_empty() {
            self.prepare(&Vec::from_iter(new.into_values()));
        }
        let answer = |(source, (replay, calls)): (&String, &Question)| {
            let (program, name) = self.kernels[source].clone()?;
            let outputs = self
                .worker
                .run(&program, replay.launch(&name, calls))
                .map_err(|failure| failure.to_string())?;
            Ok(replay.answers(&outputs, calls.len()))
        };
        sources.iter().zip(questions).map(answer).collect()
    }

    /// Whether the device fuses `a * b + c` in this type, in a kernel that does nothing else.
    pub(crate) fn fuses(&mut self, scalar: Scalar) -> bool {
        if let Some(&known) = self.fuses.get(&scalar) {
            return known;
        }
        // (1 + s)^2 - (1 + 2s) is s^2, which a rounded product loses.
        let (format, small) = (Format::of(scalar), 0.5_f64.powi(scalar.precision() as i32 / 2 + 1));
        let call = [1.0 + small, 1.0 + small, -1.0 - 2.0 * small].map(|x| vec![format.nearest(x)]);
        let replay = ReplayKernel {
            form: Form::Contraction(scalar.into()),
            constants: vec![None; 3],
            image: None,
            sampler: None,
        };
        let fuses = self
            .ask(&[(&replay, &[call.into()])])
            .iter()
            .flatten()
            .any(|answers| answers[0][0] != 0);
        *self.fuses.entry(scalar).or_insert(fuses)
    }

    /// Adds the device's results for the calls that `answers` lacks. A contraction needs no replay, as the trace logs
    /// both its fused and its unfused result.
    pub(crate) fn answer(&mut self, tracer: &Tracer, calls: &[Call], answers: &mut Answers) {
        let forms: Vec<_> = tracer.traced.sites.iter().map(|site| Form::of(&site.step)).collect();
        let mut batches = BTreeMap::<_, (&Call, BTreeMap<u64, _>)>::new();
        for call in calls.iter().filter(|call| {
            !answers.contains_key(&call.key) && !self.replay_errors.contains_key(&call.site)
        }) {
            if let Some(form) =
                forms[call.site].filter(|form| !matches!(form, Form::Contraction(_)))
            {
                let (operands, others) = split(form, call.operands);
                batches
                    .entry((call.site, others))
                    .or_insert((call, BTreeMap::new()))
                    .1
                    .insert(call.key, operands);
            }
        }
        let mut asked = Vec::new();
        for (first, batch) in batches.into_values() {
            match ReplayKernel::of(&tracer.traced.sites[first.site], first.operands, tracer.work) {
                Some(replay) => asked.push((
                    first.site,
                    replay,
                    batch.into_iter().unzip::<_, _, Vec<_>, Vec<_>>(),
                )),
                None => {
                    _ = self
                        .replay_errors
                        .insert(first.site, "its image or its sampler is not a valid one".into())
                }
            }
        }
        let questions: Vec<_> =
            asked.iter().map(|(_, replay, (_, calls))| (replay, &calls[..])).collect();
        for (reply, (site, _, (keys, _))) in self.ask(&questions).into_iter().zip(&asked) {
            match reply {
                Ok(results) => answers.extend(keys.iter().copied().zip(results)),
                Err(cause) => _ = self.replay_errors.insert(*site, cause),
            }
        }
    }
}
