//! Defines what a module that came from SPIR-V calls in place of a few builtins.

use clforge_catalog::Catalog;
use clforge_ir::{Machine, is_defined, name};
use inkwell::module::Module;

use crate::Error;
use crate::library::calls;

const OPTIONS: [&str; 3] = ["--target=spir64", "-include", "opencl-c.h"];

pub(crate) fn define(module: &Module, machine: &Machine) -> Result<(), Error> {
    let mut declared = module.get_functions().filter(|&function| !is_defined(function)).map(name);
    if declared
        .any(|symbol| symbol.starts_with("_Z") && Catalog::get().by_spir_name(&symbol).is_none())
    {
        let definitions =
            calls::compile(module.get_context(), &OPTIONS, include_str!("translated.cl"))?;
        machine.adopt(&definitions);
        clforge_ir::link_needed(module, &clforge_ir::bitcode(&definitions))?;
    }
    Ok(())
}
