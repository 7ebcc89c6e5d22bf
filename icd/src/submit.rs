//! Enqueues commands, and runs each after the events in its wait list.

use std::slice;
use std::sync::mpsc::Sender;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use crate::cl::*;
use crate::command::{Command, Role};
use crate::error::{Error, Result, contained, ensure};
use crate::event::{Event, wait_for_all};
use crate::failure::Failure;
use crate::ffi::{In, Out};
use crate::handle;
use crate::queue::Queue;
use crate::workers::Work;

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
        let Self { command: Command { role, work, .. }, after, event } = self;
        let queue = event.queue().expect("a command has a queue");
        event.advance(CL_SUBMITTED);
        let awaited = wait_for_all(&after);
        let mut failures = Vec::from_iter(after.into_iter().flat_map(|each| each.failures()));
        // A transfer that a failed event cancelled is not a new failure, as the application knows of it. A cancelled
        // launch is, as its missing result must never look valid.
        let is_news = awaited.is_ok() || role == Role::Launch;
        let mut outcome = awaited.and_then(|()| {
            event.advance(CL_RUNNING);
            contained(work)
        });
        if let Err(error) = &outcome {
            failures.extend(is_news.then(|| Failure::new(&error.cause)));
            queue.unseen.add(&failures);
        } else if role == Role::Read {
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

/// A job that goes to a queue's threads when the last reference to this value is dropped.
struct Held(Mutex<Option<Job>>, Sender<Work>);

impl Drop for Held {
    fn drop(&mut self) {
        self.0.get_mut().take().into_iter().for_each(|job| job.send(&self.1));
    }
}

impl Job {
    fn send(self, workers: &Sender<Work>) {
        // The job's event holds the queue, which holds the other end of the channel.
        let _ = workers.send(Box::new(move || self.run()));
    }

    /// Sends the job once its wait list and the `earlier` events have ended, so that it takes no thread until then.
    fn send_after(self, earlier: &[Weak<Event>], workers: Sender<Work>) {
        let awaited = self.after.iter().cloned().chain(earlier.iter().filter_map(Weak::upgrade));
        let awaited = Vec::from_iter(awaited);
        let held = Arc::new(Held(Mutex::new(Some(self)), workers));
        for event in awaited {
            let held = held.clone();
            event.when_ended(move |_| drop(held));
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
        if matches!(command.role, Role::Launch | Role::Write) {
            self.unseen.move_on();
        }
        let (job, workers) = (Job { command, after, event: event.clone() }, self.admit()?);
        match &self.order {
            None => job.send(&workers),
            Some(order) => {
                let earlier = order.lock().add(&event, job.command.kind, !job.after.is_empty());
                job.send_after(&earlier, workers);
            }
        }
        if is_blocking && wait_for_all(slice::from_ref(&event)).is_err() {
            let cause = event.failures().first().map(|failure| failure.error().cause);
            return Err(Error::new(event.report(), cause.unwrap_or("the command failed".into())));
        }
        Ok(event)
    }
}

/// Implements `clFlush`, which has nothing to do: each command starts as soon as it can.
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

pub(crate) fn bare_barrier(queue: Arc<Queue>) -> Result {
    queue.submit(barrier(&queue)?, Vec::new()).map(drop)
}

pub(crate) fn wait_for_events(queue: Arc<Queue>, count: u32, list: In<cl_event>) -> Result {
    ensure(count > 0, CL_INVALID_VALUE, "there is no event to wait for")?;
    queue.submit(barrier(&queue)?, list.objects(count, CL_INVALID_VALUE)?).map(drop)
}
