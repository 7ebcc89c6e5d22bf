//! Optimising and generating code for a target.

use std::sync::Once;

use clforge_catalog::{Extension, Target};
use inkwell::OptimizationLevel;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    self, CodeModel, FileType, InitializationConfig, RelocMode, TargetMachine, TargetTriple,
};

use crate::{Error, ffi, is_defined};

/// What build options allow a whole function. That would reach the builtins that are inlined into it,
/// which need exact arithmetic. The program's own instructions keep their flags. Flushing subnormal
/// numbers is only a hint, and no target does.
const FLOATING_POINT_LICENCES: &[&str] = &[
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
];

/// Whether a pipeline may make vector code of scalar code.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Vectorize {
    No,
    Yes,
}

/// LLVM's code generator for one target.
pub struct Machine {
    target: &'static Target,
    machine: TargetMachine,
}

impl Machine {
    /// Code is position-independent, so that one object serves the JIT and any linker.
    pub fn new(target: &'static Target) -> Result<Self, Error> {
        // LLVM has no back end for spir64, whose data layout is spirv64's.
        Self::with(target, &target.triple.replace("spir64", "spirv64"), target.features)
    }

    /// One with spir64's data layout.
    pub fn for_spir() -> Result<Self, Error> {
        Self::new(Target::named("spirv64").map_err(|error| Error(error.to_string()))?)
    }

    /// The same with another triple and other features than the target's library has.
    pub fn with(target: &'static Target, triple: &str, features: &str) -> Result<Self, Error> {
        static INITIALIZE: Once = Once::new();
        INITIALIZE.call_once(|| targets::Target::initialize_all(&InitializationConfig::default()));
        let triple = TargetTriple::create(triple);
        let (level, model) = (OptimizationLevel::Default, CodeModel::Default);
        let machine = targets::Target::from_triple(&triple)?
            .create_target_machine(&triple, target.cpu, features, level, RelocMode::PIC, model)
            .ok_or_else(|| Error(format!("LLVM cannot generate code for {target}")))?;
        Ok(Self { target, machine })
    }

    /// Gives a module this target's triple and data layout.
    pub fn adopt(&self, module: &Module) {
        module.set_triple(&self.machine.get_triple());
        module.set_data_layout(&self.machine.get_target_data().get_data_layout());
    }

    /// The bytes that a value of this type takes in memory.
    pub fn size_of(&self, ty: &dyn inkwell::types::AnyType) -> usize {
        self.machine.get_target_data().get_abi_size(ty) as usize
    }

    /// Gives every function this target's processor. Where a caller and a callee differ in that,
    /// nothing inlines, and they can disagree on which registers hold a vector.
    pub fn claim_functions(&self, module: &Module) {
        let context = module.get_context();
        let width = self.target.register_bits.to_string();
        for function in module.get_functions().filter(|&function| is_defined(function)) {
            for key in ["min-legal-vector-width", "tune-cpu", "frame-pointer"]
                .iter()
                .chain(FLOATING_POINT_LICENCES)
            {
                function.remove_string_attribute(AttributeLoc::Function, key);
            }
            if self.target.has(Extension::Sve) {
                // The least and the greatest multiple of 128 bits. With both, wide vectors take SVE's registers.
                let multiple = u64::from(self.target.register_bits / 128);
                let range = context.create_enum_attribute(
                    Attribute::get_named_enum_kind_id("vscale_range"),
                    multiple << 32 | multiple,
                );
                function.add_attribute(AttributeLoc::Function, range);
            }
            for (key, value) in [
                ("target-cpu", self.target.cpu),
                ("target-features", self.target.features),
                ("prefer-vector-width", &width),
                // With a Newton step, x86's estimate is still beyond the relaxed bound of a division.
                ("reciprocal-estimates", "none"),
                // There is no C library, so LLVM may not turn a loop into a call of strlen.
                ("no-builtins", ""),
                // A frame larger than the stack must meet the guard page, and not reach past it.
                ("probe-stack", "inline-asm"),
            ] {
                function.add_attribute(
                    AttributeLoc::Function,
                    context.create_string_attribute(key, value),
                );
            }
        }
    }

    /// Runs a pipeline, written as for `opt -passes`.
    pub fn run(&self, module: &Module, pipeline: &str, vectorize: Vectorize) -> Result<(), Error> {
        let options = PassBuilderOptions::create();
        options.set_loop_vectorization(vectorize == Vectorize::Yes);
        options.set_loop_interleaving(vectorize == Vectorize::Yes);
        options.set_loop_slp_vectorization(vectorize == Vectorize::Yes);
        module.run_passes(pipeline, &self.machine, options)?;
        ffi::outcome(false)
    }

    /// Generates an object or assembly.
    pub fn emit(&self, module: &Module, kind: FileType) -> Result<Vec<u8>, Error> {
        let code = self.machine.write_to_memory_buffer(module, kind)?;
        ffi::outcome(false)?;
        Ok(ffi::contents(&code))
    }
}
