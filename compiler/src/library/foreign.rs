//! What can be done with anyone's library file: listing it, and wrapping it.

use std::collections::BTreeSet;
use std::path::Path;

use clforge_catalog::{Mangling, Overload, Spaces, Spelling};
use clforge_ir::{Linkage, Module, delete_function, is_defined, name};
use serde::{Deserialize, Serialize};

use super::file::{abi_of, read_library};
use crate::Error;
use crate::frontend::calls;

/// What a bitcode file offers to link against.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Exports {
    pub triple: String,
    pub functions: BTreeSet<String>,
}

impl Exports {
    /// Lists a file. Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn of(path: &Path) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let library = read_library(&context, path)?;
        let visible = library.get_functions().filter(|&function| {
            is_defined(function)
                && !matches!(function.get_linkage(), Linkage::Internal | Linkage::Private)
        });
        Ok(Self { triple: clforge_ir::triple(&library), functions: visible.map(name).collect() })
    }
}

/// How a user says that a library names its builtins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Naming {
    /// What stands before each name.
    pub prefix: String,
    /// Whether address spaces have numbers. By default they do on a GPU.
    pub numbered: Option<bool>,
}

impl Naming {
    /// The spelling in a library with this triple. The numbers of address spaces are a GPU's own, and otherwise
    /// SPIR's.
    pub fn for_triple(&self, triple: &str) -> Spelling {
        let gpu = Spaces::of_gpu(triple);
        let numbered = self.numbered.unwrap_or(gpu.is_some());
        Spelling {
            prefix: self.prefix.clone(),
            spaces: if numbered { gpu.unwrap_or(Spaces::Spir) } else { Spaces::Named },
        }
    }
}

/// A library with a new SPIR wrapper for each builtin that it defines under `naming`, as text or bitcode,
/// and the number of those. Damaged bitcode can crash LLVM, so do this in a worker process.
pub fn wrap_file(path: &Path, naming: &Naming, as_text: bool) -> Result<(Vec<u8>, usize), Error> {
    let context = clforge_ir::context();
    let library = read_library(&context, path)?;
    let mismatch = |cause: String| Error::Mismatch(format!("{}: {cause}", path.display()));
    let triple = clforge_ir::triple(&library);
    if Spaces::of_gpu(&triple).is_none() {
        abi_of(&library).map_err(mismatch)?;
    }
    let spelling = &naming.for_triple(&triple);
    let count = clforge_wrapper_gen::wrap_anew(&library, spelling)
        .map_err(|cause| mismatch(cause.to_string()))?;
    if count == 0 {
        return Err(mismatch(format!(
            "it defines no builtin with the prefix `{}` and that spelling of address spaces",
            spelling.prefix
        )));
    }
    Ok((written(&library, as_text)?, count))
}

/// The `source_filename` of what [`wrap_declarations`] gives.
pub const WRAPPERS_SOURCE: &str = "clforge wrap";

/// The text of a module of wrappers alone. They call the `overloads` under `spelling`, as clang would
/// with these options.
pub fn wrap_declarations(
    clang_options: &[&str],
    overloads: &[&Overload],
    spelling: &Spelling,
) -> Result<Vec<u8>, Error> {
    let mut text = String::new();
    for (index, overload) in overloads.iter().enumerate() {
        calls::write_caller(
            &mut text,
            overload,
            &format!("caller{index}"),
            &overload.spelled(spelling),
        );
    }
    let context = clforge_ir::context();
    let module = calls::compile(&context, clang_options, &text)?;
    module.set_source_file_name(WRAPPERS_SOURCE);
    let callers: Vec<_> = module.get_functions().filter(|&function| is_defined(function)).collect();
    callers.into_iter().for_each(delete_function);
    for overload in overloads {
        let symbol = overload.spelled(spelling);
        let callee = module.get_function(&symbol);
        let callee =
            callee.ok_or_else(|| Error::Mismatch(format!("clang did not declare {symbol}")))?;
        // Some libraries define a few builtins, such as the work-item functions, under their SPIR names.
        clforge_wrapper_gen::add_wrapper(
            &module,
            &overload.symbol(Mangling::Spir),
            overload,
            callee,
        )?
        .set_linkage(Linkage::WeakODR);
    }
    written(&module, true)
}

fn written(module: &Module, as_text: bool) -> Result<Vec<u8>, Error> {
    clforge_ir::verify(module)?;
    Ok(if as_text { clforge_ir::text(module) } else { clforge_ir::bitcode(module) })
}
