//! Finds the regions that a pointer may point into, and computes each pointer as an integer.
//!
//! ```llvm
//! %q = getelementptr float, ptr %p, i64 %i   ; becomes
//! %offset = mul i64 %i, 4
//! %q = add i64 %p, %offset
//! ```

use std::collections::{BTreeSet, HashMap, HashSet};

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Kind, Layout, Machine, Module, Value, all_instructions};

use super::regions::Region;
use crate::Error;
use crate::backend::spirv::legalize::{each_instruction, inexpressible};
use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::new("eliminate-pointers", |c| eliminate(&c.module, &c.machine));

/// The regions that a pointer may point into. `None` if it comes from memory or from an integer, and so may point
/// anywhere.
pub(super) fn regions_of(pointer: Value) -> Option<BTreeSet<Region>> {
    let (mut pending, mut seen, mut regions) = (vec![pointer], HashSet::new(), BTreeSet::new());
    while let Some(pointer) = pending.pop() {
        match pointer.opcode() {
            _ if !seen.insert(pointer) => {}
            Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMBitCast | LLVMFreeze) => {
                pending.push(pointer.operand(0))
            }
            Some(LLVMSelect) => pending.extend(&pointer.operands()[1..]),
            Some(LLVMPHI) => pending.extend(pointer.operands()),
            None if pointer.is_zero_or_undefined() => {}
            _ => regions.extend([Region::named_by(pointer)?]),
        }
    }
    Some(regions)
}

/// Replaces the uses of pointers. By now a pointer is only compared, or cast to an integer.
fn eliminate(module: &Module, machine: &Machine) -> Result<(), Error> {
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
    machine.run(module, "function(adce),globaldce")?;
    let takes_one = |each: &Value| {
        let operands = each.operands();
        let count = operands.len() - usize::from(each.callee().is_some());
        operands[..count].iter().any(|operand| operand.ty().is_pointer())
    };
    all_instructions(module)
        .into_iter()
        .rfind(takes_one)
        .map_or(Ok(()), |left| Err(inexpressible(left)))
}

struct Addresses<'a, 'c> {
    module: &'a Module<'c>,
    done: HashMap<Value<'c>, Value<'c>>,
}

impl<'c> Addresses<'_, 'c> {
    /// The address of a pointer. That of an instruction is built beside it, and only once.
    fn of(&mut self, here: &Builder<'c>, pointer: Value<'c>) -> Result<Value<'c>, Error> {
        let zero = here.integer(64, 0);
        let Some(opcode) = pointer.opcode().filter(|_| pointer.ty().lanes().is_none()) else {
            let integer = pointer
                .expression()
                .filter(|(opcode, _)| *opcode == LLVMIntToPtr)
                .map(|(_, operands)| here.resize(operands[0], 64, false));
            return integer
                .or(pointer.is_zero_or_undefined().then_some(zero))
                .ok_or_else(|| inexpressible(pointer));
        };
        if let Some(&address) = self.done.get(&pointer) {
            return Ok(address);
        }
        let (build, operands) = (&Builder::before(pointer), pointer.operands());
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
                self.indexed(build, pointer, start).ok_or_else(|| inexpressible(pointer))?
            }
            _ if Region::named_by(pointer).is_some() => operands[0],
            _ => return Err(inexpressible(pointer)),
        };
        self.done.insert(pointer, address);
        Ok(address)
    }

    fn indexed(
        &self,
        build: &Builder<'c>,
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
