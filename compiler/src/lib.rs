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
//! `clforge-harness` has examples that also run a kernel. docs/architecture.md is a tour of this crate's modules:
//!
//! | Module | Job |
//! |---|---|
//! | `frontend` | Turns OpenCL C, IR or SPIR-V into a spir64 module |
//! | `library` | Builds the builtin library, and reads other people's |
//! | `shipping` | Makes the files that other people link with their own tools |
//! | `stock` | Compiles a kernel with those files and stock tools |
//! | `pipeline` | Runs a back end's passes on a module |
//! | `passes` | The passes that several back ends share |
//! | `backend` | A folder for each back end, with its list of passes |
//! | [`trace`] | Instruments kernels, for `clforge sanitize`, `clforge diff` and case files |

mod backend;
mod error;
mod frontend;
mod library;
mod passes;
mod pipeline;
mod shipping;
mod spirv_words;
mod stock;
pub mod trace;

pub use backend::cpu::compile_in_parts;
pub use backend::gpu::model_code::Model;
pub use clforge_kernel_lib::Sources;
pub use clforge_toolchain::{read_bytes, read_text, source_text};
pub use clforge_wrapper_gen::wrappable;
pub use error::Error;
pub use frontend::{
    Declared, EXTENSIONS, FEATURES, Interface, LINK_OPTIONS, Source, Spir, SpirModule,
    check_build_options, is_portable_option, spirv, split_build_options,
};
pub use library::{
    Build, Exports, Library, LibraryFile, Naming, Reach, Summary, WRAPPERS_SOURCE,
    wrap_declarations, wrap_file,
};
pub use passes::added_parameters::SharedParameters;
pub use passes::correct_rounding::OPTION as CORRECTLY_ROUNDED_MATH;
pub use passes::sub_group_size::SUB_GROUP_SIZES;
pub use pipeline::{Emit, Inlining, Options, compile, compile_for_model, run_passes};
pub use shipping::{CMath, Distribution, Manifest, Package};
