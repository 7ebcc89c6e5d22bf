//! The attributes of functions and of calls.

use std::ptr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;
use inkwell::llvm_sys::{LLVMAttributeFunctionIndex, LLVMAttributeReturnIndex};
use inkwell::values::AsValueRef;

use super::types::ty;
use super::{copy_text, methods};
use crate::{Function, Opcode, Type, Value, value_of};

/// The attributes at one place of a function or of a call. An attribute is named as in LLVM's text form.
#[derive(Clone, Copy)]
pub struct Attributes<'c> {
    holder: Value<'c>,
    is_call: bool,
    index: u32,
}

fn at<'c>(holder: impl AsValueRef + 'c, index: u32) -> Attributes<'c> {
    let holder = value_of(holder);
    let is_call = holder.opcode() == Some(Opcode::LLVMCall);
    assert!(is_call || holder.as_function().is_some());
    Attributes { holder, is_call, index }
}

/// The attributes of a function or a call as a whole.
pub fn attributes<'c>(holder: impl AsValueRef + 'c) -> Attributes<'c> {
    at(holder, LLVMAttributeFunctionIndex)
}

/// The attributes of the result of a function or a call.
pub fn result_attributes<'c>(holder: impl AsValueRef + 'c) -> Attributes<'c> {
    at(holder, LLVMAttributeReturnIndex)
}

/// The attributes of one parameter of a function, or of one argument of a call.
pub fn parameter_attributes<'c>(holder: impl AsValueRef + 'c, index: usize) -> Attributes<'c> {
    at(holder, index as u32 + 1)
}

/// The type that a parameter points to, if it is `byval` or `byref`.
pub fn by_value(function: Function<'_>, index: usize) -> Option<Type<'_>> {
    ["byval", "byref"].into_iter().find_map(|name| parameter_attributes(function, index).ty(name))
}

fn kind(name: &str) -> u32 {
    // SAFETY: LLVM reads exactly the bytes of `name`.
    let kind = unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) };
    assert!(kind != 0, "LLVM has no attribute {name}");
    kind
}

impl<'c> Attributes<'c> {
    fn context(self) -> LLVMContextRef {
        self.holder.ty().types().0
    }

    /// Whether the attribute is there.
    pub fn has(self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Adds an attribute, with the value 0 if it takes one. So `memory` is `memory(none)`.
    pub fn add(self, name: &str) {
        self.set_number(name, 0);
    }

    /// Adds all the attributes of another place.
    pub fn copy_from(self, other: Self) {
        other.all().into_iter().for_each(|attribute| self.put(attribute));
    }

    methods! {
        fn all(self) -> Vec<LLVMAttributeRef> {
            let count = if self.is_call { LLVMGetCallSiteAttributeCount } else { LLVMGetAttributeCountAtIndex };
            let read = if self.is_call { LLVMGetCallSiteAttributes } else { LLVMGetAttributesAtIndex };
            let mut all = vec![ptr::null_mut(); count(self.holder.0, self.index) as usize];
            read(self.holder.0, self.index, all.as_mut_ptr());
            all
        }
        fn get(self, name: &str) -> Option<LLVMAttributeRef> {
            let get = if self.is_call { LLVMGetCallSiteEnumAttribute } else { LLVMGetEnumAttributeAtIndex };
            Some(get(self.holder.0, self.index, kind(name))).filter(|found| !found.is_null())
        }
        fn put(self, attribute: LLVMAttributeRef) {
            let add = if self.is_call { LLVMAddCallSiteAttribute } else { LLVMAddAttributeAtIndex };
            add(self.holder.0, self.index, attribute)
        }
        fn remove_kind(self, kind: u32) {
            let remove = if self.is_call { LLVMRemoveCallSiteEnumAttribute } else { LLVMRemoveEnumAttributeAtIndex };
            remove(self.holder.0, self.index, kind)
        }
        /// Removes each attribute that is a flag or a number.
        pub fn remove_flags_and_numbers(self) {
            for attribute in self.all().into_iter().filter(|&each| LLVMIsEnumAttribute(each) != 0) {
                self.remove_kind(LLVMGetEnumAttributeKind(attribute));
            }
        }
        /// The value of an attribute such as `align`.
        pub fn number(self, name: &str) -> Option<u64> {
            let attribute = self.get(name).filter(|&found| LLVMIsEnumAttribute(found) != 0)?;
            Some(LLVMGetEnumAttributeValue(attribute))
        }
        /// Adds an attribute such as `align`.
        pub fn set_number(self, name: &str, number: u64) {
            self.put(LLVMCreateEnumAttribute(self.context(), kind(name), number))
        }
        /// The type of an attribute such as `byval`.
        pub fn ty(self, name: &str) -> Option<Type<'c>> {
            let attribute = self.get(name).filter(|&found| LLVMIsTypeAttribute(found) != 0)?;
            Some(ty(LLVMGetTypeAttributeValue(attribute)))
        }
        /// Adds an attribute such as `byval`.
        pub fn set_type(self, name: &str, ty: Type<'c>) {
            self.put(LLVMCreateTypeAttribute(self.context(), kind(name), ty.0))
        }
        /// Says that an `i64` is at least 0 and less than `limit`.
        pub fn set_range_below(self, limit: u64) {
            self.put(LLVMCreateConstantRangeAttribute(self.context(), kind("range"), 64, &0, &limit))
        }
        /// The value of a string attribute.
        pub fn string(self, key: &str) -> Option<String> {
            let get = if self.is_call { LLVMGetCallSiteStringAttribute } else { LLVMGetStringAttributeAtIndex };
            let (found, mut length) = (get(self.holder.0, self.index, key.as_ptr().cast(), key.len() as u32), 0);
            let start = (!found.is_null()).then(|| LLVMGetStringAttributeValue(found, &mut length))?;
            Some(copy_text(start, length as usize))
        }
        /// Adds a string attribute.
        pub fn set_string(self, key: &str, text: &str) {
            let (key_length, length) = (key.len() as u32, text.len() as u32);
            self.put(LLVMCreateStringAttribute(self.context(), key.as_ptr().cast(), key_length, text.as_ptr().cast(), length))
        }
        /// Removes a string attribute, if it is there.
        pub fn remove_string(self, key: &str) {
            let remove = if self.is_call { LLVMRemoveCallSiteStringAttribute } else { LLVMRemoveStringAttributeAtIndex };
            remove(self.holder.0, self.index, key.as_ptr().cast(), key.len() as u32)
        }
    }

    /// Removes an attribute, if it is there.
    pub fn remove(self, name: &str) {
        self.remove_kind(kind(name));
    }
}
