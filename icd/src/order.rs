//! The order that markers and barriers give the commands of an out-of-order queue.

use std::mem;
use std::sync::{Arc, Weak};

use crate::cl::*;

/// The events, of type `E`, that later commands may have to follow. A command holds its own event until it has ended, so
/// these references are weak.
pub(crate) struct Order<E> {
    barrier: Weak<E>,
    /// The events that no marker or barrier of the whole queue follows yet.
    open: Vec<Weak<E>>,
}

impl<E> Default for Order<E> {
    fn default() -> Self {
        Self { barrier: Weak::new(), open: Vec::new() }
    }
}

impl<E> Order<E> {
    /// Adds a command, and returns the events that must end before it starts, besides those of its wait list.
    pub(crate) fn add(&mut self, event: &Arc<E>, kind: u32, has_wait_list: bool) -> Vec<Weak<E>> {
        let follows_all = !has_wait_list && [CL_COMMAND_MARKER, CL_COMMAND_BARRIER].contains(&kind);
        let earlier =
            if follows_all { mem::take(&mut self.open) } else { vec![self.barrier.clone()] };
        if self.open.len() == self.open.capacity() {
            self.open.retain(|event| event.strong_count() > 0);
            self.open.reserve(self.open.len());
        }
        self.open.push(Arc::downgrade(event));
        if kind == CL_COMMAND_BARRIER {
            self.barrier = Arc::downgrade(event);
        }
        earlier
    }
}
