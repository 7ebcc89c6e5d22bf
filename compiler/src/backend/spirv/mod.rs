//! The back end for SPIR-V's OpenCL flavour.
//!
//! SPIR-V has its own printf and its own instructions for LLVM's math intrinsics, and its consumer lays out the
//! variables and runs the work-items. So the kernels keep their signatures, and are the entry points.

mod alignments;
mod atomics;
pub(super) mod code_generator;
mod igc;
mod instructions;
mod intrinsics;
pub(super) mod legalize;
mod tables;
mod widths;

use clforge_catalog::{Artifact, Target};
use clforge_ir::{Linkage, Module, all_instructions, is_defined, name};
use rspirv::binary::Disassemble;

use super::cpu::Cpu;
use super::{Backend, Stock};
use crate::passes::{
    basic, division, fast_tier, inline, link, linkage, linker_attributes, reproducible, signature,
    translated,
};
use crate::pipeline::{Compilation, Pass, output};
use crate::{Emit, Error, Library, Model, Options};

/// The passes up to a linked and optimised module, whose kernels have their final names.
const PASSES: &[Pass] = &[
    basic::STRIP_DEBUG_INFO,
    basic::SET_TRIPLE,
    linker_attributes::PASS,
    translated::PASS,
    linkage::INTERNALIZE,
    division::PASS,
    reproducible::ARITHMETIC,
    reproducible::REFUSE_DRIVER_FILTER,
    fast_tier::PASS,
    READ_SIGNATURES,
    link::PASS,
    CHECK_CALL_TYPES,
    inline::PLAN,
    inline::KERNEL_BODIES,
    basic::SET_TARGET_ATTRIBUTES,
    linkage::KEEP_KERNELS,
    OPTIMIZE,
    linkage::RESTORE_KERNEL_NAMES,
];

/// The passes from there to what LLVM's SPIR-V code generator compiles correctly. No optimisation may follow them.
pub(super) const LOWERING: &[Pass] = &[
    HIDE_FUNCTION_NAMES,
    atomics::PASS,
    igc::COMPARE_ADDRESSES,
    igc::WIDEN_MASK_PHIS,
    legalize::PASS,
];

/// Reads the signatures as every back end does. A program that prints keeps its calls of printf.
const READ_SIGNATURES: Pass = Pass::new(signature::PASS.name, |c| {
    signature::read_all(c)?;
    let prints = c.module.get_function("printf").is_some();
    c.kernels.iter_mut().for_each(|kernel| kernel.prints = prints);
    Ok(())
});

/// Refuses a call whose types are not its callee's, as when an older clang has passed an image as a pointer.
const CHECK_CALL_TYPES: Pass = Pass::new("check-call-types", |c| {
    let Some(call) = all_instructions(&c.module).into_iter().find(|call| call.is_mistyped_call())
    else {
        return Ok(());
    };
    let callee = call.callee().unwrap_or_default();
    Err(Error::Unsupported(format!(
        "{} calls {callee} with other types than clang 22 gives it",
        c.name
    )))
});

/// Inlines what has `alwaysinline`, and runs LLVM's `-O2`.
const OPTIMIZE: Pass = Pass::llvm("optimize", "always-inline,default<O2>");

/// Renames every function but the kernels, as a consumer would take one with a builtin's name for its own:
/// `@_Z3sinf` becomes `@f_Z3sinf`.
const HIDE_FUNCTION_NAMES: Pass = Pass::infallible("hide-function-names", |c| {
    let kernels = signature::kernel_names(&c.module);
    for function in
        c.module.get_functions().filter(|&f| is_defined(f) && !kernels.contains(&name(f)))
    {
        function.set_linkage(Linkage::Internal);
        function
            .as_global_value()
            .set_name(&format!("f_{}", name(function).replace(['.', '_'], "")));
    }
});

pub(super) struct SpirV;

impl Backend for SpirV {
    fn passes(&self, _: &Options) -> Vec<Pass> {
        [PASSES, LOWERING].concat()
    }

    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error> {
        generate(c)
    }

    fn needs_libm(&self, _: &Module, _: &Target) -> bool {
        false
    }

    fn compile_for_model(&self, c: Compilation, _: &Model, _: Options) -> Result<Artifact, Error> {
        super::no_model(c.options.target)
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

/// Writes an optimised library as a `.spv` module that exports its external functions.
pub(crate) fn write_library(library: Module, target: &'static Target) -> Result<Vec<u8>, Error> {
    let mut c =
        Compilation::new(library, "the library".into(), &Library::Own, Options::new(target))?;
    c.run(&LOWERING[1..])?;
    generate(&c)
}

/// Writes a `.spv` module or another form, after [`LOWERING`]. A function that is only declared is imported, unless it
/// is one of SPIR-V's instructions or an OpenCL builtin that the code generator knows.
pub(super) fn generate(c: &Compilation) -> Result<Vec<u8>, Error> {
    if c.options.emit.is_ir() {
        return output::write(&c.module, &c.machine, c.options.emit);
    }
    instructions::hide(&c.module);
    // The code generator leaves out a variable that nothing uses.
    c.machine.run(&c.module, "globaldce")?;
    let tables = tables::Tables::take(&c.module);
    alignments::save(&c.module);
    let mut words = code_generator::run(&c.module)?;
    alignments::restore(&mut words);
    let lost = || clforge_ir::Error("its SPIR-V back end lost a constant table".into());
    tables.restore(&mut words).ok_or_else(lost)?;
    instructions::reveal(&mut words)?;
    if c.options.emit == Emit::Object {
        return Ok(words.bytes());
    }
    let module = rspirv::dr::load_bytes(words.bytes()).map_err(|cause| {
        Error::Unsupported(format!("rspirv cannot disassemble the module: {cause}"))
    })?;
    Ok((module.disassemble() + "\n").into())
}
