//! A program for a JIT linker, as its own object and the cached ones that it shares with other programs.

use std::collections::BTreeMap;

use clforge_catalog::{Artifact, Target};
use clforge_toolchain::Key;

use super::{Job, Options, cpu};
use crate::passes::{function, linkage, shared};
use crate::{Error, Library, SpirModule};

/// As [`compile`](super::compile) with clforge's library, for a processor. It also gives the objects that the
/// artifact is to be linked with. Those come from the cache, which makes a small program twice as quick to compile.
pub fn compile_in_parts(
    spir: &SpirModule,
    target: &'static Target,
) -> Result<(Artifact, Vec<Vec<u8>>), Error> {
    if target.is_gpu() {
        return Err(Error::Unsupported(format!("{target} is no processor")));
    }
    let context = clforge_ir::context();
    let job = Job::new(&context, &Library::Own, Options::new(target))?;
    let mut parts = BTreeMap::new();
    let (module, kernels) = cpu::finish_with(&job, job.prepare(spir)?, None, |module| {
        shared::take_out(module, &job.machine).map(|taken| parts = taken)
    })?;

    parts.retain(|symbol, _| module.get_function(symbol).is_some());
    let object = |(symbol, bitcode): (&String, &Vec<u8>)| {
        job.build.cached(Key::default().with(symbol), || {
            let part = clforge_ir::parse_bitcode(&context, bitcode)?;
            function(&part, shared::PREFIX)?.as_global_value().set_name(symbol);
            linkage::hide_helpers(&part);
            job.emit(&part)
        })
    };
    let objects = parts.iter().map(object).collect::<Result<_, _>>()?;
    Ok((job.emit_for_cpu((module, kernels))?, objects))
}
