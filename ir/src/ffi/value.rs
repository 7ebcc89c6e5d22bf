//! What every value has, and what constants and blocks have. `instruction.rs` adds the methods of instructions.

use std::marker::PhantomData;
use std::{fmt, iter};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::values::AsValueRef;

use super::types::ty;
use super::{copy_text, methods, take_message};
use crate::{Function, Opcode, Type};

/// An instruction, an argument, a constant or a block.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value<'c>(pub(super) LLVMValueRef, PhantomData<&'c ()>);

pub(super) fn value<'c>(raw: LLVMValueRef) -> Value<'c> {
    Value(raw, PhantomData)
}

/// The address of a [`Function`] or of a [`Global`](crate::Global).
pub fn value_of<'c>(symbol: impl AsValueRef + 'c) -> Value<'c> {
    value(symbol.as_value_ref())
}

// SAFETY: the handle is that of a live value.
unsafe impl AsValueRef for Value<'_> {
    fn as_value_ref(&self) -> LLVMValueRef {
        self.0
    }
}

impl<'c> Value<'c> {
    /// The last instruction of a block. `None` if the block is still empty.
    pub fn terminator(self) -> Option<Self> {
        // SAFETY: the handle is that of a block.
        Some(unsafe { LLVMGetLastInstruction(self.raw_block()) })
            .filter(|last| !last.is_null())
            .map(value)
    }

    methods! {
        /// The value's type.
        pub fn ty(self) -> Type<'c> { ty(LLVMTypeOf(self.0)) }
        /// The value's name, which may be empty.
        pub fn name(self) -> String {
            let mut length = 0;
            let start = LLVMGetValueName2(self.0, &mut length);
            copy_text(start, length)
        }
        /// Names the value, and returns it.
        pub fn named(self, name: &str) -> Self {
            LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len());
            self
        }
        /// The function, if the value is the address of one.
        pub fn as_function(self) -> Option<Function<'c>> {
            (!LLVMIsAFunction(self.0).is_null()).then(|| Function::new(self.0))?
        }
        /// Whether anything uses the value.
        pub fn is_used(self) -> bool { !LLVMGetFirstUse(self.0).is_null() }
        /// The instructions and the constants that use the value, once for each use.
        pub fn users(self) -> Vec<Self> {
            let live = |each: LLVMUseRef| (!each.is_null()).then_some(each);
            let uses = iter::successors(live(LLVMGetFirstUse(self.0)), |&each| live(LLVMGetNextUse(each)));
            uses.map(|each| value(LLVMGetUser(each))).collect()
        }
        /// Gives the value's uses to `new`, which has the same type.
        pub fn replace(self, new: Self) {
            assert!(new.ty() == self.ty());
            LLVMReplaceAllUsesWith(self.0, new.0)
        }

        /// Whether the value is a constant. The address of a function or a global is one.
        pub fn is_constant(self) -> bool { LLVMIsConstant(self.0) != 0 }
        /// Whether the value is `undef` or poison.
        pub fn is_undefined(self) -> bool { LLVMIsUndef(self.0) != 0 }
        /// Whether the value is a constant that has no bit set, or may have none.
        pub fn is_zero_or_undefined(self) -> bool { LLVMIsNull(self.0) != 0 || self.is_undefined() }
        /// The integer that every lane of a constant holds, if it has at most 64 bits.
        pub fn number(self) -> Option<u64> {
            let lane = |index| match self.ty().lanes() {
                Some(_) => self.part(index),
                None => Some(self),
            };
            let first = lane(0).filter(|first| !LLVMIsAConstantInt(first.0).is_null())?;
            let is_splat = (1..self.ty().lanes().unwrap_or(1)).all(|index| lane(index) == Some(first));
            (is_splat && self.ty().bits()? <= 64).then(|| LLVMConstIntGetZExtValue(first.0))
        }
        /// One element of a constant struct, array or vector.
        pub fn part(self, index: u32) -> Option<Self> {
            self.is_constant().then(|| LLVMGetAggregateElement(self.0, index)).filter(|part| !part.is_null()).map(value)
        }
        /// The bits of a constant integer or floating-point number.
        pub fn constant_bits(self) -> Option<u64> {
            let bits = self.ty().bits().filter(|_| self.is_constant())?;
            value(LLVMConstBitCast(self.0, self.ty().with_bits(bits).0)).number()
        }
        /// The opcode and the operands of a constant expression. `None` for any other value.
        pub fn expression(self) -> Option<(Opcode, Vec<Self>)> {
            (!LLVMIsAConstantExpr(self.0).is_null()).then(|| {
                let operands = (0..LLVMGetNumOperands(self.0) as u32).map(|index| value(LLVMGetOperand(self.0, index)));
                (LLVMGetConstOpcode(self.0), operands.collect())
            })
        }

        pub(super) fn raw_block(self) -> LLVMBasicBlockRef {
            assert!(LLVMValueIsBasicBlock(self.0) != 0);
            LLVMValueAsBasicBlock(self.0)
        }
        /// The instructions of a block, as they are now.
        pub fn instructions(self) -> Vec<Self> {
            let first = Some(LLVMGetFirstInstruction(self.raw_block())).filter(|first| !first.is_null());
            iter::successors(first.map(value), |each| each.next_instruction()).collect()
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the text is ours.
        f.write_str(unsafe { take_message(LLVMPrintValueToString(self.0)) }.trim())
    }
}
