//! Reads SPIR-V, as OpenCL's environment specification defines it, into a spir64 module.
//!
//! `module` splits it into instructions, `fold` computes its constant operations, and `reader` writes it as LLVM IR.

mod definitions;
mod fold;
mod module;
mod reader;
mod support;

use std::path::Path;

use clforge_ir::{Context, Linkage, Module, value_of};
pub use module::SpirvModule;
pub use support::{EXTENSIONS, INSTRUCTION_SETS, LATEST_MINOR_VERSION, capabilities};

use crate::Error;
use crate::passes::reachable;

/// What follows the name of a builtin that a module defines and exports, to keep it apart from the real one.
const EXPORTED: &str = ".exported.";

pub(crate) fn to_bitcode(name: &Path, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    Ok(clforge_ir::bitcode(&read(&clforge_ir::context(), name, bytes)?))
}

/// Reads a library of builtins. Each that it exports also stands for the instruction of that name, unless it is itself
/// written with that instruction, and so has no code of its own.
pub(crate) fn library_to_bitcode(name: &Path, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let context = clforge_ir::context();
    let module = read(&context, name, bytes)?;
    let exported = module.get_functions().filter_map(|function| {
        Some((function, clforge_ir::name(function).split_once(EXPORTED)?.0.to_owned()))
    });
    for (function, symbol) in Vec::from_iter(exported) {
        if let Some(instruction) = module.get_function(&symbol) {
            if clforge_ir::is_defined(instruction) || reachable([function]).contains(&instruction) {
                continue;
            }
            value_of(instruction).replace(value_of(function));
            clforge_ir::delete_function(instruction);
        }
        function.as_global_value().set_name(&symbol);
        function.set_linkage(Linkage::External);
    }
    Ok(clforge_ir::bitcode(&module))
}

fn read<'c>(context: &'c Context, name: &Path, bytes: &[u8]) -> Result<Module<'c>, Error> {
    let name = name.display().to_string();
    let SpirvModule(mut words) = SpirvModule::read(&name, bytes)?;
    let refuse = |cause: String| Error::Untranslatable { name: name.clone(), cause };
    fold::fold_constants(&mut words);
    let text = reader::to_ir(words).map_err(refuse)?;
    // The reader leaves it to LLVM to find operands of the wrong type, and uses that no definition dominates.
    clforge_ir::parse_text(context, text.as_bytes())
        .and_then(|module| clforge_ir::verify(&module).map(|()| module))
        .map_err(|cause| refuse(format!("it is not valid, as LLVM finds: {cause}")))
}
