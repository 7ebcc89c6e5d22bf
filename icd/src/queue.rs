//! Command queues. An in-order queue has one thread. An out-of-order queue starts more as commands pile up.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::Sender;

use clforge_runtime::thread_count;
use parking_lot::Mutex;

use crate::cl::*;
use crate::context::{Context, InContext};
use crate::device::Device;
use crate::error::{Error, Result, ensure};
use crate::event::Event;
use crate::failure::{Failure, Unseen};
use crate::ffi::In;
use crate::handle::{self, Handle, object};
use crate::info::{Value, unknown};
use crate::order::Order;
use crate::properties::Properties;
use crate::workers::{Work, Workers};

/// An out-of-order queue runs as many commands at once as there are cores, and at least this many.
const MIN_OVERLAP: usize = 4;

pub(crate) struct Queue {
    handle: Handle,
    pub(crate) context: Arc<Context>,
    flags: u64,
    properties: Properties,
    workers: Mutex<Workers>,
    /// It is `None` for an in-order queue.
    pub(crate) order: Option<Mutex<Order<Event>>>,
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

impl Queue {
    pub(crate) fn is_profiled(&self) -> bool {
        self.flags & CL_QUEUE_PROFILING_ENABLE != 0
    }

    /// Counts one command as finished. Each command calls this before its event completes or fails.
    pub(crate) fn note_done(&self) {
        self.pending.fetch_sub(1, Ordering::Relaxed);
    }

    /// Counts a new command, and returns the channel for its work. In a forked child, this first starts new threads.
    pub(crate) fn admit(&self) -> Result<Sender<Work>> {
        let mut workers = self.workers.lock();
        if workers.are_inherited() {
            *workers = Workers::start()?;
            if self.pending.swap(0, Ordering::Relaxed) > 0 {
                self.unseen.add(&[Failure::new("it had yet to end when the process forked")]);
            }
        }
        let most = if self.order.is_some() { thread_count().max(MIN_OVERLAP) } else { 1 };
        let sender = workers.grow_to(most.min(self.pending.load(Ordering::Relaxed) + 1))?;
        self.pending.fetch_add(1, Ordering::Relaxed);
        Ok(sender)
    }
}

fn new(context: Arc<Context>, flags: u64, properties: Properties) -> Result<Arc<Queue>> {
    let has = |flag| flags & flag != 0;
    let is_valid = flags < CL_QUEUE_ON_DEVICE_DEFAULT << 1
        && (has(CL_QUEUE_ON_DEVICE) || !has(CL_QUEUE_ON_DEVICE_DEFAULT))
        && (has(CL_QUEUE_ON_DEVICE) || properties.get(CL_QUEUE_SIZE).is_none())
        && (has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) || !has(CL_QUEUE_ON_DEVICE));
    ensure(is_valid, CL_INVALID_VALUE, "no queue can have those properties")?;
    ensure(!has(CL_QUEUE_ON_DEVICE), CL_INVALID_QUEUE_PROPERTIES, "queues are on the host")?;

    let (workers, (pending, unseen)) = (Mutex::new(Workers::start()?), Default::default());
    let order = has(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE).then(Mutex::default);
    Ok(handle::register(|handle| Queue {
        handle,
        context,
        flags,
        properties,
        workers,
        order,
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
