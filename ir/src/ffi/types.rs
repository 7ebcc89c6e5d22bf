//! Types, and the constants of each.

use std::ffi::CStr;
use std::marker::PhantomData;
use std::{fmt, ptr};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::value::value;
use super::{c_string, methods, take_message};
use crate::Kind::{self, *};
use crate::{Module, Value};

/// Any of LLVM's types. Most methods take a scalar for a vector of one lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type<'c>(pub(super) LLVMTypeRef, PhantomData<&'c ()>);

pub(super) fn ty<'c>(raw: LLVMTypeRef) -> Type<'c> {
    Type(raw, PhantomData)
}

/// Makes the types of one context.
#[derive(Clone, Copy)]
pub struct Types<'c>(pub(super) LLVMContextRef, PhantomData<&'c ()>);

impl<'c> Types<'c> {
    /// The types of a module's context.
    pub fn of(module: &Module<'c>) -> Self {
        Self(module.get_context().raw(), PhantomData)
    }

    methods! {
        /// `void`.
        pub fn void(self) -> Type<'c> { ty(LLVMVoidTypeInContext(self.0)) }
        /// `token`, whose [zero](Type::zero) is `none`.
        pub fn token(self) -> Type<'c> { ty(LLVMTokenTypeInContext(self.0)) }
        /// The integer type of this size.
        pub fn integer(self, bits: u32) -> Type<'c> { ty(LLVMIntTypeInContext(self.0, bits)) }
        /// `half`.
        pub fn half(self) -> Type<'c> { ty(LLVMHalfTypeInContext(self.0)) }
        /// `float`.
        pub fn float(self) -> Type<'c> { ty(LLVMFloatTypeInContext(self.0)) }
        /// `double`.
        pub fn double(self) -> Type<'c> { ty(LLVMDoubleTypeInContext(self.0)) }
        /// `fp128`.
        pub fn quad(self) -> Type<'c> { ty(LLVMFP128TypeInContext(self.0)) }
        /// The pointer into this address space.
        pub fn pointer(self, space: u32) -> Type<'c> { ty(LLVMPointerTypeInContext(self.0, space)) }
        /// The struct with these fields, and no name.
        pub fn structure(self, fields: &[Type<'c>]) -> Type<'c> {
            let mut raw = Vec::from_iter(fields.iter().map(|field| field.0));
            ty(LLVMStructTypeInContext(self.0, raw.as_mut_ptr(), raw.len() as u32, 0))
        }
        /// A target extension type, such as `target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0)`.
        pub fn extension(self, name: &str, types: &[Type<'c>], numbers: &[u32]) -> Type<'c> {
            let (mut types, mut numbers) = (Vec::from_iter(types.iter().map(|each| each.0)), numbers.to_vec());
            let (name, counts) = (c_string(name), [types.len() as u32, numbers.len() as u32]);
            ty(LLVMTargetExtTypeInContext(self.0, name.as_ptr(), types.as_mut_ptr(), counts[0], numbers.as_mut_ptr(), counts[1]))
        }
    }
}

impl<'c> Type<'c> {
    /// Whether it is a pointer, or a vector of pointers.
    pub fn is_pointer(self) -> bool {
        self.element().kind() == LLVMPointerTypeKind
    }

    /// Whether it is an integer type, or a vector of one.
    pub fn is_integer(self) -> bool {
        self.element().kind() == LLVMIntegerTypeKind
    }

    /// Whether it is a floating-point type, or a vector of one.
    pub fn is_real(self) -> bool {
        matches!(
            self.element().kind(),
            LLVMHalfTypeKind
                | LLVMBFloatTypeKind
                | LLVMFloatTypeKind
                | LLVMDoubleTypeKind
                | LLVMFP128TypeKind
        )
    }

    /// Whether it is `void`.
    pub fn is_void(self) -> bool {
        self.kind() == LLVMVoidTypeKind
    }

    /// How an intrinsic's name spells a type of numbers or of pointers, such as `v4f32` or `p1`.
    pub fn suffix(self) -> String {
        let lanes = self.lanes().map_or_else(String::new, |lanes| format!("v{lanes}"));
        match (self.element().kind(), self.bits().unwrap_or(128)) {
            (LLVMIntegerTypeKind, bits) => format!("{lanes}i{bits}"),
            (LLVMBFloatTypeKind, _) => format!("{lanes}bf16"),
            (LLVMPointerTypeKind, _) => format!("{lanes}p{}", self.address_space()),
            (_, bits) => format!("{lanes}f{bits}"),
        }
    }

    /// The type of one lane.
    pub fn element(self) -> Self {
        self.lanes().map_or(self, |_| self.member())
    }

    /// The type with as many lanes, each an integer of this size.
    pub fn with_bits(self, bits: u32) -> Self {
        self.with_element(self.types().integer(bits))
    }

    /// The type with as many lanes, each a float.
    pub fn to_float(self) -> Self {
        self.with_element(self.types().float())
    }

    /// Whether it is a pointer into this address space, or a vector of such pointers.
    pub fn points_into(self, space: u32) -> bool {
        self.is_pointer() && self.address_space() == space
    }

    methods! {
        /// The types of the same context.
        pub fn types(self) -> Types<'c> { Types(LLVMGetTypeContext(self.0), PhantomData) }
        /// What kind of type it is.
        pub fn kind(self) -> Kind { LLVMGetTypeKind(self.0) }
        /// The length of a vector. `None` for any other type.
        pub fn lanes(self) -> Option<u32> { (self.kind() == LLVMVectorTypeKind).then(|| LLVMGetVectorSize(self.0)) }
        /// The length of an array. `None` for any other type.
        pub fn array_length(self) -> Option<u64> { (self.kind() == LLVMArrayTypeKind).then(|| LLVMGetArrayLength2(self.0)) }
        /// The element type of an array or a vector.
        pub fn member(self) -> Self {
            assert!(matches!(self.kind(), LLVMArrayTypeKind | LLVMVectorTypeKind));
            ty(LLVMGetElementType(self.0))
        }
        /// The size of a lane, if that is an integer, a half, a float or a double.
        pub fn bits(self) -> Option<u32> {
            match self.element().kind() {
                LLVMIntegerTypeKind => Some(LLVMGetIntTypeWidth(self.element().0)),
                LLVMHalfTypeKind => Some(16),
                LLVMFloatTypeKind => Some(32),
                LLVMDoubleTypeKind => Some(64),
                _ => None,
            }
        }
        /// The address space of a pointer.
        pub fn address_space(self) -> u32 {
            assert!(self.is_pointer());
            LLVMGetPointerAddressSpace(self.element().0)
        }
        /// The field types of a struct. Any other type has none.
        pub fn fields(self) -> Vec<Self> {
            let count = if self.kind() == LLVMStructTypeKind { LLVMCountStructElementTypes(self.0) } else { 0 };
            (0..count).map(|index| ty(LLVMStructGetTypeAtIndex(self.0, index))).collect()
        }
        /// The name of a target extension type, such as `spirv.Image`. `None` for any other type.
        pub fn extension_name(self) -> Option<String> {
            (self.kind() == LLVMTargetExtTypeKind)
                .then(|| CStr::from_ptr(LLVMGetTargetExtTypeName(self.0)).to_string_lossy().into_owned())
        }
        /// The target extension type with the same parameters as this one, and another name.
        pub fn with_extension_name(self, name: &str) -> Self {
            assert!(self.kind() == LLVMTargetExtTypeKind);
            let types = (0..LLVMGetTargetExtTypeNumTypeParams(self.0)).map(|at| ty(LLVMGetTargetExtTypeTypeParam(self.0, at)));
            let numbers = (0..LLVMGetTargetExtTypeNumIntParams(self.0)).map(|at| LLVMGetTargetExtTypeIntParam(self.0, at));
            self.types().extension(name, &Vec::from_iter(types), &Vec::from_iter(numbers))
        }
        /// The result type of a function type.
        pub fn result(self) -> Self {
            assert!(self.kind() == LLVMFunctionTypeKind);
            ty(LLVMGetReturnType(self.0))
        }
        /// The parameter types of a function type.
        pub fn parameters(self) -> Vec<Self> {
            assert!(self.kind() == LLVMFunctionTypeKind);
            let mut all = vec![ptr::null_mut(); LLVMCountParamTypes(self.0) as usize];
            LLVMGetParamTypes(self.0, all.as_mut_ptr());
            all.into_iter().map(ty).collect()
        }

        fn with_element(self, element: Self) -> Self {
            self.lanes().map_or(element, |lanes| ty(LLVMVectorType(element.0, lanes)))
        }
        /// A vector of this scalar, or with one lane, the scalar itself.
        pub fn vector(self, lanes: u32) -> Self { if lanes == 1 { self } else { ty(LLVMVectorType(self.0, lanes)) } }
        /// An array of this type.
        pub fn array(self, length: usize) -> Self { ty(LLVMArrayType2(self.0, length as u64)) }
        /// The type of a function that returns this type.
        pub fn function(self, parameters: &[Self]) -> Self {
            let mut raw = Vec::from_iter(parameters.iter().map(|parameter| parameter.0));
            ty(LLVMFunctionType(self.0, raw.as_mut_ptr(), raw.len() as u32, 0))
        }

        /// The constant with this integer in every lane. The integer is cut to the lane's size.
        pub fn constant(self, number: u64) -> Value<'c> {
            assert!(self.is_integer());
            let bits = self.bits().unwrap_or(64).min(64);
            let lane = LLVMConstInt(self.element().0, number & (u64::MAX >> (64 - bits)), 0);
            value(self.lanes().map_or(lane, |lanes| LLVMConstVector(vec![lane; lanes as usize].as_mut_ptr(), lanes)))
        }
        /// The constant vector with these integers of this scalar type.
        pub fn constants(self, numbers: impl Iterator<Item = i64>) -> Value<'c> {
            let mut lanes = Vec::from_iter(numbers.map(|number| self.constant(number as u64).0));
            value(LLVMConstVector(lanes.as_mut_ptr(), lanes.len() as u32))
        }
        /// The constant with this floating-point number in every lane.
        pub fn real(self, number: f64) -> Value<'c> {
            assert!(self.is_real());
            value(LLVMConstReal(self.0, number))
        }
        /// The poison value.
        pub fn poison(self) -> Value<'c> { value(LLVMGetPoison(self.0)) }
        /// The constant with no bit set.
        pub fn zero(self) -> Value<'c> { value(LLVMConstNull(self.0)) }
        /// The constant with every bit set.
        pub fn ones(self) -> Value<'c> { value(LLVMConstAllOnes(self.0)) }
        /// The type's size in bytes, as a constant expression.
        pub fn size_expression(self) -> Value<'c> { value(LLVMSizeOf(self.0)) }
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // SAFETY: the text is ours.
        f.write_str(&unsafe { take_message(LLVMPrintTypeToString(self.0)) })
    }
}
