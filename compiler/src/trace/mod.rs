//! Makes a kernel tell what it does, when it runs on one thread of a CPU.
//!
//! The traced kernel checks each access against its object or image, and that work-items come to each barrier together.
//! Each [`Mode`] but the first adds more.

mod accesses;
mod calls;
mod emit;
mod expand;
mod flow;
mod images;
mod objects;
mod prepare;
mod sanitize;
mod steps;

use std::collections::{BTreeMap, HashSet};
use std::sync::OnceLock;

use clforge_catalog::{Catalog, Family, Mangling, Overload, Scalar, Type};
use clforge_ir::{Machine, Value, attributes, instructions};
use serde::{Deserialize, Serialize};

pub use self::calls::Calls;
use self::emit::{Emitter, Found};
pub use self::images::color_code;
use self::prepare::{flatten, with_buffers};
pub use self::sanitize::Use;
use self::sanitize::{Declarations, Sanitizer};
use crate::frontend::OPT_DISABLE;
use crate::passes::{reproducible, retarget};
use crate::{Error, Source, SpirModule};

/// The structs of `control.h` and `sanitize/shadow.h`, which describe them.
#[allow(missing_docs, non_camel_case_types)]
pub mod control {
    include!(concat!(env!("OUT_DIR"), "/control.rs"));
}

/// The buffers that follow the kernel's own arguments: control, selection, answers, writers, log, histories and
/// shadows.
const BUFFERS: usize = 7;

/// What a traced kernel does beside checking its accesses and barriers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    /// Nothing, which is quickest to compile.
    Checks,
    /// It can note who wrote each output, log each step whose result may differ between devices, take another device's
    /// results for those, and run its work-items in reverse.
    Steps,
    /// It finds data races, uninitialised values, forbidden accesses and wrong asynchronous copies.
    Sanitize,
}

/// What needs a value to be initialised.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Consumer {
    Branch,
    Address,
    Output,
    Print,
    GroupFunction,
}

/// What a site does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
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
    /// Starts the life of a private variable.
    Declare,
    /// Needs a value to be initialised.
    Use(Consumer),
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
    /// What an access does, in the flags of `shadow.h`.
    pub flags: u32,
}

/// A variable that a traced kernel may access.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Variable {
    /// What messages call it.
    pub name: String,
    /// The number of its address space.
    pub space: u32,
    /// Its size in bytes.
    pub size: usize,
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
    /// By kernel and by the number of an object: how it is accessed. `TRACE_UNKNOWN` has the accesses that may be of any.
    pub uses: BTreeMap<String, BTreeMap<u32, Use>>,
    /// The calls that are not logged, with their places: those whose results rest on other work-items or on memory.
    pub others: Vec<(String, String)>,
    /// Whether it calls the wave functions of `clforge_shader.h`, which are no builtins.
    uses_waves: bool,
}

impl Traced {
    /// Instruments some kernels of a module. Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn new(spir: &SpirModule, kernels: &[String], mode: Mode) -> Result<Self, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::for_spir()?);
        let module = spir.parse_with_lines(&context)?;
        if spir.is_reproducible {
            reproducible::fix_arithmetic(&module)?;
        }
        retarget::renumber(&module, retarget::SPIR);
        let placed = |instruction| {
            (instruction, Value::source_location(instruction).unwrap_or_else(|| spir.name().into()))
        };
        let mut declarations = Declarations::default();
        let marked = (mode == Mode::Sanitize).then_some(&mut declarations);
        let body_of = |kernel| {
            if mode != Mode::Sanitize {
                return instructions(kernel);
            }
            sanitize::narrow_accesses(kernel);
            sanitize::in_order(kernel)
        };
        let bodies: Vec<(_, Vec<_>)> = flatten(&module, &machine, kernels, marked)?
            .into_iter()
            .map(|kernel| (kernel, body_of(kernel).into_iter().map(placed).collect()))
            .collect();
        module.strip_debug_info();
        let support = support(mode)?.parse(&context)?;
        retarget::renumber(&support, retarget::SPIR);
        clforge_ir::link(&module, support)?;

        let (mut found, mut others, mut uses_waves) = (Found::default(), Vec::new(), false);
        let mut uses = BTreeMap::new();
        for ((kernel, body), name) in bodies.into_iter().zip(kernels) {
            let kernel = with_buffers(&module, kernel);
            let loops = flow::backward_branches(kernel);
            let constant_loads: HashSet<_> = instructions(kernel)
                .into_iter()
                .filter(|&each| steps::is_constant_load(each))
                .collect();
            let emitter = &mut Emitter::begin(&module, &machine, kernel, mode, &mut found);
            // A step that replaces an instruction must come after the checks of its accesses.
            for (instruction, place) in &body {
                let (instruction, overload) = (*instruction, builtin_of(*instruction));
                overload.map_or(Ok(()), |overload| check_types(instruction, overload))?;
                uses_waves |= flow::calls_a_wave(instruction);
                if mode != Mode::Sanitize {
                    check(emitter, instruction, place);
                }
                if mode == Mode::Steps {
                    steps::check_divisor(emitter, instruction, place);
                }
                if !(mode == Mode::Steps
                    && steps::follow(emitter, instruction, place, &constant_loads)?)
                {
                    others.extend(overload.map(|it| (it.symbol(Mangling::Spir), place.clone())));
                }
            }
            if mode == Mode::Sanitize {
                Sanitizer::run(emitter, &body, &declarations);
                // The work-items must run one after another.
                attributes(kernel).set_string(OPT_DISABLE, "");
            }
            loops.into_iter().for_each(|branch| flow::limit_loop(emitter, branch));
            emitter.keep_variables_alive();
            uses.insert(name.clone(), std::mem::take(&mut emitter.objects.uses));
        }
        let Found { sites, variables } = found;
        let has_room = sites.len() < 1 << control::TRACE_SITE_BITS
            && variables.len() < control::TRACE_FIRST_VARIABLE as usize - 1;
        if mode == Mode::Sanitize && !has_room {
            return Err(Error::Unsupported(
                "with all functions inlined, it has over 131,071 checks or 65,534 variables".into(),
            ));
        }
        clforge_ir::verify(&module)?;
        Ok(Self { module: spir.with_contents(&module), sites, variables, uses, others, uses_waves })
    }

    /// How a kernel may access the object of this number, which has no flags.
    pub fn use_of(&self, kernel: &str, object: u32) -> Use {
        let of = |object| self.uses.get(kernel)?.get(&object).copied();
        [of(object), of(control::TRACE_UNKNOWN)].into_iter().flatten().fold(Use::NONE, Use::and)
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

/// Checks an instruction's accesses, or that all work-items come to it.
fn check<'c>(emitter: &mut Emitter<'_, 'c>, instruction: Value<'c>, place: &str) {
    match builtin_of(instruction) {
        Some(overload) if overload.family == Family::Image => {
            _ = images::check(emitter, instruction, overload, place)
        }
        _ => _ = accesses::check(emitter, instruction, &accesses::of(emitter, instruction), place),
    }
    flow::check_wait(emitter, instruction, place);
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
fn support(mode: Mode) -> Result<&'static SpirModule, Error> {
    static SUPPORT: [OnceLock<SpirModule>; 2] = [OnceLock::new(), OnceLock::new()];
    let (slot, more) =
        if mode == Mode::Sanitize { (&SUPPORT[1], sanitize::SUPPORT) } else { (&SUPPORT[0], "") };
    if let Some(module) = slot.get() {
        return Ok(module);
    }
    let text =
        concat!(include_str!("control.h"), include_str!("support.cl"), include_str!("checks.cl"));
    let module =
        Source::new("the tracer", [text, more].concat()).to_spir(&["-cl-std=CL3.0".into()])?.module;
    Ok(slot.get_or_init(|| module))
}
