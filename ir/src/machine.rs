//! Optimising and generating code for a target.

use std::sync::Once;

use clforge_catalog::{Extension, Target};
use inkwell::OptimizationLevel;
use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::{
    self, CodeModel, FileType, InitializationConfig, RelocMode, TargetMachine, TargetTriple,
};

use crate::ffi::diagnostics::outcome;
use crate::ffi::function::run_with_machine;
use crate::ffi::layout::size_under;
use crate::ffi::module::contents;
use crate::{Error, Function, Type, attributes, is_defined};

/// The attributes by which build options relax the arithmetic of a whole function. They would reach the builtins that
/// are inlined into it, which need exact arithmetic, so they are removed. The program's own instructions keep their
/// flags. Flushing subnormal numbers is only a hint, and no target follows it.
const FAST_MATH_ATTRIBUTES: &[&str] = &[
    "denormal-fp-math",
    "denormal-fp-math-f32",
    "no-infs-fp-math",
    "no-nans-fp-math",
    "no-signed-zeros-fp-math",
];

/// LLVM's code generator for one target.
pub struct Machine {
    target: &'static Target,
    machine: TargetMachine,
}

impl Machine {
    /// The machine of a target. Its code is position-independent, so that one object serves the JIT and any linker.
    pub fn new(target: &'static Target) -> Result<Self, Error> {
        // LLVM has no back end for spir64, whose data layout is spirv64's.
        Self::with(target, &target.triple.replace("spir64", "spirv64"), target.features)
    }

    /// A machine with spir64's data layout, for modules that have no target yet.
    pub fn for_spir() -> Result<Self, Error> {
        Self::new(Target::named("spirv64").map_err(|error| Error(error.to_string()))?)
    }

    /// A machine with another triple and other features than the target's library has.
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
    pub fn size_of(&self, ty: Type) -> usize {
        size_under(&self.machine.get_target_data(), ty) as usize
    }

    /// Gives every function this target's CPU and features. Where a caller and a callee differ in those, nothing
    /// inlines, and they can disagree on which registers hold a vector.
    pub fn claim_functions(&self, module: &Module) {
        module.get_functions().filter(|&each| is_defined(each)).for_each(|each| self.claim(each));
    }

    /// Gives one function this target's CPU and features.
    pub fn claim(&self, function: Function) {
        let width = self.target.register_bits.to_string();
        for key in ["min-legal-vector-width", "tune-cpu", "frame-pointer"]
            .iter()
            .chain(FAST_MATH_ATTRIBUTES)
        {
            attributes(function).remove_string(key);
        }
        if self.target.has(Extension::Sve) {
            // The least and the greatest multiple of 128 bits. With both, wide vectors take SVE's registers.
            let multiple = u64::from(self.target.register_bits / 128);
            attributes(function).set_number("vscale_range", multiple << 32 | multiple);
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
            attributes(function).set_string(key, value);
        }
    }

    /// Runs a pipeline, written as for `opt -passes`. `default<O2>` and `default<O3>` always include LLVM's vectorisers,
    /// and `default<O1>` never does. No loop is interleaved.
    pub fn run(&self, module: &Module, pipeline: &str) -> Result<(), Error> {
        self.run_passes(module, pipeline, false)
    }

    /// Runs a pipeline as [`Self::run`] does, and lets the loop vectoriser interleave iterations, as `opt` would.
    pub fn run_interleaving(&self, module: &Module, pipeline: &str) -> Result<(), Error> {
        self.run_passes(module, pipeline, true)
    }

    /// Runs a pipeline of function passes on one function.
    pub fn run_on(&self, function: Function, pipeline: &str) -> Result<(), Error> {
        run_with_machine(function, pipeline, Some(&self.machine))
    }

    fn run_passes(&self, module: &Module, pipeline: &str, interleaves: bool) -> Result<(), Error> {
        let options = PassBuilderOptions::create();
        options.set_loop_interleaving(interleaves);
        module.run_passes(pipeline, &self.machine, options)?;
        outcome(false)
    }

    /// Generates an object or assembly.
    pub fn emit(&self, module: &Module, kind: FileType) -> Result<Vec<u8>, Error> {
        let code = self.machine.write_to_memory_buffer(module, kind)?;
        outcome(false)?;
        Ok(contents(&code))
    }
}
