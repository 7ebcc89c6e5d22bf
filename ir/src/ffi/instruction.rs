//! Reads and changes instructions.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{
    LLVMFastMathAllowReciprocal, LLVMFastMathApproxFunc, LLVMFastMathFlags, LLVMFastMathNone,
};

use super::shim::{clforge_ir_clear_fast_math_flags, clforge_ir_inline, clforge_ir_lower_atomic};
use super::types::ty;
use super::value::value;
use super::{copy_text, methods};
use crate::Opcode::{self, *};
use crate::{Exchange, Function, Ordering, Predicate, RealPredicate, Type, Value, signature};

impl<'c> Value<'c> {
    /// The raw handle of an instruction with one of these opcodes.
    fn expect(self, opcodes: &[Opcode]) -> LLVMValueRef {
        assert!(self.is(opcodes), "expected one of {opcodes:?}: {self}");
        self.0
    }

    /// The raw handle of any instruction.
    pub(super) fn raw_instruction(self) -> LLVMValueRef {
        assert!(self.opcode().is_some(), "expected an instruction: {self}");
        self.0
    }

    /// Whether the value is an instruction with one of these opcodes.
    pub fn is(self, opcodes: &[Opcode]) -> bool {
        self.opcode().is_some_and(|opcode| opcodes.contains(&opcode))
    }

    /// The operands of an instruction. A call's last is its callee. Any other value has none.
    pub fn operands(self) -> Vec<Self> {
        (0..self.operand_count()).map(|index| self.operand(index)).collect()
    }

    /// The arguments of a call.
    pub fn arguments(self) -> Vec<Self> {
        // SAFETY: the value is a call.
        let count = unsafe { LLVMGetNumArgOperands(self.expect(&[LLVMCall])) };
        (0..count as usize).map(|index| self.operand(index)).collect()
    }

    /// The address and the type of a load or a store.
    pub fn accessed(self) -> (Self, Type<'c>) {
        match self.operands()[..] {
            [stored, pointer] => (pointer, stored.ty()),
            _ => (self.operand(0), self.ty()),
        }
    }

    /// The function that the value calls, if it is a direct call.
    pub fn called_function(self) -> Option<Function<'c>> {
        self.called_value()?.as_function()
    }

    /// The name of what the value calls, if it is a call.
    pub fn callee(self) -> Option<String> {
        self.called_value().map(Self::name)
    }

    /// Whether the instruction has the flag `afn`, which allows an approximate function.
    pub fn allows_approximation(self) -> bool {
        self.fast_math_flags() & LLVMFastMathApproxFunc != 0
    }

    /// Whether the instruction has the flag `arcp`, which allows a product with a reciprocal.
    pub fn allows_reciprocal(self) -> bool {
        self.fast_math_flags() & LLVMFastMathAllowReciprocal != 0
    }

    /// Adds the flag `afn`, if the instruction can have fast-math flags.
    pub fn allow_approximation(self) {
        self.add_fast_math_flags(LLVMFastMathApproxFunc);
    }

    /// Removes any fast-math flags.
    pub fn clear_fast_math_flags(self) {
        // SAFETY: the shim takes any value.
        unsafe { clforge_ir_clear_fast_math_flags(self.0) }
    }

    /// Adds another instruction's fast-math flags, and returns the value.
    pub fn with_fast_math_flags_of(self, model: Self) -> Self {
        self.add_fast_math_flags(model.fast_math_flags());
        self
    }

    /// Gives a direct call the calling convention of its callee, and returns it.
    pub fn with_callee_convention(self) -> Self {
        self.called_function()
            .inspect(|callee| self.set_calling_convention(callee.get_call_conventions()));
        self
    }

    /// Gives a `phi` the incoming blocks of another, with these values.
    pub fn add_incoming(self, other: Self, values: &[Self]) {
        assert!(values.len() == other.operand_count());
        values
            .iter()
            .zip(other.incoming())
            .for_each(|(&value, (_, block))| self.add_edge(value, block));
    }

    methods! {
        /// The opcode. `None` if the value is no instruction.
        pub fn opcode(self) -> Option<Opcode> {
            (!LLVMIsAInstruction(self.0).is_null()).then(|| LLVMGetInstructionOpcode(self.0))
        }
        fn operand_count(self) -> usize { self.opcode().map_or(0, |_| LLVMGetNumOperands(self.0) as usize) }
        /// One operand of an instruction.
        pub fn operand(self, index: usize) -> Self {
            assert!(index < self.operand_count(), "there is no operand {index} of {self}");
            value(LLVMGetOperand(self.0, index as u32))
        }
        /// Replaces one operand of an instruction by a value of the same type.
        pub fn set_operand(self, index: usize, new: Self) {
            assert!(new.ty() == self.operand(index).ty());
            LLVMSetOperand(self.0, index as u32, new.0)
        }
        /// The block that holds an instruction.
        pub fn block(self) -> Self { value(LLVMBasicBlockAsValue(LLVMGetInstructionParent(self.raw_instruction()))) }
        /// The function that holds an instruction.
        pub fn function(self) -> Function<'c> {
            Function::new(LLVMGetBasicBlockParent(self.block().raw_block())).expect("a block is in a function")
        }
        /// The instruction after this one in its block.
        pub fn next_instruction(self) -> Option<Self> {
            Some(LLVMGetNextInstruction(self.raw_instruction())).filter(|next| !next.is_null()).map(value)
        }
        /// Removes an instruction. Its uses get `new`, or with none, poison.
        pub fn erase(self, new: Option<Self>) {
            if self.is_used() {
                self.replace(new.unwrap_or_else(|| self.ty().poison()));
            }
            LLVMInstructionEraseFromParent(self.raw_instruction())
        }
        /// An instruction's `FILE:LINE:COLUMN`, if the module has lines.
        pub fn source_location(self) -> Option<String> {
            let (line, mut length) = (LLVMGetDebugLocLine(self.raw_instruction()), 0);
            let file = (line != 0).then(|| LLVMGetDebugLocFilename(self.0, &mut length)).filter(|file| !file.is_null())?;
            Some(format!("{}:{line}:{}", copy_text(file, length as usize), LLVMGetDebugLocColumn(self.0)))
        }

        fn called_value(self) -> Option<Self> { self.is(&[LLVMCall]).then(|| value(LLVMGetCalledValue(self.0))) }
        /// Whether the value calls a function as if that had another type.
        pub fn is_mistyped_call(self) -> bool {
            self.called_function().is_some_and(|callee| signature(callee).0 != LLVMGetCalledFunctionType(self.0))
        }
        /// Replaces a call by the body of its callee, if LLVM can do that. Returns whether it has.
        pub fn inline(self) -> bool { clforge_ir_inline(self.expect(&[LLVMCall])) }
        /// The calling convention of a call.
        pub fn calling_convention(self) -> u32 { LLVMGetInstructionCallConv(self.expect(&[LLVMCall])) }
        /// Sets the calling convention of a call.
        pub fn set_calling_convention(self, convention: u32) { LLVMSetInstructionCallConv(self.expect(&[LLVMCall]), convention) }

        /// The blocks that a terminator may branch to. For a conditional branch, the one for true is first.
        pub fn successors(self) -> Vec<Self> {
            let count = if LLVMIsATerminatorInst(self.0).is_null() { 0 } else { LLVMGetNumSuccessors(self.0) };
            (0..count).map(|index| value(LLVMBasicBlockAsValue(LLVMGetSuccessor(self.0, index)))).collect()
        }
        /// Each value of a `phi`, with its block.
        pub fn incoming(self) -> Vec<(Self, Self)> {
            let block = |index| value(LLVMBasicBlockAsValue(LLVMGetIncomingBlock(self.0, index)));
            self.operands().into_iter().zip((0..LLVMCountIncoming(self.expect(&[LLVMPHI]))).map(block)).collect()
        }
        /// Gives a `phi` the value that it takes after a block.
        pub fn add_edge(self, value: Self, block: Self) {
            LLVMAddIncoming(self.expect(&[LLVMPHI]), [value.0].as_mut_ptr(), &mut block.raw_block(), 1)
        }

        fn raw_aligned(self) -> LLVMValueRef {
            if LLVMIsAGlobalObject(self.0).is_null() {
                self.expect(&[LLVMAlloca, LLVMLoad, LLVMStore, LLVMAtomicRMW, LLVMAtomicCmpXchg])
            } else {
                self.0
            }
        }
        /// The alignment of an access to memory or of a variable. It is 0 for a global that states none.
        pub fn alignment(self) -> u32 { LLVMGetAlignment(self.raw_aligned()) }
        /// Sets the alignment of an access to memory or of a variable, and returns the value.
        pub fn aligned(self, bytes: u32) -> Self {
            LLVMSetAlignment(self.raw_aligned(), bytes);
            self
        }
        /// The type that an `alloca` makes room for.
        pub fn allocated_type(self) -> Type<'c> { ty(LLVMGetAllocatedType(self.expect(&[LLVMAlloca]))) }
        /// The type that the first index of a `getelementptr` counts.
        pub fn indexed_type(self) -> Type<'c> { ty(LLVMGetGEPSourceElementType(self.expect(&[LLVMGetElementPtr]))) }
        /// Takes `inbounds` and the promises that it does not wrap around off a `getelementptr`.
        pub fn drop_flags(self) { LLVMGEPSetNoWrapFlags(self.expect(&[LLVMGetElementPtr]), 0) }
        /// Whether a load or a store is volatile.
        pub fn is_volatile(self) -> bool { LLVMGetVolatile(self.expect(&[LLVMLoad, LLVMStore])) != 0 }
        /// Whether it is a call of empty inline assembly that returns its one argument, as [`Builder::hide`](crate::Builder::hide) makes.
        pub fn is_hiding(self) -> bool {
            if !self.is(&[LLVMCall]) || LLVMIsAInlineAsm(LLVMGetCalledValue(self.0)).is_null() {
                return false;
            }
            let (code, mut text, mut length) = (LLVMGetCalledValue(self.0), 0, 0);
            LLVMGetInlineAsmAsmString(code, &raw mut text);
            let rules = std::slice::from_raw_parts(LLVMGetInlineAsmConstraintString(code, &raw mut length).cast::<u8>(), length);
            text == 0 && rules.ends_with(b",0") && self.arguments().len() == 1
        }
        /// Says whether a load or a store is volatile, and returns it.
        pub fn with_volatile(self, is_volatile: bool) -> Self {
            LLVMSetVolatile(self.expect(&[LLVMLoad, LLVMStore]), is_volatile.into());
            self
        }
        /// Whether the value is an `atomicrmw` or a `cmpxchg` with `syncscope("singlethread")`.
        pub fn is_within_thread(self) -> bool {
            self.is(&[LLVMAtomicRMW, LLVMAtomicCmpXchg]) && LLVMIsAtomicSingleThread(self.0) != 0
        }
        /// Gives `syncscope("singlethread")` to an `atomicrmw` or a `cmpxchg`.
        pub fn keep_within_thread(self) { LLVMSetAtomicSingleThread(self.expect(&[LLVMAtomicRMW, LLVMAtomicCmpXchg]), 1) }
        /// Replaces an `atomicrmw` or a `cmpxchg` by a plain load and a plain store.
        pub fn lower_atomic(self) { clforge_ir_lower_atomic(self.expect(&[LLVMAtomicRMW, LLVMAtomicCmpXchg])) }
        /// The memory ordering of a load, a store or an `atomicrmw`.
        pub fn ordering(self) -> Ordering { LLVMGetOrdering(self.expect(&[LLVMLoad, LLVMStore, LLVMAtomicRMW])) }
        /// The memory orderings of a `cmpxchg`, for success and for failure.
        pub fn orderings(self) -> [Ordering; 2] {
            [LLVMGetCmpXchgSuccessOrdering(self.expect(&[LLVMAtomicCmpXchg])), LLVMGetCmpXchgFailureOrdering(self.0)]
        }
        /// The operation of an `atomicrmw`.
        pub fn exchange(self) -> Exchange { LLVMGetAtomicRMWBinOp(self.expect(&[LLVMAtomicRMW])) }

        /// The predicate of an `fcmp`.
        pub fn real_predicate(self) -> RealPredicate { LLVMGetFCmpPredicate(self.expect(&[LLVMFCmp])) }
        /// The predicate of an `icmp`.
        pub fn predicate(self) -> Predicate { LLVMGetICmpPredicate(self.expect(&[LLVMICmp])) }
        /// The lane of its two sources that a `shufflevector` takes for one of its own. `None` if that is poison.
        pub fn shuffled_lane(self, lane: u32) -> Option<u32> { LLVMGetMaskValue(self.expect(&[LLVMShuffleVector]), lane).try_into().ok() }
        /// The first index of an `extractvalue`.
        pub fn index(self) -> usize { *LLVMGetIndices(self.expect(&[LLVMExtractValue])) as usize }
        /// All the indices of an `extractvalue` or an `insertvalue`.
        pub fn indices(self) -> Vec<u32> {
            let raw = self.expect(&[LLVMExtractValue, LLVMInsertValue]);
            std::slice::from_raw_parts(LLVMGetIndices(raw), LLVMGetNumIndices(raw) as usize).to_vec()
        }
        /// Whether the value is a sum, a difference, a product, a left shift or a truncation with the flag `nsw`.
        pub fn has_no_signed_wrap(self) -> bool { self.is(&[LLVMAdd, LLVMSub, LLVMMul, LLVMShl, LLVMTrunc]) && LLVMGetNSW(self.0) != 0 }
        /// Whether the value is a `sext`, or a `zext` whose flag `nneg` makes it one.
        pub fn extends_sign(self) -> bool { self.is(&[LLVMSExt]) || self.is(&[LLVMZExt]) && LLVMGetNNeg(self.0) != 0 }
        /// Whether an `or` has the flag `disjoint`, which makes it a sum.
        pub fn is_disjoint(self) -> bool { LLVMGetIsDisjoint(self.expect(&[LLVMOr])) != 0 }
        fn has_fast_math_flags(self) -> bool { self.opcode().is_some() && LLVMCanValueUseFastMathFlags(self.0) != 0 }
        fn fast_math_flags(self) -> LLVMFastMathFlags {
            if self.has_fast_math_flags() { LLVMGetFastMathFlags(self.0) } else { LLVMFastMathNone }
        }
        fn add_fast_math_flags(self, flags: LLVMFastMathFlags) {
            if self.has_fast_math_flags() {
                LLVMSetFastMathFlags(self.0, flags);
            }
        }
    }
}
