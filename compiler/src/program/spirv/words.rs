//! A SPIR-V module as a list of instructions. rspirv's own reader refuses a constant that is an address.

use std::collections::HashMap;
use std::sync::LazyLock;

use rspirv::grammar::{self, CoreInstructionTable, OperandKind};
use rspirv::spirv::{Capability, Op};

use crate::Error;

const HEADER_WORDS: usize = 5;

#[derive(Clone)]
pub(super) struct Instruction {
    pub(super) op: Op,
    /// The result's type and id, where it has them, and the operands.
    pub(super) words: Vec<u32>,
}

impl Instruction {
    pub(super) fn new(op: Op, words: impl Into<Vec<u32>>) -> Self {
        Self { op, words: words.into() }
    }

    fn has(&self, index: usize, kind: OperandKind) -> bool {
        static GRAMMAR: LazyLock<HashMap<Op, &grammar::Instruction>> = LazyLock::new(|| {
            CoreInstructionTable::iter().map(|each| (each.opcode, each)).collect()
        });
        GRAMMAR[&self.op].operands.get(index).is_some_and(|operand| operand.kind == kind)
    }

    pub(super) fn result_type(&self) -> Option<u32> {
        self.has(0, OperandKind::IdResultType).then(|| self.words[0])
    }

    pub(super) fn id(&self) -> Option<u32> {
        (0..2).find(|&index| self.has(index, OperandKind::IdResult)).map(|index| self.words[index])
    }

    /// The string that starts at this word.
    pub(super) fn text(&self, start: usize) -> String {
        let bytes = self.words[start..].iter().flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|&byte| byte != 0).collect::<Vec<_>>())
            .into_owned()
    }
}

pub(in crate::program) struct Words {
    header: Vec<u32>,
    pub(super) instructions: Vec<Instruction>,
}

impl Words {
    pub(super) fn read(bytes: &[u8]) -> Result<Self, Error> {
        let words: Vec<_> =
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let read = || {
            let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
            let mut instructions = Vec::new();
            while let Some(&first) = rest.first() {
                let operands = rest.split_off(..first as usize >> 16)?.get(1..)?;
                instructions.push(Instruction::new(Op::from_u32(first & 0xffff)?, operands));
            }
            Some(Self { header: header.into(), instructions })
        };
        read().ok_or_else(|| clforge_ir::Error("its SPIR-V is malformed".into()).into())
    }

    pub(in crate::program) fn bytes(&self) -> Vec<u8> {
        let body = self.instructions.iter().flat_map(|Instruction { op, words }| {
            [(words.len() as u32 + 1) << 16 | *op as u32].into_iter().chain(words.iter().copied())
        });
        self.header.iter().copied().chain(body).flat_map(u32::to_le_bytes).collect()
    }

    /// The minor version.
    pub(super) fn version(&self) -> u32 {
        self.header[1] >> 8 & 0xff
    }

    pub(super) fn new_id(&mut self) -> u32 {
        self.header[3] += 1;
        self.header[3] - 1
    }

    pub(super) fn of(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.op == op)
    }

    pub(super) fn require(&mut self, capability: Capability) {
        if !self.of(Op::Capability).any(|declared| declared.words == [capability as u32]) {
            self.instructions.insert(0, Instruction::new(Op::Capability, [capability as u32]));
        }
    }

    /// Puts instructions before the first that `is_next`.
    pub(super) fn insert(&mut self, new: Vec<Instruction>, is_next: impl Fn(&Instruction) -> bool) {
        let at = self.instructions.iter().position(is_next).unwrap_or(self.instructions.len());
        self.instructions.splice(at..at, new);
    }
}
