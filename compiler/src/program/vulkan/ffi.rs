//! What only the steps for Vulkan ask of LLVM's C interface. Each handle comes from a live module.
#![allow(unsafe_code)]

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMFastMathAllowReciprocal, LLVMOpcode};
use inkwell::values::FunctionValue;

use crate::ffi::{
    Before, Exchange, Kind, NAMELESS, Ordering, Type, Value, builders, methods, ty, type_of, value,
};

/// Whether its result and all its parameters are single numbers.
pub(super) fn takes_only_scalars(function: FunctionValue) -> bool {
    let signature = function.get_type();
    let parameters = signature.get_param_types().into_iter().map(type_of);
    let is_scalar = |ty: Type| ty.lanes().is_none() && ty.bits().is_some();
    signature
        .get_return_type()
        .is_some_and(|result| parameters.chain([type_of(result)]).all(is_scalar))
}

impl<'c> Type<'c> {
    methods! {
        /// Of an array or a vector.
        fn member(self) -> Self { ty(LLVMGetElementType(self.0)) }
    }
}

impl<'c> Value<'c> {
    methods! {
        /// What a call promises of a pointer.
        fn argument_alignment(self, index: u32) -> u64 {
            let kind = LLVMGetEnumAttributeKindForName(c"align".as_ptr(), 5);
            let attribute = LLVMGetCallSiteEnumAttribute(self.0, index + 1, kind);
            if attribute.is_null() { 1 } else { LLVMGetEnumAttributeValue(attribute) }
        }
        /// Whether an operation on floats may use a reciprocal.
        fn is_loose(self) -> bool {
            LLVMCanValueUseFastMathFlags(self.0) != 0
                && LLVMGetFastMathFlags(self.0) & LLVMFastMathAllowReciprocal != 0
        }
        /// Whether it is a constant that has no bit set, or may have none.
        fn is_blank(self) -> bool { LLVMIsNull(self.0) != 0 || LLVMIsUndef(self.0) != 0 }
        /// The integer that a constant pointer was cast from.
        fn cast_integer(self) -> Option<Self> {
            (!LLVMIsAConstantExpr(self.0).is_null()
                && LLVMGetConstOpcode(self.0) == LLVMOpcode::LLVMIntToPtr)
                .then(|| value(LLVMGetOperand(self.0, 0)))
        }
        /// Of a constant struct, array or vector.
        fn part(self, index: u32) -> Option<Self> {
            Some(LLVMGetAggregateElement(self.0, index)).filter(|part| !part.is_null()).map(value)
        }
        /// Those of a constant scalar.
        fn constant_bits(self) -> Option<u64> {
            value(LLVMConstBitCast(self.0, self.ty().with_bits(self.ty().bits()?).0)).number()
        }
    }
}

impl<'c> Before<'c> {
    builders! {
        fn fence(&self) {
            LLVMBuildFence(self.raw(), Ordering::LLVMAtomicOrderingAcquireRelease, 0, NAMELESS)
        }
        /// An `atomicrmw` in the scope of another atomic instruction.
        fn exchange_like(&self, model: Value<'c>, operation: Exchange, x: Value<'c>) {
            let (ordering, scope) =
                (Ordering::LLVMAtomicOrderingMonotonic, LLVMGetAtomicSyncScopeID(model.0));
            LLVMBuildAtomicRMWSyncScope(self.raw(), operation, model.operand(0).0, x.0, ordering, scope)
        }
        /// Returns from the function that has `instruction`, with a zero if it has a result.
        fn leave(&self, instruction: Value<'c>) {
            let function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(instruction.0));
            match ty(LLVMGetReturnType(LLVMGlobalGetValueType(function))) {
                result if result.kind() == Kind::LLVMVoidTypeKind => LLVMBuildRetVoid(self.raw()),
                result => LLVMBuildRet(self.raw(), result.zero().0),
            }
        }
    }
}
