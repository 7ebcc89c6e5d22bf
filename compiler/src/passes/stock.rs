//! Does to a linked module what `opt -O2` does after `llvm-link`.

use clforge_catalog::Target;
use clforge_ir::{Machine, Vectorize};
use inkwell::module::Module;

use crate::{Build, Error};

/// The kernels and the wrappers name no processor yet, so they get the family's baseline.
pub(crate) fn optimize(module: &Module, build: &Build) -> Result<(), Error> {
    let baseline = Target::all().iter().find(|target| target.arch == build.isa.arch);
    Ok(Machine::new(baseline.unwrap_or(build.isa))?.run(module, "default<O2>", Vectorize::Yes)?)
}
