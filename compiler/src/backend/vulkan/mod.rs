//! The back end for SPIR-V's Vulkan flavour.
//!
//! A shader has no addresses, no vectors past four lanes, and no promise of how it divides. So the program becomes
//! scalar code on integers and floats, which reaches memory by the word through small functions.

mod arithmetic;
mod bitcasts;
mod columns;
mod entry;
mod finish;
mod flatten;
mod halves;
mod long_division;
mod long_integers;
mod memory;
mod narrow;
mod pointers;
mod regions;
mod resources;
mod structure;
mod tables;

use clforge_catalog::{Artifact, Target};
use clforge_ir::{Module, attributes, is_defined};
use rspirv::binary::{Assemble, Disassemble};

use super::cpu::Cpu;
use super::spirv::{code_generator, legalize};
use super::{Backend, Stock};
use crate::passes::{
    basic, division, fast_tier, inline, link, linkage, linker_attributes, locals, print,
    reproducible, retarget, signature, translated,
};
use crate::pipeline::{Compilation, Pass, output};
use crate::{Emit, Error, Model, Options};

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
    REFUSE_PRINTF,
    link::PASS,
    locals::FIND,
    Pass::infallible(retarget::NAME, |c| retarget::renumber(&c.module, retarget::ONE_SPACE)),
    signature::PASS,
    Pass::new(locals::PLACE, |c| locals::place_all(c, regions::local_memory)),
    flatten::PLAN_INLINING,
    entry::PASS,
    basic::SET_TARGET_ATTRIBUTES,
    basic::VERIFY,
    flatten::OPTIMIZE,
    memory::EXPAND_COPIES,
    flatten::INLINE_THE_REST,
    regions::PASS,
    memory::SPLIT_ACCESSES,
    pointers::PASS,
    bitcasts::PASS,
    SCALARIZE,
    long_division::PASS,
    narrow::MULTIPLY_BYTE_SWAPS,
    legalize::PASS,
    halves::PASS,
    arithmetic::PASS,
    narrow::WIDEN,
    resources::PASS,
    structure::PASS,
];

/// Refuses a program that calls printf.
const REFUSE_PRINTF: Pass = Pass::new("refuse-printf", |c| match print::declaration(&c.module) {
    Some(_) => Err(lacks("printf", "a shader has no buffer to print into")),
    None => Ok(()),
});

/// Takes every vector operation apart: `fadd <2 x float>` becomes two of `fadd float`.
const SCALARIZE: Pass = Pass::llvm(
    "scalarize",
    "function(scalarizer,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce)",
);

pub(super) struct Vulkan;

impl Backend for Vulkan {
    fn passes(&self, _: &Options) -> Vec<Pass> {
        PASSES.into()
    }

    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error> {
        Ok(match c.options.emit {
            Emit::Ir | Emit::Bitcode => output::write(&c.module, &c.machine, c.options.emit)?,
            Emit::Assembly => (generate(&c.module)?.disassemble() + "\n").into(),
            Emit::Object => {
                generate(&c.module)?.assemble().into_iter().flat_map(u32::to_le_bytes).collect()
            }
        })
    }

    fn needs_libm(&self, _: &Module, _: &Target) -> bool {
        // It has the correctly rounded operations, which `exact-arithmetic` calls.
        true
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

fn lacks(what: impl Into<String>, reason: &str) -> Error {
    Error::Lacks { target: "vulkan", what: what.into(), reason: reason.into() }
}

fn generate(module: &Module) -> Result<rspirv::dr::Module, Error> {
    // The code generator's own passes would undo the structure.
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        inline::forbid(function);
        ["minsize", "optsize"].into_iter().for_each(|wish| attributes(function).remove(wish));
        attributes(function).add("optnone");
    }
    finish::disguise_exchanges(module);
    finish::complete(&code_generator::run(module)?.bytes())
}
