//! The back end for Intel's GPUs. A program leaves as LLVM IR with GenISA's intrinsics, or as SPIR-V for IGC.
//!
//! The program keeps its lines until late, as an image that cannot be bound is an error that should name its line.

mod bind;
mod finish;
mod implicit;
mod model;
mod origins;
mod sampler;
mod spirv;

use clforge_catalog::{Artifact, Target};
use clforge_ir::{Module, Value, calls};
use clforge_lowering::genisa::{describe_intrinsics, round_correctly};

use super::cpu::Cpu;
use super::{Backend, Stock};
use crate::passes::{
    basic, division, fast_tier, inline, link, linkage, linker_attributes, print, reproducible,
    signature, sub_group_size, translated,
};
use crate::pipeline::{Compilation, Pass, output};
use crate::{Error, Model, Options};

/// The passes up to optimised kernels, which are the same for SPIR-V and for IR but for three.
fn kernel_passes(for_spirv: bool) -> Vec<Pass> {
    let mut passes = vec![
        basic::SET_TRIPLE,
        linker_attributes::PASS,
        translated::PASS,
        sub_group_size::PASS,
        linkage::INTERNALIZE,
        division::PASS,
        reproducible::ARITHMETIC,
        reproducible::REFUSE_DRIVER_FILTER,
        fast_tier::PASS,
        if for_spirv { spirv::LEAVE_TO_IGC } else { print::PASS },
        origins::MARK_CONSTANT_SAMPLERS,
        link::PASS,
        origins::HANDLES_TO_POINTERS,
        signature::PASS,
        MATCH_CONVENTIONS,
        inline::PLAN,
        origins::INLINE_IMAGE_USERS,
        inline::KERNEL_BODIES,
        basic::SET_TARGET_ATTRIBUTES,
        linkage::KEEP_KERNELS,
        if for_spirv { spirv::IMAGES_TO_BUILTINS } else { bind::PASS },
        OPTIMIZE,
        ROUND_CORRECTLY,
        finish::CHECK_FENCES,
        basic::STRIP_DEBUG_INFO,
        finish::REQUIRE_SUB_GROUP_SIZE,
    ];
    passes.extend((!for_spirv).then_some(implicit::PASS));
    passes
}

/// The passes that follow for any output. A model skips them.
const EXPORT: &[Pass] = &[finish::MEASURE_LOCAL_VARIABLES, linkage::RESTORE_KERNEL_NAMES];

/// Gives each call its callee's convention. The calls that clforge itself has added do not yet have `spir_func`.
const MATCH_CONVENTIONS: Pass = Pass::infallible("match-calling-conventions", |c| {
    c.module.get_functions().flat_map(calls).for_each(|call| _ = call.with_callee_convention());
});

/// Tells LLVM the effects of GenISA's intrinsics, inlines what has `alwaysinline`, and runs LLVM's `-O2`.
const OPTIMIZE: Pass = Pass::new("optimize", |c| {
    describe_intrinsics(&c.module);
    Ok(c.machine.run(&c.module, "always-inline,default<O2>")?)
});

/// Turns `fdiv float` into `llvm.genx.GenISA.IEEE.Divide.f32`, and square roots and halves likewise. IGC would take
/// LLVM's own operations for estimates.
const ROUND_CORRECTLY: Pass = Pass::infallible("round-correctly", |c| {
    round_correctly(&c.module);
    describe_intrinsics(&c.module);
});

pub(super) struct GenIsa;

impl Backend for GenIsa {
    fn passes(&self, options: &Options) -> Vec<Pass> {
        if options.emit.is_ir() {
            [&kernel_passes(false), EXPORT].concat()
        } else {
            [&kernel_passes(true), EXPORT, &[spirv::RESTORE_HANDLE_TYPES], super::spirv::LOWERING]
                .concat()
        }
    }

    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error> {
        if !c.options.emit.is_ir() {
            return super::spirv::generate(c);
        }
        clforge_ir::set_triple(&c.module, c.options.target.triple);
        output::write(&c.module, &c.machine, c.options.emit)
    }

    fn needs_libm(&self, _: &Module, _: &Target) -> bool {
        false
    }

    fn compile_for_model(
        &self,
        mut c: Compilation,
        model: &Model,
        host: Options,
    ) -> Result<Artifact, Error> {
        c.run(&kernel_passes(false))?;
        model::compile(c, model, host)
    }

    fn prepare_for_shipping(&self, _: &Module) -> Result<&'static [&'static str], Error> {
        // A SPIR-V module says that contraction is off. Khronos's translator decides that by finding a sum of a product,
        // which a fence would hide.
        Ok(&[])
    }

    fn as_cpu(&self) -> Option<&Cpu> {
        None
    }

    fn as_stock(&self) -> Option<&dyn Stock> {
        None
    }
}

/// An error at the line of the source that `instruction` came from. `program` names a program that has no lines.
fn refuse(program: &str, instruction: Value, cause: &str) -> Error {
    let place = instruction.source_location().unwrap_or_else(|| program.into());
    Error::Unsupported(format!("{place}: {cause}"))
}
