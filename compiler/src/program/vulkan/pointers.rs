//! Finds the places that a pointer may point into, and then computes each pointer as an integer.

use std::collections::{BTreeSet, HashMap, HashSet};

use clforge_ir::{Machine, Vectorize};
use inkwell::module::Module;

use super::places::Place;
use crate::Error;
use crate::ffi::Layout;
use crate::ffi::Opcode::*;
use crate::ffi::{Before, Kind, Value};
use crate::program::spirv::legalize::{beyond, each_instruction, instructions};

/// `None` if it comes from memory or from an integer, and so may point anywhere.
pub(super) fn places_of(pointer: Value) -> Option<BTreeSet<Place>> {
    let (mut pending, mut seen, mut places) = (vec![pointer], HashSet::new(), BTreeSet::new());
    while let Some(pointer) = pending.pop() {
        match pointer.opcode() {
            _ if !seen.insert(pointer) => {}
            Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMFreeze) => {
                pending.push(pointer.operand(0))
            }
            Some(LLVMSelect) => pending.extend(&pointer.operands()[1..]),
            Some(LLVMPHI) => pending.extend(pointer.operands()),
            None if pointer.is_blank() => {}
            _ => places.extend([Place::named_by(pointer)?]),
        }
    }
    Some(places)
}

/// By now a pointer is only compared, or cast to an integer.
pub(super) fn eliminate(module: &Module, machine: &Machine) -> Result<(), Error> {
    let addresses = std::cell::RefCell::new(Addresses { module, done: HashMap::new() });
    each_instruction(module, |build, instruction| {
        let of = |index| addresses.borrow_mut().of(build, instruction.operand(index));
        Ok(match instruction.opcode() {
            Some(LLVMPtrToInt) => {
                Some(build.resize(of(0)?, instruction.ty().bits().unwrap_or(64), false))
            }
            Some(LLVMICmp) if instruction.operand(0).ty().is_pointer() => {
                Some(build.compare(instruction.predicate(), of(0)?, of(1)?))
            }
            _ => None,
        })
    })?;
    machine.run(module, "function(adce),globaldce", Vectorize::No)?;
    let takes_one = |each: &Value| {
        let operands = each.operands();
        let count = operands.len() - usize::from(each.callee().is_some());
        operands[..count].iter().any(|operand| operand.ty().is_pointer())
    };
    instructions(module).into_iter().rfind(takes_one).map_or(Ok(()), |left| Err(beyond(left)))
}

struct Addresses<'a, 'c> {
    module: &'a Module<'c>,
    done: HashMap<Value<'c>, Value<'c>>,
}

impl<'c> Addresses<'_, 'c> {
    /// That of an instruction is built beside it, and only once.
    fn of(&mut self, here: &Before<'c>, pointer: Value<'c>) -> Result<Value<'c>, Error> {
        let zero = here.integer(64, 0);
        let Some(opcode) = pointer.opcode().filter(|_| pointer.ty().lanes().is_none()) else {
            let integer = pointer.cast_integer().map(|integer| here.resize(integer, 64, false));
            return integer.or(pointer.is_blank().then_some(zero)).ok_or_else(|| beyond(pointer));
        };
        if let Some(&address) = self.done.get(&pointer) {
            return Ok(address);
        }
        let (build, operands) = (&Before::new(self.module, pointer), pointer.operands());
        let address = match opcode {
            LLVMPHI => {
                let phi = build.phi(zero.ty());
                self.done.insert(pointer, phi);
                let incoming = operands.into_iter().map(|each| self.of(build, each));
                phi.add_incoming(pointer, &incoming.collect::<Result<Vec<_>, _>>()?);
                phi
            }
            LLVMSelect => build.select(
                operands[0],
                self.of(build, operands[1])?,
                self.of(build, operands[2])?,
            ),
            LLVMAddrSpaceCast | LLVMBitCast | LLVMFreeze => self.of(build, operands[0])?,
            LLVMIntToPtr => build.resize(operands[0], 64, false),
            LLVMGetElementPtr => {
                let start = self.of(build, operands[0])?;
                self.indexed(build, pointer, start).ok_or_else(|| beyond(pointer))?
            }
            _ if Place::named_by(pointer).is_some() => operands[0],
            _ => return Err(beyond(pointer)),
        };
        self.done.insert(pointer, address);
        Ok(address)
    }

    fn indexed(
        &self,
        build: &Before<'c>,
        pointer: Value<'c>,
        start: Value<'c>,
    ) -> Option<Value<'c>> {
        let (layout, mut ty, mut address) = (Layout(self.module), pointer.indexed_type(), start);
        for (depth, &index) in pointer.operands()[1..].iter().enumerate() {
            let offset = if depth > 0 && ty.kind() == Kind::LLVMStructTypeKind {
                let (field, offset) = layout.part(ty, index.number()? as u32)?;
                ty = field;
                build.integer(64, offset)
            } else {
                ty = if depth > 0 { ty.member() } else { ty };
                build.binary(
                    LLVMMul,
                    build.resize(index, 64, true),
                    build.integer(64, layout.size(ty)),
                )
            };
            address = build.binary(LLVMAdd, address, offset);
        }
        Some(address)
    }
}
