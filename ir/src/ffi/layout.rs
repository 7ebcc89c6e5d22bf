//! Sizes and offsets of types.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::target::*;
use inkwell::targets::TargetData;

use super::methods;
use super::types::ty;
use crate::{Kind, Module, Type};

/// Where a module puts things in memory.
#[derive(Clone, Copy)]
pub struct Layout<'a, 'c>(pub &'a Module<'c>);

impl<'c> Layout<'_, 'c> {
    methods! {
        fn raw(self) -> LLVMTargetDataRef { LLVMGetModuleDataLayout(self.0.as_mut_ptr()) }
        /// The bytes that a value takes in memory, with its padding.
        pub fn size(self, of: Type<'c>) -> u64 { LLVMABISizeOfType(self.raw(), of.0) }
        /// The alignment that a variable of the type gets by default.
        pub fn alignment(self, of: Type<'c>) -> u32 { LLVMPreferredAlignmentOfType(self.raw(), of.0) }
        /// The bits of a value, without padding.
        pub fn bits(self, of: Type<'c>) -> u32 { LLVMSizeOfTypeInBits(self.raw(), of.0) as u32 }
        /// The type and the offset of a part of a struct, an array or a vector.
        pub fn part(self, whole: Type<'c>, index: u32) -> Option<(Type<'c>, u64)> {
            let count = match whole.kind() {
                Kind::LLVMStructTypeKind => {
                    return (index < LLVMCountStructElementTypes(whole.0)).then(|| {
                        let offset = LLVMOffsetOfElement(self.raw(), whole.0, index);
                        (ty(LLVMStructGetTypeAtIndex(whole.0, index)), offset)
                    });
                }
                Kind::LLVMArrayTypeKind => LLVMGetArrayLength2(whole.0),
                _ => whole.lanes()?.into(),
            };
            let element = ty(LLVMGetElementType(whole.0));
            (u64::from(index) < count).then(|| (element, self.size(element) * u64::from(index)))
        }
    }
}

/// The bytes that a value takes in memory under a target machine's data layout.
pub(crate) fn size_under(layout: &TargetData, of: Type) -> u64 {
    // SAFETY: both handles are live.
    unsafe { LLVMABISizeOfType(layout.as_mut_ptr(), of.0) }
}
