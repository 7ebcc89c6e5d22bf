//! Runs an instrumented kernel on this CPU, and reads back its trace.

use std::collections::HashMap;
use std::rc::Rc;

use bytemuck::Zeroable;
use clforge_catalog::abi;
use clforge_compiler::Inlining;
use clforge_compiler::trace::control::*;
use clforge_compiler::trace::{Mode, Site, Traced, color_code};
use clforge_harness::worker::{BuiltProgram, Compiler, Failure, LibraryChoice, Worker};
use clforge_harness::{BuildRequest, Error};
use clforge_runtime::{Argument, Device, Launch};

use crate::work::Work;

/// How much slower than a device the traced kernel may be, as a factor.
pub const TRACE_SLOWDOWN: u32 = 10;

/// The lanes of the results of calls, by the keys of those calls.
pub type Answers = HashMap<u64, Vec<u64>>;

/// An instrumented kernel that is ready to run one launch on this CPU, in any [`Setting`].
pub struct Tracer<'a> {
    /// The instrumented module, and its sites.
    pub traced: Rc<Traced>,
    /// The launch to trace.
    pub work: &'a Work,
    program: BuiltProgram,
    worker: Worker,
}

/// How to run a traced kernel.
#[derive(Clone, Copy, Default)]
pub struct Setting<'a> {
    /// Whether the work-groups run in reverse.
    pub reverses_groups: bool,
    /// Whether the work-items of each group run in reverse, if they can.
    pub reverses_items: bool,
    /// Whether to record the last writer of each pixel, and of each scalar slot of a buffer.
    pub notes_writers: bool,
    /// Selects the work-items to run, with one byte for each. `None` runs them all.
    pub selection: Option<&'a [u8]>,
    /// Results to substitute for those that the calls compute.
    pub answers: Option<&'a Answers>,
    /// The types in which `a * b + c` is fused, as a bit mask: the sum of their sizes in bytes.
    pub fused_sizes: usize,
    /// The capacity of the log of calls, in 64-bit words.
    pub log_words: usize,
}

/// What a traced kernel did.
#[derive(Default)]
pub struct Trace {
    /// The outputs of the kernel's own arguments.
    pub outputs: Vec<Vec<u8>>,
    /// The first out-of-bounds access or divergent barrier.
    pub fault: Option<trace_fault>,
    /// The first operation that OpenCL leaves undefined and this CPU defines.
    pub unportable: Option<trace_fault>,
    /// The first integer division by zero.
    pub division: Option<trace_fault>,
    /// Whether work-items were stopped early, because they kept looping after an error.
    pub is_cut_short: bool,
    /// The number of words that the complete log would take.
    pub log_words: usize,
    objects: Vec<trace_object>,
    writers: Vec<u64>,
    log: Vec<u64>,
}

/// One logged call.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    /// The index of the call's site in the kernel.
    pub site: usize,
    /// The linear id of the work-item that made the call.
    pub item: u64,
    /// A hash of the site and the operands.
    pub key: u64,
    /// The words of its operands.
    pub operands: &'a [u64],
    /// The words of its results.
    pub results: &'a [u64],
}

/// Splits a mark into the index of a site and the linear id of a work-item.
pub fn unmark(mark: u64) -> (usize, u64) {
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

/// The descriptor of each argument for the instrumented kernel, and the number of words in the table of last writers.
pub(crate) fn objects(work: &Work, notes_writers: bool) -> (Vec<trace_object>, usize) {
    let (mut objects, mut writer_words) = (vec![trace_object::default(); work.arguments.len()], 0);
    for (index, (object, argument)) in objects.iter_mut().zip(&work.arguments).enumerate() {
        let view = work.views.iter().find(|view| view.index == index && notes_writers);
        let (unit, units) = match argument {
            Argument::Buffer { bytes, .. } => {
                object.size = bytes.len() as u64;
                let unit = view.map(|view| view.ty.scalar.size());
                unit.map_or((0, 0), |unit| (unit, bytes.len().div_ceil(unit)))
            }
            Argument::Image { layout, .. } => {
                *object = trace_object {
                    size: 1,
                    extent: std::array::from_fn(|axis| layout.level(0).extent[axis].into()),
                    levels: layout.levels.into(),
                    samples: layout.samples.into(),
                    color: color_code(layout.format.channel_type.color()).into(),
                    ..*object
                };
                view.filter(|_| layout.levels * layout.samples == 1)
                    .map_or((0, 0), |_| (1, layout.pixels()))
            }
            &Argument::Local(size) | &Argument::Within { size, .. } => {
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
    (objects, writer_words)
}

/// The launch of `work`, with the extra arguments that a traced kernel takes.
pub fn launch(traced: &Traced, work: &Work, setting: Setting) -> Launch {
    let (slots, answers) = setting.answers.map(table).unwrap_or_default();
    let (objects, writer_words) = objects(work, setting.notes_writers);
    let control = trace_control {
        objects: objects.len() as u64,
        reverses_groups: setting.reverses_groups.into(),
        reverses_items: (setting.reverses_items && !traced.orders_items()).into(),
        fused_sizes: setting.fused_sizes as u64,
        has_selection: setting.selection.is_some().into(),
        answer_slots: slots as u64,
        log_capacity: setting.log_words as u64,
        ..Zeroable::zeroed()
    };
    let kept = |bytes| Argument::Buffer { bytes, alignment: abi::MAX_ALIGNMENT, read_back: true };
    let buffers = [
        kept([bytemuck::bytes_of(&control), bytemuck::cast_slice(&objects)].concat()),
        Argument::input(setting.selection.unwrap_or_default().into()),
        Argument::input(bytemuck::cast_slice(&answers).into()),
        kept(vec![0; 8 * writer_words]),
        Argument::Output(8 * setting.log_words),
        Argument::Null,
        Argument::Null,
    ];
    let or_null = |buffer: Argument| match &buffer {
        Argument::Buffer { bytes, .. } if bytes.is_empty() => Argument::Null,
        Argument::Output(0) => Argument::Null,
        _ => buffer,
    };
    work.launch(Argument::UNSET, buffers.map(or_null).into())
}

/// The faults that a launch has recorded, in the order of their first occurrences.
pub(crate) fn faults_of(control: &trace_control) -> Vec<trace_fault> {
    let mut faults = Vec::from_iter(control.faults.into_iter().filter(|fault| fault.kind != 0));
    faults.sort_by_key(|fault| fault.order);
    faults
}

impl Trace {
    /// Runs a traced program, with the [`launch`] that was made of the work.
    pub fn of(
        worker: &mut Worker,
        program: &BuiltProgram,
        work: &Work,
        launch: Launch,
    ) -> Result<Self, Failure> {
        // A timed launch runs its groups in order on one core.
        let (_, mut outputs) = worker.time(program, launch, 1)?;
        let own = outputs.split_off(work.arguments.len());
        let (control, objects) = own[0].split_at(size_of::<trace_control>());
        let control: trace_control = bytemuck::pod_read_unaligned(control);
        let faults = faults_of(&control);
        let kinds = [
            TRACE_OUTSIDE_OBJECT..=TRACE_OTHER_BARRIER,
            TRACE_MISALIGNED..=TRACE_UNSUITED_COLOR,
            TRACE_DIVIDED_BY_ZERO..=TRACE_DIVIDED_BY_ZERO,
        ];
        let [fault, unportable, division] = kinds.map(|kinds| {
            let first = faults.iter().find(|fault| kinds.contains(&(fault.kind as u32)))?;
            let alike = faults.iter().filter(|fault| fault.kind == first.kind);
            Some(trace_fault { count: alike.map(|fault| fault.count).sum(), ..*first })
        });
        Ok(Self {
            outputs,
            fault,
            unportable,
            division,
            is_cut_short: control.iterations_after_fault >= TRACE_ITERATIONS_AFTER_FAULT.into(),
            log_words: control.log_wanted as usize,
            objects: bytemuck::pod_collect_to_vec(objects),
            writers: bytemuck::pod_collect_to_vec(&own[3]),
            log: bytemuck::pod_collect_to_vec(&own[4][..8 * control.log_used as usize]),
        })
    }

    /// The mark (site and work-item) of the last write to each of an argument's pixels or slots, if writers were
    /// recorded.
    pub fn writers_of(&self, argument: usize) -> impl Iterator<Item = u64> {
        let noted = self.objects[argument..].iter().filter(|object| object.unit != 0);
        let mut starts = noted.map(|object| object.first_writer as usize);
        let range = match self.objects[argument].unit {
            0 => 0..0,
            _ => starts.next().unwrap_or(0)..starts.next().unwrap_or(self.writers.len()),
        };
        self.writers[range].iter().filter_map(|writer| writer.checked_sub(1))
    }
}

impl<'a> Tracer<'a> {
    /// Instruments the work's kernel, and compiles it in the worker.
    pub fn new(request: &BuildRequest, work: &'a Work, mut worker: Worker) -> Result<Self, Error> {
        let traced = Rc::new(worker.trace(
            request.spir()?,
            std::slice::from_ref(&work.kernel.name),
            Mode::Steps,
        )?);
        let program =
            worker.build(&traced.module, &LibraryChoice::Own, Device::host()?, Inlining::Off)?;
        Ok(Self { traced, work, program, worker })
    }

    /// Runs the launch once.
    pub fn run(&mut self, setting: Setting) -> Result<Trace, Failure> {
        // Unload the program, so that its program-scope variables get their initial values again.
        self.worker.unload_all();
        let launch = launch(&self.traced, self.work, setting);
        Trace::of(&mut self.worker, &self.program, self.work, launch)
    }

    /// The site and the work-item of the last write of a pixel or a slot.
    pub fn writer(&self, trace: &Trace, argument: usize, unit: usize) -> Option<(&Site, u64)> {
        let object = trace.objects.get(argument).filter(|object| object.unit != 0)?;
        let (site, item) =
            unmark(trace.writers.get(object.first_writer as usize + unit)?.checked_sub(1)?);
        Some((self.traced.sites.get(site)?, item))
    }

    /// The calls that a trace logged, in the order in which they were made.
    pub fn calls<'t>(&self, trace: &'t Trace) -> Vec<Call<'t>> {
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
