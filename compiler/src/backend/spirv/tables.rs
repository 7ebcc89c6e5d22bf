//! Keeps the numbers of constant tables from LLVM's SPIR-V code generator, and writes them into its output.
//!
//! The code generator rebuilds every variable's initial value in every function. For a library with tables that takes
//! gigabytes.

use std::collections::HashMap;

use clforge_ir::{Global, Module, initializer, set_initializer, value_of, value_type};
use rspirv::spirv::Op;

use crate::spirv_words::{Instruction, Words};

/// The lengths of the arrays that count as tables. A SPIR-V instruction holds no longer one.
const LENGTHS: std::ops::RangeInclusive<u64> = 16..=65532;

/// The bits of each table's elements, by the table's name.
pub(super) struct Tables(HashMap<String, Vec<u64>>);

fn numbers_of(table: Global) -> Option<Vec<u64>> {
    let (ty, numbers) = (value_type(table), initializer(table)?);
    let length = ty.array_length().filter(|length| LENGTHS.contains(length))?;
    let is_word = ty.member().lanes().is_none() && matches!(ty.member().bits()?, 32 | 64);
    is_word
        .then(|| (0..length as u32).map(|index| numbers.part(index)?.constant_bits()).collect())?
}

impl Tables {
    /// Fills the module's tables with zeros.
    pub(super) fn take(module: &Module) -> Self {
        let is_named = |table: &Global| !value_of(*table).name().is_empty();
        let tables = module.get_globals().filter(|it| it.is_constant()).filter(is_named);
        let taken = tables.filter_map(|table| {
            let numbers = numbers_of(table)?;
            set_initializer(table, value_type(table).zero());
            Some((value_of(table).name(), numbers))
        });
        Self(taken.collect())
    }

    /// Gives the tables their numbers back. `None` if the code generator has left a table without its name or type.
    pub(super) fn restore(mut self, module: &mut Words) -> Option<()> {
        let names =
            HashMap::<_, _>::from_iter(module.of(Op::Name).map(|it| (it.words[0], it.text(1))));
        let old = std::mem::take(&mut module.instructions);
        let definitions: HashMap<_, _> = old.iter().filter_map(|it| Some((it.id()?, it))).collect();
        let operand = |id: u32, index: usize| definitions.get(&id)?.words.get(index).copied();

        for mut instruction in old.iter().cloned() {
            let variable = instruction.id().filter(|_| instruction.op == Op::Variable);
            if let Some(numbers) = variable.and_then(|id| self.0.remove(names.get(&id)?)) {
                let array = operand(instruction.words[0], 2)?;
                let element = operand(array, 1)?;
                let length = operand(element, 1)? as usize / 32;
                let mut composite = vec![array, module.new_id()];
                for bits in numbers {
                    let id = module.new_id();
                    let words = [element, id, bits as u32, (bits >> 32) as u32];
                    module.instructions.push(Instruction::new(Op::Constant, &words[..2 + length]));
                    composite.push(id);
                }
                instruction.words.splice(3.., [composite[1]]);
                module.instructions.push(Instruction::new(Op::ConstantComposite, composite));
            }
            module.instructions.push(instruction);
        }
        self.0.is_empty().then_some(())
    }
}
