//! Metadata: nodes, strings, and constants within nodes.

use std::marker::PhantomData;
use std::ptr;

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::*;

use super::shim::*;
use super::value::value;
use super::{c_string, copy_text, methods};
use crate::{Module, Value};

/// A metadata node, a string, or a constant within a node.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Metadata<'c>(LLVMMetadataRef, PhantomData<&'c ()>);

fn metadata<'c>(raw: LLVMMetadataRef) -> Metadata<'c> {
    Metadata(raw, PhantomData)
}

fn non_null<'c>(raw: LLVMMetadataRef) -> Option<Metadata<'c>> {
    (!raw.is_null()).then(|| metadata(raw))
}

impl<'c> Metadata<'c> {
    /// Makes a string.
    pub fn string(module: &Module<'c>, text: &str) -> Self {
        // SAFETY: LLVM copies exactly the bytes of `text`.
        metadata(unsafe {
            LLVMMDStringInContext2(module.get_context().raw(), text.as_ptr().cast(), text.len())
        })
    }

    /// Wraps a constant, so that it can be an operand of a node.
    pub fn constant(constant: Value<'c>) -> Self {
        // SAFETY: any value can be wrapped.
        metadata(unsafe { LLVMValueAsMetadata(constant.0) })
    }

    /// Makes a node, which is the same as any other with these operands.
    pub fn node(module: &Module<'c>, operands: &[Self]) -> Self {
        let mut raw = Vec::from_iter(operands.iter().map(|operand| operand.0));
        // SAFETY: the count is that of the operands.
        metadata(unsafe {
            LLVMMDNodeInContext2(module.get_context().raw(), raw.as_mut_ptr(), raw.len())
        })
    }

    /// Makes a new group for `llvm.access.group`.
    pub fn access_group(module: &Module<'c>) -> Self {
        // SAFETY: there are no operands to read.
        metadata(unsafe {
            clforge_ir_distinct_node(module.get_context().raw(), ptr::null_mut(), 0)
        })
    }

    /// Makes a new ID for `llvm.loop`, with these properties.
    pub fn loop_id(module: &Module<'c>, properties: &[Self]) -> Self {
        let mut raw = vec![ptr::null_mut()];
        raw.extend(properties.iter().map(|property| property.0));
        // SAFETY: the count is that of the operands. The shim fills in the first.
        metadata(unsafe {
            clforge_ir_distinct_node(module.get_context().raw(), raw.as_mut_ptr(), raw.len())
        })
    }

    /// The nodes of a module's named metadata.
    pub fn named(module: &Module<'c>, name: &str) -> Vec<Self> {
        let (module, name) = (module.as_mut_ptr(), c_string(name));
        // SAFETY: the vector has room for every operand.
        unsafe {
            let count = LLVMGetNamedMetadataNumOperands(module, name.as_ptr());
            let mut nodes = vec![ptr::null_mut(); count as usize];
            LLVMGetNamedMetadataOperands(module, name.as_ptr(), nodes.as_mut_ptr());
            nodes.into_iter().map(|node| metadata(LLVMValueAsMetadata(node))).collect()
        }
    }

    /// Adds a node with these operands to a module's named metadata.
    pub fn add_named(module: &Module<'c>, name: &str, operands: &[Self]) {
        // SAFETY: the value that is added wraps a node.
        unsafe {
            let node =
                LLVMMetadataAsValue(module.get_context().raw(), Self::node(module, operands).0);
            LLVMAddNamedMetadataOperand(module.as_mut_ptr(), c_string(name).as_ptr(), node);
        }
    }

    /// The integer, if this wraps an integer constant.
    pub fn number(self) -> Option<u64> {
        self.value()?.number()
    }

    methods! {
        /// The operands of a node, up to the first that is null. Other metadata has none.
        pub fn operands(self) -> Vec<Self> {
            (0..).map_while(|index| non_null(clforge_ir_metadata_operand(self.0, index))).collect()
        }
        /// The constant, if this wraps one.
        pub fn value(self) -> Option<Value<'c>> {
            Some(clforge_ir_metadata_value(self.0)).filter(|raw| !raw.is_null()).map(value)
        }
        /// The text, if this is a string.
        pub fn text(self) -> Option<String> {
            let mut length = 0;
            let start = clforge_ir_metadata_text(self.0, &mut length);
            (!start.is_null()).then(|| copy_text(start, length))
        }
    }
}

impl<'c> Value<'c> {
    /// The operands of the node of this kind that is attached. There are none if no node is.
    pub fn metadata_operands(self, kind: &str) -> Vec<Metadata<'c>> {
        // SAFETY: the shim takes any value.
        let node = non_null(unsafe { clforge_ir_get_metadata(self.0, self.metadata_kind(kind)) });
        node.map(Metadata::operands).unwrap_or_default()
    }

    methods! {
        fn metadata_kind(self, kind: &str) -> u32 {
            LLVMGetMDKindIDInContext(self.ty().types().0, kind.as_ptr().cast(), kind.len() as u32)
        }
        /// Attaches a node to an instruction, a function or a global variable.
        pub fn set_metadata(self, kind: &str, node: Metadata<'c>) {
            clforge_ir_set_metadata(self.0, self.metadata_kind(kind), node.0)
        }
        /// Gives another value this one's node of some kind, or none if this one has none.
        pub fn copy_metadata(self, kind: &str, to: Self) {
            let kind = self.metadata_kind(kind);
            clforge_ir_set_metadata(to.0, kind, clforge_ir_get_metadata(self.0, kind))
        }
        /// Removes the node of this kind, if one is attached.
        pub fn remove_metadata(self, kind: &str) {
            clforge_ir_set_metadata(self.0, self.metadata_kind(kind), ptr::null_mut())
        }
        /// Attaches all the metadata of a function to another.
        pub fn copy_metadata_to(self, other: Self) {
            assert!(self.as_function().is_some() && other.as_function().is_some());
            let mut count = 0;
            let entries = LLVMGlobalCopyAllMetadata(self.0, &mut count);
            for index in 0..count as u32 {
                let kind = LLVMValueMetadataEntriesGetKind(entries, index);
                LLVMGlobalSetMetadata(other.0, kind, LLVMValueMetadataEntriesGetMetadata(entries, index));
            }
            LLVMDisposeValueMetadataEntries(entries);
        }
    }
}
