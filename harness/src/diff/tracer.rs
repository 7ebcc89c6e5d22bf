//! Runs the traced kernel on this processor.

use std::collections::HashMap;

use clforge_catalog::abi;
use clforge_compiler::Inlining;
use clforge_compiler::trace::control::{TRACE_ITEM_BITS, trace_control, trace_object, trace_stray};
use clforge_compiler::trace::{Site, Traced};
use clforge_runtime::Argument;

use super::work::Work;
use crate::recipe::Recipe;
use crate::worker::{Compiler, Failure, LibraryChoice, Program, Worker};
use crate::{Device, Error};

/// By the keys of calls, the lanes of their results.
pub(super) type Answers = HashMap<u64, Vec<u64>>;

pub(super) struct Tracer<'a> {
    pub(super) traced: Traced,
    pub(super) work: &'a Work,
    program: Program,
    worker: Worker,
    objects: Vec<trace_object>,
    writer_words: usize,
}

/// How to run it.
#[derive(Clone, Copy, Default)]
pub(super) struct Setting<'a> {
    pub(super) is_mirrored: bool,
    pub(super) notes_writers: bool,
    /// A byte for each work-item, if not all are to run.
    pub(super) selection: Option<&'a [u8]>,
    pub(super) answers: Option<&'a Answers>,
    /// The sum of the sizes of the types in which `a * b + c` is fused.
    pub(super) fused_sizes: usize,
    pub(super) log_words: usize,
}

/// What it did.
#[derive(Default)]
pub(super) struct Trace {
    /// The kernel's own.
    pub(super) outputs: Vec<Vec<u8>>,
    /// The first access outside an object.
    pub(super) stray: Option<trace_stray>,
    /// The words that the whole log would take.
    pub(super) log_words: usize,
    writers: Vec<u64>,
    log: Vec<u64>,
}

/// One logged call.
#[derive(Clone, Copy)]
pub(super) struct Call<'a> {
    pub(super) site: usize,
    pub(super) item: u64,
    /// It stands for the site and the operands.
    pub(super) key: u64,
    pub(super) operands: &'a [u64],
    pub(super) results: &'a [u64],
}

/// The site and the work-item.
pub(super) fn unmark(mark: u64) -> (usize, u64) {
    ((mark >> TRACE_ITEM_BITS) as usize, mark & ((1 << TRACE_ITEM_BITS) - 1))
}

fn table(answers: &Answers) -> (usize, Vec<u64>) {
    let slots = (2 * answers.len() + 1).next_power_of_two();
    let mut words = vec![0; 2 * slots];
    for (&key, results) in answers {
        let mut places = (key as usize % slots..).map(|at| 2 * (at % slots));
        let free = places.find(|&at| words[at] == 0).unwrap_or_default();
        (words[free], words[free + 1]) = (key, words.len() as u64);
        words.extend(results);
    }
    (slots, words)
}

impl<'a> Tracer<'a> {
    pub(super) fn new(recipe: &Recipe, work: &'a Work, mut worker: Worker) -> Result<Self, Error> {
        let traced = worker.trace(recipe.spir()?, &work.kernel.name)?;
        let program =
            worker.build(&traced.module, &LibraryChoice::Own, Device::host()?, Inlining::Off)?;
        let (mut objects, mut writer_words) =
            (vec![trace_object::default(); work.arguments.len()], 0);
        for (index, (object, argument)) in objects.iter_mut().zip(&work.arguments).enumerate() {
            let view = work.views.iter().find(|view| view.index == index);
            let (unit, units) = match argument {
                Argument::Buffer { bytes, .. } => {
                    object.size = bytes.len() as u64;
                    view.map_or((0, 0), |view| {
                        (view.ty.scalar.size(), bytes.len() / view.ty.scalar.size())
                    })
                }
                Argument::Image { layout, .. } => {
                    object.extent = std::array::from_fn(|axis| layout.level(0).extent[axis].into());
                    view.filter(|_| layout.levels * layout.samples == 1)
                        .map_or((0, 0), |_| (1, layout.pixels()))
                }
                &Argument::Local(size) => {
                    object.size = size as u64;
                    (0, 0)
                }
                _ => (0, 0),
            };
            if 8 * (writer_words + units) <= Argument::MAX_BYTES {
                (object.unit, object.first_writer) = (unit as u64, writer_words as u64);
                writer_words += units;
            }
        }
        Ok(Self { traced, work, program, worker, objects, writer_words })
    }

    pub(super) fn run(&mut self, setting: Setting) -> Result<Trace, Failure> {
        let (slots, answers) = setting.answers.map(table).unwrap_or_default();
        let control = trace_control {
            objects: self.objects.len() as u64,
            mirrors_groups: setting.is_mirrored.into(),
            mirrors_items: (setting.is_mirrored && !self.traced.orders_items()).into(),
            fused_sizes: setting.fused_sizes as u64,
            has_selection: setting.selection.is_some().into(),
            answer_slots: slots as u64,
            log_capacity: setting.log_words as u64,
            ..Default::default()
        };
        let mut objects = self.objects.clone();
        objects.iter_mut().filter(|_| !setting.notes_writers).for_each(|object| object.unit = 0);
        let kept =
            |bytes| Argument::Buffer { bytes, alignment: abi::MAX_ALIGNMENT, read_back: true };
        let buffers = [
            kept([bytemuck::bytes_of(&control), bytemuck::cast_slice(&objects)].concat()),
            Argument::input(setting.selection.unwrap_or_default().into()),
            Argument::input(bytemuck::cast_slice(&answers).into()),
            kept(vec![0; if setting.notes_writers { 8 * self.writer_words } else { 0 }]),
            Argument::Output(8 * setting.log_words),
        ];
        let or_null = |buffer: Argument| match &buffer {
            Argument::Buffer { bytes, .. } if bytes.is_empty() => Argument::Null,
            Argument::Output(0) => Argument::Null,
            _ => buffer,
        };
        // The program's own variables must start afresh.
        self.worker.unload_all();
        let mut outputs = self
            .worker
            .run(&self.program, self.work.launch(Argument::UNSET, buffers.map(or_null).into()))?;
        let own = outputs.split_off(self.objects.len());
        let control: trace_control =
            bytemuck::pod_read_unaligned(&own[0][..size_of::<trace_control>()]);
        let (writers, mut log) =
            (bytemuck::pod_collect_to_vec(&own[3]), bytemuck::pod_collect_to_vec(&own[4]));
        log.truncate(control.log_used as usize);
        let stray = Some(control.stray).filter(|stray| stray.count > 0);
        Ok(Trace { outputs, stray, log_words: control.log_wanted as usize, writers, log })
    }

    /// The site and the work-item of the last write of a pixel or a slot.
    pub(super) fn writer(
        &self,
        trace: &Trace,
        argument: usize,
        unit: usize,
    ) -> Option<(&Site, u64)> {
        let object = Some(self.objects[argument]).filter(|object| object.unit != 0)?;
        let (site, item) =
            unmark(trace.writers.get(object.first_writer as usize + unit)?.checked_sub(1)?);
        Some((self.traced.sites.get(site)?, item))
    }

    /// In the order in which they were made.
    pub(super) fn calls<'t>(&self, trace: &'t Trace) -> Vec<Call<'t>> {
        let mut rest = &trace.log[..];
        let next = || {
            let (&mark, &key) = (rest.split_off_first()?, rest.split_off_first()?);
            let (site, item) = unmark(mark);
            let [operands, results] = self.traced.sites.get(site)?.words;
            Some(Call {
                site,
                item,
                key,
                operands: rest.split_off(..operands)?,
                results: rest.split_off(..results)?,
            })
        };
        std::iter::from_fn(next).collect()
    }
}
