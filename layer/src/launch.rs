//! Records a launch: its arguments before the driver gets it, and its outputs afterwards.

use std::io::{self, Write};
use std::path::Path;
use std::sync::{Arc, LazyLock};
use std::{env, process};

use clforge_capture::{Argument, Error, Event, FOLDER_VARIABLE, Hash, Launch, Recorder};
use clforge_catalog::relative_pointer::Places;

use crate::arguments::{Gathered, points_into_process};
use crate::ffi::driver::{self, Described, Reading};
use crate::objects::{Handle, OBJECTS};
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
    /// Where its shared memory lies.
    places: Places,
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

/// The program and the arguments of a launch.
fn gather(request: &Request) -> Result<(Arc<Built>, Gathered), String> {
    let (program, count) = driver::program_and_arguments(request.kernel)
        .ok_or("the driver does not describe its kernel")?;
    let built = OBJECTS.lock().builds.get(&program).cloned();
    let built = built.ok_or("its program was not built from code")?;
    let mut gathered = Gathered::of(request.kernel, count)?;
    gathered.add_reached(request.queue, &request.waits_for, may_block())?;
    Ok((built, gathered))
}

/// The contents of those of some memories that may hold pointers.
fn of_buffers<'a>(
    memories: &[Option<Described>],
    contents: &'a mut [Option<Vec<u8>>],
) -> Vec<&'a mut [u8]> {
    let pairs = memories.iter().flatten().zip(contents.iter_mut().flatten());
    pairs.filter(|(memory, _)| memory.layout.is_none()).map(|(_, bytes)| &mut bytes[..]).collect()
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
        OBJECTS.lock().pass_over(kernel);
    }
    started
}

fn try_to_start(request: Request) -> Option<Started> {
    let (recorder, name) = (RECORDER.as_ref()?, driver::kernel_name(request.kernel)?);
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
    let (built, mut gathered) = gather(&request).map_err(&lose).ok()?;
    let Request { queue, offset, global, local, waits_for, .. } = request;
    let (process, device) = (process::id(), driver::device_name(queue).unwrap_or_default());
    let (memories, places) = (gathered.memories.clone(), gathered.places());
    let mut launch = Launch {
        number,
        process,
        device,
        program: built.hash,
        kernel: name,
        offset,
        global,
        local,
        has_pointers: gathered.make_values_relative(),
        has_system_pointers: false,
        reached: gathered.reached,
        arguments: gathered.arguments.clone(),
    };
    let record = move |contents: Option<Vec<_>>| {
        let Some(mut contents) = contents else { return lose(driver::UNREADABLE.into()) };
        let (mut buffers, places) =
            (of_buffers(&gathered.memories, &mut contents), gathered.places());
        buffers.iter_mut().for_each(|bytes| launch.has_pointers |= places.make_relative(bytes));
        launch.has_system_pointers =
            points_into_process(buffers.iter().map(|it| &**it).chain(gathered.values()));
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
    Some(Started { recorder, number, queue, outputs, places, reading })
}

impl Started {
    /// Ends the record of a launch that has this event, or that the driver has refused.
    pub(crate) fn finish(self, event: Option<Handle>) {
        let Self { recorder, number, queue, outputs, places, .. } = self;
        let Some(event) = event else {
            or_stop(recorder, recorder.add(&Event::Refused { number }));
            return;
        };
        let memories = outputs.clone();
        let record = move |contents: Option<Vec<_>>| {
            let Some(mut contents) = contents else { return };
            let buffers = of_buffers(&memories, &mut contents).into_iter();
            let has_pointers = buffers.fold(false, |has, it| places.make_relative(it) | has);
            let add = |contents| recorder.add(&Event::Outputs { number, contents, has_pointers });
            or_stop(recorder, store(recorder, &contents).and_then(add));
        };
        driver::read(queue, &outputs, &[event], may_block(), Box::new(record));
    }
}
