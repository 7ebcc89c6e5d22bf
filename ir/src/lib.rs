//! clforge's only door to LLVM: a typed interface for reading, rewriting and compiling IR.
//!
//! | Handle | Stands for |
//! |---|---|
//! | [`Module`], [`Function`], [`Global`] | A module and its symbols |
//! | [`Value`] | Any instruction, argument, constant or block. [`value_of`] gives that of a function or a global. |
//! | [`Type`] | Any type. [`Types`] makes them. |
//! | [`Builder`] | A place where new instructions go |
//! | [`Attributes`], [`Metadata`] | What is attached to those |
//! | [`Machine`] | The optimiser and the code generator for one target |
//!
//! The `ffi` modules hold every `unsafe` block. They call LLVM's C interface, and the C++ in `cpp/` for what that
//! lacks: changing the types of values, cycle analysis, scalar evolution, inlining one call, distinct metadata, the
//! sizes of stack frames, and bitcode for earlier versions of LLVM.
//!
//! As in LLVM itself, a handle must not be used after what it stands for has been erased. A method that needs one
//! kind of instruction panics on any other, and the [verifier](verify) finds operands of the wrong type.

pub mod abi;
mod ffi;
mod machine;
mod module;

use include_dir::{Dir, include_dir};
pub use inkwell::context::{AsContextRef, Context};
pub use inkwell::llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as Exchange, LLVMIntPredicate as Predicate,
    LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate, LLVMTypeKind as Kind,
};
pub use inkwell::module::{Linkage, Module};
pub use inkwell::support::get_llvm_version as llvm_version;
pub use inkwell::targets::FileType;
pub use inkwell::values::{FunctionValue as Function, GlobalValue as Global};

pub use ffi::attributes::{
    Attributes, attributes, by_value, parameter_attributes, result_attributes,
};
pub use ffi::builder::Builder;
pub use ffi::cycles::{Cycle, cycles};
pub use ffi::diagnostics::with_frame_sizes;
pub use ffi::evolution::{Ends, Evolution};
pub use ffi::function::{
    add_function, append_parameter, blocks, calling_convention, calls, declare, delete_body,
    delete_function, instructions, is_defined, name, parameters, run_on_function, set_prefix,
    signature,
};
pub use ffi::global::{
    add_global, initializer, replace_globals, resolve_aliases, set_initializer, value_type,
};
pub use ffi::layout::Layout;
pub use ffi::metadata::Metadata;
pub use ffi::module::{adapt_debug_info, complete_debug_info, keep_debuggable, make_portable};
pub use ffi::retype::{change_parameters, map_types};
pub use ffi::types::{Type, Types};
pub use ffi::value::{Value, value_of};
pub use machine::Machine;
pub use module::{
    all_instructions, bitcode, context, copy_target, link, link_needed, parse_bitcode, parse_text,
    set_triple, text, triple, verify,
};

/// This crate's Rust source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");
/// This crate's C++ source, which is part of those cache keys too.
pub static SHIM_SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/cpp");

/// LLVM's own account of a failure.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.trim_end())]
pub struct Error(pub String);

impl From<inkwell::support::LLVMString> for Error {
    fn from(error: inkwell::support::LLVMString) -> Self {
        Self(error.to_string_lossy().into_owned())
    }
}
