//! The back end for AMD's GPUs.

mod scratch;

use clforge_catalog::{Artifact, Space, Target};
use clforge_ir::calling_convention::{AMDGPU_KERNEL, C, SPIR_FUNCTION};
use clforge_ir::{Machine, Module, all_instructions};

use super::cpu::Cpu;
use super::gpu::entry::{self, Dialect};
use super::{Backend, Stock, gpu};
use crate::passes::retarget::{self, Numbering};
use crate::passes::{
    basic, division, fast_tier, inline, link, linkage, linker_attributes, locals, math_intrinsics,
    print, reproducible, signature, sub_group_size, translated, work_item,
};
use crate::pipeline::{Compilation, Pass, output};
use crate::shipping::fences;
use crate::{Emit, Error, Model, Options};

const PASSES: &[Pass] = &[
    basic::STRIP_DEBUG_INFO,
    SET_SPIR_LAYOUT,
    linker_attributes::PASS,
    translated::PASS,
    sub_group_size::PASS,
    linkage::INTERNALIZE,
    gpu::ALIGN_VARIABLES,
    math_intrinsics::PASS,
    division::PASS,
    DROP_FPMATH,
    reproducible::ARITHMETIC,
    reproducible::FILTER_IN_SOFTWARE,
    fast_tier::PASS,
    print::PASS,
    locals::FIND,
    RETARGET,
    basic::SET_TRIPLE,
    link::PASS,
    MATCH_CONVENTIONS,
    signature::PASS,
    gpu::PLACE_LOCAL_VARIABLES,
    work_item::PASS,
    inline::PLAN,
    Pass::new(entry::NAME, |c| entry::add_all(c, &DIALECT)),
    scratch::PASS,
    basic::SET_TARGET_ATTRIBUTES,
    basic::VERIFY,
    gpu::OPTIMIZE,
];

/// Just before the code generator, splits each vector operation into parts of 32 bits: `fadd <2 x float>` becomes two
/// of `fadd float`. A wide vector needs a run of neighbouring registers, and the allocator gives up when it finds none.
const SPLIT_VECTORS: Pass = Pass::llvm("split-vectors", "function(scalarizer<min-bits=32>,dce)");

/// Keeps the program's divisions correctly rounded, as they are on the other targets. Clang marks a division of floats
/// with `!fpmath !{float 2.5}`, which lets AMD's code generator use an estimate.
const DROP_FPMATH: Pass = Pass::infallible("drop-fpmath", |c| {
    all_instructions(&c.module).into_iter().for_each(|each| each.remove_metadata("fpmath"));
});

/// Gives the module the data layout of spirv64. Until it is renumbered, it would have pointers of 32 bits under AMD's.
const SET_SPIR_LAYOUT: Pass = Pass::new("set-spir-layout", |c| {
    Machine::for_spir()?.adopt(&c.module);
    Ok(())
});

/// Makes `private` and `local` pointers flat, so that they keep their 64 bits. LLVM finds both spaces again.
const RETARGET: Pass = Pass::infallible(retarget::NAME, |c| {
    retarget::renumber(&c.module, Numbering { spaces: [0, 1, 4, 0, 0], images: Space::Constant });
});

/// Takes `spir_func` off the library's wrappers, as the program's calls no longer have it.
const MATCH_CONVENTIONS: Pass = Pass::infallible("drop-wrapper-conventions", |c| {
    let wrappers = c
        .module
        .get_functions()
        .filter(|function| function.get_call_conventions() == SPIR_FUNCTION);
    wrappers.for_each(|wrapper| wrapper.set_call_conventions(C));
});

const DIALECT: Dialect = Dialect {
    convention: AMDGPU_KERNEL,
    structs: ("byref", 4),
    limit: ("amdgpu-flat-work-group-size", "1,"),
};

pub(super) struct Amdgpu;

impl Backend for Amdgpu {
    fn passes(&self, options: &Options) -> Vec<Pass> {
        PASSES.iter().copied().chain((!options.emit.is_ir()).then_some(SPLIT_VECTORS)).collect()
    }

    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error> {
        let code = output::write(&c.module, &c.machine, c.options.emit)?;
        if c.options.emit == Emit::Object {
            output::check_object(&code, c.options.target, |_| false)?;
        }
        Ok(code)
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
        c.run(PASSES)?;
        gpu::model::compile(c, model, host)
    }

    fn prepare_for_shipping(&self, library: &Module) -> Result<&'static [&'static str], Error> {
        fences::protect(library, fences::in_vector_registers);
        Ok(&[])
    }

    fn as_cpu(&self) -> Option<&Cpu> {
        None
    }

    fn as_stock(&self) -> Option<&dyn Stock> {
        Some(self)
    }
}

impl Stock for Amdgpu {
    fn prepare_library(&self, library: &Module, target: &'static Target) -> Result<(), Error> {
        gpu::own_launch::replace_hook(library, target, include_str!("launch.cl"))
    }

    fn add_launches(&self, c: &mut Compilation, _: bool) -> Result<(), Error> {
        gpu::stock::add_launches(c, &DIALECT)
    }
}
