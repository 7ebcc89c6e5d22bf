//! What the OpenCL C specification says, and the names that the rest of clforge shares.
//!
//! ```
//! use clforge_catalog::{Catalog, Mangling};
//!
//! let sin = Catalog::get().by_spir_name("_Z3sinDv4_f").unwrap();
//! assert_eq!(sin.to_string(), "sin(float4)");
//! assert_eq!(sin.symbol(Mangling::Target), "_Z7_cl_sinDv4_f");
//! ```

pub mod abi;
mod accuracy;
pub mod c_math;
mod declare;
mod device_math;
mod extension;
pub mod image;
mod inlining;
mod kernel;
mod mangle;
mod overload;
mod primitive;
pub mod relative_pointer;
mod target;
mod types;
pub mod vulkan;

pub use accuracy::{Accuracy, Bound, Call, Limit};
pub use device_math::DeviceMath;
pub use inlining::Inlining;
pub use kernel::{Artifact, Kernel, Parameter, ParameterKind, StackUse, Vectorization};
pub use mangle::{Mangling, Spaces, Spelling};
pub use overload::{Catalog, Family, MemoryAccess, Overload};
pub use primitive::{Conversion, Primitive};
pub use target::{
    Arch, Capabilities, Driver, Evidence, Extension, ForeignLibraries, ImageUnit, StockClang,
    Target, UnknownTarget,
};
pub use types::{Numeric, Pointee, Pointer, Qualifier, Rounding, Scalar, Space, Type, Width};

/// This crate's source, which is part of the cache key of whatever it helps to build.
pub static SOURCE: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/src");
