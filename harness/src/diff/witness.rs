//! A device, as something that answers for single steps.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use clforge_catalog::Scalar;
use clforge_compiler::{Inlining, Source};
use clforge_oracle::float::Format;
use clforge_suite::check::Claims;

use super::leeway::Leeway;
use super::routine::{Form, PRAGMA, Routine, split};
use super::tracer::{Answers, Call, Tracer};
use crate::recipe::Recipe;
use crate::worker::{LibraryChoice, Program, Worker};
use crate::{Device, Error};

/// The calls of one routine: for each, the lanes of each operand.
pub(super) type Question<'q> = (&'q Routine<'q>, &'q [Vec<Vec<u64>>]);

pub(super) struct Witness<'a> {
    pub(super) device: Device,
    pub(super) claims: Claims,
    pub(super) leeway: Leeway,
    pub(super) library: &'a LibraryChoice,
    pub(super) recipe: &'a Recipe,
    pub(super) worker: Worker,
    /// By the source of a routine: its program and its name there, or why it has none.
    kernels: HashMap<String, Result<(Rc<Program>, String), String>>,
    fuses: HashMap<Scalar, bool>,
    /// By site: why it could not answer.
    pub(super) silences: BTreeMap<usize, String>,
}

impl<'a> Witness<'a> {
    pub(super) fn new(
        device: Device,
        mut claims: Claims,
        library: &'a LibraryChoice,
        recipe: &'a Recipe,
        worker: Worker,
    ) -> Self {
        // A reproducible program is compiled as if it had no relaxing option.
        let leeway =
            if recipe.is_reproducible { Leeway::default() } else { Leeway::of(&recipe.options) };
        for scalar in [Scalar::Float, Scalar::Double] {
            if leeway.flushes && !claims.flushes.contains(&scalar) {
                claims.flushes.push(scalar);
            }
        }
        Self {
            device,
            claims,
            leeway,
            library,
            recipe,
            worker,
            kernels: HashMap::new(),
            fuses: HashMap::new(),
            silences: BTreeMap::new(),
        }
    }

    pub(super) fn build(&mut self, recipe: &Recipe) -> Result<Program, Error> {
        recipe.build(&mut self.worker, self.device, self.library, Inlining::On)
    }

    /// Builds the routines in one program, or else each in its own.
    fn prepare(&mut self, routines: &[&Routine]) {
        let names: Vec<_> = (0..routines.len()).map(|index| format!("step{index}")).collect();
        let text: String =
            routines.iter().zip(&names).map(|(routine, name)| routine.kernel(name, None)).collect();
        match self
            .build(&self.recipe.like(Source::new("the replay", PRAGMA.to_owned() + &text)))
            .map(Rc::new)
        {
            Err(_) if routines.len() > 1 => {
                routines.chunks(1).for_each(|routine| self.prepare(routine))
            }
            built => {
                let built = built.map_err(|error| error.to_string());
                let entry = |(routine, name): (&&Routine, String)| {
                    (routine.kernel("", None), built.clone().map(|program| (program, name)))
                };
                self.kernels.extend(routines.iter().zip(names).map(entry));
            }
        }
    }

    /// For each question, the lanes of each call's results.
    pub(super) fn ask(&mut self, questions: &[Question]) -> Vec<Result<Vec<Vec<u64>>, String>> {
        let sources: Vec<_> =
            questions.iter().map(|(routine, _)| routine.kernel("", None)).collect();
        let new =
            sources.iter().zip(questions).filter(|(source, _)| !self.kernels.contains_key(*source));
        let new: BTreeMap<_, _> = new.map(|(source, (routine, _))| (source, *routine)).collect();
        if !new.is_empty() {
            self.prepare(&Vec::from_iter(new.into_values()));
        }
        let answer = |(source, (routine, calls)): (&String, &Question)| {
            let (program, name) = self.kernels[source].clone()?;
            let outputs = self
                .worker
                .run(&program, routine.launch(&name, calls))
                .map_err(|failure| failure.to_string())?;
            Ok(routine.answers(&outputs, calls.len()))
        };
        sources.iter().zip(questions).map(answer).collect()
    }

    /// Whether it fuses `a * b + c` in this type, where that is all that a kernel does.
    pub(super) fn fuses(&mut self, scalar: Scalar) -> bool {
        if let Some(&known) = self.fuses.get(&scalar) {
            return known;
        }
        // (1 + s)^2 - (1 + 2s) is s^2, which a rounded product loses.
        let (format, small) = (Format::of(scalar), 0.5_f64.powi(scalar.precision() as i32 / 2 + 1));
        let call = [1.0 + small, 1.0 + small, -1.0 - 2.0 * small].map(|x| vec![format.nearest(x)]);
        let routine = Routine {
            form: Form::Contraction(scalar.into()),
            constants: vec![None; 3],
            image: None,
            sampler: None,
        };
        let fuses = self
            .ask(&[(&routine, &[call.into()])])
            .iter()
            .flatten()
            .any(|answers| answers[0][0] != 0);
        *self.fuses.entry(scalar).or_insert(fuses)
    }

    /// Adds its results for those of the calls that `answers` lacks. A contraction's are in the log.
    pub(super) fn answer(&mut self, tracer: &Tracer, calls: &[Call], answers: &mut Answers) {
        let forms: Vec<_> = tracer.traced.sites.iter().map(|site| Form::of(&site.step)).collect();
        let mut batches = BTreeMap::<_, (&Call, BTreeMap<u64, _>)>::new();
        for call in calls.iter().filter(|call| {
            !answers.contains_key(&call.key) && !self.silences.contains_key(&call.site)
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
            match Routine::of(&tracer.traced.sites[first.site], first.operands, tracer.work) {
                Some(routine) => asked.push((
                    first.site,
                    routine,
                    batch.into_iter().unzip::<_, _, Vec<_>, Vec<_>>(),
                )),
                None => {
                    _ = self
                        .silences
                        .insert(first.site, "its image or its sampler is not a valid one".into())
                }
            }
        }
        let questions: Vec<_> =
            asked.iter().map(|(_, routine, (_, calls))| (routine, &calls[..])).collect();
        for (reply, (site, _, (keys, _))) in self.ask(&questions).into_iter().zip(&asked) {
            match reply {
                Ok(results) => answers.extend(keys.iter().copied().zip(results)),
                Err(cause) => _ = self.silences.insert(*site, cause),
            }
        }
    }
}
