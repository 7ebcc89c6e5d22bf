//! Compiles a spir64 module: it runs the passes that the target's back end lists, and then its code generator.

mod compilation;
mod notes;
mod options;
pub(crate) mod output;
mod pass;

use clforge_catalog::Artifact;

pub(crate) use compilation::Compilation;
pub use options::{Emit, Inlining, Options};
pub(crate) use pass::Pass;

use crate::{Error, Library, Model, SpirModule, stock};

/// Links a module against the library, gives each kernel its entry point, and generates code. LLVM can crash on
/// damaged input, so compile other people's modules in a worker process.
pub fn compile(spir: &SpirModule, library: &Library, options: &Options) -> Result<Artifact, Error> {
    if options.inlining == Inlining::Stock {
        return stock::compile(spir, library, options, None);
    }
    let context = clforge_ir::context();
    let mut compilation = Compilation::of(&context, spir, library, *options)?;
    let mut passes = compilation.backend.passes(options);
    passes.truncate(options.pass_limit.unwrap_or(passes.len()));
    compilation.run(&passes)?;
    let code = match options.pass_limit {
        Some(_) => compilation.listing(),
        None => compilation.backend.generate(&mut compilation)?,
    };
    Ok(Artifact { code, kernels: compilation.kernels })
}

/// Compiles for a GPU up to its code generator, and from there for the CPU `options.isa`, with `model` in place of
/// its intrinsics.
pub fn compile_for_model(
    spir: &SpirModule,
    library: &Library,
    options: &Options,
    model: &Model,
) -> Result<Artifact, Error> {
    if options.inlining == Inlining::Stock {
        return stock::compile(spir, library, options, Some(model));
    }
    let context = clforge_ir::context();
    let gpu =
        Compilation::of(&context, spir, library, Options { isa: options.target, ..*options })?;
    let host = Options { emit: options.emit, ..Options::new(options.isa) };
    gpu.backend.compile_for_model(gpu, model, host)
}

/// Runs only the named passes of the target's back end, in this order, as LLVM's `opt` would. Returns the IR as text.
pub fn run_passes(spir: &SpirModule, options: &Options, names: &[&str]) -> Result<String, Error> {
    let context = clforge_ir::context();
    let mut compilation = Compilation::of(&context, spir, &Library::Own, *options)?;
    let passes = compilation.backend.passes(options);
    for name in names {
        compilation.run(&[passes[options.position_of(name)?]])?;
    }
    Ok(String::from_utf8_lossy(&compilation.listing()).into_owned())
}
