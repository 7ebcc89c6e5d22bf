//! What can be done with anyone's library file: listing it, and wrapping it.

use std::collections::BTreeSet;
use std::path::Path;

use clforge_catalog::Spelling;
use clforge_ir::{is_defined, name};
use inkwell::module::Linkage;
use serde::{Deserialize, Serialize};

use super::file::{abi_of, read_library};
use crate::Error;

/// What a bitcode file offers to link against.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Exports {
    pub triple: String,
    pub functions: BTreeSet<String>,
}

impl Exports {
    /// Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let library = read_library(&context, path)?;
        let visible = library.get_functions().filter(|&function| {
            is_defined(function)
                && !matches!(function.get_linkage(), Linkage::Internal | Linkage::Private)
        });
        Ok(Self {
            triple: library.get_triple().as_str().to_string_lossy().into_owned(),
            functions: visible.map(name).collect(),
        })
    }
}

/// A library with a new SPIR wrapper for each builtin that it defines under `spelling`, as text or bitcode,
/// and the number of those. Damaged bitcode can crash LLVM, so do this in a worker process.
pub fn wrap_file(
    path: &Path,
    spelling: &Spelling,
    as_text: bool,
) -> Result<(Vec<u8>, usize), Error> {
    let context = clforge_ir::context();
    let library = read_library(&context, path)?;
    let mismatch = |cause: String| Error::Mismatch(format!("{}: {cause}", path.display()));
    abi_of(&library).map_err(mismatch)?;
    let count = clforge_wrapper_gen::wrap_anew(&library, spelling)
        .map_err(|cause| mismatch(cause.to_string()))?;
    if count == 0 {
        return Err(mismatch(format!(
            "it defines no builtin with the prefix `{}` and that spelling of address spaces",
            spelling.prefix
        )));
    }
    clforge_ir::verify(&library)?;
    Ok((
        if as_text {
            library.print_to_string().to_bytes().to_vec()
        } else {
            clforge_ir::bitcode(&library)
        },
        count,
    ))
}
