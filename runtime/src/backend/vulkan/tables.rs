//! Moves a shader's large tables of constants into buffers before it runs. lavapipe copies a table into each
//! invocation, and takes minutes to compile that for a few thousand words.

use std::collections::{BTreeMap, HashMap};

use clforge_catalog::vulkan::LAUNCH_SET;
use rspirv::dr::{Builder, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

/// A smaller one runs as it is written.
const LEAST_WORDS: usize = 129;
/// In the launch's set, after the block and the counter.
const FIRST_BINDING: u32 = 2;

/// The bytes of each, by its set and binding.
pub(super) type Tables = BTreeMap<[u32; 2], Vec<u8>>;

/// The words of each private variable that starts with enough. clforge's compiler gives a start only to a table.
fn large(module: &Module) -> BTreeMap<u32, Vec<u32>> {
    let globals = &module.types_global_values;
    let defined =
        HashMap::<_, _>::from_iter(globals.iter().filter_map(|each| Some((each.result_id?, each))));
    let word = |id: &Operand| {
        let constant = defined.get(&id.id_ref_any()?)?;
        match (constant.class.opcode, &constant.operands[..]) {
            (Op::Constant, &[Operand::LiteralBit32(word)]) => Some(word),
            (opcode, _) => (opcode == Op::ConstantNull).then_some(0),
        }
    };
    let table = |variable: &Instruction| {
        let [Operand::StorageClass(StorageClass::Private), Operand::IdRef(start)] =
            variable.operands[..]
        else {
            return None;
        };
        let words = defined.get(&start)?.operands.iter().map(word).collect::<Option<Vec<_>>>()?;
        (words.len() >= LEAST_WORDS).then_some((variable.result_id?, words))
    };
    globals.iter().filter(|each| each.class.opcode == Op::Variable).filter_map(table).collect()
}

pub(super) fn into_buffers(mut module: Module) -> (Module, Tables) {
    let (large, mut tables) = (large(&module), Tables::new());
    if large.is_empty() {
        return (module, tables);
    }
    let is_large = |id: Option<u32>| id.is_some_and(|id| large.contains_key(&id));
    module.types_global_values.retain(|each| !is_large(each.result_id));

    let mut builder = Builder::new_from_module(module);
    let (word, array, block) = (builder.type_int(32, 0), builder.id(), builder.id());
    builder.type_runtime_array_id(Some(array), word);
    builder.decorate(array, Decoration::ArrayStride, [4_u32.into()]);
    builder.type_struct_id(Some(block), [array]);
    builder.decorate(block, Decoration::Block, []);
    builder.member_decorate(block, 0, Decoration::Offset, [0_u32.into()]);
    let [to_block, to_word] =
        [block, word].map(|ty| builder.type_pointer(None, StorageClass::StorageBuffer, ty));
    for ((&variable, words), binding) in large.iter().zip(FIRST_BINDING..) {
        builder.variable(to_block, Some(variable), StorageClass::StorageBuffer, None);
        builder.decorate(variable, Decoration::DescriptorSet, [LAUNCH_SET.into()]);
        builder.decorate(variable, Decoration::Binding, [binding.into()]);
        tables.insert([LAUNCH_SET, binding], bytemuck::cast_slice(words).into());
    }

    let (member, mut module) = (builder.constant_bit32(word, 0), builder.module());
    for each in module.functions.iter_mut().flat_map(|function| function.all_inst_iter_mut()) {
        if is_large(each.operands.first().and_then(Operand::id_ref_any)) {
            each.result_type = Some(to_word);
            each.operands.insert(1, Operand::IdRef(member));
        }
    }
    (module, tables)
}
