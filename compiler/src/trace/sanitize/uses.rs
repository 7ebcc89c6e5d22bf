//! Records how a kernel accesses each object, which decides how much history that needs.

use clforge_catalog::Scalar;
use serde::{Deserialize, Serialize};

use crate::trace::control::{TRACE_ATOMIC, TRACE_WRITES};

/// What all the accesses of an object have in common.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Use {
    /// Whether some access only reads.
    pub reads: bool,
    /// Whether some access writes.
    pub writes: bool,
    /// Whether some access is atomic.
    pub has_atomics: bool,
    /// A power of two that divides the offset and the size of each access, in bytes.
    pub unit: usize,
    /// The type of the lanes that are written, if that is known for some write. Of several, it is the smallest.
    pub stored: Option<Scalar>,
}

impl Use {
    /// The use of an object that has no access.
    pub const NONE: Self =
        Self { reads: false, writes: false, has_atomics: false, unit: 16, stored: None };

    pub(in crate::trace) fn of(flags: u32, unit: usize, lane: Option<Scalar>) -> Self {
        let writes = flags & TRACE_WRITES != 0;
        let has_atomics = flags & TRACE_ATOMIC != 0;
        Self { reads: !writes, writes, has_atomics, unit, stored: lane.filter(|_| writes) }
    }

    /// The use of an object that has the accesses of both.
    #[must_use]
    pub fn and(self, other: Self) -> Self {
        let stored = match (self.stored, other.stored) {
            (Some(a), Some(b)) if a != b => {
                Some(if a.size() < b.size() { a } else { b }.unsigned())
            }
            (a, b) => a.or(b),
        };
        Self {
            reads: self.reads || other.reads,
            writes: self.writes || other.writes,
            has_atomics: self.has_atomics || other.has_atomics,
            unit: self.unit.min(other.unit),
            stored,
        }
    }
}
