//! From a spir64 module to an artifact.

use std::collections::HashSet;

use clforge_catalog::{Artifact, Catalog, Kernel, Target, abi};
use clforge_ir::{Machine, Vectorize, is_defined, name};
use clforge_kernel_lib::Unit;
use inkwell::module::Module;
use inkwell::targets::FileType;
use object::{Object, ObjectSymbol};
use serde::{Deserialize, Serialize};

use crate::passes::{
    direct, division, entry, independence, inline, linkage, locals, meeting, print, relax,
    retarget, signature, stock, translated, widen, work_item,
};
use crate::{Build, Error, Library, SpirModule};

/// Brings each kernel into its loop, and turns what private memory it can into registers.
const INLINE: &str = "always-inline,cgscc(inline,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";
/// Brings in the builtins that the vectoriser saw as calls, and hoists their constants.
const INLINE_WIDENED: &str = "always-inline,globaldce,function(sroa,instcombine<no-verify-fixpoint>,simplifycfg,early-cse,loop-mssa(licm))";

/// How a kernel comes to its builtins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Inlining {
    /// They become part of it, and scalar kernels are vectorised across work-items.
    On,
    /// Each is a real call of a wrapper, which makes a real call of the target-ABI function.
    Off,
    /// The linked module first goes through LLVM's own `-O2`, as it would with stock tools.
    Stock,
    /// There is no wrapper: clang compiles a real call of the target-ABI function.
    Direct,
}

impl Inlining {
    /// Every mode.
    pub const ALL: [Self; 4] = [Self::On, Self::Off, Self::Stock, Self::Direct];

    /// The word on the command line.
    pub const fn name(self) -> &'static str {
        match self {
            Self::On => "on",
            Self::Off => "off",
            Self::Stock => "stock",
            Self::Direct => "direct",
        }
    }
}

/// The form of the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Emit {
    Object,
    Assembly,
    Ir,
    Bitcode,
}

/// How to compile.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Options {
    /// Whose ABI the library has.
    pub target: &'static Target,
    /// Whose instructions to generate: the target's, or those of a narrower one of its family.
    pub isa: &'static Target,
    /// Whether builtins become part of the kernel.
    pub inlining: Inlining,
    /// The form of the output.
    pub emit: Emit,
}

impl Options {
    /// An optimised object for `target`.
    pub fn new(target: &'static Target) -> Self {
        Self { target, isa: target, inlining: Inlining::On, emit: Emit::Object }
    }
}

/// Links a module against the library, gives each kernel a `clforge_launch` function, and generates
/// code. LLVM can crash on damaged input, so compile other people's modules in a worker process.
pub fn compile(spir: &SpirModule, library: &Library, options: &Options) -> Result<Artifact, Error> {
    let context = clforge_ir::context();
    let machine = Machine::new(options.isa)?;
    let mut build = Build::new(options.target)?;
    build.isa = options.isa;
    build.lower = !matches!(library, Library::Portable);

    let module = spir.parse(&context)?;
    module.strip_debug_info();
    machine.adopt(&module);
    translated::define(&module, &machine)?;
    let kernel_names = signature::kernel_names(&module);
    linkage::keep_only(&module, &machine, |symbol| {
        kernel_names.iter().any(|kernel| kernel == symbol)
    })?;
    linkage::set_apart(&module);
    division::guard(&module)?;
    // One builtin may stand in for another only by clforge's promises. In another library a native_ one
    // has no bound, and a vector one may differ from the scalar one, or be missing.
    let has_promises = !matches!(library, Library::File(file) if !file.summary.own);
    if has_promises {
        relax::to_fast_tier(&module);
    }
    let prints = print::pack_arguments(&module, &machine)?;
    let local_variables = locals::names(&module);

    let builtins = builtins_called(&module);
    if options.inlining == Inlining::Direct {
        direct::link_calls(&module, &machine, options.target, &builtins)?;
    }
    library.link(&module, &build)?;
    let widened = match options.inlining {
        Inlining::On if has_promises => widen::Plan::new(&module, &builtins, options.isa),
        _ => widen::Plan::default(),
    };
    if widened.declare(&module) {
        library.link(&module, &build)?;
    }
    let casts = Catalog::UNMANGLED.iter().any(|symbol| module.get_function(symbol).is_some());
    for (unit, _) in [(Unit::HELPERS, true), (Unit::PRINT, prints), (Unit::ADDRESSES, casts)]
        .into_iter()
        .filter(|&(_, used)| used)
    {
        clforge_ir::link_needed(&module, &build.shard(unit)?)?;
    }
    check_defined(&module, options.target)?;

    if options.inlining == Inlining::Stock {
        stock::optimize(&module, &build)?;
    }

    let module = retarget::to_cpu(&context, module)?;
    let mut kernels = kernel_names
        .iter()
        .map(|name| Ok(Kernel { prints, ..signature::of(&module, &machine, name)? }))
        .collect::<Result<Vec<_>, Error>>()?;
    locals::place(&module, &machine, &local_variables, &mut kernels)?;
    work_item::pass_as_parameter(&module, &kernel_names)?;
    let group_loops = build.shard(Unit::GROUP_LOOPS)?;
    clforge_ir::link(&module, clforge_ir::parse_bitcode(&context, &group_loops)?)?;
    let waiters = meeting::Waiters::of(&module);
    if !waiters.is_empty() {
        meeting::link_support(&module, &machine, &build.shard(Unit::MEETING_LOOPS)?)?;
    }
    let loops = independence::Loops::new(&context, widened.width())?;
    let mut out_of_line = inline::plan(&module, &builtins, options.inlining);
    waiters.force(&module, &mut out_of_line);
    for kernel in &kernels {
        entry::add(&module, &machine, kernel, &loops, &waiters)?;
    }
    machine.claim_functions(&module);
    widened.offer(&module);
    clforge_ir::verify(&module)?;

    optimize(&module, &machine, &loops, &widened, &waiters, &out_of_line)?;
    Ok(Artifact { code: emit(&module, &machine, options)?, kernels })
}

fn optimize<'c>(
    module: &Module<'c>,
    machine: &Machine,
    loops: &independence::Loops<'c>,
    widened: &widen::Plan,
    waiters: &meeting::Waiters,
    out_of_line: &HashSet<String>,
) -> Result<(), Error> {
    let exported =
        |symbol: &str| entry::is_exported(symbol) || linkage::is_code_generator_helper(symbol);
    linkage::keep_only(module, machine, |symbol| {
        exported(symbol)
            || out_of_line.contains(symbol)
            || widened.holds(symbol)
            || meeting::is_needed(symbol)
    })?;
    if !waiters.is_empty() {
        meeting::split(module, machine)?;
    }
    machine.run(module, INLINE, Vectorize::No)?;
    loops.mark_independent(module)?;
    machine.run(module, "default<O3>", Vectorize::Yes)?;
    if widened.withdraw(module) {
        linkage::keep_only(module, machine, exported)?;
        machine.run(module, INLINE_WIDENED, Vectorize::No)?;
    }
    linkage::hide_helpers(module);
    Ok(())
}

/// The builtins that the program leaves to the library.
fn builtins_called(module: &Module) -> Vec<String> {
    let declared = module.get_functions().filter(|&function| !is_defined(function)).map(name);
    declared.filter(|symbol| Catalog::get().by_spir_name(symbol).is_some()).collect()
}

fn check_defined(module: &Module, target: &'static Target) -> Result<(), Error> {
    let functions =
        module.get_functions().filter(|&f| !is_defined(f) && f.get_intrinsic_id() == 0).map(name);
    let variables = module.get_globals().filter(|variable| variable.is_declaration());
    let undefined = functions
        .chain(variables.map(|variable| variable.get_name().to_string_lossy().into_owned()));
    refuse_undefined(undefined.filter(|symbol| !abi::HOOKS.contains(&symbol.as_str())), target)
}

fn refuse_undefined(
    symbols: impl Iterator<Item = String>,
    target: &'static Target,
) -> Result<(), Error> {
    let (mut builtins, mut others) = (Vec::new(), Vec::new());
    for symbol in symbols.filter(|symbol| !abi::C_FUNCTIONS.contains(&symbol.as_str())) {
        match Catalog::get().by_spir_name(&symbol) {
            Some(overload) => builtins.push(overload.to_string()),
            None if Catalog::UNMANGLED.contains(&symbol.as_str()) => {
                builtins.push(symbol.trim_start_matches('_').into())
            }
            None => others.push(symbol),
        }
    }
    if builtins.is_empty() && others.is_empty() {
        Ok(())
    } else {
        Err(Error::Undefined { target: target.name, builtins, others })
    }
}

fn emit(module: &Module, machine: &Machine, options: &Options) -> Result<Vec<u8>, Error> {
    Ok(match options.emit {
        Emit::Ir => module.print_to_string().to_bytes().to_vec(),
        Emit::Bitcode => clforge_ir::bitcode(module),
        Emit::Assembly => machine.emit(module, FileType::Assembly)?,
        Emit::Object => {
            let code = machine.emit(module, FileType::Object)?;
            // The code generator makes calls of its own, for operations that the processor lacks.
            let object = object::File::parse(&*code)
                .map_err(|error| clforge_ir::Error(error.to_string()))?;
            let undefined = object
                .symbols()
                .filter(ObjectSymbol::is_undefined)
                .filter_map(|symbol| symbol.name().ok());
            refuse_undefined(
                undefined.filter(|symbol| !symbol.is_empty()).map(Into::into),
                options.target,
            )?;
            code
        }
    })
}
