//! Gives each kernel its exported launch function, and the loop over one row of work-items.
//!
//! `support/groups.c` in the library has the outer loops, and the type of a row function.

use std::collections::HashSet;
use std::mem::offset_of;

use clforge_catalog::{Kernel, ParameterKind, Width, abi};
use clforge_ir::abi::align;
use clforge_ir::{Machine, attribute, by_value, byte_offset, instructions, name};
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::values::{
    BasicMetadataValueEnum, FunctionValue, InstructionOpcode, InstructionValue, MetadataValue,
    PointerValue,
};
use inkwell::{AddressSpace, AtomicOrdering, IntPredicate};

use super::{function, inline, own_function, work_item};
use crate::Error;

const RUN_GROUPS: &str = "__clforge_run_groups";
/// The first block of the loop over work-items.
const EACH: &str = "work_item";
const ROW_SUFFIX: &str = ".row";

pub(crate) fn is_exported(symbol: &str) -> bool {
    symbol.starts_with(&abi::launch_symbol("")) || symbol.starts_with(&abi::local_size_symbol(""))
}

/// The metadata that tells LLVM's vectoriser that work-items are independent.
pub(crate) struct Loops<'c> {
    context: &'c Context,
    id: MetadataValue<'c>,
    access_group: MetadataValue<'c>,
}

impl<'c> Loops<'c> {
    /// With a `width`, the vectoriser takes that many work-items at once. Otherwise it chooses.
    pub(crate) fn new(context: &'c Context, width: Option<Width>) -> Result<Self, Error> {
        // The C interface cannot make distinct nodes. Parsed ones belong to the context.
        let (hints, lanes) = width.map_or(("", 0), |width| (", !3, !4", width.lanes()));
        let text = format!(
            "!nodes = !{{!0, !1}}
             !0 = distinct !{{!0, !2{hints}}}
             !1 = distinct !{{}}
             !2 = !{{!\"llvm.loop.parallel_accesses\", !1}}
             !3 = !{{!\"llvm.loop.vectorize.width\", i32 {lanes}}}
             !4 = !{{!\"llvm.loop.interleave.count\", i32 1}}"
        );
        let nodes = clforge_ir::parse_text(context, text.as_bytes())?.get_global_metadata("nodes");
        Ok(Self { context, id: nodes[0], access_group: nodes[1] })
    }

    /// Marks the loads and stores of each row that the mark is safe for. The others are left to LLVM's own
    /// analysis. Calls stay unmarked, as a callee could bring private memory when it is inlined.
    pub(crate) fn mark_independent(&self, module: &Module<'c>) -> Result<(), Error> {
        let rows = module.get_functions().filter(|&function| name(function).ends_with(ROW_SUFFIX));
        for access in
            rows.filter(|&row| may_be_marked(row)).flat_map(instructions).filter(is_access)
        {
            self.attach(access, "llvm.access.group", self.access_group)?;
        }
        Ok(())
    }

    fn attach(
        &self,
        instruction: InstructionValue<'c>,
        kind: &str,
        node: MetadataValue<'c>,
    ) -> Result<(), Error> {
        Ok(instruction
            .set_metadata(node, self.context.get_kind_id(kind))
            .map_err(|error| clforge_ir::Error(error.to_string()))?)
    }
}

fn is_access(instruction: &InstructionValue) -> bool {
    matches!(instruction.get_opcode(), InstructionOpcode::Load | InstructionOpcode::Store)
}

/// All the work-items of a row share its private memory, so accesses to that are not independent. And
/// with the mark, the vectoriser forgets the dependences within a work-item too: it moves strided
/// accesses past each other, and widens volatile and atomic ones. So no access may follow a store.
fn may_be_marked(row: FunctionValue) -> bool {
    let is_plain = |access: InstructionValue| {
        access.get_volatile() == Ok(false)
            && access.get_atomic_ordering() == Ok(AtomicOrdering::NotAtomic)
    };
    instructions(row).all(|instruction| match instruction.get_opcode() {
        InstructionOpcode::Alloca => false,
        InstructionOpcode::Load => is_plain(instruction),
        InstructionOpcode::Store => is_plain(instruction) && is_last_access(instruction),
        _ => true,
    })
}

/// Whether the work-item makes no access after this one. The search ends where the next work-item begins.
fn is_last_access(store: InstructionValue) -> bool {
    let (mut pending, mut seen) = (vec![store.get_next_instruction()], HashSet::new());
    while let Some(next) = pending.pop() {
        let Some(instruction) = next else { continue };
        if is_access(&instruction) {
            return false;
        }
        pending.push(instruction.get_next_instruction());
        let targets = instruction.get_operands().flatten().filter_map(|operand| operand.block());
        let onward = targets.filter(|block| {
            instruction.is_terminator() && block.get_name().to_bytes() != EACH.as_bytes()
        });
        pending.extend(
            onward.filter(|&block| seen.insert(block)).map(|block| block.get_first_instruction()),
        );
    }
    true
}

pub(crate) fn add<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &Kernel,
    loops: &Loops<'c>,
) -> Result<(), Error> {
    let context = module.get_context();
    let (pointer, word) = (context.ptr_type(AddressSpace::default()), context.i64_type());
    let row = add_row(module, machine, kernel, loops)?;

    let ty = context.void_type().fn_type(
        &[pointer.into(), pointer.into(), word.into(), word.into(), pointer.into()],
        false,
    );
    let launch = module.add_function(&abi::launch_symbol(&kernel.name), ty, None);
    launch.add_attribute(AttributeLoc::Function, attribute(context, "nounwind"));
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(launch, ""));
    let row = row.as_global_value().as_pointer_value().into();
    let arguments: Vec<_> = launch.get_param_iter().map(Into::into).chain([row]).collect();
    builder.build_call(function(module, RUN_GROUPS)?, &arguments, "")?;
    builder.build_return(None)?;

    let local_size = module.add_global(word, None, &abi::local_size_symbol(&kernel.name));
    local_size.set_initializer(&word.const_int(kernel.local_size as u64, false));
    local_size.set_constant(true);
    Ok(())
}

fn add_row<'c>(
    module: &Module<'c>,
    machine: &Machine,
    kernel: &Kernel,
    loops: &Loops<'c>,
) -> Result<FunctionValue<'c>, Error> {
    let context = module.get_context();
    let (pointer, word) = (context.ptr_type(AddressSpace::default()), context.i64_type());
    let constant = |value: usize| word.const_int(value as u64, false);
    let body = own_function(module, &kernel.name)?;
    inline::force_kernel(module, body);

    let ty = context
        .void_type()
        .fn_type(&[pointer.into(), pointer.into(), word.into(), pointer.into()], false);
    let row =
        module.add_function(&format!("{}{ROW_SUFFIX}", kernel.name), ty, Some(Linkage::Internal));
    for name in ["nounwind", "noinline"] {
        row.add_attribute(AttributeLoc::Function, attribute(context, name));
    }
    let parameters = row.get_params();
    let [values, first, local_memory] =
        [0, 1, 3].map(|index| parameters[index].into_pointer_value());
    let [start, each, end] =
        ["start", EACH, "end"].map(|name| context.append_basic_block(row, name));
    let builder = context.create_builder();

    builder.position_at_end(start);
    let frame = builder
        .build_alloca(word.array_type((work_item::LOCAL_MEMORY_OFFSET / 8 + 1) as u32), "frame")?;
    builder.build_memcpy(frame, 8, first, 8, constant(size_of::<abi::WorkItem>()))?;
    builder.build_store(
        byte_offset(&builder, frame, constant(work_item::LOCAL_MEMORY_OFFSET)),
        local_memory,
    )?;
    let mut arguments = load_arguments(&builder, machine, kernel, body, values, local_memory)?;
    arguments.push(frame.into());
    builder.build_unconditional_branch(each)?;

    builder.position_at_end(each);
    let id = builder.build_phi(word, "local_id")?;
    builder.build_store(
        byte_offset(&builder, frame, constant(offset_of!(abi::WorkItem, local_id))),
        id.as_basic_value(),
    )?;
    let call = builder.build_call(body, &arguments, "")?;
    for place in (0..body.count_params()).map(AttributeLoc::Param) {
        body.attributes(place)
            .into_iter()
            .for_each(|attribute| call.add_attribute(place, attribute));
    }
    let next = builder.build_int_nuw_add(id.as_basic_value().into_int_value(), constant(1), "")?;
    id.add_incoming(&[(&constant(0), start), (&next, each)]);
    let done =
        builder.build_int_compare(IntPredicate::EQ, next, parameters[2].into_int_value(), "")?;
    loops.attach(builder.build_conditional_branch(done, end, each)?, "llvm.loop", loops.id)?;

    builder.position_at_end(end);
    builder.build_return(None)?;
    Ok(row)
}

/// Reads the arguments as `clforge_launch` in `clforge.h` describes them.
fn load_arguments<'c>(
    builder: &Builder<'c>,
    machine: &Machine,
    kernel: &Kernel,
    body: FunctionValue<'c>,
    values: PointerValue<'c>,
    local_memory: PointerValue<'c>,
) -> Result<Vec<BasicMetadataValueEnum<'c>>, Error> {
    let word = body.get_type().get_context().i64_type();
    let mut arguments = Vec::new();
    for ((index, parameter), declared) in (0..).zip(&kernel.parameters).zip(body.get_param_iter()) {
        let slot = byte_offset(builder, values, word.const_int(8 * u64::from(index), false));
        let address = builder.build_load(values.get_type(), slot, "")?.into_pointer_value();
        if let Some(ty) = by_value(body, index) {
            let copy = builder.build_alloca(ty, "")?;
            align(copy, abi::MAX_ALIGNMENT)?;
            builder.build_memcpy(
                copy,
                1,
                address,
                1,
                word.const_int(machine.size_of(&ty) as u64, false),
            )?;
            arguments.push(copy.into());
            continue;
        }
        let is_local = parameter.kind == ParameterKind::Local;
        let value = builder.build_load(
            if is_local { word.into() } else { declared.get_type() },
            address,
            "",
        )?;
        align(value, 1)?;
        arguments.push(if is_local {
            byte_offset(builder, local_memory, value.into_int_value()).into()
        } else {
            value.into()
        });
    }
    Ok(arguments)
}
