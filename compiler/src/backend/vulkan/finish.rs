//! Adds to the code generator's SPIR-V what LLVM's IR cannot ask it for, and fixes what Vulkan would refuse.

use std::collections::{BTreeSet, HashMap, HashSet};

use clforge_catalog::abi;
use clforge_catalog::vulkan::{GROUP_SIZE_ID, LOCAL_WORDS_ID};
use clforge_ir::Module as Ir;
use clforge_ir::{Exchange, Opcode, all_instructions};
use rspirv::dr::{Builder, Function, Instruction, Module, Operand};
use rspirv::spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, FunctionControl, MemorySemantics, Op, Scope,
    StorageClass, Word,
};

use crate::Error;

/// The code generator crashes on a `cmpxchg`. Each is in a function whose last parameters are its operands, so a
/// subtraction, which the module has no other use for, can stand for it until [`complete`].
pub(super) fn disguise_exchanges(module: &Ir) {
    let exchanges = all_instructions(module)
        .into_iter()
        .filter(|each| each.opcode() == Some(Opcode::LLVMAtomicCmpXchg));
    for exchange in exchanges.collect::<Vec<_>>() {
        let build = clforge_ir::Builder::before(exchange);
        let old =
            build.exchange_like(exchange, Exchange::LLVMAtomicRMWBinOpSub, exchange.operand(1));
        exchange.users().into_iter().for_each(|part| part.erase(Some(old)));
        exchange.erase(None);
    }
}

pub(super) fn complete(bytes: &[u8]) -> Result<Module, Error> {
    let mut module = rspirv::dr::load_bytes(bytes)
        .map_err(|cause| clforge_ir::Error(format!("its SPIR-V is malformed: {cause}")))?;
    module.functions.iter_mut().for_each(fix_function);
    module.debug_names.clear();
    // Only a kernel may say that a parameter is extended, as LLVM does for a `bool`.
    let extension = Operand::Decoration(Decoration::FuncParamAttr);
    module.annotations.retain(|each| !each.operands.contains(&extension));
    name_entry_points(&mut module);
    ask_for_inlining(&mut module);

    let mut builder = Builder::new_from_module(module);
    keep_arithmetic_exact(&mut builder);
    order_memory(&mut builder);
    specialize(&mut builder);
    if builder.module_ref().types_global_values.iter().any(|ty| ty.class.opcode == Op::TypeImage) {
        builder.capability(Capability::StorageImageExtendedFormats);
    }
    Ok(builder.module())
}

fn bodies(module: &mut Module) -> impl Iterator<Item = &mut Instruction> {
    module.functions.iter_mut().flat_map(Function::all_inst_iter_mut)
}

/// Undoes a bug of the code generator. Only its expansion of `dot4add` extracts bits, and it cuts each product of two
/// bytes down to one.
fn keep_whole_products(block: &mut [Instruction]) {
    for index in 1..block.len() {
        let [before, each] = &mut block[index - 1..=index] else { continue };
        if before.class.opcode == Op::IMul
            && matches!(each.class.opcode, Op::BitFieldSExtract | Op::BitFieldUExtract)
            && each.operands[0].id_ref_any() == before.result_id
        {
            let product = each.operands[..1].to_vec();
            *each = Instruction::new(Op::CopyObject, each.result_type, each.result_id, product);
        }
    }
}

fn fix_function(function: &mut Function) {
    let parameters: Vec<_> = function.parameters.iter().filter_map(|each| each.result_id).collect();
    for block in &mut function.blocks {
        // Every function gets a variable with the name of every resource.
        block
            .instructions
            .retain(|each| each.class.opcode != Op::Variable || each.operands.len() < 2);
        keep_whole_products(&mut block.instructions);
        for each in block.instructions.iter_mut().filter(|each| each.class.opcode == Op::AtomicISub)
        {
            let values = parameters.iter().rev().take(2).map(|&id| Operand::IdRef(id));
            let operands =
                [0, 1, 2, 2].map(|index| each.operands[index].clone()).into_iter().chain(values);
            *each = Instruction::new(
                Op::AtomicCompareExchange,
                each.result_type,
                each.result_id,
                operands.collect(),
            );
        }
    }
}

/// Replaces the `DontInline` of each function, which only the code generator needed. NVIDIA's driver 580 obeys it, and
/// can then take the results of two calls for the same value.
fn ask_for_inlining(module: &mut Module) {
    let entries: HashSet<_> =
        module.entry_points.iter().map(|entry| entry.operands[1].id_ref_any()).collect();
    for definition in module.functions.iter_mut().filter_map(|function| function.def.as_mut()) {
        let mut control = FunctionControl::NONE;
        control.set(FunctionControl::INLINE, !entries.contains(&definition.result_id));
        definition.operands[0] = control.into();
    }
}

/// Gives each entry point its kernel's name, and lists only the variables that it uses.
fn name_entry_points(module: &mut Module) {
    let variables =
        module.types_global_values.iter().filter(|each| each.class.opcode == Op::Variable);
    let variables: HashSet<_> = variables.filter_map(|variable| variable.result_id).collect();
    let functions: HashMap<_, _> =
        module.functions.iter().filter_map(|f| Some((f.def_id()?, f))).collect();
    for entry in &mut module.entry_points {
        let (mut pending, mut used) = (vec![entry.operands[1].unwrap_id_ref()], BTreeSet::new());
        while let Some(function) = pending.pop() {
            let operands = functions[&function].all_inst_iter().flat_map(|each| &each.operands);
            for id in operands.filter_map(Operand::id_ref_any) {
                if (variables.contains(&id) || functions.contains_key(&id)) && used.insert(id) {
                    pending.extend(functions.contains_key(&id).then_some(id));
                }
            }
        }
        let name =
            entry.operands[2].unwrap_literal_string()[abi::launch_symbol("").len()..].to_owned();
        entry.operands.truncate(2);
        entry.operands.push(Operand::LiteralString(name));
        entry
            .operands
            .extend(used.into_iter().filter(|id| variables.contains(id)).map(Operand::IdRef));
    }
}

/// Asks for exact arithmetic. By default a driver may fuse and reorder, round toward zero, flush subnormal numbers,
/// and ignore NaN, infinities and the sign of zero.
fn keep_arithmetic_exact(builder: &mut Builder) {
    let is_on_floats = |each: &Instruction| {
        let name = each.class.opname;
        (name.starts_with('F') && !name.starts_with("Function"))
            || name.starts_with("Convert")
            || matches!(each.class.opcode, Op::ExtInst | Op::IsNan | Op::IsInf)
    };
    let results = bodies(builder.module_mut()).filter(|each| is_on_floats(each));
    for id in results.filter_map(|each| each.result_id).collect::<Vec<_>>() {
        builder.decorate(id, Decoration::NoContraction, []);
    }
    builder.capability(Capability::SignedZeroInfNanPreserve);
    builder.capability(Capability::DenormPreserve);
    builder.capability(Capability::RoundingModeRTE);
    let entries =
        builder.module_ref().entry_points.iter().map(|entry| entry.operands[1].unwrap_id_ref());
    for entry in entries.collect::<Vec<_>>() {
        for bits in [32, 64] {
            builder.execution_mode(entry, ExecutionMode::SignedZeroInfNanPreserve, [bits]);
        }
        // Some devices take these two only for all widths alike.
        for bits in [16, 32, 64] {
            builder.execution_mode(entry, ExecutionMode::DenormPreserve, [bits]);
            builder.execution_mode(entry, ExecutionMode::RoundingModeRTE, [bits]);
        }
    }
}

/// Makes barriers and fences order all memory. The code generator's name none.
fn order_memory(builder: &mut Builder) {
    let is_barrier =
        |each: &Instruction| matches!(each.class.opcode, Op::ControlBarrier | Op::MemoryBarrier);
    if !bodies(builder.module_mut()).any(|each| is_barrier(each)) {
        return;
    }
    let all = MemorySemantics::ACQUIRE_RELEASE
        | MemorySemantics::UNIFORM_MEMORY
        | MemorySemantics::WORKGROUP_MEMORY
        | MemorySemantics::IMAGE_MEMORY;
    let word = builder.type_int(32, 0);
    let [all, device] =
        [all.bits(), Scope::Device as u32].map(|number| builder.constant_bit32(word, number));
    for barrier in bodies(builder.module_mut()).filter(|each| is_barrier(each)) {
        barrier.operands.pop();
        barrier.operands.push(Operand::IdMemorySemantics(all));
        if barrier.class.opcode == Op::MemoryBarrier {
            barrier.operands[0] = Operand::IdScope(device);
        }
    }
    let binding = Operand::Decoration(Decoration::Binding);
    let bound = builder
        .module_ref()
        .annotations
        .iter()
        .filter(|each| each.operands.get(1) == Some(&binding));
    for variable in bound.map(|each| each.operands[0].unwrap_id_ref()).collect::<Vec<_>>() {
        builder.decorate(variable, Decoration::Coherent, []);
    }
}

/// Leaves the sizes of the work-group and of its local memory to the host.
fn specialize(builder: &mut Builder) {
    let word = builder.type_int(32, 0);
    let (triple, one) = (builder.type_vector(word, 3), builder.constant_bit32(word, 1));
    let row = builder.spec_constant_bit32(word, 1);
    builder.decorate(row, Decoration::SpecId, [GROUP_SIZE_ID.into()]);
    let size = builder.spec_constant_composite(triple, [row, one, one]);
    builder.decorate(size, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::WorkgroupSize)]);

    if let Some(array) = local_array(builder.module_ref()) {
        let length = builder.id();
        builder.decorate(length, Decoration::SpecId, [LOCAL_WORDS_ID.into()]);
        let globals = &mut builder.module_mut().types_global_values;
        globals[array].operands[1] = Operand::IdRef(length);
        globals.insert(
            array,
            Instruction::new(Op::SpecConstant, Some(word), Some(length), vec![1_u32.into()]),
        );
    }
}

/// Where the type of local memory is among the module's types.
fn local_array(module: &Module) -> Option<usize> {
    let globals = &module.types_global_values;
    let position = |id: Word| globals.iter().position(|each| each.result_id == Some(id));
    let variable = globals.iter().find(|each| {
        each.class.opcode == Op::Variable && each.operands[0] == StorageClass::Workgroup.into()
    })?;
    position(globals[position(variable.result_type?)?].operands[1].id_ref_any()?)
}
