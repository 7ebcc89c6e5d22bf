//! What only the vectoriser asks of LLVM's C interface. Each handle comes from a live module, and a block is a value.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::ptr;

use inkwell::attributes::Attribute;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::error::LLVMConsumeError;
use inkwell::llvm_sys::transforms::pass_builder::LLVMRunPassesOnFunction;
use inkwell::passes::PassBuilderOptions;
use inkwell::types::IntType;
use inkwell::values::{AsValueRef, FunctionValue};

use crate::ffi::Opcode::*;
use crate::ffi::{Before, NAMELESS, Type, Value, builders, methods, value};

/// Runs passes, written as for `opt -passes`, on one function.
pub(super) fn run(function: FunctionValue, pipeline: &str) -> Result<(), clforge_ir::Error> {
    let (text, options) =
        (CString::new(pipeline).unwrap_or_default(), PassBuilderOptions::create());
    // SAFETY: the passes need no target. An error is ours, and is freed.
    let has_failed = unsafe {
        let error = LLVMRunPassesOnFunction(
            function.as_value_ref(),
            text.as_ptr(),
            ptr::null_mut(),
            options.as_mut_ptr(),
        );
        (!error.is_null()).then(|| LLVMConsumeError(error))
    };
    has_failed
        .map_or(Ok(()), |()| Err(clforge_ir::Error(format!("LLVM lacks a pass of {pipeline}"))))
}

/// Says that an `i64` parameter lies from 0 up to `limit`.
pub(super) fn below(word: IntType, limit: u64) -> Attribute {
    // SAFETY: each bound is one word, as 64 bits need.
    unsafe {
        let (context, kind) =
            (word.get_context().raw(), Attribute::get_named_enum_kind_id("range"));
        Attribute::new(LLVMCreateConstantRangeAttribute(context, kind, 64, &0, &limit))
    }
}

impl<'c> Type<'c> {
    methods! {
        /// A vector of integers of this type, each cut to its size.
        fn constants(self, numbers: impl Iterator<Item = i64>) -> Value<'c> {
            let mut lanes: Vec<_> = numbers.map(|number| self.constant(number as u64).0).collect();
            value(LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as u32))
        }
    }
}

impl<'c> Value<'c> {
    methods! {
        /// Where a block's last instruction goes, if it is a plain branch or an end.
        fn targets(self) -> Option<Vec<Self>> {
            let target = |index| value(LLVMBasicBlockAsValue(LLVMGetSuccessor(self.0, index)));
            matches!(self.opcode()?, LLVMBr | LLVMRet | LLVMUnreachable)
                .then(|| (0..LLVMGetNumSuccessors(self.0)).map(target).collect())
        }
        /// Each value of a `phi`, with its block.
        fn incoming(self) -> Vec<(Self, Self)> {
            let block = |index| value(LLVMBasicBlockAsValue(LLVMGetIncomingBlock(self.0, index)));
            self.operands().into_iter().zip((0..LLVMCountIncoming(self.0)).map(block)).collect()
        }
        /// Of an `or`.
        fn is_disjoint(self) -> bool { LLVMGetIsDisjoint(self.0) != 0 }
        /// Of a load or a store.
        fn is_volatile(self) -> bool { LLVMGetVolatile(self.0) != 0 }
        /// Gives a new instruction another's licences for floating-point arithmetic.
        fn licensed_like(self, model: Self) -> Self {
            if [self, model].iter().all(|each| each.opcode().is_some() && LLVMCanValueUseFastMathFlags(each.0) != 0) {
                LLVMSetFastMathFlags(self.0, LLVMGetFastMathFlags(model.0));
            }
            self
        }
        /// Gives a call the convention of its callee.
        fn by_convention(self) -> Self {
            LLVMSetInstructionCallConv(self.0, LLVMGetFunctionCallConv(LLVMGetCalledValue(self.0)));
            self
        }
    }
}

impl<'c> Before<'c> {
    /// From now on, it builds at the end of a block.
    pub(super) fn enter(&self, block: Value<'c>) {
        // SAFETY: the value is a block.
        unsafe { LLVMPositionBuilderAtEnd(self.raw(), LLVMValueAsBasicBlock(block.0)) }
    }

    builders! {
        /// A new one, in the function that is being built.
        fn block(&self) {
            let function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(self.raw()));
            let context = LLVMGetTypeContext(LLVMTypeOf(function));
            LLVMBasicBlockAsValue(LLVMAppendBasicBlockInContext(context, function, NAMELESS))
        }
        fn jump(&self, to: Value<'c>) { LLVMBuildBr(self.raw(), LLVMValueAsBasicBlock(to.0)) }
        fn branch(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) {
            LLVMBuildCondBr(self.raw(), condition.0, LLVMValueAsBasicBlock(yes.0), LLVMValueAsBasicBlock(no.0))
        }
        /// A pointer or a vector of them, some bytes further on.
        fn advance(&self, pointer: Value<'c>, bytes: Value<'c>) {
            LLVMBuildGEP2(self.raw(), self.integer(8, 0).ty().0, pointer.0, [bytes.0].as_mut_ptr(), 1, NAMELESS)
        }
        /// These lanes of two vectors, one after the other.
        fn shuffle(&self, a: Value<'c>, b: Value<'c>, lanes: impl Iterator<Item = u32>) {
            let lanes = self.integer(32, 0).ty().constants(lanes.map(i64::from));
            LLVMBuildShuffleVector(self.raw(), a.0, b.0, lanes.0, NAMELESS)
        }
        /// A copy of an instruction, with other operands of the same types.
        fn copy(&self, model: Value<'c>, operands: &[Value<'c>]) {
            assert!(operands.iter().map(|each| each.ty()).eq(model.operands().iter().map(|each| each.ty())));
            let copy = LLVMInstructionClone(model.0);
            (0..).zip(operands).for_each(|(index, operand)| LLVMSetOperand(copy, index, operand.0));
            LLVMInsertIntoBuilder(self.raw(), copy);
            copy
        }
        /// The same operation with a result of any width. It keeps no promise about overflow.
        fn operate(&self, model: Value<'c>, result: Type<'c>, operands: &[Value<'c>]) {
            let (opcode, raw) = (LLVMGetInstructionOpcode(model.0), self.raw());
            match (opcode, operands) {
                (LLVMGetElementPtr, [base, indices @ ..]) => {
                    let mut indices: Vec<_> = indices.iter().map(|index| index.0).collect();
                    LLVMBuildGEP2(raw, model.indexed_type().0, base.0, indices.as_mut_ptr(), indices.len() as u32, NAMELESS)
                }
                (LLVMFNeg, &[x]) => LLVMBuildFNeg(raw, x.0, NAMELESS),
                (LLVMFreeze, &[x]) => self.freeze(x).0,
                // Few processors convert vectors of unsigned numbers.
                (LLVMUIToFP, &[x]) if LLVMGetNNeg(model.0) != 0 => self.cast(LLVMSIToFP, x, result).0,
                (_, &[x]) => self.cast(opcode, x, result).0,
                (LLVMICmp, &[a, b]) => self.compare(model.predicate(), a, b).0,
                (LLVMFCmp, &[a, b]) => self.compare_reals(model.real_predicate(), a, b).0,
                (_, &[a, b]) => self.binary(opcode, a, b).0,
                _ => self.select(operands[0], operands[1], operands[2]).0,
            }
        }
    }
}
