//! A SPIR-V module that a program has given, and its specialisation constants.

use rspirv::spirv::{Decoration, MAGIC_NUMBER, Op};

use super::definitions::Definitions;
use crate::Error;
use crate::spirv_words::{Instruction, Words};

/// A SPIR-V module whose instructions are whole. Nothing more of it has been validated.
pub struct SpirvModule(pub(super) Words);

impl SpirvModule {
    /// Reads a module in either byte order. Messages call it `name`.
    pub fn read(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let refuse = |cause: &str| Error::Untranslatable { name: name.into(), cause: cause.into() };
        let mut bytes = bytes.to_vec();
        if bytes.starts_with(&MAGIC_NUMBER.to_be_bytes()) {
            bytes.chunks_mut(4).for_each(<[u8]>::reverse);
        }
        if !bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) {
            return Err(refuse("it does not start with SPIR-V's magic number"));
        }
        let words = Words::read(&bytes).ok().filter(|_| bytes.len().is_multiple_of(4));
        let words = words.ok_or_else(|| refuse("an instruction is unknown or cut short"))?;
        let count = |op| words.of(op).count();
        if count(Op::MemoryModel) != 1 || count(Op::Function) != count(Op::FunctionEnd) {
            return Err(refuse("it lacks its memory model, or the end of a function"));
        }
        Ok(Self(words))
    }

    /// The module's bytes, with the values that have been set as its constants' defaults.
    pub fn bytes(&self) -> Vec<u8> {
        self.0.bytes()
    }

    /// The places of the constants that have this `SpecId`.
    fn constants(&self, spec_id: u32) -> Vec<usize> {
        let decorations = self.0.of(Op::Decorate);
        let has_id =
            decorations.filter(|each| each.words[1..] == [Decoration::SpecId as u32, spec_id]);
        let is_settable = |each: &Instruction| {
            matches!(each.op, Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse)
        };
        let place = |id| {
            self.0.instructions.iter().position(|each| is_settable(each) && each.id() == Some(id))
        };
        has_id.filter_map(|decoration| place(decoration.words[0])).collect()
    }

    /// The bytes of a specialisation constant's value. A Boolean has one.
    pub fn constant_size(&self, spec_id: u32) -> Option<usize> {
        let constant = &self.0.instructions[*self.constants(spec_id).first()?];
        let (bits, _) = Definitions::of(&self.0).shape(constant.result_type()?)?;
        Some(bits.div_ceil(8) as usize)
    }

    /// Sets a specialisation constant to the low bytes of `value`.
    pub fn specialize(&mut self, spec_id: u32, value: u64) {
        for place in self.constants(spec_id) {
            let Instruction { op, words } = &mut self.0.instructions[place];
            match op {
                Op::SpecConstant => {
                    words[2..]
                        .iter_mut()
                        .zip([value, value >> 32])
                        .for_each(|(to, from)| *to = from as u32);
                }
                _ if value == 0 => *op = Op::SpecConstantFalse,
                _ => *op = Op::SpecConstantTrue,
            }
        }
    }
}
