//! The back end for CPUs, where loops run the work-items.
//!
//! Every CPU has the same passes. What differs between instruction sets is a [`Cpu`], of which `x86`, `aarch64` and
//! `riscv` each have one.

pub(super) mod aarch64;
mod barriers;
mod block_order;
mod call_barriers;
mod call_sites;
mod casts;
mod debug;
mod float_state;
mod group_use;
mod launch;
mod libcalls;
mod local_atomics;
mod local_guard;
mod loop_hints;
mod masked_loads;
mod optimize;
mod parts;
pub(super) mod riscv;
mod shared_code;
mod signalling_nans;
mod slow_paths;
mod stack;
mod stock;
mod sve;
mod unaligned;
mod variable_size;
mod variants;
mod vector_code;
mod vector_unit;
mod vectorize;
mod work_item_loops;
pub(super) mod x86;

use clforge_catalog::{Artifact, Catalog, Overload, Target, abi};
use clforge_ir::{Builder, Function, Module, Value, attributes, calls, name};

pub use parts::compile_in_parts;

use vector_unit::VectorUnit;

use super::{Backend, Stock};
use crate::library::imports;
use crate::passes::{
    alignment, basic, division, fast_tier, inline, known_spaces, link, linkage, linker_attributes,
    locals, math_intrinsics, print, reachable, reproducible, retarget, signature, sub_group_size,
    translated, work_item,
};
use crate::pipeline::{Compilation, Pass, output};
use crate::shipping::fences;
use crate::{Emit, Error, Inlining, Model, Options};

/// The passes that make the program itself ready for the library.
const PREPARE: &[Pass] = &[
    basic::SET_TRIPLE,
    debug::ADAPT,
    linker_attributes::PASS,
    translated::PASS,
    sub_group_size::PASS,
    known_spaces::PASS,
    linkage::INTERNALIZE,
    alignment::pass::<{ abi::MAX_ALIGNMENT }>(),
    math_intrinsics::PASS,
    division::PASS,
    reproducible::ARITHMETIC,
    fast_tier::PASS,
    print::PASS,
];

/// The passes that link the library, and put the kernels into loops or coroutines.
const ASSEMBLE: &[Pass] = &[
    locals::FIND,
    variable_size::PASS,
    link::PASS,
    variants::LINK,
    unaligned::PASS,
    casts::PASS,
    local_atomics::MARK,
    RETARGET,
    signature::PASS,
    Pass::new(locals::PLACE, |c| locals::place_all(c, work_item::local_memory)),
    group_use::PASS,
    work_item::PASS,
    inline::PLAN,
    barriers::INLINE_CALLERS,
    launch::INLINE_KERNELS,
    variants::OFFER,
    vectorize::PASS,
    basic::STRIP_DEBUG_INFO,
    local_atomics::LOWER,
    launch::LINK_SCHEDULERS,
    launch::PASS,
    debug::COMPLETE,
    basic::SET_TARGET_ATTRIBUTES,
    basic::VERIFY,
    slow_paths::PROMOTE_ARGUMENTS,
];

/// The passes that optimise the whole program. Those of the instruction set follow, and last `libcalls`.
const OPTIMIZE: &[Pass] = &[
    slow_paths::SET_ASIDE,
    optimize::KEEP_ENTRY_POINTS,
    barriers::SUSPEND,
    vector_code::SET_ASIDE,
    optimize::INLINE,
    masked_loads::AVOID,
    barriers::recomputation::LIMIT,
    optimize::PASS,
    barriers::recomputation::REMOVE_MARKERS,
    variants::INLINE,
    vector_code::OPTIMIZE,
    launch::MARK_LOOPS_OPTNONE,
    debug::KEEP,
    optimize::HIDE_HELPERS,
    slow_paths::RESTORE,
    stack::READ_COROUTINE_FRAMES,
];

/// The passes that a GPU's finished code skips on its way to a model. It keeps the GPU's semantics and signatures.
const NOT_FOR_MODELS: [Pass; 6] = [
    unaligned::PASS,
    casts::PASS,
    local_atomics::MARK,
    signature::PASS,
    group_use::PASS,
    vectorize::PASS,
];

/// Puts all memory into one address space. It also drops `convergent`, which clang gives every OpenCL C function as it
/// might hold a barrier, and which stops vectorising.
const RETARGET: Pass = Pass::infallible(retarget::NAME, |c| {
    retarget::renumber(&c.module, retarget::ONE_SPACE);
    for function in c.module.get_functions() {
        attributes(function).remove("convergent");
        calls(function).into_iter().for_each(|call| attributes(call).remove("convergent"));
    }
});

/// What differs between the instruction sets of CPUs.
pub(crate) struct Cpu {
    /// The assembly that sets the floating-point state around a launch, given whether to flush subnormal numbers.
    float_state: fn(bool) -> float_state::Switch,
    /// Builds a cast of floating-point numbers to integers of so many bits, signed or not. Out of range, it gives what
    /// the CPU's own instruction gives.
    cast_to_integer: for<'c> fn(&Builder<'c>, Value<'c>, u32, bool) -> Value<'c>,
    vector_unit: fn(&Target) -> VectorUnit,
    /// The passes that follow the optimiser.
    last_passes: &'static [Pass],
    /// Answers [`Backend::needs_libm`].
    needs_libm: fn(&Module, &Target) -> bool,
    /// The width of the registers in which a function takes vectors. `None` if the function names no CPU, or if the
    /// calling convention is the same for all.
    pub(crate) vector_argument_bits: fn(Function) -> Option<u32>,
    /// Whether the code generator for a narrow target lacks an intrinsic that a wider one of the family has.
    pub(crate) lacks_intrinsic: fn(&Target, &str) -> bool,
}

impl Cpu {
    fn of(c: &Compilation) -> Result<&'static Self, Error> {
        c.backend
            .as_cpu()
            .ok_or_else(|| Error::Unsupported(format!("{} is not a CPU", c.options.target)))
    }

    /// The passes after [`ASSEMBLE`].
    fn finishing_passes(&self) -> Vec<Pass> {
        [OPTIMIZE, self.last_passes, &[libcalls::PASS]].concat()
    }
}

impl Backend for Cpu {
    fn passes(&self, _: &Options) -> Vec<Pass> {
        [PREPARE, ASSEMBLE, &self.finishing_passes()].concat()
    }

    fn generate(&self, c: &mut Compilation) -> Result<Vec<u8>, Error> {
        if c.options.emit.is_ir() {
            return write(c, &c.module);
        }
        let mut kernels = c.kernels.clone();
        let code = stack::measure(&c.module, &mut kernels, || write(c, &c.module))?;
        c.kernels = kernels;
        Ok(code)
    }

    fn needs_libm(&self, module: &Module, isa: &Target) -> bool {
        (self.needs_libm)(module, isa)
    }

    fn compile_for_model(&self, c: Compilation, _: &Model, _: Options) -> Result<Artifact, Error> {
        super::no_model(c.options.target)
    }

    fn prepare_for_shipping(&self, library: &Module) -> Result<&'static [&'static str], Error> {
        fences::protect(library, fences::with_fences);
        call_sites::keep_apart(library);
        local_guard::add(library)?;
        Ok(&[local_guard::GUARD])
    }

    fn as_cpu(&self) -> Option<&Cpu> {
        Some(self)
    }

    fn as_stock(&self) -> Option<&dyn Stock> {
        Some(self)
    }
}

/// Compiles a GPU's finished code, which has been adapted to its model, and whose kernels are known.
pub(super) fn compile_modelled(mut c: Compilation) -> Result<Artifact, Error> {
    let mut passes = [ASSEMBLE, &Cpu::of(&c)?.finishing_passes()].concat();
    passes.retain(|pass| NOT_FOR_MODELS.iter().all(|skipped| skipped.name != pass.name));
    c.run(&passes)?;
    Ok(Artifact { code: write(&c, &c.module)?, kernels: c.kernels })
}

fn write(c: &Compilation, module: &Module) -> Result<Vec<u8>, Error> {
    let code = output::write(module, &c.machine, c.options.emit)?;
    // The loader reports what a shared object lacks.
    if c.options.emit == Emit::Object && !imports::has_any(module) {
        output::check_object(&code, c.options.target, |symbol| {
            symbol.starts_with(shared_code::PREFIX)
        })?;
    }
    Ok(code)
}

/// The program's own functions, and the code of the `chosen` builtins. A library that is to be checked as it is keeps
/// its code unchanged, so then no builtin is chosen.
fn program_and_builtins<'c>(
    c: &Compilation<'_, 'c>,
    chosen: fn(&Overload) -> bool,
) -> Vec<Function<'c>> {
    let covers_builtins = c.library.has_promises() && c.options.inlining == Inlining::On;
    let (own, library): (Vec<_>, Vec<_>) =
        c.module.get_functions().partition(|&function| linkage::is_own(&name(function)));
    let is_chosen = |&function: &Function| {
        covers_builtins && Catalog::get().by_spir_name(&name(function)).is_some_and(chosen)
    };
    [own, reachable(library.into_iter().filter(is_chosen))].concat()
}
