//! Defines the operations that only a GPU has, and that so have no portable body.

use clforge_catalog::Target;
use clforge_ir::{Error, Linkage, Module, attributes, is_defined, name, signature};

use crate::backend;

const PREFIX: &str = "__clg_";

/// Gives a body to each operation of `primitive/gpu.h` that `library` declares. It does nothing for a CPU.
pub fn define_gpu_operations(library: &Module, target: &Target) -> Result<(), Error> {
    let Some(operations) = backend::of(target).operations else { return Ok(()) };
    let operations =
        clforge_ir::parse_text(library.get_context(), operations(library, target)?.as_bytes())?;
    clforge_ir::copy_target(library, &operations);
    for operation in operations.get_functions().filter(|&function| is_defined(function)) {
        let declared = library.get_function(&name(operation));
        if declared.is_some_and(|declared| signature(declared) != signature(operation)) {
            return Err(Error(format!(
                "{target} and the library give {} different types",
                name(operation)
            )));
        }
    }
    clforge_ir::link_needed(library, &clforge_ir::bitcode(&operations))?;
    for function in
        library.get_functions().filter(|&f| is_defined(f) && name(f).starts_with(PREFIX))
    {
        function.set_linkage(Linkage::Internal);
        attributes(function).add("alwaysinline");
    }
    Ok(())
}
