//! Turns each access to memory into operations on whole words of the regions that it may reach.
//!
//! ```llvm
//! %x = load i32, ptr %p   ; becomes, where %index is the address over 4
//! %x = call i32 @__clforge_access.0(i32 0, i32 %index, i32 0, i32 0)
//! ```

use std::collections::BTreeSet;

use clforge_ir::Opcode::*;
use clforge_ir::Ordering::*;
use clforge_ir::{
    Builder, Exchange, Layout, Module, Predicate, Value, all_instructions, instructions,
    is_defined, parameter_attributes,
};

use super::columns::Column;
use super::lacks;
use super::pointers::regions_of;
use super::regions::Region;
use super::resources::{Operation, Resources};
use crate::Error;
use crate::backend::spirv::legalize::inexpressible;
use crate::pipeline::Pass;

/// How the names of the library's loops start that copy and fill memory.
pub(super) const LOOP_PREFIX: &str = "__clforge_loop_";

/// Turns each `llvm.memcpy`, `llvm.memmove` and `llvm.memset` into a call of one of the library's loops, such as
/// `__clforge_loop_move_uint`.
pub(super) const EXPAND_COPIES: Pass =
    Pass::infallible("expand-memcpy", |c| copy_in_loops(&c.module));

pub(super) const SPLIT_ACCESSES: Pass = Pass::new("split-accesses", |c| {
    let mut resources = c.notes.get::<Resources>();
    split_into_words(&c.module, &mut resources)?;
    c.notes.set(resources);
    Ok(())
});

fn copy_in_loops(module: &Module) {
    for call in all_instructions(module) {
        let Some(callee) = call.callee().filter(|callee| callee.starts_with("llvm.mem")) else {
            continue;
        };
        let (build, fills) = (Builder::before(call), callee.starts_with("llvm.memset"));
        let length = build.resize(call.operand(2), 64, false);
        let is_in_words = length.number().is_some_and(|length| length % 4 == 0)
            && parameter_attributes(call, 0).number("align") >= Some(4)
            && (fills || parameter_attributes(call, 1).number("align") >= Some(4));
        let name = format!(
            "{LOOP_PREFIX}{}_{}",
            if fills { "fill" } else { "move" },
            if is_in_words { "uint" } else { "uchar" }
        );
        build.call(&name, call.ty(), &[call.operand(0), call.operand(1), length]);
        call.erase(None);
    }
}

fn split_into_words(module: &Module, resources: &mut Resources) -> Result<(), Error> {
    for function in module.get_functions().filter(|&f| is_defined(f)).collect::<Vec<_>>() {
        let all = instructions(function);
        let everywhere = all.iter().copied().filter_map(Region::named_by).collect();
        let accesses: Vec<_> =
            all.into_iter().filter_map(|each| Some((each, pointer_index(each)?))).collect();
        for (instruction, index) in accesses {
            let (build, pointer) = (Builder::before(instruction), instruction.operand(index));
            let address = build.cast(LLVMPtrToInt, pointer, build.integer(64, 0).ty());
            let regions = regions_of(pointer);
            let regions = regions.as_ref().unwrap_or(&everywhere);
            let new = Access { module, build, address, regions, resources }.rewrite(instruction)?;
            instruction.erase(new);
        }
    }
    Ok(())
}

/// The operand that says where an instruction reads or writes.
fn pointer_index(instruction: Value) -> Option<usize> {
    match instruction.opcode()? {
        LLVMLoad | LLVMAtomicRMW | LLVMAtomicCmpXchg => Some(0),
        LLVMStore => Some(1),
        _ => instruction.callee().and_then(|callee| on_resource(&callee)).map(|_| 0),
    }
}

/// The operation that an intrinsic on a resource stands for. The library names a resource by a pointer into it.
fn on_resource(callee: &str) -> Option<Operation> {
    match callee.strip_prefix("llvm.spv.resource.")?.split('.').next()? {
        "load" => Some(Operation::LoadTexel),
        "store" => Some(Operation::StoreTexel),
        "updatecounter" => Some(Operation::Increment),
        _ => None,
    }
}

struct Access<'a, 'c> {
    module: &'a Module<'c>,
    build: Builder<'c>,
    address: Value<'c>,
    regions: &'a BTreeSet<Region>,
    resources: &'a mut Resources,
}

impl<'c> Access<'_, 'c> {
    /// Gives the instruction's new value.
    fn rewrite(&mut self, instruction: Value<'c>) -> Result<Option<Value<'c>>, Error> {
        let operands = instruction.operands();
        Ok(match instruction.opcode() {
            Some(LLVMCall) => Some(self.call(instruction, &operands)?),
            Some(LLVMLoad) if instruction.ordering() == LLVMAtomicOrderingNotAtomic => {
                Some(self.load(instruction)?)
            }
            Some(LLVMStore) if instruction.ordering() == LLVMAtomicOrderingNotAtomic => {
                self.store(instruction, operands[0])?;
                None
            }
            _ => Some(self.atomic(instruction, &operands)?),
        })
    }

    fn word(&self, number: u32) -> Value<'c> {
        self.build.integer(32, number.into())
    }

    fn operate(
        &mut self,
        operation: Operation,
        index: Value<'c>,
        operands: &[Value<'c>],
    ) -> Value<'c> {
        let (build, zero) = (&self.build, self.word(0));
        let regions: Vec<_> =
            self.regions.iter().copied().filter(|&region| operation.suits(region)).collect();
        let tag = match regions[..] {
            // The pointer is null, or the access is not allowed there.
            [] => return zero,
            [_] => zero,
            _ => {
                build.resize(build.binary(LLVMLShr, self.address, build.integer(64, 32)), 32, false)
            }
        };
        let operand = |index: usize| operands.get(index).copied().unwrap_or(zero);
        let function = self.resources.function(operation, regions);
        build.call(&function, zero.ty(), &[tag, index, operand(0), operand(1)])
    }

    /// The index of the word that has this byte of the access, and the bits before it there.
    fn position(&self, byte: u32) -> [Value<'c>; 2] {
        let build = &self.build;
        let offset = build.binary(LLVMAdd, build.resize(self.address, 32, false), self.word(byte));
        let within = build.binary(LLVMAnd, offset, self.word(3));
        [build.binary(LLVMLShr, offset, self.word(2)), build.binary(LLVMShl, within, self.word(3))]
    }

    /// The bits of a value of this type, and the bytes and the number of the pieces that it moves in.
    fn pieces(&self, instruction: Value<'c>, moved: Value<'c>) -> Result<[u32; 3], Error> {
        if moved.ty().bits().is_none() && !(moved.ty().is_pointer() && moved.ty().lanes().is_none())
        {
            return Err(inexpressible(instruction));
        }
        let bits = Layout(self.module).bits(moved.ty());
        let size = bits.div_ceil(8);
        let unit = instruction.alignment().min(4).min(1 << size.trailing_zeros());
        Ok([bits, unit, size / unit])
    }

    fn load(&mut self, load: Value<'c>) -> Result<Value<'c>, Error> {
        let [bits, unit, count] = self.pieces(load, load)?;
        let mut pieces = self.build.integer(8 * unit, 0).ty().vector(count).zero();
        for piece in 0..count {
            let [index, shift] = self.position(piece * unit);
            let column = if self.regions.iter().all(|&each| self.resources.is_large_table(each)) {
                Column::at(Layout(self.module), load.operand(0), piece * unit)
            } else {
                Column::EVERY_WORD
            };
            let word = self.operate(Operation::Load(column), index, &[]);
            let word = if unit < 4 { self.build.binary(LLVMLShr, word, shift) } else { word };
            pieces = self.build.with_lane(pieces, piece, self.build.resize(word, 8 * unit, false));
        }
        let build = &self.build;
        if bits % 8 != 0 || load.ty().is_pointer() {
            let whole = build.cast(LLVMBitCast, pieces, build.integer(8 * unit * count, 0).ty());
            pieces = build.resize(whole, bits, false);
        }
        Ok(build.cast(
            if load.ty().is_pointer() { LLVMIntToPtr } else { LLVMBitCast },
            pieces,
            load.ty(),
        ))
    }

    fn store(&mut self, store: Value<'c>, mut x: Value<'c>) -> Result<(), Error> {
        let ([bits, unit, count], build) = (self.pieces(store, x)?, &self.build);
        if bits % 8 != 0 || x.ty().is_pointer() {
            let cast = if x.ty().is_pointer() { LLVMPtrToInt } else { LLVMBitCast };
            x = build.resize(
                build.cast(cast, x, build.integer(bits, 0).ty()),
                8 * unit * count,
                false,
            );
        }
        let pieces = build.cast(LLVMBitCast, x, build.integer(8 * unit, 0).ty().vector(count));
        for piece in 0..count {
            let [index, shift] = self.position(piece * unit);
            let word = self.build.resize(self.build.lane(pieces, piece), 32, false);
            if unit == 4 {
                self.operate(Operation::Store, index, &[word]);
            } else {
                let fields = [self.word((1 << (8 * unit)) - 1), word];
                let fields = fields.map(|field| self.build.binary(LLVMShl, field, shift));
                self.operate(Operation::Merge, index, &fields);
            }
        }
        Ok(())
    }

    /// Rewrites an atomic instruction. The operation itself is relaxed, and fences give it its order.
    fn atomic(&mut self, atomic: Value<'c>, operands: &[Value<'c>]) -> Result<Value<'c>, Error> {
        use Exchange::*;
        let (operation, values) = match atomic.opcode() {
            Some(LLVMLoad) => (Operation::Atomic("or"), &[][..]),
            Some(LLVMStore) => (Operation::Atomic("xchg"), &operands[..1]),
            Some(LLVMAtomicCmpXchg) => (Operation::CompareExchange, &operands[1..]),
            _ => {
                let name = match atomic.exchange() {
                    LLVMAtomicRMWBinOpXchg => "xchg",
                    LLVMAtomicRMWBinOpAdd => "add",
                    LLVMAtomicRMWBinOpSub => "sub",
                    LLVMAtomicRMWBinOpAnd => "and",
                    LLVMAtomicRMWBinOpOr => "or",
                    LLVMAtomicRMWBinOpXor => "xor",
                    LLVMAtomicRMWBinOpMax => "max",
                    LLVMAtomicRMWBinOpMin => "min",
                    LLVMAtomicRMWBinOpUMax => "umax",
                    LLVMAtomicRMWBinOpUMin => "umin",
                    _ => return Err(inexpressible(atomic)),
                };
                (Operation::Atomic(name), &operands[1..])
            }
        };
        let ty = values.first().unwrap_or(&atomic).ty();
        if ty.bits() != Some(32) || ty.lanes().is_some() {
            return Err(lacks(format!("`{atomic}`"), clforge_catalog::vulkan::ONLY_ATOMIC_WORDS));
        }
        let orderings = match operation {
            Operation::CompareExchange => atomic.orderings(),
            _ => [atomic.ordering(); 2],
        };
        let is_ordered = orderings != [LLVMAtomicOrderingMonotonic; 2];
        let word = self.build.types().integer(32);
        let words: Vec<_> = values.iter().map(|&x| self.build.cast(LLVMBitCast, x, word)).collect();

        is_ordered.then(|| self.build.fence(LLVMAtomicOrderingAcquireRelease));
        let old = self.operate(operation, self.position(0)[0], &words);
        is_ordered.then(|| self.build.fence(LLVMAtomicOrderingAcquireRelease));
        if operation != Operation::CompareExchange {
            return Ok(self.build.cast(LLVMBitCast, old, ty));
        }
        let has_changed = self.build.compare(Predicate::LLVMIntEQ, old, words[0]);
        let pair = self.build.with_field(atomic.ty().zero(), 0, old);
        Ok(self.build.with_field(pair, 1, has_changed))
    }

    fn call(&mut self, call: Value<'c>, operands: &[Value<'c>]) -> Result<Value<'c>, Error> {
        Ok(match call.callee().as_deref().and_then(on_resource) {
            Some(Operation::LoadTexel) => self.operate(Operation::LoadTexel, operands[1], &[]),
            Some(Operation::StoreTexel) => {
                self.operate(Operation::StoreTexel, operands[1], &[self.build.lane(operands[2], 0)])
            }
            _ if !self.regions.iter().any(|&region| Operation::Increment.suits(region)) => {
                return Err(lacks("counter beside that memory", "only a buffer argument has one"));
            }
            _ if operands[1].number() == Some(1) => {
                self.operate(Operation::Increment, self.word(0), &[])
            }
            _ => self.operate(Operation::Decrement, self.word(0), &[]),
        })
    }
}
