//! Reads SPIR-V, as OpenCL's environment specification defines it, into a spir64 module.
//!
//! `module` splits it into instructions, `fold` computes its constant operations, and `reader` writes it as LLVM IR.

mod definitions;
mod fold;
mod module;
mod reader;
mod support;

use std::path::Path;

pub use module::SpirvModule;
pub use support::{EXTENSIONS, INSTRUCTION_SETS, LATEST_MINOR_VERSION, capabilities};

use crate::Error;

pub(crate) fn to_bitcode(name: &Path, bytes: &[u8]) -> Result<Vec<u8>, Error> {
    let name = name.display().to_string();
    let SpirvModule(mut words) = SpirvModule::read(&name, bytes)?;
    let refuse = |cause: String| Error::Untranslatable { name: name.clone(), cause };
    fold::fold_constants(&mut words);
    let (text, context) = (reader::to_ir(words).map_err(refuse)?, clforge_ir::context());
    // The reader leaves it to LLVM to find operands of the wrong type, and uses that no definition dominates.
    let module = clforge_ir::parse_text(&context, text.as_bytes())
        .and_then(|module| clforge_ir::verify(&module).map(|()| module))
        .map_err(|cause| refuse(format!("it is not valid, as LLVM finds: {cause}")))?;
    Ok(clforge_ir::bitcode(&module))
}
