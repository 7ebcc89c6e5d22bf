//! A program for a JIT linker, as its own object and the cached ones that it shares with other programs.

use clforge_catalog::{Artifact, Target};
use clforge_toolchain::Key;

use super::{ASSEMBLE, Cpu, PREPARE, shared_code};
use crate::passes::{function, linkage};
use crate::pipeline::Compilation;
use crate::{Error, Library, Options, SpirModule};

/// Compiles for a CPU as [`compile`](crate::compile) does, with clforge's library. It also returns the objects that
/// the artifact is to be linked with. Those come from the cache, which makes a small program twice as quick to
/// compile.
pub fn compile_in_parts(
    spir: &SpirModule,
    target: &'static Target,
) -> Result<(Artifact, Vec<Vec<u8>>), Error> {
    let context = clforge_ir::context();
    let mut c = Compilation::of(&context, spir, &Library::Own, Options::new(target))?;
    let cpu = Cpu::of(&c)?;
    c.run(&[PREPARE, ASSEMBLE].concat())?;
    let mut parts = shared_code::take_out(&c.module, &c.machine)?;
    c.run(&cpu.finishing_passes())?;

    parts.retain(|symbol, _| c.module.get_function(symbol).is_some());
    let object = |(symbol, bitcode): (&String, &Vec<u8>)| {
        c.build.cached(Key::default().with(symbol), || {
            let part = clforge_ir::parse_bitcode(&context, bitcode)?;
            function(&part, shared_code::PREFIX)?.as_global_value().set_name(symbol);
            linkage::hide_helpers(&part);
            super::write(&c, &part)
        })
    };
    let objects = parts.iter().map(object).collect::<Result<_, _>>()?;
    Ok((Artifact { code: c.backend.generate(&mut c)?, kernels: c.kernels }, objects))
}
