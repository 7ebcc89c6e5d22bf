//! Turns OpenCL C, LLVM IR or SPIR-V into a spir64 module, which is the same for every target.

mod build_options;
pub(crate) mod calls;
mod features;
mod interface;
mod source;
mod spir;
pub mod spirv;
pub(crate) mod undeclared;

pub use build_options::{
    LINK_OPTIONS, check_build_options, is_portable_option, split_build_options,
};
pub use features::{EXTENSIONS, FEATURES};
pub use interface::{Declared, Interface};
pub use source::{Source, Spir};
pub use spir::SpirModule;

/// The attribute of each function that was compiled with `-cl-opt-disable`. As part of the module, it survives linking
/// and program binaries.
pub(crate) const OPT_DISABLE: &str = "clforge-opt-disable";

/// The attribute of each function that was compiled with `-g`, which survives in the same way.
const DEBUG: &str = "clforge-debug";

/// Whether some part of a module was compiled with `-g`. Any other module has lines only for clforge's own messages.
pub(crate) fn is_for_debugging(module: &clforge_ir::Module) -> bool {
    module.get_functions().any(|function| clforge_ir::attributes(function).string(DEBUG).is_some())
}
