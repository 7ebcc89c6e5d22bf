//! Values and types for the passes that rewrite any instruction. inkwell has a Rust type for each kind of value, and panics at an image's.
//!
//! Every handle comes from a live module. Only [`Value::erase`] ends one, and takes it.
#![allow(unsafe_code)]

use std::ffi::CString;
use std::marker::PhantomData;
use std::{fmt, ptr, slice};

use inkwell::attributes::Attribute;
use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
pub(crate) use inkwell::llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as Exchange, LLVMIntPredicate as Predicate,
    LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate, LLVMTypeKind as Kind,
};
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMCallConv};
use inkwell::module::Module;
use inkwell::types::AsTypeRef;
use inkwell::values::{AsValueRef, FunctionValue};

/// Defines methods that are each one call of LLVM, whose only need is that the handles be live and of the kind that
/// the method's name says.
macro_rules! methods {
    ($($(#[$doc:meta])* fn $name:ident($self:ident $(, $operand:ident: $ty:ty)*) -> $result:ty $body:block)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name($self $(, $operand: $ty)*) -> $result {
            // SAFETY: see the macro.
            unsafe { $body }
        }
    )*};
}
pub(crate) use methods;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Type<'c>(pub(crate) LLVMTypeRef, PhantomData<&'c ()>);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Value<'c>(pub(crate) LLVMValueRef, PhantomData<&'c ()>);

pub(crate) fn ty<'c>(raw: LLVMTypeRef) -> Type<'c> {
    Type(raw, PhantomData)
}

pub(crate) fn value<'c>(raw: LLVMValueRef) -> Value<'c> {
    Value(raw, PhantomData)
}

pub(crate) fn value_of<'c>(typed: impl AsValueRef + 'c) -> Value<'c> {
    value(typed.as_value_ref())
}

pub(crate) fn type_of<'c>(typed: impl AsTypeRef + 'c) -> Type<'c> {
    ty(typed.as_type_ref())
}

impl<'c> Type<'c> {
    pub(crate) fn is_pointer(self) -> bool {
        self.element().kind() == Kind::LLVMPointerTypeKind
    }

    /// Whether it is a floating-point type, or a vector of one.
    pub(crate) fn is_real(self) -> bool {
        use Kind::*;
        matches!(
            self.element().kind(),
            LLVMHalfTypeKind
                | LLVMBFloatTypeKind
                | LLVMFloatTypeKind
                | LLVMDoubleTypeKind
                | LLVMFP128TypeKind
        )
    }

    /// How an intrinsic's name spells a type of numbers, such as `v4f32`.
    pub(crate) fn suffix(self) -> String {
        let lanes = self.lanes().map_or_else(String::new, |lanes| format!("v{lanes}"));
        match (self.element().kind(), self.bits().unwrap_or(128)) {
            (Kind::LLVMIntegerTypeKind, bits) => format!("{lanes}i{bits}"),
            (Kind::LLVMBFloatTypeKind, _) => format!("{lanes}bf16"),
            (_, bits) => format!("{lanes}f{bits}"),
        }
    }

    methods! {
        fn kind(self) -> Kind { LLVMGetTypeKind(self.0) }
        /// `None` for a scalar.
        fn lanes(self) -> Option<u32> {
            (self.kind() == Kind::LLVMVectorTypeKind).then(|| LLVMGetVectorSize(self.0))
        }
        fn element(self) -> Self { self.lanes().map_or(self, |_| ty(LLVMGetElementType(self.0))) }
        /// The size of a lane, if that is a number.
        fn bits(self) -> Option<u32> {
            match self.element().kind() {
                Kind::LLVMIntegerTypeKind => Some(LLVMGetIntTypeWidth(self.element().0)),
                Kind::LLVMHalfTypeKind => Some(16),
                Kind::LLVMFloatTypeKind => Some(32),
                Kind::LLVMDoubleTypeKind => Some(64),
                _ => None,
            }
        }
        /// As many lanes, of integers of this size.
        fn with_bits(self, bits: u32) -> Self {
            let lane = LLVMIntTypeInContext(LLVMGetTypeContext(self.0), bits);
            ty(self.lanes().map_or(lane, |lanes| LLVMVectorType(lane, lanes)))
        }
        /// An integer in every lane. It is cut to the type's size.
        fn constant(self, number: u64) -> Value<'c> {
            let bits = self.bits().unwrap_or(64).min(64);
            let lane = LLVMConstInt(self.element().0, number & (u64::MAX >> (64 - bits)), 0);
            value(self.lanes().map_or(lane, |lanes| {
                LLVMConstVector(vec![lane; lanes as usize].as_mut_ptr(), lanes)
            }))
        }
        /// A vector of this scalar, or with one lane, the scalar.
        fn times(self, lanes: u32) -> Self {
            if lanes == 1 { self } else { ty(LLVMVectorType(self.0, lanes)) }
        }
        /// A number of this floating-point type.
        fn real(self, number: f64) -> Value<'c> { value(LLVMConstReal(self.0, number)) }
        fn poison(self) -> Value<'c> { value(LLVMGetPoison(self.0)) }
        /// As many lanes, of floats.
        fn to_float(self) -> Self {
            let lane = LLVMFloatTypeInContext(LLVMGetTypeContext(self.0));
            ty(self.lanes().map_or(lane, |lanes| LLVMVectorType(lane, lanes)))
        }
        /// Those of a struct. Any other type has none.
        fn fields(self) -> Vec<Self> {
            let count = if self.kind() == Kind::LLVMStructTypeKind { LLVMCountStructElementTypes(self.0) } else { 0 };
            (0..count).map(|index| ty(LLVMStructGetTypeAtIndex(self.0, index))).collect()
        }
        fn zero(self) -> Value<'c> { value(LLVMConstNull(self.0)) }
        fn ones(self) -> Value<'c> { value(LLVMConstAllOnes(self.0)) }
        fn address_space(self) -> u32 { LLVMGetPointerAddressSpace(self.0) }
    }
}

impl<'c> Value<'c> {
    /// The instructions of a function, as they are now.
    pub(crate) fn all_in(function: FunctionValue<'c>) -> Vec<Self> {
        clforge_ir::instructions(function).map(|each| value(each.as_value_ref())).collect()
    }

    pub(crate) fn operand(self, index: usize) -> Self {
        self.operands()[index]
    }

    /// The address and the type of a load or a store.
    pub(crate) fn accessed(self) -> (Self, Type<'c>) {
        match self.operands()[..] {
            [stored, pointer] => (pointer, stored.ty()),
            _ => (self.operand(0), self.ty()),
        }
    }

    methods! {
        fn ty(self) -> Type<'c> { ty(LLVMTypeOf(self.0)) }
        /// `None` if it is no instruction.
        fn opcode(self) -> Option<Opcode> {
            (!LLVMIsAInstruction(self.0).is_null()).then(|| LLVMGetInstructionOpcode(self.0))
        }
        /// Those of an instruction. A call's last is its callee.
        fn operands(self) -> Vec<Self> {
            let count = self.opcode().map_or(0, |_| LLVMGetNumOperands(self.0) as u32);
            (0..count).map(|index| value(LLVMGetOperand(self.0, index))).collect()
        }
        fn users(self) -> Vec<Self> {
            let live = |each: LLVMUseRef| (!each.is_null()).then_some(each);
            let uses = std::iter::successors(live(LLVMGetFirstUse(self.0)), |&each| live(LLVMGetNextUse(each)));
            uses.map(|each| value(LLVMGetUser(each))).collect()
        }
        /// Of an instruction.
        fn function(self) -> FunctionValue<'c> {
            let function = LLVMGetBasicBlockParent(LLVMGetInstructionParent(self.0));
            FunctionValue::new(function).expect("a block is in a function")
        }
        /// Of an instruction.
        fn block(self) -> Self { value(LLVMBasicBlockAsValue(LLVMGetInstructionParent(self.0))) }
        /// The new operand has the old one's type.
        fn set_operand(self, index: usize, new: Self) -> () {
            assert!(new.ty() == self.operand(index).ty());
            LLVMSetOperand(self.0, index as u32, new.0)
        }
        /// The name of what it calls, if it is a call.
        fn callee(self) -> Option<String> {
            (self.opcode() == Some(Opcode::LLVMCall)).then(|| {
                let mut length = 0;
                let start = LLVMGetValueName2(LLVMGetCalledValue(self.0), &mut length);
                String::from_utf8_lossy(slice::from_raw_parts(start.cast(), length)).into_owned()
            })
        }
        /// Whether it calls a function as if that had another type.
        fn is_mistyped_call(self) -> bool {
            self.opcode() == Some(Opcode::LLVMCall) && {
                let callee = LLVMIsAFunction(LLVMGetCalledValue(self.0));
                !callee.is_null() && LLVMGlobalGetValueType(callee) != LLVMGetCalledFunctionType(self.0)
            }
        }
        fn is_constant(self) -> bool { LLVMIsConstant(self.0) != 0 }
        /// The integer that every lane of a constant holds, if it has at most 64 bits.
        fn number(self) -> Option<u64> {
            let lane = |index| match self.ty().lanes() {
                Some(_) if self.is_constant() => LLVMGetAggregateElement(self.0, index),
                _ => self.0,
            };
            let first = LLVMIsAConstantInt(lane(0));
            let is_splat = (1..self.ty().lanes().unwrap_or(1)).all(|index| lane(index) == first);
            (!first.is_null() && is_splat && value(first).ty().lanes().is_none() && self.ty().bits()? <= 64)
                .then(|| LLVMConstIntGetZExtValue(first))
        }
        /// Of a load, a store or an atomic instruction.
        fn alignment(self) -> u32 { LLVMGetAlignment(self.0) }
        /// Sets that of a load, a store or a variable.
        fn aligned(self, bytes: u32) -> Self {
            LLVMSetAlignment(self.0, bytes);
            self
        }
        /// Of an `alloca`.
        fn allocated_type(self) -> Type<'c> { ty(LLVMGetAllocatedType(self.0)) }
        /// Takes `align` off the arguments of a call, but for those that it copies.
        fn forget_argument_alignments(self) -> () {
            let [align, byval] = ["align", "byval"].map(Attribute::get_named_enum_kind_id);
            for place in 1..=LLVMGetNumArgOperands(self.0) {
                if LLVMGetCallSiteEnumAttribute(self.0, place, byval).is_null() {
                    LLVMRemoveCallSiteEnumAttribute(self.0, place, align);
                }
            }
        }
        /// Takes `noinline` off a call.
        fn allow_inlining(self) -> () {
            let kind = Attribute::get_named_enum_kind_id("noinline");
            LLVMRemoveCallSiteEnumAttribute(self.0, LLVMAttributeFunctionIndex, kind)
        }
        /// What the first index of a `getelementptr` counts.
        fn indexed_type(self) -> Type<'c> { ty(LLVMGetGEPSourceElementType(self.0)) }
        /// Of an `fcmp`.
        fn real_predicate(self) -> RealPredicate { LLVMGetFCmpPredicate(self.0) }
        /// Of an `icmp`.
        fn predicate(self) -> Predicate { LLVMGetICmpPredicate(self.0) }
        /// Of a load, a store or an `atomicrmw`.
        fn ordering(self) -> Ordering { LLVMGetOrdering(self.0) }
        /// Of a `cmpxchg`, for success and for failure.
        fn orderings(self) -> [Ordering; 2] {
            [LLVMGetCmpXchgSuccessOrdering(self.0), LLVMGetCmpXchgFailureOrdering(self.0)]
        }
        /// Of an `atomicrmw`.
        fn exchange(self) -> Exchange { LLVMGetAtomicRMWBinOp(self.0) }
        /// The first of an `extractvalue`.
        fn index(self) -> usize { *LLVMGetIndices(self.0) as usize }
        /// Gives a `phi` the incoming blocks of another, with these values.
        fn add_incoming(self, other: Self, values: &[Self]) -> () {
            assert!(values.len() == other.operands().len());
            for (index, mut each) in (0..).zip(values.iter().map(|each| each.0)) {
                LLVMAddIncoming(self.0, &mut each, &mut LLVMGetIncomingBlock(other.0, index), 1);
            }
        }
        /// Gives its uses to `new`.
        fn replace(self, new: Self) -> () {
            assert!(new.ty() == self.ty());
            LLVMReplaceAllUsesWith(self.0, new.0)
        }
        /// Removes an instruction. Its uses get `new`, or with none, poison.
        fn erase(self, new: Option<Self>) -> () {
            if !LLVMGetFirstUse(self.0).is_null() {
                self.replace(new.unwrap_or_else(|| value(LLVMGetPoison(self.ty().0))));
            }
            LLVMInstructionEraseFromParent(self.0)
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the text is ours, and is freed after its last use.
        unsafe {
            let text = LLVMPrintValueToString(self.0);
            let result = f.write_str(std::ffi::CStr::from_ptr(text).to_string_lossy().trim());
            LLVMDisposeMessage(text);
            result
        }
    }
}

/// Builds instructions before another. The verifier finds operands of the wrong type.
pub(crate) struct Before<'c> {
    builder: Builder<'c>,
    module: LLVMModuleRef,
}

pub(crate) const NAMELESS: *const std::ffi::c_char = c"".as_ptr();

impl<'c> Before<'c> {
    pub(crate) fn new(module: &Module<'c>, instruction: Value<'c>) -> Self {
        assert!(instruction.opcode().is_some());
        let builder = module.get_context().create_builder();
        // SAFETY: the value is an instruction.
        unsafe { LLVMPositionBuilderBefore(builder.as_mut_ptr(), instruction.0) };
        Self { builder, module: module.as_mut_ptr() }
    }

    pub(crate) fn raw(&self) -> LLVMBuilderRef {
        self.builder.as_mut_ptr()
    }

    /// An integer constant of this size.
    pub(crate) fn integer(&self, bits: u32, number: u64) -> Value<'c> {
        // SAFETY: the module is live.
        ty(unsafe { LLVMIntTypeInContext(LLVMGetModuleContext(self.module), bits) })
            .constant(number)
    }
}

/// The same for a builder, which is borrowed.
macro_rules! builders {
    ($($(#[$doc:meta])* fn $name:ident(&$self:ident $(, $operand:ident: $ty:ty)*) $body:block)*) => {$(
        $(#[$doc])*
        pub(crate) fn $name(&$self $(, $operand: $ty)*) -> Value<'c> {
            // SAFETY: the builder has a position, and the handles are live.
            value(unsafe { $body })
        }
    )*};
}
pub(crate) use builders;

impl<'c> Before<'c> {
    builders! {
        fn binary(&self, opcode: Opcode, a: Value<'c>, b: Value<'c>) {
            LLVMBuildBinOp(self.raw(), opcode, a.0, b.0, NAMELESS)
        }
        fn negate(&self, x: Value<'c>) { LLVMBuildFNeg(self.raw(), x.0, NAMELESS) }
        fn cast(&self, opcode: Opcode, x: Value<'c>, to: Type<'c>) {
            LLVMBuildCast(self.raw(), opcode, x.0, to.0, NAMELESS)
        }
        /// Extends or truncates each lane of an integer.
        fn resize(&self, x: Value<'c>, bits: u32, signed: bool) {
            LLVMBuildIntCast2(self.raw(), x.0, x.ty().with_bits(bits).0, signed.into(), NAMELESS)
        }
        fn compare(&self, predicate: Predicate, a: Value<'c>, b: Value<'c>) {
            LLVMBuildICmp(self.raw(), predicate, a.0, b.0, NAMELESS)
        }
        fn compare_reals(&self, predicate: RealPredicate, a: Value<'c>, b: Value<'c>) {
            LLVMBuildFCmp(self.raw(), predicate, a.0, b.0, NAMELESS)
        }
        fn select(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) {
            LLVMBuildSelect(self.raw(), condition.0, yes.0, no.0, NAMELESS)
        }
        /// A scalar is its own lane 0.
        fn lane(&self, x: Value<'c>, index: u32) {
            let index = self.integer(32, index.into());
            x.ty().lanes().map_or(x.0, |_| LLVMBuildExtractElement(self.raw(), x.0, index.0, NAMELESS))
        }
        fn with_lane(&self, x: Value<'c>, index: u32, lane: Value<'c>) {
            let index = self.integer(32, index.into());
            x.ty().lanes().map_or(lane.0, |_| LLVMBuildInsertElement(self.raw(), x.0, lane.0, index.0, NAMELESS))
        }
        fn with_field(&self, whole: Value<'c>, index: u32, field: Value<'c>) {
            LLVMBuildInsertValue(self.raw(), whole.0, field.0, index, NAMELESS)
        }
        /// What an `extractelement`, an `insertelement` or a `shufflevector` does, to other sources.
        fn move_lanes(&self, model: Value<'c>, sources: &[Value<'c>]) {
            let (raw, a) = (self.raw(), sources[0].0);
            match model.opcode() {
                Some(Opcode::LLVMShuffleVector) => {
                    let lane = |index| self.integer(32, LLVMGetMaskValue(model.0, index).max(0) as u64).0;
                    let mut mask: Vec<_> = (0..LLVMGetNumMaskElements(model.0)).map(lane).collect();
                    let mask = LLVMConstVector(mask.as_mut_ptr(), mask.len() as u32);
                    LLVMBuildShuffleVector(raw, a, sources[1].0, mask, NAMELESS)
                }
                Some(Opcode::LLVMInsertElement) => {
                    LLVMBuildInsertElement(raw, a, sources[1].0, model.operand(2).0, NAMELESS)
                }
                _ => LLVMBuildExtractElement(raw, a, model.operand(1).0, NAMELESS),
            }
        }
        fn phi(&self, ty: Type<'c>) { LLVMBuildPhi(self.raw(), ty.0, NAMELESS) }
        fn offset(&self, pointer: Value<'c>, bytes: u32) {
            let (byte, mut index) = (self.integer(8, 0).ty(), self.integer(64, bytes.into()).0);
            LLVMBuildGEP2(self.raw(), byte.0, pointer.0, &mut index, 1, NAMELESS)
        }
        fn freeze(&self, x: Value<'c>) { LLVMBuildFreeze(self.raw(), x.0, NAMELESS) }
        fn variable(&self, ty: Type<'c>) { LLVMBuildAlloca(self.raw(), ty.0, NAMELESS) }
        fn load(&self, ty: Type<'c>, pointer: Value<'c>) { LLVMBuildLoad2(self.raw(), ty.0, pointer.0, NAMELESS) }
        /// As [`Self::call`], with SPIR's calling convention.
        fn call_builtin(&self, name: &str, result: Type<'c>, arguments: &[Value<'c>]) {
            let (call, convention) = (self.call(name, result, arguments).0, LLVMCallConv::LLVMSPIRFUNCCallConv as u32);
            LLVMSetFunctionCallConv(LLVMGetCalledValue(call), convention);
            LLVMSetInstructionCallConv(call, convention);
            call
        }
        fn load_byte(&self, pointer: Value<'c>) {
            LLVMBuildLoad2(self.raw(), self.integer(8, 0).ty().0, pointer.0, NAMELESS)
        }
        fn store(&self, x: Value<'c>, pointer: Value<'c>) { LLVMBuildStore(self.raw(), x.0, pointer.0) }
        /// Declares the function if need be. Its name must be another for each type.
        fn call(&self, name: &str, result: Type<'c>, arguments: &[Value<'c>]) {
            let (name, count) = (CString::new(name).unwrap_or_default(), arguments.len() as u32);
            let mut types: Vec<_> = arguments.iter().map(|argument| argument.ty().0).collect();
            let signature = LLVMFunctionType(result.0, types.as_mut_ptr(), count, 0);
            let known = ptr::NonNull::new(LLVMGetNamedFunction(self.module, name.as_ptr()));
            let function = known.map_or_else(|| LLVMAddFunction(self.module, name.as_ptr(), signature), ptr::NonNull::as_ptr);
            let mut arguments: Vec<_> = arguments.iter().map(|argument| argument.0).collect();
            LLVMBuildCall2(self.raw(), signature, function, arguments.as_mut_ptr(), count, NAMELESS)
        }
    }
}
