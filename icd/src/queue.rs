//! In-order queues. Each has a thread, which runs its commands and the callbacks of their events.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Sender};

use clforge_runtime::spin_until;
use parking_lot::Mutex;

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::device::Device;
use crate::error::{Error, OrFail, Result, ensure};
use crate::failure::{Failure, Unseen};
use crate::ffi::{self, In};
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
    /// The number of commands that have been enqueued and have not finished.
    pending: AtomicUsize,
    pub(crate) unseen: Unseen,
}
object!(Queue, _cl_command_queue, "command queue", CL_INVALID_COMMAND_QUEUE);

impl InContext for Queue {
    fn context(self: &Arc<Self>) -> Option<&Arc<Context>> {
        Some(&self.context)
    }
}

/// What a queue's thread runs for one command.
type Work = Box<dyn FnOnce() + Send>;

/// The handle of a queue's thread. Each command's event keeps the queue alive, so the thread outlasts all commands.
struct Thread {
    jobs: Option<Sender<Work>>,
    started_in: Process,
}

impl Thread {
    fn start() -> Result<Self> {
        let (jobs, receiver) = mpsc::channel::<Work>();
        let serve = move || {
            while let Some(work) =
                spin_until(|| receiver.try_recv().ok()).or_else(|| receiver.recv().ok())
            {
                work();
            }
        };
        ffi::without_signals(|| clforge_runtime::spawn_launcher("clforge-queue", serve))
            .map_err(Error::with(CL_OUT_OF_HOST_MEMORY))?;
        Ok(Self { jobs: Some(jobs), started_in: Process::current() })
    }
}

impl Drop for Thread {
    /// Leaks the channel in a forked child, as the parent's thread may have held its lock at the time of the fork.
    fn drop(&mut self) {
        mem::forget(self.jobs.take_if(|_| self.started_in != Process::current()));
    }
}

impl Queue {
    pub(crate) fn is_profiled(&self) -> bool {
        self.flags & CL_QUEUE_PROFILING_ENABLE != 0
    }

    /// Counts one command as finished. Each command calls this before its event completes or fails.
    pub(crate) fn note_done(&self) {
        self.pending.fetch_sub(1, Ordering::Relaxed);
    }

    /// Sends work to the queue's thread. In a forked child, this first starts a new thread.
    pub(crate) fn send(&self, job: Work) -> Result {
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
