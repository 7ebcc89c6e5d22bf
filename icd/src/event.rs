//! Event objects, which hold the execution status of a command or a status that the application sets.

use std::sync::Arc;
use std::sync::mpsc;

use clforge_runtime::spin_until;
use parking_lot::Mutex;

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::device::now;
use crate::error::{OrFail, Result, ensure};
use crate::failure::Failure;
use crate::ffi::{Host, In, OnStatus};
use crate::fork::Process;
use crate::handle::{self, Handle, object};
use crate::info::{Value, unknown};
use crate::queue::Queue;

pub(crate) struct Event {
    handle: Handle,
    context: Arc<Context>,
    /// The queue of the event's command, or `None` for a user event.
    queue: Option<Arc<Queue>>,
    command: cl_command_type,
    made_in: Process,
    state: Mutex<State>,
}
object!(Event, _cl_event, "event", CL_INVALID_EVENT);

impl InContext for Event {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}

struct State {
    /// The execution status, which only decreases: from `CL_QUEUED` to `CL_COMPLETE`, which is 0, or to an error code.
    status: cl_int,
    /// The time at which the event reached each status, indexed by that status.
    times: [u64; 4],
    callbacks: Vec<Callback>,
    /// What wakes each thread or command that waits for the event.
    waiters: Vec<(Process, Waiter)>,
    /// The failures that count as reported once the application has seen this event fail.
    failures: Vec<Arc<Failure>>,
}

/// A function that takes the final status of an event, and does not block.
type Waiter = Box<dyn FnOnce(cl_int) + Send>;

struct Callback {
    awaits: cl_int,
    function: OnStatus,
    data: Host,
}

impl Event {
    fn new(context: Arc<Context>, queue: Option<Arc<Queue>>, command: u32) -> Arc<Self> {
        let status = if queue.is_some() { CL_QUEUED } else { CL_SUBMITTED };
        let (callbacks, waiters, failures) = Default::default();
        let state = Mutex::new(State { status, times: [now(); 4], callbacks, waiters, failures });
        let made_in = Process::current();
        handle::register(|handle| Self { handle, context, queue, command, made_in, state })
    }

    pub(crate) fn of_command(queue: &Arc<Queue>, command: cl_command_type) -> Arc<Self> {
        Self::new(queue.context.clone(), Some(queue.clone()), command)
    }

    /// Sets the status, and wakes the waiters and runs the callbacks that are due. Returns false, and does nothing, if
    /// the event has already completed or failed.
    pub(crate) fn advance(&self, status: cl_int) -> bool {
        let mut state = self.state.lock();
        if state.status <= CL_COMPLETE {
            return false;
        }
        state.status = status;
        state.times[status.max(CL_COMPLETE) as usize] = now();
        let due = Vec::from_iter(state.callbacks.extract_if(.., |each| status <= each.awaits));
        let waiters = Vec::from_iter(state.waiters.extract_if(.., |_| status <= CL_COMPLETE));
        drop(state);
        for (of, waiter) in waiters {
            // A forked child must neither run its parent's commands, nor free what they hold.
            if of == Process::current() { waiter(status) } else { std::mem::forget(waiter) }
        }
        due.into_iter().for_each(|callback| self.call(callback, status));
        true
    }

    /// Calls `waiter` with the final status, at once if the event has one.
    pub(crate) fn when_ended(&self, waiter: impl FnOnce(cl_int) + Send + 'static) {
        self.fail_if_inherited();
        let mut state = self.state.lock();
        let status = state.status;
        if status > CL_COMPLETE {
            return state.waiters.push((Process::current(), Box::new(waiter)));
        }
        drop(state);
        waiter(status);
    }

    pub(crate) fn fail(&self, code: cl_int, failures: Vec<Arc<Failure>>) {
        self.state.lock().failures = failures;
        self.advance(code);
    }

    pub(crate) fn failures(&self) -> Vec<Arc<Failure>> {
        self.state.lock().failures.clone()
    }

    pub(crate) fn queue(&self) -> Option<&Arc<Queue>> {
        self.queue.as_ref()
    }

    fn call(&self, Callback { awaits, function, data }: Callback, status: cl_int) {
        function(&self.handle, if status < CL_COMPLETE { status } else { awaits }, data);
    }

    /// Fails an unfinished command in a forked child, as the command continues only in the parent.
    fn fail_if_inherited(&self) {
        if self.queue.is_some() && self.made_in != Process::current() {
            self.advance(CL_OUT_OF_RESOURCES);
        }
    }

    /// Returns the status to the application, and marks the event's failures as seen if it is an error.
    pub(crate) fn report(&self) -> cl_int {
        self.fail_if_inherited();
        let state = self.state.lock();
        if state.status < CL_COMPLETE {
            state.failures.iter().for_each(|failure| failure.mark_seen());
        }
        state.status
    }
}

/// Waits until all the events are complete, or any has failed.
pub(crate) fn wait_for_all(events: &[Arc<Event>]) -> Result {
    if events.is_empty() {
        return Ok(());
    }
    let (sender, statuses) = mpsc::sync_channel(events.len());
    for event in events {
        let sender = sender.clone();
        event.when_ended(move |status| _ = sender.try_send(status));
    }
    let next = |_| spin_until(|| statuses.try_recv().ok()).or_else(|| statuses.recv().ok());
    let is_complete = events.iter().map(next).all(|status| status == Some(CL_COMPLETE));
    ensure(is_complete, CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an awaited event failed")
}

pub(crate) fn create(context: Arc<Context>) -> Result<Arc<Event>> {
    Ok(Event::new(context, None, CL_COMMAND_USER))
}

pub(crate) fn set_status(event: Arc<Event>, status: cl_int) -> Result {
    ensure(event.queue.is_none(), CL_INVALID_EVENT, "it is not a user event")?;
    ensure(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or an error")?;
    ensure(event.advance(status), CL_INVALID_OPERATION, "the status has been set before")
}

pub(crate) fn wait_for(count: u32, list: In<cl_event>) -> Result {
    let events: Vec<Arc<Event>> = list.objects(count, CL_INVALID_VALUE)?;
    let first = events.first().or_fail(CL_INVALID_VALUE, "there is no event to wait for")?;
    events.iter().try_for_each(|event| first.context.owns(event))?;
    let outcome = wait_for_all(&events);
    if outcome.is_err() {
        // Wait for the other commands too, as the application may free their memory once this call returns.
        for command in events.iter().filter(|event| event.queue.is_some()) {
            let _ = wait_for_all(std::slice::from_ref(command));
            command.report();
        }
    }
    outcome
}

pub(crate) fn on_status(
    event: Arc<Event>,
    awaits: cl_int,
    function: Option<OnStatus>,
    data: Host,
) -> Result {
    let function = function.or_fail(CL_INVALID_VALUE, "the callback is null")?;
    let is_status = (CL_COMPLETE..=CL_SUBMITTED).contains(&awaits);
    ensure(is_status, CL_INVALID_VALUE, "no callback can wait for that status")?;
    let (callback, mut state) = (Callback { awaits, function, data }, event.state.lock());
    let status = state.status;
    if status > awaits {
        state.callbacks.push(callback);
    } else {
        drop(state);
        event.call(callback, status);
    }
    Ok(())
}

pub(crate) fn info(event: Arc<Event>, query: u32) -> Result<Value> {
    Ok(match query {
        CL_EVENT_CONTEXT => (&event.context).into(),
        CL_EVENT_COMMAND_QUEUE => event.queue.as_ref().into(),
        CL_EVENT_COMMAND_TYPE => event.command.into(),
        CL_EVENT_COMMAND_EXECUTION_STATUS => event.report().into(),
        CL_EVENT_REFERENCE_COUNT => event.handle.references().into(),
        _ => return unknown(query),
    })
}

pub(crate) fn profiling_info(event: Arc<Event>, query: u32) -> Result<Value> {
    let status = match query {
        CL_PROFILING_COMMAND_QUEUED => CL_QUEUED,
        CL_PROFILING_COMMAND_SUBMIT => CL_SUBMITTED,
        CL_PROFILING_COMMAND_START => CL_RUNNING,
        CL_PROFILING_COMMAND_END | CL_PROFILING_COMMAND_COMPLETE => CL_COMPLETE,
        _ => return unknown(query),
    };
    let state = event.state.lock();
    let is_timed = event.queue.as_ref().is_some_and(|queue| queue.is_profiled());
    let cause = "only a complete command of a queue that profiles has times";
    ensure(is_timed && state.status == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE, cause)?;
    Ok(state.times[status as usize].into())
}
