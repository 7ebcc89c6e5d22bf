//! The numeric types and constants of a SPIR-V module, and the making of new constants.

use std::collections::HashMap;

use rspirv::spirv::Op;

use crate::spirv_words::{Instruction, Words};

/// What defines each id. Every query gives `None` for a module that is not valid, which the reader then refuses.
pub(super) struct Definitions {
    definitions: HashMap<u32, Instruction>,
    /// The new constants, in the order in which they must be declared.
    pub(super) added: Vec<Instruction>,
    /// One past the greatest id.
    pub(super) bound: u32,
}

impl Definitions {
    pub(super) fn of(module: &Words) -> Self {
        let (definitions, added) = Default::default();
        let mut all = Self { definitions, added, bound: module.bound() };
        module.instructions.iter().for_each(|each| all.note(each));
        all
    }

    fn note(&mut self, instruction: &Instruction) {
        let Some(id) = instruction.id() else { return };
        self.definitions.insert(id, instruction.clone());
    }

    fn new_id(&mut self) -> u32 {
        self.bound = self.bound.saturating_add(1);
        self.bound - 1
    }

    pub(super) fn definition(&self, id: u32) -> Option<(Op, &[u32])> {
        self.definitions.get(&id).map(|each| (each.op, &each.words[..]))
    }

    pub(super) fn of_value(&self, value: u32) -> Option<u32> {
        self.definitions.get(&value)?.result_type()
    }

    /// The element type of a vector, and any other type itself.
    fn element(&self, ty: u32) -> u32 {
        if let Some((Op::TypeVector, &[_, element, _])) = self.definition(ty) {
            element
        } else {
            ty
        }
    }

    /// The bits of each lane of a scalar or vector type, and the number of lanes. A Boolean has one bit.
    pub(super) fn shape(&self, ty: u32) -> Option<(u32, u32)> {
        let lanes = if let (Op::TypeVector, &[_, _, lanes @ ..=16]) = self.definition(ty)? {
            lanes
        } else {
            1
        };
        match self.definition(self.element(ty))? {
            (Op::TypeBool, _) => Some((1, lanes)),
            (Op::TypeInt | Op::TypeFloat, &[_, bits @ 1..=64, ..]) => Some((bits, lanes)),
            _ => None,
        }
    }

    /// The bits of each lane of a scalar or vector constant.
    pub(super) fn lanes(&self, constant: u32) -> Option<Vec<u64>> {
        let (bits, count) = self.shape(self.of_value(constant)?)?;
        let scalar = |id| match self.definition(id)? {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => Some(1),
            (Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull | Op::Undef, _) => {
                Some(0)
            }
            (Op::Constant | Op::SpecConstant, [_, _, words @ ..]) => {
                let value = words.iter().rev().fold(0, |high, &low| high << 32 | u64::from(low));
                Some(value & u64::MAX >> (64 - bits))
            }
            _ => None,
        };
        match self.definition(constant)? {
            (Op::ConstantComposite | Op::SpecConstantComposite, [_, _, parts @ ..]) => {
                parts.iter().map(|&part| scalar(part)).collect()
            }
            _ => Some(vec![scalar(constant)?; count as usize]),
        }
    }

    fn add(&mut self, instruction: Instruction) {
        self.note(&instruction);
        self.added.push(instruction);
    }

    /// Adds a constant of a scalar or vector type, with these bits in its lanes.
    pub(super) fn define_constant(&mut self, ty: u32, id: u32, lanes: &[u64]) -> Option<()> {
        let (bits, count) = self.shape(ty).filter(|&(_, count)| count as usize == lanes.len())?;
        let value = lanes.first()? & u64::MAX >> (64 - bits);
        let (op, operands) = match (count, bits) {
            (2.., _) => {
                let parts = lanes.iter().map(|&lane| self.splat(self.element(ty), lane));
                (Op::ConstantComposite, parts.collect::<Option<_>>()?)
            }
            (_, 1) => (if value == 0 { Op::ConstantFalse } else { Op::ConstantTrue }, vec![]),
            (_, ..=32) => (Op::Constant, vec![value as u32]),
            _ => (Op::Constant, vec![value as u32, (value >> 32) as u32]),
        };
        self.add(Instruction::new(op, [&[ty, id], &operands[..]].concat()));
        Some(())
    }

    /// A new constant with the same bits in each lane.
    fn splat(&mut self, ty: u32, bits: u64) -> Option<u32> {
        let (id, (_, count)) = (self.new_id(), self.shape(ty)?);
        self.define_constant(ty, id, &vec![bits; count as usize]).map(|()| id)
    }
}
