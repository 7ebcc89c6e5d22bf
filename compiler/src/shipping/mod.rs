//! Makes the files that other people link with their own tools.
//!
//! | Module | Makes |
//! |---|---|
//! | `distribution` | A target's `builtins.bc` and `spir.bc`, and with the next three modules its other libraries |
//! | `opencl` | `opencl.bc`, in place of libclc |
//! | `device_math` | `libdevice.bc` and `ocml.bc` |
//! | `mesa` | The SPIR-V library that Mesa loads |
//! | `c_math` | `libclforge_math` and `libmvec.so.1`, with their headers |
//! | `package` | Folders and archives of those |

mod c_math;
mod device_math;
mod distribution;
pub(crate) mod fences;
mod manifest;
mod mesa;
pub(crate) mod opencl;
mod package;

pub use c_math::CMath;
pub(crate) use c_math::scalable;
pub use distribution::Distribution;
pub(crate) use distribution::MARK;
pub use manifest::Manifest;
pub use package::Package;
