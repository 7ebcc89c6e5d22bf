//! In-order queues. Each has a thread, which runs its commands and the callbacks of their events.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};
use std::{mem, slice};

use parking_lot::Mutex;

use crate::cl::*;
use crate::context::Context;
use crate::device::Device;
use crate::error::{Error, OrFail, Result, contained, ensure};
use crate::event::{Event, wait_for_all};
use crate::failure::{Failure, Unseen};
use crate::ffi::{self, In, Out};
use crate::fork::Process;
use crate::handle::{self, Handle, object};
use crate::info::{Value, unknown};
use crate::properties::Properties;

pub(crate) struct Queue {
    handle: Handle,
    pub(crate) context: Arc<Context>,
    flags: u64,
    properties: Properties,
    thread: Mutex<Thread>,
    /// How many commands have yet to do their work.
    pending: AtomicUsize,
    unseen: Unseen,
}
object!(Queue, _cl_command_queue, "command queue", CL_INVALID_COMMAND_QUEUE);

/// A job's event holds the queue, so its thread ends after the last one.
struct Thread {
    jobs: Option<Sender<Job>>,
    started_in: Process,
}

impl Thread {
    fn start() -> Result<Self> {
        let (jobs, receiver) = mpsc::channel();
        let serve = move || receiver.into_iter().for_each(Job::run);
        ffi::without_signals(|| clforge_runtime::spawn_launcher("clforge-queue", serve))
            .map_err(Error::with(CL_OUT_OF_HOST_MEMORY))?;
        Ok(Self { jobs: Some(jobs), started_in: Process::current() })
    }
}

impl Drop for Thread {
    /// The parent's thread may have had the channel locked when the process forked.
    fn drop(&mut self) {
        mem::forget(self.jobs.take_if(|_| self.started_in != Process::current()));
    }
}

const LAUNCHES: [cl_command_type; 2] = [CL_COMMAND_NDRANGE_KERNEL, CL_COMMAND_TASK];

/// The commands that give results to the program.
const READS: [cl_command_type; 5] = [
    CL_COMMAND_READ_BUFFER,
    CL_COMMAND_READ_BUFFER_RECT,
    CL_COMMAND_READ_IMAGE,
    CL_COMMAND_MAP_BUFFER,
    CL_COMMAND_MAP_IMAGE,
];

/// The commands that fill a memory object from the program's own data.
const WRITES: [cl_command_type; 5] = [
    CL_COMMAND_WRITE_BUFFER,
    CL_COMMAND_WRITE_BUFFER_RECT,
    CL_COMMAND_WRITE_IMAGE,
    CL_COMMAND_FILL_BUFFER,
    CL_COMMAND_FILL_IMAGE,
];

/// A command whose arguments have been checked.
pub(crate) struct Command {
    kind: cl_command_type,
    is_blocking: bool,
    work: Box<dyn FnOnce() -> Result + Send>,
}

impl Command {
    pub(crate) fn new(kind: u32, work: impl FnOnce() -> Result + Send + 'static) -> Self {
        Self { kind, is_blocking: false, work: Box::new(work) }
    }

    /// One that only takes its turn, and keeps `objects` until then.
    pub(crate) fn idle(kind: u32, objects: impl Send + 'static) -> Self {
        Self::new(kind, move || {
            drop(objects);
            Ok(())
        })
    }

    pub(crate) fn blocking(self, is_blocking: bool) -> Self {
        Self { is_blocking, ..self }
    }
}

struct Job {
    command: Command,
    after: Vec<Arc<Event>>,
    event: Arc<Event>,
}

impl Job {
    /// What the command holds is let go before its event ends, so a program that waits and then releases a buffer
    /// has freed it.
    fn run(self) {
        let Self { command: Command { kind, work, .. }, after, event } = self;
        let queue = event.queue().expect("a command has a queue");
        event.advance(CL_SUBMITTED);
        let awaited = wait_for_all(&after);
        let mut failures = Vec::from_iter(after.into_iter().flat_map(|each| each.failures()));
        // A program knows that it has cancelled a transfer. A launch's result must never look as if it were there.
        let is_news = awaited.is_ok() || LAUNCHES.contains(&kind);
        let mut outcome = awaited.and_then(|()| {
            event.advance(CL_RUNNING);
            contained(work)
        });
        if let Err(error) = &outcome {
            failures.extend(is_news.then(|| Failure::new(&error.cause)));
            queue.unseen.add(&failures);
        } else if READS.contains(&kind) {
            failures = queue.unseen.all();
            outcome = failures.first().map_or(Ok(()), |failure| Err(failure.error()));
        }
        queue.pending.fetch_sub(1, Ordering::Relaxed);
        match outcome {
            Ok(()) => _ = event.advance(CL_COMPLETE),
            Err(error) => {
                queue.context.notify(&error);
                event.fail(error.code, failures);
            }
        }
    }
}

impl Queue {
    pub(crate) fn is_profiled(&self) -> bool {
        self.flags & CL_QUEUE_PROFILING_ENABLE != 0
    }

    pub(crate) fn enqueue(
        self: &Arc<Self>,
        command: Command,
        count: u32,
        list: In<cl_event>,
        event: Out<cl_event>,
    ) -> Result {
        let after = list.objects(count, CL_INVALID_EVENT_WAIT_LIST);
        let after = after.map_err(|error| Error { code: CL_INVALID_EVENT_WAIT_LIST, ..error })?;
        let own = self.submit(command, after)?;
        if !event.is_null() {
            event.set(handle::give(&own));
        }
        Ok(())
    }

    fn submit(self: &Arc<Self>, command: Command, after: Vec<Arc<Event>>) -> Result<Arc<Event>> {
        after.iter().try_for_each(|event| self.context.owns(event))?;
        let (event, is_blocking) = (Event::of_command(self, command.kind), command.is_blocking);
        if LAUNCHES.contains(&command.kind) || WRITES.contains(&command.kind) {
            self.unseen.move_on();
        }
        self.send(Job { command, after, event: event.clone() })?;
        if is_blocking && wait_for_all(slice::from_ref(&event)).is_err() {
            let cause = event.failures().first().map(|failure| failure.error().cause);
            return Err(Error::new(event.report(), cause.unwrap_or("the command failed".into())));
        }
        Ok(event)
    }

    fn send(&self, job: Job) -> Result {
        let mut thread = self.thread.lock();
        if thread.started_in != Process::current() {
            *thread = Thread::start()?;
            if self.pending.swap(0, Ordering::Relaxed) > 0 {
                self.unseen.add(&[Failure::new("it had yet to end when the process forked")]);
            }
        }
        self.pending.fetch_add(1, Ordering::Relaxed);
        let sent = thread.jobs.as_ref().and_then(|jobs| jobs.send(job).ok());
        sent.or_fail(CL_OUT_OF_RESOURCES, "the queue's thread has ended")
    }
}

fn new(context: Arc<Context>, flags: u64, properties: Properties) -> Result<Arc<Queue>> {
    let has = |flag| flags & flag != 0;
    let is_valid = flags < CL_QUEUE_ON_DEVICE_DEFAULT << 1
        && (has(CL_QUEUE_ON_DEVICE) || !has(CL_QUEUE_ON_DEVICE_DEFAULT))
        && (has(CL_QUEUE_ON_DEVICE) || properties.get(CL_QUEUE_SIZE).is_none())
        && (has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || !has(CL_QUEUE_ON_DEVICE));
    ensure(is_valid, CL_INVALID_VALUE, "no queue can have those properties")?;
    let cause = "queues are in order and on the host";
    ensure(!has(!CL_QUEUE_PROFILING_ENABLE), CL_INVALID_QUEUE_PROPERTIES, cause)?;

    let (thread, (pending, unseen)) = (Mutex::new(Thread::start()?), Default::default());
    Ok(handle::register(|handle| Queue {
        handle,
        context,
        flags,
        properties,
        thread,
        pending,
        unseen,
    }))
}

pub(crate) fn create(context: Arc<Context>, _: Arc<Device>, flags: u64) -> Result<Arc<Queue>> {
    new(context, flags, Properties::default())
}

pub(crate) fn create_with_properties(
    context: Arc<Context>,
    _: Arc<Device>,
    list: In<u64>,
) -> Result<Arc<Queue>> {
    let properties =
        Properties::read(list, &[CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE], CL_INVALID_VALUE)?;
    new(context, properties.get(CL_QUEUE_PROPERTIES).unwrap_or(0), properties)
}

/// Commands go to the thread at once, and each is a barrier.
pub(crate) fn flush(_: Arc<Queue>) -> Result {
    Ok(())
}

pub(crate) fn finish(queue: Arc<Queue>) -> Result {
    queue.submit(marker(&queue)?.blocking(true), Vec::new())?;
    queue.unseen.fail_finish()
}

pub(crate) fn marker(_: &Queue) -> Result<Command> {
    Ok(Command::idle(CL_COMMAND_MARKER, ()))
}

pub(crate) fn barrier(_: &Queue) -> Result<Command> {
    Ok(Command::idle(CL_COMMAND_BARRIER, ()))
}

pub(crate) fn bare_marker(queue: Arc<Queue>, event: Out<cl_event>) -> Result {
    ensure(!event.is_null(), CL_INVALID_VALUE, "the event's pointer is null")?;
    event.set(handle::give(&queue.submit(marker(&queue)?, Vec::new())?));
    Ok(())
}

pub(crate) fn wait_for_events(queue: Arc<Queue>, count: u32, list: In<cl_event>) -> Result {
    ensure(count > 0, CL_INVALID_VALUE, "there is no event to wait for")?;
    queue.submit(barrier(&queue)?, list.objects(count, CL_INVALID_VALUE)?).map(drop)
}

pub(crate) fn info(queue: Arc<Queue>, query: u32) -> Result<Value> {
    Ok(match query {
        CL_QUEUE_CONTEXT => (&queue.context).into(),
        CL_QUEUE_DEVICE => (&queue.context.device).into(),
        CL_QUEUE_REFERENCE_COUNT => queue.handle.references().into(),
        CL_QUEUE_PROPERTIES => queue.flags.into(),
        CL_QUEUE_PROPERTIES_ARRAY => queue.properties.value(),
        CL_QUEUE_DEVICE_DEFAULT => 0_usize.into(),
        CL_QUEUE_SIZE => return Err(Error::new(CL_INVALID_COMMAND_QUEUE, "it is on the host")),
        _ => return unknown(query),
    })
}
