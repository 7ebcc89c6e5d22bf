//! Turns the launches of a capture into launches that clforge can run.

use std::collections::HashMap;
use std::iter::once;
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;

use clforge_capture::{self as capture, Capture, Hash, Launch, Memory};
use clforge_catalog::image::Access;
use clforge_catalog::{Numeric, ParameterKind, Scalar, abi};
use clforge_compiler::Interface;
use clforge_compiler::trace::control::TRACE_UNKNOWN;
use clforge_compiler::trace::{Mode, Traced};
use clforge_harness::Error;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Failure, Worker};
use clforge_runtime::{Argument, NdRange};
use clforge_trace::{View, Work, label};

use crate::programs::Program;

type Ranges = Vec<Range<usize>>;

/// A capture, with what has been learnt of it so far.
pub struct Replay {
    /// The capture.
    pub capture: Rc<Capture>,
    options: Vec<String>,
    is_reproducible: bool,
    worker: Worker,
    /// Each program that has been asked for, or why it cannot be built.
    programs: HashMap<Hash, Result<Rc<Program>, String>>,
    traces: HashMap<(Hash, String), Option<Traced>>,
    /// By process and storage: the bytes that the launches so far have not written.
    unwritten: HashMap<(u32, u64), Ranges>,
}

pub(crate) fn invalid(error: capture::Error) -> Error {
    Error::Input(error.to_string())
}

/// The name that messages use for a launch.
pub fn name_of(launch: &Launch) -> String {
    format!("launch {} ({})", launch.number, launch.kernel)
}

/// The bytes that both lists have. Each is in increasing order.
fn common(mut a: &[Range<usize>], mut b: &[Range<usize>]) -> Ranges {
    let mut both = Vec::new();
    while let ([x, a_rest @ ..], [y, b_rest @ ..]) = (a, b) {
        both.extend(Some(x.start.max(y.start)..x.end.min(y.end)).filter(|range| !range.is_empty()));
        if x.end < y.end { a = a_rest } else { b = b_rest }
    }
    both
}

/// The first of the largest buffers among the arguments that hold all of this one.
fn holder_of<'l>(launch: &'l Launch, index: usize, own: &'l Memory) -> (usize, &'l Memory) {
    let memories =
        launch.arguments.iter().enumerate().filter_map(|(index, it)| Some((index, it.memory()?)));
    let holds = |(_, it): &(usize, &Memory)| {
        it.storage == own.storage
            && it.layout.is_none()
            && it.part.start <= own.part.start
            && own.part.end <= it.part.end
    };
    memories.filter(holds).rev().max_by_key(|(_, it)| it.part.len()).unwrap_or((index, own))
}

impl Replay {
    /// Opens the capture in a folder. `options` follow the build options of each of its programs.
    pub fn open(folder: &Path, options: &[String], is_reproducible: bool) -> Result<Self, Error> {
        Ok(Self {
            capture: Rc::new(Capture::open(folder).map_err(invalid)?),
            options: options.into(),
            is_reproducible,
            worker: Worker::new(DEFAULT_TIME_LIMIT),
            programs: HashMap::new(),
            traces: HashMap::new(),
            unwritten: HashMap::new(),
        })
    }

    /// The contents of a buffer or an image.
    pub fn contents(&self, hash: Hash) -> Result<Vec<u8>, Error> {
        self.capture.contents(hash).map_err(invalid)
    }

    /// Builds a program, unless that has been done.
    fn program(&mut self, hash: Hash) -> Result<Result<Rc<Program>, String>, Error> {
        if !self.programs.contains_key(&hash) {
            let program = match Program::of(
                &mut self.worker,
                &self.capture,
                hash,
                &self.options,
                self.is_reproducible,
            ) {
                Err(error @ Error::Worker(Failure::Setup(_))) => return Err(error),
                program => program.map(Rc::new).map_err(|error| error.to_string()),
            };
            self.programs.insert(hash, program);
        }
        Ok(self.programs[&hash].clone())
    }

    /// A launch and its program, or why clforge cannot run it. It has no views.
    pub fn work(&mut self, launch: &Launch) -> Result<Result<(Rc<Program>, Work), String>, Error> {
        let program = match self.program(launch.program)? {
            Ok(program) => program,
            Err(reason) => return Ok(Err(reason)),
        };
        let added = program.added.get(&launch.kernel).cloned().unwrap_or_default();
        let own_count = launch.arguments.len().saturating_sub(launch.reached);
        let is_it = |it: &&Interface| {
            it.kernel.name == launch.kernel
                && it.declared.len() == own_count + added.reached + added.shifted.len()
        };
        let Some(interface) = program.interfaces.iter().find(is_it) else {
            return Ok(Err("as clforge builds it, its program has no such kernel".into()));
        };
        if launch.has_system_pointers && self.follows_pointers(launch, &program) {
            return Ok(Err(
                "it may follow a pointer to memory that no OpenCL call has allocated".into()
            ));
        }
        let arguments =
            (0..launch.arguments.len()).map(|index| self.argument(launch, interface, index));
        let mut arguments = match arguments.collect::<Result<Result<Vec<_>, _>, _>>()? {
            Ok(arguments) => arguments,
            Err(reason) => return Ok(Err(reason)),
        };
        arguments.resize(own_count + added.reached, Argument::Null);
        arguments.extend(added.shifted.iter().map(|&at| {
            let offset = launch.arguments.get(at).and_then(|it| Some(it.memory()?.offset));
            Argument::Value((offset.unwrap_or(0) as u64).to_le_bytes().into())
        }));
        let padded = |sizes: &[u64], unused| {
            std::array::from_fn(|d| sizes.get(d).copied().unwrap_or(unused))
        };
        let range = NdRange {
            dimensions: launch.global.len(),
            offset: padded(&launch.offset, 0),
            global: padded(&launch.global, 1),
            local: launch.local.as_ref().map(|local| padded(local, 1)),
        };
        let mut work = Work::new(name_of(launch), interface, range, arguments, Vec::new());
        work.has_pointers = launch.has_pointers;
        for (index, argument) in launch.arguments.iter().enumerate() {
            let Some(memory) = argument.memory() else { continue };
            if index >= own_count {
                work.labels[index] = format!("shared allocation {}", memory.storage);
            } else if memory.offset != 0 {
                work.labels[index].insert_str(0, "the allocation of ");
            }
            work.access[index] = match memory {
                Memory { is_writable: false, .. } => Access::ReadOnly,
                Memory { is_readable: false, .. } => Access::WriteOnly,
                _ => work.access[index],
            };
            if let Argument::Buffer { .. } = work.arguments[index] {
                let earlier = self
                    .unwritten
                    .get(&(launch.process, memory.storage))
                    .unwrap_or(&memory.unwritten);
                let own =
                    common(&common(&memory.unwritten, earlier), std::slice::from_ref(&memory.part));
                work.unwritten[index] = own
                    .iter()
                    .map(|it| it.start - memory.part.start..it.end - memory.part.start)
                    .collect();
            }
        }
        Ok(Ok((program, work)))
    }

    fn argument(
        &self,
        launch: &Launch,
        interface: &Interface,
        index: usize,
    ) -> Result<Result<Argument, String>, Error> {
        let (kind, name) = (interface.kernel.parameters[index].kind, label(interface, index));
        let damaged = || {
            Error::Input(format!(
                "{}: {name} of {} is damaged",
                self.capture.folder.display(),
                name_of(launch)
            ))
        };
        let contents = |memory: &Memory| {
            Some(self.contents(memory.contents)?)
                .filter(|it| it.len() == memory.part.len())
                .ok_or_else(damaged)
        };
        Ok(Ok(match (&launch.arguments[index], kind) {
            (capture::Argument::Value(text), ParameterKind::Value(_)) => {
                Argument::Value(hex::decode(text).map_err(|_| damaged())?)
            }
            (capture::Argument::Value(text), ParameterKind::Buffer)
                if text.bytes().all(|digit| digit == b'0') =>
            {
                Argument::Null
            }
            (capture::Argument::Size(_), ParameterKind::Buffer) => Argument::Null,
            (&capture::Argument::Size(size), ParameterKind::Local) => Argument::Local(size),
            (&capture::Argument::Sampler(sampler), ParameterKind::Sampler) => {
                Argument::Sampler(sampler)
            }
            (
                capture::Argument::Memory(memory @ Memory { layout: Some(layout), .. }),
                ParameterKind::Image(_),
            ) => {
                let pixels = contents(memory)?;
                layout
                    .validate()
                    .ok()
                    .filter(|()| layout.size() == pixels.len())
                    .ok_or_else(damaged)?;
                Argument::Image {
                    layout: *layout,
                    pixels,
                    read_back: interface.declared[index].is_writable(),
                }
            }
            (
                capture::Argument::Memory(memory @ Memory { layout: None, .. }),
                ParameterKind::Buffer,
            ) => match holder_of(launch, index, memory) {
                (argument, whole) if argument != index => Argument::Within {
                    argument,
                    offset: memory.part.start - whole.part.start,
                    size: memory.part.len(),
                },
                _ => Argument::Buffer {
                    bytes: contents(memory)?,
                    alignment: abi::MAX_ALIGNMENT,
                    read_back: true,
                },
            },
            _ => {
                return Ok(Err(format!(
                    "{name} was recorded as another kind of argument, as memory from an extension is"
                )));
            }
        }))
    }

    /// A launch's kernel with checks in it, which tells how it uses each argument.
    fn traced(&mut self, launch: &Launch, program: &Program) -> Option<&Traced> {
        let kernels = std::slice::from_ref(&launch.kernel);
        let trace = || self.worker.trace(program.request.spir().ok()?, kernels, Mode::Checks).ok();
        self.traces.entry((launch.program, launch.kernel.clone())).or_insert_with(trace).as_ref()
    }

    /// Whether a launch's kernel may access memory through a pointer that it loads, or makes from an integer.
    fn follows_pointers(&mut self, launch: &Launch, program: &Program) -> bool {
        let usage = self.traced(launch, program).map(|it| it.use_of(&launch.kernel, TRACE_UNKNOWN));
        usage.is_none_or(|usage| usage.reads || usage.writes)
    }

    /// Gives a launch a view of each argument that the kernel may write. A buffer is viewed as the type that the kernel
    /// stores there, which need not be the one that it declares.
    pub fn add_views(&mut self, launch: &Launch, program: &Program, work: &mut Work) {
        let traced = self.traced(launch, program);
        let interface = program.interfaces.iter().find(|it| it.kernel.name == launch.kernel);
        for (index, argument) in work.arguments.iter().enumerate() {
            let size = match argument {
                &Argument::Image { layout, read_back: true, .. } => {
                    work.views.push(View::image(index, layout, false));
                    continue;
                }
                Argument::Buffer { bytes, .. } => bytes.len(),
                _ => continue,
            };
            let shares = |&at: &usize| {
                at == index
                    || matches!(work.arguments[at], Argument::Within { argument, .. } if argument == index)
            };
            let uses = |traced: &Traced| {
                (0..work.arguments.len())
                    .filter(shares)
                    .map(|at| traced.use_of(&launch.kernel, at as u32))
                    .reduce(|a, b| a.and(b))
            };
            let usage = traced.and_then(uses);
            let declared =
                interface.and_then(|it| Numeric::named(it.declared[index].element.as_deref()?));
            let stored = usage.and_then(|usage| usage.stored);
            // An integer in the IR has no sign.
            let is_stored = |ty: &Numeric| {
                stored.is_none_or(|it| {
                    (it.size(), it.is_float()) == (ty.scalar.size(), ty.scalar.is_float())
                })
            };
            let ty = declared
                .filter(is_stored)
                .or(stored.map(Numeric::from))
                .filter(|ty| size.is_multiple_of(ty.size()));
            if usage.is_none_or(|usage| usage.writes) {
                work.views.push(View {
                    index,
                    ty: ty.unwrap_or(Scalar::UChar.into()),
                    layout: None,
                    is_unset: false,
                });
            }
        }
    }

    /// Notes what a launch leaves unwritten in each argument. With `None`, all its memory counts as written.
    pub fn finish(&mut self, launch: &Launch, unwritten: Option<&[Ranges]>) {
        for (index, argument) in launch.arguments.iter().enumerate() {
            let Some(memory) = argument.memory().filter(|it| !it.unwritten.is_empty()) else {
                continue;
            };
            let (Range { start, end }, own) =
                (memory.part.clone(), unwritten.and_then(|all| all.get(index)));
            let inside = own.into_iter().flatten().map(|it| it.start + start..it.end + start);
            let left = Vec::from_iter(once(0..start).chain(inside).chain(once(end..usize::MAX)));
            let known = self
                .unwritten
                .entry((launch.process, memory.storage))
                .or_insert_with(|| memory.unwritten.clone());
            *known = common(known, &left);
        }
    }
}
