//! The OpenCL C sources of the builtin library, and the plan that compiles them.
//!
//! A source file holds one body for all the element types and widths that it serves. A [`Unit`] is
//! one such file with `ELEMENT` and `WIDTH` defined.

mod plan;
mod sources;

pub use plan::Unit;
pub use sources::Sources;

/// The accuracy records of the embedded sources. docs/formats.md describes them.
pub static RECORDS: include_dir::Dir = include_dir::include_dir!("$CARGO_MANIFEST_DIR/accuracy");

/// The library's licence.
pub const LICENSE: &str = include_str!("../LICENSE");
