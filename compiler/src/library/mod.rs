//! The library that a kernel links against: clforge's own, unit by unit, or one in a file.

mod borrowed;
mod build;
mod distribution;
pub(crate) mod fences;
mod file;
mod foreign;
mod manifest;
mod others;
mod package;

use std::collections::BTreeSet;

use clforge_catalog::Catalog;
use clforge_ir::Module;
use clforge_ir::{is_defined, link_needed, name};
use clforge_kernel_lib::Unit;

pub use build::Build;
pub use distribution::Distribution;
pub use file::{LibraryFile, Summary};
pub use foreign::{Exports, Naming, WRAPPERS_SOURCE, wrap_declarations, wrap_file};
pub use manifest::Manifest;

use crate::Error;

/// What the names of [`Unit::VENDOR`] start with, before any mangling.
const VENDOR_PREFIXES: [&str; 3] = ["__ockl_", "__builtin_IB_", "clforge_"];

/// Where a kernel's builtins come from.
pub enum Library {
    /// The library that this program was built with.
    Own,
    /// clforge's library with no lowering rule applied, so that every primitive has its portable body.
    Portable,
    /// A bitcode file. clforge's own library supplies what it lacks.
    File(LibraryFile),
}

impl Library {
    /// Whether one builtin may stand in for another, which only clforge's promises allow. In another library a `native_`
    /// builtin has no bound, and a vector one may differ from the scalar one, or be missing.
    pub(crate) fn has_promises(&self) -> bool {
        !matches!(self, Self::File(file) if !(file.summary.own && file.summary.is_complete))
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
