//! The types and constants of a SPIR-V module, and the making of new ones.

use std::collections::HashMap;

use rspirv::spirv::{Capability, Op};

use crate::spirv_words::{Instruction, Words};

/// What defines each id. Every query gives `None` for a module that is not valid, which the translator then refuses.
pub(super) struct Types {
    definitions: HashMap<u32, Instruction>,
    /// The id of each type, by its opcode and operands. SPIR-V allows most types only once.
    ids: HashMap<(Op, Vec<u32>), u32>,
    /// The new types and constants, in the order in which they must be declared.
    pub(super) added: Vec<Instruction>,
    /// The capabilities that the new types need.
    pub(super) capabilities: Vec<Capability>,
    /// One past the greatest id.
    pub(super) bound: u32,
}

impl Types {
    pub(super) fn of(module: &Words) -> Self {
        let (definitions, ids, added, capabilities) = Default::default();
        let mut types = Self { definitions, ids, added, capabilities, bound: module.bound() };
        module.instructions.iter().for_each(|each| types.note(each));
        types
    }

    pub(super) fn note(&mut self, instruction: &Instruction) {
        let Some(id) = instruction.id() else { return };
        if instruction.result_type().is_none() {
            self.ids.entry((instruction.op, instruction.words[1..].into())).or_insert(id);
        }
        self.definitions.insert(id, instruction.clone());
    }

    pub(super) fn new_id(&mut self) -> u32 {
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
    pub(super) fn element(&self, ty: u32) -> u32 {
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

    pub(super) fn add(&mut self, instruction: Instruction) {
        self.note(&instruction);
        self.added.push(instruction);
    }

    /// Finds a type, or adds it.
    pub(super) fn get(&mut self, op: Op, operands: &[u32]) -> u32 {
        if let Some(&id) = self.ids.get(&(op, operands.into())) {
            return id;
        }
        self.capabilities.extend(match (op, operands) {
            (Op::TypeInt, [8, _]) => Some(Capability::Int8),
            (Op::TypeInt, [64, _]) => Some(Capability::Int64),
            (Op::TypeFloat, [16]) => Some(Capability::Float16),
            _ => None,
        });
        let id = self.new_id();
        self.add(Instruction::new(op, [&[id], operands].concat()));
        id
    }

    /// A vector of `element`, or that itself for one lane.
    pub(super) fn vector(&mut self, element: u32, lanes: u32) -> u32 {
        if lanes == 1 { element } else { self.get(Op::TypeVector, &[element, lanes]) }
    }

    pub(super) fn integer(&mut self, bits: u32, lanes: u32) -> u32 {
        let element = self.get(Op::TypeInt, &[bits, 0]);
        self.vector(element, lanes)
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
    pub(super) fn splat(&mut self, ty: u32, bits: u64) -> Option<u32> {
        let (id, (_, count)) = (self.new_id(), self.shape(ty)?);
        self.define_constant(ty, id, &vec![bits; count as usize]).map(|()| id)
    }

    /// A new `OpUndef` or `OpConstantNull`.
    pub(super) fn blank(&mut self, op: Op, ty: u32) -> u32 {
        let id = self.new_id();
        self.add(Instruction::new(op, [ty, id]));
        id
    }
}
