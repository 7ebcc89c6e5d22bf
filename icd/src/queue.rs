//! In-order queues. Each has a thread, which runs its commands and the callbacks of their events.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use crate::cl::*;
use crate::context::Context;
use crate::device::Device;
use crate::error::{Error, Result, contained, ensure};
use crate::event::{Event, wait_for_all};
use crate::ffi::{In, Out};
use crate::handle::{self, Handle, Object, object};
use crate::info::{Value, unknown};
use crate::properties::Properties;

pub(crate) struct Queue {
    handle: Handle,
    pub(crate) context: Arc<Context>,
    flags: u64,
    properties: Properties,
    /// A job's event holds the queue, so the thread ends after the last one.
    jobs: Sender<Job>,
}
object!(Queue, _cl_command_queue, "command queue", CL_INVALID_COMMAND_QUEUE);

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
        let Self { command, after, event } = self;
        event.advance(CL_SUBMITTED);
        let outcome = contained(|| {
            wait_for_all(&{ after })?;
            event.advance(CL_RUNNING);
            (command.work)()
        });
        if let (Err(error), Some(context)) = (&outcome, event.context()) {
            context.notify(error);
        }
        event.advance(outcome.map_or_else(|error| error.code, |()| CL_COMPLETE));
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
        let job = Job { command, after, event: event.clone() };
        self.jobs.send(job).map_err(Error::with(CL_OUT_OF_RESOURCES))?;
        match is_blocking.then(|| event.wait()) {
            Some(code @ ..CL_COMPLETE) => Err(Error::new(code, "the command failed")),
            _ => Ok(event),
        }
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

    let (jobs, receiver) = mpsc::channel();
    let serve = move || receiver.into_iter().for_each(Job::run);
    clforge_runtime::spawn_launcher("clforge-queue", serve)
        .map_err(Error::with(CL_OUT_OF_HOST_MEMORY))?;
    Ok(handle::register(|handle| Queue { handle, context, flags, properties, jobs }))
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
    queue.submit(marker(&queue)?.blocking(true), Vec::new()).map(drop)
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
