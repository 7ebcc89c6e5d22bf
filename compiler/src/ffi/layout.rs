//! Sizes and offsets of types. Each handle comes from a live module.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::target::*;
use inkwell::module::Module;

use super::{Kind, Type, methods, ty};

/// Where a module puts things in memory.
#[derive(Clone, Copy)]
pub(crate) struct Layout<'a, 'c>(pub(crate) &'a Module<'c>);

impl<'c> Layout<'_, 'c> {
    methods! {
        fn raw(self) -> LLVMTargetDataRef { LLVMGetModuleDataLayout(self.0.as_mut_ptr()) }
        /// With its padding.
        fn size(self, of: Type<'c>) -> u64 { LLVMABISizeOfType(self.raw(), of.0) }
        fn alignment(self, of: Type<'c>) -> u32 { LLVMPreferredAlignmentOfType(self.raw(), of.0) }
        fn bits(self, of: Type<'c>) -> u32 { LLVMSizeOfTypeInBits(self.raw(), of.0) as u32 }
        /// The type and the offset of a part of a struct, an array or a vector.
        fn part(self, whole: Type<'c>, index: u32) -> Option<(Type<'c>, u64)> {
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
