//! Defines the functions that Khronos's translator calls where OpenCL C has no name for an instruction of SPIR-V.
//!
//! `translated.cl` has their bodies. For example, a declaration of `__spirv_SDotKHR_Rint` gets a body that calls `dot`.

use clforge_catalog::Catalog;
use clforge_ir::{Module, is_defined, name};

use crate::Error;
use crate::frontend::calls;
use crate::pipeline::Pass;

const OPTIONS: [&str; 3] = ["--target=spir64", "-include", "opencl-c.h"];

pub(crate) const PASS: Pass = Pass::new("define-translator-calls", |c| define(&c.module));

fn define(module: &Module) -> Result<(), Error> {
    let mut declared = module.get_functions().filter(|&function| !is_defined(function)).map(name);
    if declared
        .any(|symbol| symbol.starts_with("_Z") && Catalog::get().by_spir_name(&symbol).is_none())
    {
        let definitions =
            calls::compile(module.get_context(), &OPTIONS, include_str!("translated.cl"))?;
        clforge_ir::copy_target(module, &definitions);
        clforge_ir::link_needed(module, &clforge_ir::bitcode(&definitions))?;
    }
    Ok(())
}
