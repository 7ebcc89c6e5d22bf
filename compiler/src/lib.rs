//! Builds the builtin library, and compiles kernels against it.
//!
//! ```
//! use clforge_catalog::Target;
//! use clforge_compiler::{Library, Options, Source, compile};
//!
//! let source = Source::new("scale.cl", "kernel void k(global float *x) { x[0] = exp(x[0]); }");
//! let spir = source.to_spir(&[])?;
//! let options = Options::new(Target::named("aarch64").unwrap());
//! let artifact = compile(&spir.module, &Library::Own, &options)?;
//! assert_eq!(artifact.kernels[0].name, "k");
//! # Ok::<(), clforge_compiler::Error>(())
//! ```
//!
//! `clforge-harness` has examples that also run a kernel.

mod build_options;
mod error;
mod features;
mod ffi;
mod interface;
mod library;
mod passes;
mod program;
mod source;
mod spir;
mod spirv;
pub mod trace;

pub use build_options::{check_build_options, split_build_options};
pub use clforge_kernel_lib::Sources;
pub use clforge_toolchain::{read_bytes, read_text, source_text};
pub use clforge_wrapper_gen::wrappable;
pub use error::Error;
pub use features::{EXTENSIONS, FEATURES};
pub use interface::{Declared, Interface};
pub use library::{
    Build, Distribution, Exports, Library, LibraryFile, Manifest, Naming, Summary, WRAPPERS_SOURCE,
    wrap_declarations, wrap_file,
};
pub use program::{Emit, Inlining, Options, compile, compile_for_model, compile_in_parts};
pub use source::{Source, Spir};
pub use spir::SpirModule;
pub use spirv::{SpirvModule, has_spirv_translator};
