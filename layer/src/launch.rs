//! Records a launch: its arguments before the driver gets it, and its outputs afterwards.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::{env, process};

use clforge_capture::{
    Argument, Error, Event, FOLDER_VARIABLE, Hash, Launch, MAX_CONTENTS, Memory, Recorder,
};

use crate::ffi::driver::{self, Described, Reading};
use crate::objects::{Binding, Handle, OBJECTS};
use crate::programs::Built;

static RECORDER: LazyLock<Option<Recorder>> = LazyLock::new(|| {
    let recorder = Recorder::open(Path::new(&env::var_os(FOLDER_VARIABLE)?));
    recorder.inspect_err(say_stopped).ok()
});

/// A launch as the program asks for it.
pub(crate) struct Request {
    pub(crate) queue: Handle,
    pub(crate) kernel: Handle,
    pub(crate) offset: Vec<u64>,
    pub(crate) global: Vec<u64>,
    pub(crate) local: Option<Vec<u64>>,
    pub(crate) waits_for: Vec<Handle>,
}

/// A launch whose arguments are being read.
pub(crate) struct Started {
    recorder: &'static Recorder,
    number: u64,
    queue: Handle,
    /// The memory of each argument that the kernel may write.
    outputs: Vec<Option<Described>>,
    /// The reads that the launch must wait for.
    pub(crate) reading: Reading,
}

fn say_stopped(reason: &Error) {
    let _ = writeln!(
        io::stderr(),
        "clforge capture: the recording has stopped, and the program goes on: {reason}"
    );
}

fn or_stop<T>(recorder: &Recorder, outcome: Result<T, Error>) -> Option<T> {
    outcome.inspect_err(|reason| _ = recorder.stop(reason).then(|| say_stopped(reason))).ok()
}

/// Whether the layer may wait for a queue. If a command waits for a user event, the program may set that only later.
fn may_block() -> bool {
    OBJECTS.lock().open_user_events == 0
}

/// The program and the arguments of a kernel, with the memory that each has. Their contents are yet to be read.
type Gathered = (Arc<Built>, Vec<(Argument, Option<Described>)>);

fn gather(kernel: Handle) -> Result<Gathered, String> {
    let (program, count) =
        driver::program_and_arguments(kernel).ok_or("the driver does not describe its kernel")?;
    let objects = OBJECTS.lock();
    let built = objects.builds.get(&program).ok_or("its program was not built from code")?.clone();
    let bindings = objects.kernels.get(&kernel).cloned().unwrap_or_default();
    drop(objects);
    let argument = |index| {
        let handle =
            match bindings.get(&index).ok_or("it was set through an extension, or not at all")? {
                Binding::Value(bytes) => return Ok((Argument::value(bytes), None)),
                &Binding::Size(size) => return Ok((Argument::Size(size), None)),
                &Binding::Sampler(sampler) => return Ok((Argument::Sampler(sampler), None)),
                Binding::SharedPointer => return Err("it points into shared virtual memory"),
                &Binding::Memory(handle) => handle,
            };
        let objects = OBJECTS.lock();
        let place = *objects.places.get(&handle).ok_or("its memory has been released")?;
        let unwritten = objects.unwritten.get(&place.storage).cloned().unwrap_or_default();
        drop(objects);
        let it = driver::describe(handle).ok_or("it is a kind of image that is not recorded")?;
        if it.size > MAX_CONTENTS {
            return Err("it is larger than the limit of 1 GiB");
        }
        let memory = Memory {
            storage: place.storage,
            part: place.offset..place.offset + it.size,
            is_readable: it.is_readable(),
            is_writable: it.is_writable(),
            layout: it.layout,
            unwritten,
            contents: Hash::of(&[]),
        };
        Ok((Argument::Memory(memory), Some(it)))
    };
    let arguments = (0..count).map(|index| {
        argument(index)
            .map_err(|why: &str| format!("argument {index} cannot be recorded, as {why}"))
    });
    Ok((built, arguments.collect::<Result<_, _>>()?))
}

/// Notes that a launch which is not in the capture may write all its memory.
fn pass_over(kernel: Handle) {
    let mut objects = OBJECTS.lock();
    for binding in objects.kernels.get(&kernel).cloned().unwrap_or_default().into_values() {
        if let Binding::Memory(memory) = binding {
            objects.write_all(memory);
        }
    }
}

fn store(recorder: &Recorder, contents: &[Option<Vec<u8>>]) -> Result<Vec<Option<Hash>>, Error> {
    contents
        .iter()
        .map(|bytes| bytes.as_deref().map(|bytes| recorder.add_contents(bytes)).transpose())
        .collect()
}

/// Starts to record a launch, if the capture is to have it. Unless a user event is open, it is on disk on return.
pub(crate) fn start(request: Request) -> Option<Started> {
    let kernel = request.kernel;
    let started = try_to_start(request);
    if started.is_none() {
        pass_over(kernel);
    }
    started
}

fn try_to_start(
    Request { queue, kernel, offset, global, local, waits_for }: Request,
) -> Option<Started> {
    let (recorder, name) = (RECORDER.as_ref()?, driver::kernel_name(kernel)?);
    let number = or_stop(recorder, recorder.next_launch(&name))??;
    let lose = {
        let name = name.clone();
        move |reason| {
            _ = or_stop(
                recorder,
                recorder.add(&Event::Lost { number, kernel: name.clone(), reason }),
            )
        }
    };
    let (built, arguments) = gather(kernel).map_err(&lose).ok()?;
    let (arguments, memories): (Vec<_>, Vec<_>) = arguments.into_iter().unzip();
    let (process, device) = (process::id(), driver::device_name(queue).unwrap_or_default());
    let mut launch = Launch {
        number,
        process,
        device,
        program: built.hash,
        kernel: name,
        offset,
        global,
        local,
        arguments,
    };
    let record = move |contents: Option<Vec<_>>| {
        let Some(contents) = contents else {
            return lose("the driver did not give the contents of its arguments".into());
        };
        let recorded =
            built.store(recorder).and_then(|()| store(recorder, &contents)).and_then(|hashes| {
                for (argument, hash) in launch.arguments.iter_mut().zip(hashes) {
                    if let (Argument::Memory(memory), Some(hash)) = (argument, hash) {
                        memory.contents = hash;
                    }
                }
                recorder.add(&Event::Launch(launch))
            });
        or_stop(recorder, recorded);
    };
    let reading = driver::read(queue, &memories, &waits_for, may_block(), Box::new(record));
    let outputs =
        memories.into_iter().map(|memory| memory.filter(Described::is_writable)).collect();
    Some(Started { recorder, number, queue, outputs, reading })
}

impl Started {
    /// Ends the record of a launch that has this event, or that the driver has refused.
    pub(crate) fn finish(self, event: Option<Handle>) {
        let Self { recorder, number, queue, outputs, .. } = self;
        let Some(event) = event else {
            or_stop(recorder, recorder.add(&Event::Refused { number }));
            return;
        };
        let record = move |contents: Option<Vec<_>>| {
            let add = |contents| recorder.add(&Event::Outputs { number, contents });
            contents
                .and_then(|contents| or_stop(recorder, store(recorder, &contents).and_then(add)));
        };
        driver::read(queue, &outputs, &[event], may_block(), Box::new(record));
    }
}
