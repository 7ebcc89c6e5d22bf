//! The steps for Intel's GPUs.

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

pub(super) fn compile_for_model<'c>(
    job: &Job<'_, 'c>,
    spir: &SpirModule,
    program: Program<'c>,
    _: &super::Options,
    _: &SpirModule,
) -> Result<Artifact, Error> {
    compile(job, spir, program)
}
