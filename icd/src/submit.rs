//! Enqueues commands, and runs each after the events in its wait list.

use std::slice;
use std::sync::Arc;

use crate::cl::*;
use crate::command::Command;
use crate::error::{Error, Result, contained, ensure};
use crate::event::{Event, wait_for_all};
use crate::failure::Failure;
use crate::ffi::{In, Out};
use crate::handle;
use crate::queue::Queue;

const LAUNCHES: [cl_command_type; 2] = [CL_COMMAND_NDRANGE_KERNEL, CL_COMMAND_TASK];

/// The commands that return results to the application.
const READS: [cl_command_type; 5] = [
    CL_COMMAND_READ_BUFFER,
    CL_COMMAND_READ_BUFFER_RECT,
    CL_COMMAND_READ_IMAGE,
    CL_COMMAND_MAP_BUFFER,
    CL_COMMAND_MAP_IMAGE,
];

/// The commands that fill a memory object with the application's data.
const WRITES: [cl_command_type; 5] = [
    CL_COMMAND_WRITE_BUFFER,
    CL_COMMAND_WRITE_BUFFER_RECT,
    CL_COMMAND_WRITE_IMAGE,
    CL_COMMAND_FILL_BUFFER,
    CL_COMMAND_FILL_IMAGE,
];

/// An enqueued command, with its wait list and its own event.
struct Job {
    command: Command,
    after: Vec<Arc<Event>>,
    event: Arc<Event>,
}

impl Job {
    /// Waits for the wait list, and runs the command. The command drops its references before its event completes, so
    /// an application that waits and then releases a buffer has really freed it.
    fn run(self) {
        let Self { command: Command { kind, work, .. }, after, event } = self;
        let queue = event.queue().expect("a command has a queue");
        event.advance(CL_SUBMITTED);
        let awaited = wait_for_all(&after);
        let mut failures = Vec::from_iter(after.into_iter().flat_map(|each| each.failures()));
        // A transfer that a failed event cancelled is not a new failure, as the application knows of it. A cancelled
        // launch is, as its missing result must never look valid.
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
        queue.note_done();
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
        let job = Job { command, after, event: event.clone() };
        self.send(Box::new(move || job.run()))?;
        if is_blocking && wait_for_all(slice::from_ref(&event)).is_err() {
            let cause = event.failures().first().map(|failure| failure.error().cause);
            return Err(Error::new(event.report(), cause.unwrap_or("the command failed".into())));
        }
        Ok(event)
    }
}

/// Implements `clFlush` and `clEnqueueBarrier` as no-ops: commands reach the queue's thread at once, and run in order.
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
