//! Moves a shader's largest constant tables into buffers, for the drivers that cannot take them.
//!
//! lavapipe copies a table into each invocation, and its time to compile that grows faster than the table. It needs
//! minutes for the smallest table of `erfc`, which is past any launch's time limit. NVIDIA's driver refuses the
//! pipeline of `erfc(double)`, with "failed to validate local memory".

use std::collections::{BTreeMap, HashMap};

use ash::vk;
use clforge_catalog::vulkan::LAUNCH_SET;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Instruction, Module, Operand};
use rspirv::spirv::{Decoration, Op, StorageClass};

/// The binding of the first table in the launch's set, after the launch block and the counter.
const FIRST_BINDING: u32 = 2;
/// If this variable is 1, no table is moved, however long the driver then takes.
const KEEP: &str = "CLFORGE_VULKAN_KEEP_TABLES";

/// The bytes of each table that has been moved, by its set and binding.
pub(super) type Tables = BTreeMap<[u32; 2], Vec<u8>>;

/// The most words in a table that this driver gets as it was compiled, or `None` if it gets every table so.
pub(super) fn max_words(driver: vk::DriverId) -> Option<usize> {
    let limit = match driver {
        // Only `erf` and `erfc` have larger tables.
        vk::DriverId::MESA_LLVMPIPE => 256,
        // It takes the 3,076 words of `erf(double)`, and refuses the 4,614 of `erfc(double)`.
        vk::DriverId::NVIDIA_PROPRIETARY => 4096,
        _ => return None,
    };
    std::env::var_os(KEEP).is_none_or(|value| value != "1").then_some(limit)
}

/// Describes the move, for the evidence of a device that needs it.
pub(super) fn caveat(max_words: usize) -> String {
    format!(
        "cannot compile a constant table of over {max_words} words in good time or at all, so a module runs with each \
         such table moved into a buffer"
    )
}

/// The words of each table that is too large, by its variable. A table is a private variable with an initialiser.
fn large(module: &Module, max_words: usize) -> BTreeMap<u32, Vec<u32>> {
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
        (words.len() > max_words).then_some((variable.result_id?, words))
    };
    globals.iter().filter(|each| each.class.opcode == Op::Variable).filter_map(table).collect()
}

/// Moves each table that is too large into a buffer, and returns the new module's words. `None`, with the module
/// untouched, if it has no such table.
pub(super) fn into_buffers(original: &mut Module, max_words: usize) -> Option<(Vec<u32>, Tables)> {
    let (large, mut tables) = (large(original, max_words), Tables::new());
    if large.is_empty() {
        return None;
    }
    let mut module = std::mem::take(original);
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
    *original = module;
    Some((original.assemble(), tables))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn module_with_a_table(words: u32) -> Module {
        let mut builder = Builder::new();
        let word = builder.type_int(32, 0);
        let entries = Vec::from_iter((1..=words).map(|entry| builder.constant_bit32(word, entry)));
        let array = builder.type_array(word, entries[entries.len() - 1]);
        let table = builder.constant_composite(array, entries);
        let pointer = builder.type_pointer(None, StorageClass::Private, array);
        builder.variable(pointer, None, StorageClass::Private, Some(table));
        builder.module()
    }

    #[test]
    fn only_a_large_table_is_moved_and_only_for_a_driver_that_needs_it() {
        assert_eq!(max_words(vk::DriverId::MESA_RADV), None);
        let nvidia = max_words(vk::DriverId::NVIDIA_PROPRIETARY).unwrap();
        assert!(into_buffers(&mut module_with_a_table(3076), nvidia).is_none());
        assert!(into_buffers(&mut module_with_a_table(4614), nvidia).is_some());
        assert!(into_buffers(&mut module_with_a_table(256), 256).is_none());
        let (_, tables) = into_buffers(&mut module_with_a_table(257), 256).unwrap();
        let bytes = (1..=257_u32).flat_map(u32::to_le_bytes).collect();
        assert_eq!(tables, Tables::from([([LAUNCH_SET, FIRST_BINDING], bytes)]));
    }
}
