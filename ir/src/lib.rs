//! The LLVM operations that clforge's passes share. Every call of LLVM's C interface that inkwell
//! lacks, or gets wrong, is in the `ffi` module.

pub mod abi;
mod ffi;
mod inspect;
mod machine;
mod module;

use include_dir::{Dir, include_dir};

pub use ffi::{
    append_parameter, by_value, byte_offset, delete_body, delete_function, forward, freeze,
    function_metadata, replace_globals, replace_uses,
};
pub use inspect::{
    attribute, calls, has_attribute, instructions, is_defined, name, remove_attribute,
};
pub use machine::{Machine, Vectorize};
pub use module::{bitcode, context, link, link_needed, parse_bitcode, parse_text, verify};

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");

/// LLVM's own account of a failure.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.trim_end())]
pub struct Error(pub String);

impl From<inkwell::builder::BuilderError> for Error {
    fn from(error: inkwell::builder::BuilderError) -> Self {
        Self(error.to_string())
    }
}

impl From<inkwell::support::LLVMString> for Error {
    fn from(error: inkwell::support::LLVMString) -> Self {
        Self(error.to_string_lossy().into_owned())
    }
}
