//! Makes a kernel tell what it does, when it runs on one thread of a processor.
//!
//! The traced kernel checks each access against its object, and notes who wrote each output. It logs each step whose
//! result may differ between devices, and can be given another device's results for those. It can also run its
//! work-items in reverse.

mod accesses;
mod emit;
mod steps;

use clforge_catalog::{Catalog, Family, Mangling, Overload, Scalar, Space, Type};
use clforge_ir::{
    Machine, Vectorize, append_parameter, delete_function, instructions, is_defined, name,
};
use inkwell::AddressSpace;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::llvm_sys::LLVMCallConv::LLVMSPIRKERNELCallConv;
use inkwell::module::Module;
use inkwell::values::{CallSiteValue, FunctionValue, InstructionValue};
use serde::{Deserialize, Serialize};

use self::emit::Emitter;
use crate::passes::{self, inline, linkage, reproducible, retarget, signature};
use crate::{Error, Source, SpirModule, ffi};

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
    /// Reads memory. It is not logged.
    Read,
    /// Writes memory. It is not logged.
    Write,
}

/// A place in the kernel, with every function inlined.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    /// `FILE:LINE:COLUMN`, or the module's name if it has no lines.
    pub place: String,
    /// What it does.
    pub step: Step,
    /// For each operand, whether the compiler knows it.
    pub constants: Vec<bool>,
    /// Whether build options let it be less accurate.
    pub is_relaxed: bool,
    /// The words of its operands and of its results, in the log.
    pub words: [usize; 2],
}

/// A traced kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Traced {
    /// It has that kernel alone, under its own name, and is for a processor.
    pub module: SpirModule,
    /// A mark has an index into these.
    pub sites: Vec<Site>,
    /// The objects after the arguments, in words.
    pub variables: Vec<String>,
    /// The calls that are not logged, with their places: those whose results rest on other work-items or on memory.
    pub others: Vec<(String, String)>,
}

impl Traced {
    /// Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn of(spir: &SpirModule, kernel: &str) -> Result<Self, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::for_spir()?);
        let module = spir.parse_with_lines(&context)?;
        if spir.is_reproducible {
            reproducible::fix_arithmetic(&module)?;
        }
        let module = retarget::to_plain_types(&context, module)?;
        let old = flatten(&module, &machine, kernel)?;
        let placed = |instruction| {
            (instruction, ffi::place_in_source(instruction).unwrap_or_else(|| spir.name().into()))
        };
        let body: Vec<_> = instructions(old).map(placed).collect();
        module.strip_debug_info();
        let function = with_buffers(&module, old);

        let support = Source::new(
            "the tracer",
            concat!(include_str!("control.h"), include_str!("support.cl")),
        );
        let support = support.to_spir(&["-cl-std=CL3.0".into()])?.module.parse(&context)?;
        clforge_ir::link(&module, retarget::to_plain_types(&context, support)?)?;

        let mut emitter = Emitter::begin(&module, &machine, function)?;
        let mut others = Vec::new();
        // A step that replaces an instruction must come after the checks of its accesses.
        for (instruction, place) in body {
            accesses::check(&mut emitter, instruction, &place)?;
            let overload = builtin_of(instruction);
            if !steps::follow(&mut emitter, instruction, &place)? {
                others.extend(overload.map(|overload| (overload.symbol(Mangling::Spir), place)));
            }
        }
        clforge_ir::verify(&module)?;
        let (sites, variables) = emitter.finish();
        Ok(Self { module: spir.with_contents(&module), sites, variables, others })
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
        self.other_calls().any(|(overload, _)| {
            matches!(overload.family, Synchronization | AsyncCopy | WorkGroup | SubGroup)
        })
    }

    /// Whether a builtin's result rests on the order of the work-items in a group, which then cannot be reversed.
    pub fn orders_items(&self) -> bool {
        let orders =
            |overload: &Overload| matches!(overload.family, Family::WorkGroup | Family::SubGroup);
        self.other_calls().any(|(overload, _)| orders(overload) && overload.result != Type::Void)
    }
}

fn builtin_of(instruction: InstructionValue) -> Option<&'static Overload> {
    Catalog::get().by_spir_name(&callee_of(instruction)?)
}

fn callee_of(instruction: InstructionValue) -> Option<String> {
    Some(name(CallSiteValue::try_from(instruction).ok()?.get_called_fn_value()?))
}

/// Leaves the kernel as the only function, with its variables in registers and its constants in their places.
fn flatten<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &str,
) -> Result<FunctionValue<'c>, Error> {
    linkage::keep_only(module, machine, |symbol| symbol == kernel)?;
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        inline::force(function);
        for (_, call) in clforge_ir::calls(function) {
            let noinline = Attribute::get_named_enum_kind_id("noinline");
            call.remove_enum_attribute(AttributeLoc::Function, noinline);
        }
    }
    machine.run(module, "always-inline,globaldce,function(mem2reg,instsimplify)", Vectorize::No)?;
    let function = passes::function(module, kernel)?;
    match passes::callees(function).find(|&callee| is_defined(callee)) {
        Some(callee) => Err(Error::Unsupported(format!(
            "{} calls itself, which OpenCL C forbids",
            name(callee)
        ))),
        None => Ok(function),
    }
}

/// Gives the kernel its further parameters.
fn with_buffers<'c>(module: &Module<'c>, mut kernel: FunctionValue<'c>) -> FunctionValue<'c> {
    let context = module.get_context();
    let (space, text) = (
        context.i32_type().const_int(Space::Global as u64, false),
        context.metadata_string("ulong*"),
    );
    let descriptions = [
        ("kernel_arg_addr_space", space.into()),
        ("kernel_arg_type", text.into()),
        ("kernel_arg_base_type", text.into()),
    ];
    let descriptions = descriptions.map(|(kind, added)| {
        (kind, [signature::operands(kernel, kind), vec![added; BUFFERS]].concat())
    });
    for _ in 0..BUFFERS {
        let longer = append_parameter(
            module,
            kernel,
            context.ptr_type(AddressSpace::from(Space::Global as u16)).into(),
        );
        delete_function(std::mem::replace(&mut kernel, longer));
    }
    for (kind, operands) in descriptions {
        kernel
            .as_global_value()
            .set_metadata(context.metadata_node(&operands), context.get_kind_id(kind));
    }
    kernel.set_call_conventions(LLVMSPIRKERNELCallConv as u32);
    kernel
}
