//! A SPIR-V module as a list of instructions. rspirv's own reader refuses a constant that is an address.

use std::collections::HashMap;
use std::sync::LazyLock;

use rspirv::grammar::{self, INSTRUCTION_TABLE, OperandKind, OperandQuantifier};
use rspirv::spirv::{Capability, Op};

use crate::Error;

const HEADER_WORDS: usize = 5;

#[derive(Clone)]
pub(crate) struct Instruction {
    pub(crate) op: Op,
    /// The result's type and id, where it has them, and the operands.
    pub(crate) words: Vec<u32>,
}

impl Instruction {
    pub(crate) fn new(op: Op, words: impl Into<Vec<u32>>) -> Self {
        Self { op, words: words.into() }
    }

    fn operands(&self) -> Option<&'static [grammar::LogicalOperand]> {
        static GRAMMAR: LazyLock<HashMap<Op, &grammar::Instruction>> =
            LazyLock::new(|| INSTRUCTION_TABLE.iter().map(|each| (each.opcode, each)).collect());
        Some(GRAMMAR.get(&self.op)?.operands)
    }

    fn has(&self, index: usize, kind: OperandKind) -> bool {
        self.operands().and_then(|all| all.get(index)).is_some_and(|operand| operand.kind == kind)
    }

    /// Whether it has a word for each operand that cannot be left out.
    fn is_whole(&self) -> bool {
        let all = self.operands().unwrap_or_default().iter();
        self.words.len() >= all.filter(|each| each.quantifier == OperandQuantifier::One).count()
    }

    pub(crate) fn result_type(&self) -> Option<u32> {
        self.has(0, OperandKind::IdResultType).then(|| self.words[0])
    }

    pub(crate) fn id(&self) -> Option<u32> {
        (0..2).find(|&index| self.has(index, OperandKind::IdResult)).map(|index| self.words[index])
    }

    /// The string that starts at this word.
    pub(crate) fn text(&self, start: usize) -> String {
        text(&self.words[start..])
    }
}

/// The string that starts at the first of these words.
pub(crate) fn text(words: &[u32]) -> String {
    let bytes = words.iter().flat_map(|word| word.to_le_bytes());
    String::from_utf8_lossy(&Vec::from_iter(bytes.take_while(|&byte| byte != 0))).into_owned()
}

pub(crate) struct Words {
    header: Vec<u32>,
    pub(crate) instructions: Vec<Instruction>,
}

impl Words {
    pub(crate) fn read(bytes: &[u8]) -> Result<Self, Error> {
        let words: Vec<_> =
            bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let read = || {
            let (header, mut rest) = words.split_at_checked(HEADER_WORDS)?;
            let mut instructions = Vec::new();
            while let Some(&first) = rest.first() {
                let operands = rest.split_off(..first as usize >> 16)?.get(1..)?;
                instructions.push(Instruction::new(Op::from_u32(first & 0xffff)?, operands));
            }
            let are_whole = instructions.iter().all(Instruction::is_whole);
            are_whole.then(|| Self { header: header.into(), instructions })
        };
        read().ok_or_else(|| clforge_ir::Error("its SPIR-V is malformed".into()).into())
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let body = self.instructions.iter().flat_map(|Instruction { op, words }| {
            [(words.len() as u32 + 1) << 16 | *op as u32].into_iter().chain(words.iter().copied())
        });
        self.header.iter().copied().chain(body).flat_map(u32::to_le_bytes).collect()
    }

    /// The minor version.
    pub(crate) fn version(&self) -> u32 {
        self.header[1] >> 8 & 0xff
    }

    /// One past the greatest id.
    pub(crate) fn bound(&self) -> u32 {
        self.header[3]
    }

    pub(crate) fn set_bound(&mut self, bound: u32) {
        self.header[3] = bound;
    }

    pub(crate) fn new_id(&mut self) -> u32 {
        self.header[3] += 1;
        self.header[3] - 1
    }

    pub(crate) fn of(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |instruction| instruction.op == op)
    }

    pub(crate) fn require(&mut self, capability: Capability) {
        if !self.of(Op::Capability).any(|declared| declared.words == [capability as u32]) {
            self.instructions.insert(0, Instruction::new(Op::Capability, [capability as u32]));
        }
    }

    /// Puts instructions before the first that `is_next`.
    pub(crate) fn insert(&mut self, new: Vec<Instruction>, is_next: impl Fn(&Instruction) -> bool) {
        let at = self.instructions.iter().position(is_next).unwrap_or(self.instructions.len());
        self.instructions.splice(at..at, new);
    }
}
