//! The library that a kernel links against: clforge's own, unit by unit, or one in a file.

mod borrowed;
mod build;
mod file;
mod foreign;
pub(crate) mod imports;
mod names;
mod others;
mod shared_object;
mod summary;

use std::collections::BTreeSet;

use clforge_catalog::{Catalog, Target};
use clforge_ir::Module;
use clforge_ir::{is_defined, link_needed, name};
use clforge_kernel_lib::Unit;

pub use build::Build;
pub(crate) use build::with_folder;
pub use file::LibraryFile;
pub use foreign::{Exports, Naming, WRAPPERS_SOURCE, wrap_declarations, wrap_file};
pub(crate) use names::Names;
pub use summary::{Reach, Summary};

use crate::Error;

/// What the names of [`Unit::VENDOR`] start with, before any mangling.
const VENDOR_PREFIXES: [&str; 3] = ["__ockl_", "__builtin_IB_", "clforge_"];

/// Where a kernel's builtins come from.
pub enum Library {
    /// The library that this program was built with.
    Own,
    /// clforge's library with no lowering rule applied, so that every primitive has its portable body.
    Portable,
    /// A bitcode file or a shared object. clforge's own library supplies what it lacks.
    File(Box<LibraryFile>),
}

impl Library {
    /// Whether one builtin may stand in for another, which only clforge's promises allow. In another library a `native_`
    /// builtin has no bound, and a vector one may differ from the scalar one, or be missing.
    pub(crate) fn has_promises(&self) -> bool {
        !matches!(self, Self::File(file) if !(file.summary.own && file.summary.is_complete))
    }

    /// Links a module with the C library's libm, if another's library has brought calls of that.
    pub(crate) fn import_libm(&self, module: &Module, target: &Target) -> Result<(), Error> {
        match self {
            Self::File(file) if !file.summary.own => imports::import_libm(module, target),
            _ => Ok(()),
        }
    }

    /// Links a definition of each builtin that `module` declares and the library has.
    pub(crate) fn link(&self, module: &Module, build: &Build) -> Result<(), Error> {
        if let Self::File(file) = self {
            file.link(module, build)?;
        }
        let undefined = || module.get_functions().filter(|&function| !is_defined(function));
        let is_vendors = |symbol: String| VENDOR_PREFIXES.iter().any(|p| symbol.contains(p));
        if undefined().map(name).any(is_vendors) && build.has(Unit::VENDOR) {
            link_needed(module, &build.unit_bitcode(Unit::VENDOR)?)?;
        }
        let (catalog, mut units) = (Catalog::get(), BTreeSet::new());
        let overload =
            |symbol: String| catalog.by_spir_name(&symbol).or(catalog.by_target_name(&symbol));
        for overload in undefined().map(name).filter_map(overload) {
            if let Some(reason) = build.target.lacks(overload) {
                let (target, builtin) = (build.target.name, overload.to_string());
                return Err(Error::Lacks { target, what: builtin, reason: reason.into() });
            }
            units.extend(Unit::of(overload));
        }
        for unit in units {
            link_needed(module, &build.unit_bitcode(unit)?)?;
        }
        Ok(())
    }
}
