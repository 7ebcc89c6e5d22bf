//! Validates `cl_mem_flags`, and enforces their limits on host access.

use crate::cl::*;
use crate::error::{Result, ensure};
use crate::ffi::Host;

const OF_KERNELS: u64 = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const OF_THE_HOST: u64 = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const OF_STORAGE: u64 = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// The access that a command gives the host to a memory object.
#[derive(Clone, Copy)]
pub(super) enum HostUse {
    None,
    Read,
    Write,
}

/// A valid combination of `cl_mem_flags`.
#[derive(Clone, Copy)]
pub(crate) struct Flags(u64);

impl Flags {
    pub(super) fn new(bits: u64) -> Result<Self> {
        let at_most_one = |group: u64| (bits & group).count_ones() <= 1;
        let is_valid = bits & !(OF_KERNELS | OF_THE_HOST | OF_STORAGE) == 0
            && at_most_one(OF_KERNELS)
            && at_most_one(OF_THE_HOST)
            && (bits & CL_MEM_USE_HOST_PTR == 0 || at_most_one(OF_STORAGE));
        ensure(is_valid, CL_INVALID_VALUE, "the flags are unknown, or exclude each other")?;
        Ok(Self(bits))
    }

    /// Validates the flags of a memory object that is not a view, together with its host pointer.
    pub(super) fn with_pointer(bits: u64, host: Host) -> Result<Self> {
        let flags = Self::new(bits)?;
        let takes_one = flags.has(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
        let cause = "a host pointer goes with CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR";
        ensure(takes_one != host.is_null(), CL_INVALID_HOST_PTR, cause)?;
        Ok(flags)
    }

    /// Derives the flags of a view of this object, such as a sub-buffer. The view may restrict access further, and
    /// inherits whatever `bits` leaves unspecified.
    pub(super) fn of_view(self, bits: u64) -> Result<Self> {
        let own = Self::new(bits)?;
        let either = |group| if own.has(group) { bits & group } else { self.0 & group };
        let view = Self(either(OF_KERNELS) | either(OF_THE_HOST) | self.0 & OF_STORAGE);
        let keeps = |ban| !self.has(ban) || view.has(ban);
        let is_narrower = keeps(CL_MEM_READ_ONLY)
            && keeps(CL_MEM_WRITE_ONLY)
            && keeps(CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
            && keeps(CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS);
        ensure(is_narrower, CL_INVALID_VALUE, "a view cannot allow more than its parent")?;
        ensure(!own.has(OF_STORAGE), CL_INVALID_VALUE, "a view has its parent's memory")?;
        Ok(view)
    }

    pub(super) fn bits(self) -> u64 {
        self.0
    }

    /// Whether any of `flags` is set.
    pub(crate) fn has(self, flags: u64) -> bool {
        self.0 & flags != 0
    }

    pub(super) fn allow(self, host: HostUse) -> Result {
        let bans = match host {
            HostUse::None => 0,
            HostUse::Read => CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS,
            HostUse::Write => CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS,
        };
        ensure(!self.has(bans), CL_INVALID_OPERATION, "the object's flags keep the host from that")
    }
}
