//! Rules for SPIR-V's OpenCL flavour.

use clforge_catalog::{Primitive, Width};
use clforge_ir::Error;
use inkwell::module::Module;

use crate::Step;

pub(crate) fn rule(_: Primitive, _: Width) -> Option<Vec<Step>> {
    None
}

/// The IR of the `__clg_` operations.
pub(crate) fn operations(_: &Module) -> Result<String, Error> {
    Ok(String::new())
}
