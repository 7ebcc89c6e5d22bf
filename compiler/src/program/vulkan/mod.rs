//! The steps for SPIR-V's Vulkan flavour.

use clforge_catalog::Artifact;

use super::{Job, Program};
use crate::{Error, SpirModule};

pub(super) fn compile<'c>(
    job: &Job<'_, 'c>,
    _: &SpirModule,
    _: Program<'c>,
) -> Result<Artifact, Error> {
    Err(Error::Unsupported(format!("clforge cannot compile for {} yet", job.options.target)))
}
