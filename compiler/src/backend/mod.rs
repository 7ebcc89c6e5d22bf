//! The back ends. Each has a folder, whose `mod.rs` lists its passes. `gpu` has what NVIDIA's and AMD's share.

mod amdgpu;
pub(crate) mod cpu;
mod genisa;
pub(crate) mod gpu;
mod nvptx;
pub(crate) mod spirv;
mod vulkan;

use clforge_catalog::{Arch, Artifact, Target};
use clforge_ir::Module;

use crate::pipeline::{Compilation, Pass};
use crate::{Error, Model, Options};

/// All that the compiler does differently for one kind of target. No method has a default, so a new back end has to
/// answer every question.
pub(crate) trait Backend {
    /// The passes that take a spir64 module to the code generator, in order.
    fn passes(&self, options: &Options) -> Vec<Pass>;

    /// Writes the output, once every pass has run.
    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error>;

    /// Whether the code for a linked module will call functions of `support/libm.cl`, with no call in the IR yet.
    fn needs_libm(&self, module: &Module, isa: &Target) -> bool;

    /// Compiles a program on which no pass has run for the CPU of `host`, with `model` in place of the target's
    /// intrinsics.
    fn compile_for_model(
        &self,
        c: Compilation,
        model: &Model,
        host: Options,
    ) -> Result<Artifact, Error>;

    /// Protects the whole library from the tools and the flags that other people will compile it with. Returns the
    /// functions that it has added for `spir.bc` alone.
    fn prepare_for_shipping(&self, library: &Module) -> Result<&'static [&'static str], Error>;

    /// The instruction set, if this is the back end of a CPU.
    fn as_cpu(&self) -> Option<&cpu::Cpu>;

    /// What stock tools need, if clang can compile a kernel for the target's own triple.
    fn as_stock(&self) -> Option<&dyn Stock>;
}

/// The part of a back end for kernels that stock tools compile.
pub(crate) trait Stock {
    /// Finishes `opencl.bc`, whose builtins have their names.
    fn prepare_library(&self, library: &Module, target: &'static Target) -> Result<(), Error>;

    /// Adds the launch functions to a module that the tools have linked and optimised, and whose kernels are known.
    fn add_launches(&self, c: &mut Compilation, is_for_model: bool) -> Result<(), Error>;
}

/// The back end of a target. Nothing else in the compiler asks for a target's family.
pub(crate) fn of(target: &Target) -> &'static dyn Backend {
    match target.arch {
        Arch::X86 => &cpu::x86::BACKEND,
        Arch::AArch64 => &cpu::aarch64::BACKEND,
        Arch::RiscV => &cpu::riscv::BACKEND,
        Arch::Nvptx => &nvptx::Nvptx,
        Arch::Amdgcn => &amdgpu::Amdgpu,
        Arch::SpirV => &spirv::SpirV,
        Arch::Vulkan => &vulkan::Vulkan,
        Arch::GenIsa => &genisa::GenIsa,
    }
}

/// The answer to [`Backend::compile_for_model`] of a back end that has no model.
fn no_model(target: &Target) -> Result<Artifact, Error> {
    Err(Error::Unsupported(format!("{target} has no model")))
}
