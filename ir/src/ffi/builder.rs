//! Builds instructions.

use inkwell::llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::value::value;
use super::{NAMELESS, c_string};
use crate::Opcode::{self, *};
use crate::{
    Exchange, Function, Ordering, Predicate, RealPredicate, Type, Types, Value, calling_convention,
    signature, value_of,
};

/// A place in a function where new instructions go. An operation on constants gives a constant, and a cast to a
/// value's own type gives that value.
pub struct Builder<'c>(pub(super) LLVMBuilderRef, Types<'c>);

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        // SAFETY: the builder is ours.
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}

/// Defines methods that each build a value.
macro_rules! builders {
    ($($(#[$doc:meta])* $vis:vis fn $name:ident(&$self:ident $(, $operand:ident: $ty:ty)*) $body:block)*) => {$(
        $(#[$doc])*
        $vis fn $name(&$self $(, $operand: $ty)*) -> Value<'c> {
            // SAFETY: a builder always has a position, and the handles are live.
            value(unsafe { $body })
        }
    )*};
}

impl<'c> Builder<'c> {
    fn without_position(types: Types<'c>) -> Self {
        // SAFETY: the context is live.
        Self(unsafe { LLVMCreateBuilderInContext(types.0) }, types)
    }

    /// Builds before an instruction, and at its place in the source.
    pub fn before(instruction: Value<'c>) -> Self {
        let build = Self::without_position(instruction.ty().types());
        build.move_before(instruction);
        build
    }

    /// Builds in a new block of this name, at the end of a function.
    pub fn in_new_block(function: Function<'c>, name: &str) -> Self {
        let build = Self::without_position(signature(function).types());
        // SAFETY: the handle is that of a function.
        unsafe {
            let block = LLVMAppendBasicBlockInContext(
                build.1.0,
                value_of(function).0,
                c_string(name).as_ptr(),
            );
            LLVMPositionBuilderAtEnd(build.0, block);
        }
        build
    }

    /// From now on, builds before an instruction.
    pub fn move_before(&self, instruction: Value<'c>) {
        // SAFETY: the value is an instruction.
        unsafe { LLVMPositionBuilderBefore(self.0, instruction.raw_instruction()) }
    }

    /// From now on, builds at the end of a block.
    pub fn enter(&self, block: Value<'c>) {
        // SAFETY: the value is a block.
        unsafe { LLVMPositionBuilderAtEnd(self.0, block.raw_block()) }
    }

    /// The types of the builder's context.
    pub fn types(&self) -> Types<'c> {
        self.1
    }

    /// An integer constant of this size.
    pub fn integer(&self, bits: u32, number: u64) -> Value<'c> {
        self.1.integer(bits).constant(number)
    }

    /// The address that is a constant number of bytes further on.
    pub fn offset(&self, pointer: Value<'c>, bytes: usize) -> Value<'c> {
        self.advance(pointer, self.integer(64, bytes as u64))
    }

    /// Casts a pointer into another address space.
    pub fn cast_pointer(&self, pointer: Value<'c>, to: Type<'c>) -> Value<'c> {
        self.cast(LLVMAddrSpaceCast, pointer, to)
    }

    /// Casts a pointer to an `i64`.
    pub fn address(&self, pointer: Value<'c>) -> Value<'c> {
        self.cast(LLVMPtrToInt, pointer, self.1.integer(64))
    }

    /// Takes `count` lanes of a vector from `first` on, with zeros past its end. A scalar counts as one lane, in and out.
    pub fn slice(&self, x: Value<'c>, first: usize, count: usize) -> Value<'c> {
        let (first, count) = (first as u32, count as u32);
        match x.ty().lanes() {
            _ if count == 1 => self.lane(x, first),
            Some(end) => {
                self.shuffle(x, x.ty().zero(), (first..first + count).map(|lane| lane.min(end)))
            }
            None => self.with_lane(x.ty().vector(count).zero(), 0, x),
        }
    }

    /// Calls a function, with the default calling convention and no attributes.
    pub fn call_function(&self, function: Function<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        self.call_value(signature(function), value_of(function), arguments)
    }

    /// Calls a function as [`Self::call`] does, and gives both the call and the function SPIR's calling convention.
    pub fn call_builtin(&self, name: &str, result: Type<'c>, arguments: &[Value<'c>]) -> Value<'c> {
        let call = self.call(name, result, arguments);
        call.called_function()
            .inspect(|callee| callee.set_call_conventions(calling_convention::SPIR_FUNCTION));
        call.with_callee_convention()
    }

    /// Splits the block of an instruction before that instruction. What comes earlier moves to a new block, which
    /// takes over the branches to the old one. The builder is left at the end of the new block, which needs a terminator.
    pub fn split_before(&self, instruction: Value<'c>) {
        let tail = instruction.block();
        let (head, body) = (self.block_before(tail), tail.instructions());
        let last = tail.terminator().expect("the block has an instruction");
        // Without its terminator the block has no successors, so LLVM leaves their `phi`s naming it.
        // SAFETY: the terminator goes back into its block at once.
        unsafe {
            LLVMInstructionRemoveFromParent(last.0);
            tail.replace(head);
            self.enter(tail);
            LLVMInsertIntoBuilder(self.0, last.0);
        }
        self.enter(head);
        body.into_iter()
            .take_while(|&each| each != instruction)
            .for_each(|moved| _ = self.take(moved));
    }

    builders! {
        /// The block that is being built.
        pub fn current_block(&self) { LLVMBasicBlockAsValue(LLVMGetInsertBlock(self.0)) }
        /// Adds an empty block at the end of the function.
        pub fn block(&self) {
            let function = LLVMGetBasicBlockParent(LLVMGetInsertBlock(self.0));
            LLVMBasicBlockAsValue(LLVMAppendBasicBlockInContext(self.1.0, function, NAMELESS))
        }
        /// Adds an empty block before another.
        pub fn block_before(&self, block: Value<'c>) {
            LLVMBasicBlockAsValue(LLVMInsertBasicBlockInContext(self.1.0, block.raw_block(), NAMELESS))
        }
        /// Branches to a block.
        pub fn jump(&self, to: Value<'c>) { LLVMBuildBr(self.0, to.raw_block()) }
        /// Branches to one of two blocks.
        pub fn branch(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) {
            LLVMBuildCondBr(self.0, condition.0, yes.raw_block(), no.raw_block())
        }
        /// Branches to the block of an integer's case, or with none to `otherwise`.
        pub fn switch(&self, x: Value<'c>, otherwise: Value<'c>, cases: &[(u64, Value<'c>)]) {
            let switch = LLVMBuildSwitch(self.0, x.0, otherwise.raw_block(), cases.len() as u32);
            cases.iter().for_each(|&(number, block)| LLVMAddCase(switch, x.ty().constant(number).0, block.raw_block()));
            switch
        }
        /// Returns from the function. A value of type `void`, as a call may have, counts as none.
        pub fn ret(&self, result: Option<Value<'c>>) {
            match result.filter(|result| !result.ty().is_void()) {
                Some(result) => LLVMBuildRet(self.0, result.0),
                None => LLVMBuildRetVoid(self.0),
            }
        }
        /// An `unreachable`.
        pub fn unreachable(&self) { LLVMBuildUnreachable(self.0) }
        /// A `phi` with no incoming values yet.
        pub fn phi(&self, ty: Type<'c>) { LLVMBuildPhi(self.0, ty.0, NAMELESS) }

        /// An operation on two operands, with no flags.
        pub fn binary(&self, opcode: Opcode, a: Value<'c>, b: Value<'c>) { LLVMBuildBinOp(self.0, opcode, a.0, b.0, NAMELESS) }
        /// An `add nuw`.
        pub fn add_without_wrap(&self, a: Value<'c>, b: Value<'c>) { LLVMBuildNUWAdd(self.0, a.0, b.0, NAMELESS) }
        /// An `fneg`.
        pub fn negate(&self, x: Value<'c>) { LLVMBuildFNeg(self.0, x.0, NAMELESS) }
        /// The cast with this opcode.
        pub fn cast(&self, opcode: Opcode, x: Value<'c>, to: Type<'c>) { LLVMBuildCast(self.0, opcode, x.0, to.0, NAMELESS) }
        /// Extends or truncates each lane of an integer.
        pub fn resize(&self, x: Value<'c>, bits: u32, signed: bool) {
            LLVMBuildIntCast2(self.0, x.0, x.ty().with_bits(bits).0, signed.into(), NAMELESS)
        }
        /// An `icmp`.
        pub fn compare(&self, predicate: Predicate, a: Value<'c>, b: Value<'c>) { LLVMBuildICmp(self.0, predicate, a.0, b.0, NAMELESS) }
        /// An `fcmp`.
        pub fn compare_reals(&self, predicate: RealPredicate, a: Value<'c>, b: Value<'c>) {
            LLVMBuildFCmp(self.0, predicate, a.0, b.0, NAMELESS)
        }
        /// A `select`.
        pub fn select(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) {
            LLVMBuildSelect(self.0, condition.0, yes.0, no.0, NAMELESS)
        }
        /// A `freeze`, which turns poison into some fixed value.
        pub fn freeze(&self, x: Value<'c>) { LLVMBuildFreeze(self.0, x.0, NAMELESS) }

        /// One lane of a vector. A scalar is its own lane.
        pub fn lane(&self, x: Value<'c>, index: u32) {
            let index = self.integer(32, index.into());
            x.ty().lanes().map_or(x.0, |_| LLVMBuildExtractElement(self.0, x.0, index.0, NAMELESS))
        }
        /// A vector with one lane replaced. A scalar is replaced whole.
        pub fn with_lane(&self, x: Value<'c>, index: u32, lane: Value<'c>) {
            let index = self.integer(32, index.into());
            x.ty().lanes().map_or(lane.0, |_| LLVMBuildInsertElement(self.0, x.0, lane.0, index.0, NAMELESS))
        }
        /// The lane of a vector whose index need not be a constant.
        pub fn lane_at(&self, x: Value<'c>, index: Value<'c>) { LLVMBuildExtractElement(self.0, x.0, index.0, NAMELESS) }
        /// One field of a struct, or one element of an array.
        pub fn field(&self, whole: Value<'c>, index: u32) { LLVMBuildExtractValue(self.0, whole.0, index, NAMELESS) }
        /// A struct with one field replaced.
        pub fn with_field(&self, whole: Value<'c>, index: u32, field: Value<'c>) {
            LLVMBuildInsertValue(self.0, whole.0, field.0, index, NAMELESS)
        }
        /// A `shufflevector`. The lanes of `b` are numbered after those of `a`.
        pub fn shuffle(&self, a: Value<'c>, b: Value<'c>, lanes: impl Iterator<Item = u32>) {
            LLVMBuildShuffleVector(self.0, a.0, b.0, self.1.integer(32).constants(lanes.map(i64::from)).0, NAMELESS)
        }

        /// An `alloca`.
        pub fn variable(&self, ty: Type<'c>) { LLVMBuildAlloca(self.0, ty.0, NAMELESS) }
        /// An `alloca` of `count` elements.
        pub fn variables(&self, ty: Type<'c>, count: Value<'c>) { LLVMBuildArrayAlloca(self.0, ty.0, count.0, NAMELESS) }
        /// The address, or the vector of addresses, that is some bytes further on.
        pub fn advance(&self, pointer: Value<'c>, bytes: Value<'c>) {
            LLVMBuildGEP2(self.0, self.1.integer(8).0, pointer.0, [bytes.0].as_mut_ptr(), 1, NAMELESS)
        }
        /// A load, with the type's own alignment.
        pub fn load(&self, ty: Type<'c>, pointer: Value<'c>) { LLVMBuildLoad2(self.0, ty.0, pointer.0, NAMELESS) }
        /// A store, with the type's own alignment.
        pub fn store(&self, x: Value<'c>, pointer: Value<'c>) { LLVMBuildStore(self.0, x.0, pointer.0) }
        /// A call of `llvm.memcpy`, with one alignment for both sides.
        pub fn copy_memory(&self, to: Value<'c>, from: Value<'c>, bytes: Value<'c>, alignment: u32) {
            LLVMBuildMemCpy(self.0, to.0, alignment, from.0, alignment, bytes.0)
        }
        /// A `fence` for the whole system.
        pub fn fence(&self, ordering: Ordering) { LLVMBuildFence(self.0, ordering, 0, NAMELESS) }
        /// A relaxed `atomicrmw` at the address and in the scope of a `cmpxchg`.
        pub fn exchange_like(&self, model: Value<'c>, operation: Exchange, x: Value<'c>) {
            assert!(model.is(&[LLVMAtomicCmpXchg]));
            let (ordering, scope) = (Ordering::LLVMAtomicOrderingMonotonic, LLVMGetAtomicSyncScopeID(model.0));
            LLVMBuildAtomicRMWSyncScope(self.0, operation, model.operand(0).0, x.0, ordering, scope)
        }

        fn call_value(&self, signature: Type<'c>, callee: Value<'c>, arguments: &[Value<'c>]) {
            let mut raw = Vec::from_iter(arguments.iter().map(|argument| argument.0));
            LLVMBuildCall2(self.0, signature.0, callee.0, raw.as_mut_ptr(), raw.len() as u32, NAMELESS)
        }
        /// Calls the function of this name, and declares it if need be. Each signature needs a name of its own.
        pub fn call(&self, name: &str, result: Type<'c>, arguments: &[Value<'c>]) {
            let module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInsertBlock(self.0)));
            let signature = result.function(&Vec::from_iter(arguments.iter().map(|argument| argument.ty())));
            let name = c_string(name);
            let known = LLVMGetNamedFunction(module, name.as_ptr());
            let callee = if known.is_null() { LLVMAddFunction(module, name.as_ptr(), signature.0) } else { known };
            self.call_value(signature, value(callee), arguments).0
        }
        /// Runs inline assembly that has side effects and no result.
        pub fn assembly(&self, text: &str, constraints: &str, arguments: &[Value<'c>]) {
            let signature = self.1.void().function(&Vec::from_iter(arguments.iter().map(|argument| argument.ty())));
            let (start, rules) = (text.as_ptr().cast(), constraints.as_ptr().cast());
            let code = LLVMGetInlineAsm(signature.0, start, text.len(), rules, constraints.len(), 1, 0, LLVMInlineAsmDialectATT, 0);
            self.call_value(signature, value(code), arguments).0
        }

        /// Passes a value through empty inline assembly, which hides how it was computed. `register` is a constraint.
        pub fn hide(&self, x: Value<'c>, register: &str) {
            let (signature, rules) = (x.ty().function(&[x.ty()]), format!("={register},0"));
            let code = LLVMGetInlineAsm(signature.0, c"".as_ptr(), 0, rules.as_ptr().cast(), rules.len(), 0, 0, LLVMInlineAsmDialectATT, 0);
            self.call_value(signature, value(code), &[x]).0
        }

        /// Moves an instruction to the builder's place.
        pub fn take(&self, instruction: Value<'c>) {
            let name = c_string(&instruction.name());
            LLVMInstructionRemoveFromParent(instruction.raw_instruction());
            LLVMInsertIntoBuilderWithName(self.0, instruction.0, name.as_ptr());
            instruction.0
        }
        /// A copy of an instruction, with other operands of the same types.
        pub fn copy(&self, model: Value<'c>, operands: &[Value<'c>]) {
            assert!(operands.iter().map(|each| each.ty()).eq(model.operands().iter().map(|each| each.ty())));
            let copy = LLVMInstructionClone(model.raw_instruction());
            (0..).zip(operands).for_each(|(index, operand)| LLVMSetOperand(copy, index, operand.0));
            LLVMInsertIntoBuilder(self.0, copy);
            copy
        }
        /// The operation of `model` on operands with any number of lanes. It keeps no promise about overflow. `model`
        /// is arithmetic, a cast, a comparison, a `select`, a `freeze` or a `getelementptr`.
        pub fn operate(&self, model: Value<'c>, result: Type<'c>, operands: &[Value<'c>]) {
            match (LLVMGetInstructionOpcode(model.raw_instruction()), operands) {
                (LLVMGetElementPtr, [base, indices @ ..]) => {
                    let mut indices = Vec::from_iter(indices.iter().map(|index| index.0));
                    LLVMBuildGEP2(self.0, model.indexed_type().0, base.0, indices.as_mut_ptr(), indices.len() as u32, NAMELESS)
                }
                (LLVMFNeg, &[x]) => self.negate(x).0,
                (LLVMFreeze, &[x]) => self.freeze(x).0,
                // Few CPUs convert vectors of unsigned numbers.
                (LLVMUIToFP, &[x]) if LLVMGetNNeg(model.0) != 0 => self.cast(LLVMSIToFP, x, result).0,
                (opcode, &[x]) => self.cast(opcode, x, result).0,
                (LLVMICmp, &[a, b]) => self.compare(model.predicate(), a, b).0,
                (LLVMFCmp, &[a, b]) => self.compare_reals(model.real_predicate(), a, b).0,
                (opcode, &[a, b]) => self.binary(opcode, a, b).0,
                _ => self.select(operands[0], operands[1], operands[2]).0,
            }
        }
        /// Does what an `extractelement`, an `insertelement` or a `shufflevector` does, to other sources.
        pub fn move_lanes(&self, model: Value<'c>, sources: &[Value<'c>]) {
            match model.opcode() {
                Some(LLVMShuffleVector) => {
                    let lanes = (0..LLVMGetNumMaskElements(model.0)).map(|index| LLVMGetMaskValue(model.0, index).max(0) as u32);
                    self.shuffle(sources[0], sources[1], lanes).0
                }
                Some(LLVMInsertElement) => LLVMBuildInsertElement(self.0, sources[0].0, sources[1].0, model.operand(2).0, NAMELESS),
                _ => LLVMBuildExtractElement(self.0, sources[0].0, model.operand(1).0, NAMELESS),
            }
        }
    }
}
