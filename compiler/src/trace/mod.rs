//! Makes a kernel tell what it does, when it runs on one thread of a CPU.
//!
//! The traced kernel checks each access against its object or image, and that work-items come to each barrier together.
//! It can also note who wrote each output, log its accesses of shared memory, log each step whose result may differ
//! between devices, take another device's results for those, and run its work-items in reverse.

mod accesses;
mod calls;
mod emit;
mod flow;
mod images;
mod objects;
mod prepare;
mod steps;

use std::collections::HashSet;
use std::sync::OnceLock;

use clforge_catalog::{Catalog, Family, Mangling, Overload, Scalar, Type};
use clforge_ir::{Machine, Value, instructions};
use serde::{Deserialize, Serialize};

pub use self::calls::Calls;
use self::emit::{Emitter, Found};
pub use self::images::color_code;
use self::prepare::{flatten, with_buffers};
use crate::passes::{reproducible, retarget};
use crate::{Error, Source, SpirModule};

/// The structs of `control.h`, which describes them.
#[allow(missing_docs, non_camel_case_types)]
pub mod control {
    include!(concat!(env!("OUT_DIR"), "/control.rs"));
}

/// The buffers that follow the kernel's own arguments: control, selection, answers, writers and log.
const BUFFERS: usize = 5;

/// What a site does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Step {
    /// Calls the builtin of this SPIR name. An image is logged as the index of its argument, and a sampler as its bits.
    Builtin(String),
    /// A cast that does what the conversion of this SPIR name does.
    Cast(String),
    /// Divides so many lanes.
    Divide(Scalar, usize),
    /// `a * b + c` in so many lanes. Its results are the fused ones, and then the others.
    Contraction(Scalar, usize),
    /// Reads memory or an image. The operands of this and of what follows are not logged.
    Read,
    /// Writes memory or an image.
    Write,
    /// An atomic operation.
    Atomic {
        /// Whether it may change the memory.
        is_write: bool,
        /// Whether the kernel uses the value that it reads.
        is_observed: bool,
        /// If such operations leave the same value in any order: what they do, such as `add`.
        commutes_as: Option<String>,
    },
    /// One side of an asynchronous copy.
    Copy {
        /// Whether it is the destination.
        is_write: bool,
    },
    /// Waits for the work-group.
    Barrier,
    /// Waits for the sub-group.
    SubGroupWait,
    /// Divides integers.
    IntegerDivide,
}

/// A place in the kernel, with every function inlined.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// `FILE:LINE:COLUMN`, or the module's name if it has no lines.
    pub place: String,
    /// What the site does.
    pub step: Step,
    /// For each operand, whether the compiler knows it.
    pub constants: Vec<bool>,
    /// Whether build options let it be less accurate.
    pub is_relaxed: bool,
    /// The words of its operands and of its results, in the log.
    pub words: [usize; 2],
}

/// A variable that a traced kernel may access.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// What messages call it.
    pub name: String,
    /// Whether it is in local memory.
    pub is_local: bool,
}

/// Traced kernels.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traced {
    /// A module for a CPU that has the traced kernels alone, under their own names.
    pub module: SpirModule,
    /// The sites, into which a mark has an index.
    pub sites: Vec<Site>,
    /// The objects that are no arguments.
    pub variables: Vec<Variable>,
    /// The calls that are not logged, with their places: those whose results rest on other work-items or on memory.
    pub others: Vec<(String, String)>,
    /// Whether it calls the wave functions of `clforge_shader.h`, which are no builtins.
    uses_waves: bool,
}

impl Traced {
    /// Instruments one kernel for all that a trace can do. Damaged bitcode can crash LLVM, so do this in a worker
    /// process.
    pub fn of(spir: &SpirModule, kernel: &str) -> Result<Self, Error> {
        Self::new(spir, &[kernel.into()], true)
    }

    /// Instruments several kernels only to check their accesses and barriers, which is quicker to compile and to run.
    pub fn with_checks_only(spir: &SpirModule, kernels: &[String]) -> Result<Self, Error> {
        Self::new(spir, kernels, false)
    }

    fn new(spir: &SpirModule, kernels: &[String], logs: bool) -> Result<Self, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::for_spir()?);
        let module = spir.parse_with_lines(&context)?;
        if spir.is_reproducible {
            reproducible::fix_arithmetic(&module)?;
        }
        retarget::renumber(&module, retarget::SPIR);
        let placed = |instruction| {
            (instruction, Value::source_location(instruction).unwrap_or_else(|| spir.name().into()))
        };
        let bodies: Vec<(_, Vec<_>)> = flatten(&module, &machine, kernels)?
            .into_iter()
            .map(|kernel| (kernel, instructions(kernel).into_iter().map(placed).collect()))
            .collect();
        module.strip_debug_info();
        let support = support()?.parse(&context)?;
        retarget::renumber(&support, retarget::SPIR);
        clforge_ir::link(&module, support)?;

        let (mut found, mut others, mut uses_waves) = (Found::default(), Vec::new(), false);
        for (kernel, body) in bodies {
            let kernel = with_buffers(&module, kernel);
            let loops = flow::backward_branches(kernel);
            let constant_loads: HashSet<_> = instructions(kernel)
                .into_iter()
                .filter(|&each| steps::is_constant_load(each))
                .collect();
            let emitter = &mut Emitter::begin(&module, &machine, kernel, &mut found);
            // A step that replaces an instruction must come after the checks of its accesses.
            for (instruction, place) in body {
                let overload = builtin_of(instruction);
                overload.map_or(Ok(()), |overload| check_types(instruction, overload))?;
                match overload {
                    Some(overload) if overload.family == Family::Image => {
                        images::check(emitter, instruction, overload, &place)
                    }
                    _ => accesses::check(emitter, instruction, &place, logs),
                }
                flow::check_wait(emitter, instruction, &place);
                uses_waves |= flow::calls_a_wave(instruction);
                if logs {
                    steps::check_divisor(emitter, instruction, &place);
                }
                if !(logs && steps::follow(emitter, instruction, &place, &constant_loads)?) {
                    others
                        .extend(overload.map(|overload| (overload.symbol(Mangling::Spir), place)));
                }
            }
            loops.into_iter().for_each(|branch| flow::limit_loop(emitter, branch));
            emitter.keep_variables_alive();
        }
        clforge_ir::verify(&module)?;
        let Found { sites, variables } = found;
        Ok(Self { module: spir.with_contents(&module), sites, variables, others, uses_waves })
    }

    /// The overloads of [`Self::others`], each with its place.
    pub fn other_calls(&self) -> impl Iterator<Item = (&'static Overload, &str)> {
        self.others.iter().filter_map(|(symbol, place)| {
            Some((Catalog::get().by_spir_name(symbol)?, place.as_str()))
        })
    }

    /// Whether the work-items of a group can only run together.
    pub fn cooperates(&self) -> bool {
        use Family::{AsyncCopy, SubGroup, Synchronization, WorkGroup};
        self.uses_waves
            || self.other_calls().any(|(overload, _)| {
                matches!(overload.family, Synchronization | AsyncCopy | WorkGroup | SubGroup)
            })
    }

    /// Whether it may do otherwise with another size of sub-groups.
    pub fn uses_sub_groups(&self) -> bool {
        self.uses_waves
            || self.other_calls().any(|(overload, _)| overload.family == Family::SubGroup)
    }

    /// Whether a builtin's result rests on the order of the work-items in a group, which then cannot be reversed.
    pub fn orders_items(&self) -> bool {
        let orders =
            |overload: &Overload| matches!(overload.family, Family::WorkGroup | Family::SubGroup);
        self.uses_waves
            || self
                .other_calls()
                .any(|(overload, _)| orders(overload) && overload.result != Type::Void)
    }
}

fn builtin_of(instruction: Value) -> Option<&'static Overload> {
    Catalog::get().by_spir_name(&instruction.callee()?)
}

/// Refuses a call of a builtin that the module has declared with other types than OpenCL's.
fn check_types(call: Value, overload: &Overload) -> Result<(), Error> {
    let actual = call.arguments().into_iter().chain([call]).map(Value::ty);
    let wanted =
        overload.parameters.iter().chain([&overload.result]).map(|&ty| call.ty().types().spir(ty));
    // Compilers differ in the address spaces of some pointers.
    let unless_pointer = |ty| Some(ty).filter(|&ty| !clforge_ir::Type::is_pointer(ty));
    if actual.map(unless_pointer).eq(wanted.map(unless_pointer)) {
        return Ok(());
    }
    Err(Error::Mismatch(format!("{overload} is declared with other types than OpenCL's")))
}

/// What traced kernels call. Clang compiles it once for each process.
fn support() -> Result<&'static SpirModule, Error> {
    static SUPPORT: OnceLock<SpirModule> = OnceLock::new();
    if let Some(module) = SUPPORT.get() {
        return Ok(module);
    }
    let text =
        concat!(include_str!("control.h"), include_str!("support.cl"), include_str!("checks.cl"));
    let module = Source::new("the tracer", text).to_spir(&["-cl-std=CL3.0".into()])?.module;
    Ok(SUPPORT.get_or_init(|| module))
}
