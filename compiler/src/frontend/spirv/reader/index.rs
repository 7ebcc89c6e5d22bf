//! Finds the definition, the decorations and the names of each id.

use std::collections::{HashMap, HashSet};

use clforge_catalog::Catalog;
use rspirv::spirv::{Decoration, LinkageType, Op};

use super::Outcome;
use crate::spirv_words::{Instruction, text};

#[derive(Default)]
pub(super) struct Index<'m> {
    definitions: HashMap<u32, &'m Instruction>,
    /// Each decoration of an id: its number, and then its operands.
    decorations: HashMap<u32, Vec<&'m [u32]>>,
    /// Each execution mode of a function: its number, and then its operands.
    modes: HashMap<u32, Vec<&'m [u32]>>,
    names: HashMap<u32, String>,
    parameters: HashMap<u32, Vec<u32>>,
    /// The function of each kernel.
    entry_points: HashSet<u32>,
    kernel_names: HashSet<String>,
    imported: HashSet<String>,
    /// The functions whose addresses are taken, by the id of their type.
    addressed: HashMap<u32, Vec<u32>>,
}

/// Appends the operands of `SPV_INTEL_long_composites`'s instructions to the instructions that they continue.
pub(super) fn join_continued(instructions: &mut Vec<Instruction>) {
    instructions.dedup_by(|next, first| {
        let continues = matches!(
            next.op,
            Op::TypeStructContinuedINTEL
                | Op::ConstantCompositeContinuedINTEL
                | Op::SpecConstantCompositeContinuedINTEL
        );
        first.words.extend(next.words.iter().filter(|_| continues));
        continues
    });
}

/// Text in LLVM's quotes, where no character has a meaning.
pub(super) fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | ..b' ' | 0x7f.. => format!("\\{byte:02X}"),
        _ => char::from(byte).into(),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}

impl<'m> Index<'m> {
    pub(super) fn of(instructions: &'m [Instruction]) -> Self {
        let (mut index, mut function, mut addressed) = (Self::default(), 0, Vec::new());
        for instruction in instructions {
            index.definitions.extend(instruction.id().map(|id| (id, instruction)));
            match (instruction.op, &instruction.words[..]) {
                (Op::Name, [id, name @ ..]) => _ = index.names.insert(*id, text(name)),
                (Op::EntryPoint, [_, id, name @ ..]) => {
                    index.entry_points.insert(*id);
                    index.kernel_names.insert(text(name));
                }
                (Op::Decorate | Op::DecorateId, [id, decoration @ ..]) => {
                    index.decorations.entry(*id).or_default().push(decoration);
                }
                (Op::GroupDecorate, [group, targets @ ..]) => {
                    let mut shared = index.decorations.get(group).cloned().unwrap_or_default();
                    shared.sort_unstable();
                    shared.dedup();
                    for &target in targets {
                        index.decorations.entry(target).or_default().extend(&shared);
                    }
                }
                (Op::ExecutionMode | Op::ExecutionModeId, [id, mode @ ..]) => {
                    index.modes.entry(*id).or_default().push(mode);
                }
                (Op::Function, &[_, id, ..]) => function = id,
                (Op::FunctionParameter, &[_, id]) => {
                    index.parameters.entry(function).or_default().push(id)
                }
                (Op::ConstantFunctionPointerINTEL, &[_, _, function]) => addressed.push(function),
                _ => {}
            }
        }
        let linkages = index.decorations.keys().filter_map(|&id| index.linkage(id));
        index.imported = linkages.filter(|it| it.1 == LinkageType::Import).map(|it| it.0).collect();
        addressed.sort_unstable();
        addressed.dedup();
        for function in addressed {
            if let Some((Op::Function, &[_, _, _, ty])) = index.definition(function) {
                index.addressed.entry(ty).or_default().push(function);
            }
        }
        index
    }

    /// The opcode and all the words of the instruction that defines an id.
    pub(super) fn definition(&self, id: u32) -> Option<(Op, &'m [u32])> {
        self.definitions.get(&id).map(|it| (it.op, &it.words[..]))
    }

    /// The id of a value's type.
    pub(super) fn type_of(&self, value: u32) -> Outcome<u32> {
        let ty = self.definitions.get(&value).and_then(|it| it.result_type());
        ty.ok_or_else(|| format!("%{value} is no value"))
    }

    /// The id of the type that a value points to.
    pub(super) fn pointee_of(&self, pointer: u32) -> Outcome<u32> {
        match self.definition(self.type_of(pointer)?) {
            Some((Op::TypePointer, &[_, _, pointee])) => Ok(pointee),
            _ => Err(format!("%{pointer} is no typed pointer")),
        }
    }

    /// The value of a scalar constant.
    pub(super) fn number(&self, id: u32) -> Option<u64> {
        match self.definition(id)? {
            (Op::Constant | Op::SpecConstant, [_, _, words @ ..]) => {
                Some(words.iter().take(2).rfold(0, |high, &low| high << 32 | u64::from(low)))
            }
            (Op::ConstantNull | Op::ConstantFalse | Op::SpecConstantFalse, _) => Some(0),
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Some(1),
            _ => None,
        }
    }

    pub(super) fn required_number(&self, id: u32) -> Outcome<u64> {
        self.number(id).ok_or_else(|| format!("%{id} is no constant"))
    }

    /// The operands of each decoration of this kind that an id has.
    pub(super) fn decorations(&self, id: u32, kind: Decoration) -> impl Iterator<Item = &'m [u32]> {
        let all = self.decorations.get(&id).into_iter().flatten();
        all.filter_map(move |words| words.strip_prefix(&[kind as u32]))
    }

    pub(super) fn has(&self, id: u32, kind: Decoration) -> bool {
        self.decorations(id, kind).next().is_some()
    }

    /// The first operand of a decoration.
    pub(super) fn decoration(&self, id: u32, kind: Decoration) -> Option<u32> {
        self.decorations(id, kind).next()?.first().copied()
    }

    pub(super) fn modes(&self, function: u32) -> &[&'m [u32]] {
        self.modes.get(&function).map_or(&[], Vec::as_slice)
    }

    pub(super) fn is_entry_point(&self, function: u32) -> bool {
        self.entry_points.contains(&function)
    }

    pub(super) fn name(&self, id: u32) -> Option<&str> {
        self.names.get(&id).map(String::as_str).filter(|name| !name.is_empty())
    }

    pub(super) fn parameters(&self, function: u32) -> &[u32] {
        self.parameters.get(&function).map_or(&[], Vec::as_slice)
    }

    pub(super) fn addressed_functions(&self, function_type: u32) -> &[u32] {
        self.addressed.get(&function_type).map_or(&[], Vec::as_slice)
    }

    pub(super) fn linkage(&self, id: u32) -> Option<(String, LinkageType)> {
        let (&kind, name) =
            self.decorations(id, Decoration::LinkageAttributes).next()?.split_last()?;
        Some((text(name), LinkageType::from_u32(kind)?))
    }

    /// Whether the module itself declares this symbol.
    pub(super) fn imports(&self, symbol: &str) -> bool {
        self.imported.contains(symbol)
    }

    /// The linkage of a definition in LLVM's words, and the symbol of a function or a global variable.
    ///
    /// A definition becomes internal if its name is taken: by the kernel that wraps it, or by a builtin, which its own
    /// instructions may become calls of.
    pub(super) fn symbol(&self, id: u32) -> (&'static str, String) {
        let is_taken = |name: &str| {
            self.kernel_names.contains(name)
                || name.starts_with("llvm.")
                || Catalog::UNMANGLED.contains(&name)
                || Catalog::get().by_spir_name(name).is_some()
        };
        let (linkage, name) = match self.linkage(id) {
            Some((name, LinkageType::Import)) => ("", name),
            Some((name, LinkageType::Export)) if !is_taken(&name) => ("", name),
            Some((name, _)) if !is_taken(&name) => ("weak_odr", name),
            Some((name, _)) if Catalog::get().by_spir_name(&name).is_some() => {
                ("internal", format!("{name}{}{id}", crate::frontend::spirv::EXPORTED))
            }
            _ => {
                let name = self.name(id).filter(|name| !name.starts_with("llvm."));
                ("internal", format!("{}.{id}", name.unwrap_or_default()))
            }
        };
        (linkage, format!("@{}", quoted(&name)))
    }
}
