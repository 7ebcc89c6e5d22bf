//! What the back ends for NVIDIA's and AMD's GPUs share. On both, each work-item is a thread.

pub(super) mod entry;
pub(crate) mod model;
pub(crate) mod model_code;
pub(super) mod own_launch;
pub(super) mod relaxed;
pub(super) mod stand_in;
pub(super) mod stock;

use crate::passes::{alignment, linkage, locals};
use crate::pipeline::Pass;

/// No access on a GPU needs more than 16 bytes of alignment, and its memory is too scarce for more padding.
pub(super) const ALIGN_VARIABLES: Pass = alignment::pass::<16>();

/// `local` variables go into the dynamic shared memory. On NVIDIA's GPUs, only that can be larger than 48 KiB.
pub(super) const PLACE_LOCAL_VARIABLES: Pass =
    Pass::new(locals::PLACE, |c| locals::place_all(c, entry::local_memory));

/// Keeps only the entry points and what must stay out of line, inlines the rest into them, and runs LLVM's `-O3`.
pub(super) const OPTIMIZE: Pass = Pass::new("optimize", |c| {
    linkage::keep_only(&c.module, &c.machine, |symbol| {
        linkage::is_exported(symbol) || c.out_of_line.contains(symbol)
    })?;
    Ok(c.machine.run(&c.module, "always-inline,default<O3>")?)
});
