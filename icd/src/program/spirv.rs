//! A program in SPIR-V, and its specialisation constants.

use parking_lot::Mutex;
use rspirv::binary::Assemble;
use rspirv::dr::{self, Operand};
use rspirv::spirv::{Decoration, Op};

use crate::cl::*;
use crate::error::{Error, OrFail, Result, ensure};
use crate::ffi::Host;

pub(super) struct SpirV {
    /// As the program gave it.
    pub(super) bytes: Vec<u8>,
    /// With the values that have been set as its constants' defaults.
    module: Mutex<dr::Module>,
}

impl SpirV {
    pub(super) fn new(bytes: Vec<u8>) -> Result<Self> {
        let refuse = |error| Error::new(CL_INVALID_VALUE, format!("it is not SPIR-V: {error}"));
        Ok(Self { module: Mutex::new(dr::load_bytes(&bytes).map_err(refuse)?), bytes })
    }

    pub(super) fn specialized(&self) -> Vec<u8> {
        bytemuck::cast_slice(&self.module.lock().assemble()).to_vec()
    }

    pub(super) fn specialize(&self, id: u32, size: usize, value: Host) -> Result {
        let mut module = self.module.lock();
        let constant = module.annotations.iter().find_map(|each| match each.operands[..] {
            [
                Operand::IdRef(constant),
                Operand::Decoration(Decoration::SpecId),
                Operand::LiteralBit32(own),
            ] => (own == id).then_some(constant),
            _ => None,
        });
        let globals = &mut module.types_global_values;
        let place =
            |id: Option<u32>| globals.iter().position(|each| id.is_some() && each.result_id == id);
        let index = place(constant).or_fail(CL_INVALID_SPEC_ID, "no constant has that id")?;
        // A Boolean has no width, and is set by a byte.
        let bits =
            match place(globals[index].result_type).and_then(|ty| globals[ty].operands.first()) {
                Some(&Operand::LiteralBit32(bits)) => Some(bits as usize),
                _ => None,
            };
        let suits = size == bits.unwrap_or(8) / 8 && size <= 8;
        ensure(suits, CL_INVALID_VALUE, "the size is not the constant's")?;
        let mut word = [0; 8];
        word[..size].copy_from_slice(&value.bytes(size)?.to_vec());
        let (word, old) = (u64::from_le_bytes(word), &globals[index]);
        let (opcode, operands) = match bits {
            None if word == 0 => (Op::SpecConstantFalse, vec![]),
            None => (Op::SpecConstantTrue, vec![]),
            Some(64) => (Op::SpecConstant, vec![Operand::LiteralBit64(word)]),
            Some(_) => (Op::SpecConstant, vec![Operand::LiteralBit32(word as u32)]),
        };
        globals[index] = dr::Instruction::new(opcode, old.result_type, old.result_id, operands);
        Ok(())
    }
}
