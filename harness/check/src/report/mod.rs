//! What a check found. docs/formats.md describes its JSON form.
//!
//! A field has a default only if the first release did not write it, as the reports of that release must still open.

pub(crate) mod ceiling;
pub(crate) mod document;
pub(crate) mod known_failure;
pub(crate) mod outcome;
pub(crate) mod partial;
mod records;
pub(crate) mod result;
pub(crate) mod sharding;
mod text;
