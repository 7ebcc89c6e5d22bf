//! Turns OpenCL C, LLVM IR or SPIR-V into a spir64 module, which is the same for every target.

mod build_options;
pub(crate) mod calls;
mod features;
mod interface;
mod source;
mod spir;
pub(crate) mod spirv;

pub use build_options::{check_build_options, split_build_options};
pub use features::{EXTENSIONS, FEATURES};
pub use interface::{Declared, Interface};
pub use source::{Source, Spir};
pub use spir::SpirModule;
pub use spirv::{SpirvModule, has_spirv_translator};

/// The attribute of each function that was compiled with `-cl-opt-disable`. As part of the module, it survives linking
/// and program binaries.
pub(crate) const OPT_DISABLE: &str = "clforge-opt-disable";
