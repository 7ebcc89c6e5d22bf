//! The whole library for one target.

use std::collections::BTreeSet;

use clforge_catalog::{Catalog, Overload, abi};
use clforge_ir::{Context, Machine, Metadata, Module, delete_function, is_defined, name};
use clforge_kernel_lib::Unit;
use rayon::prelude::*;

use super::{Build, Manifest, manifest};
use crate::{Error, backend};

/// The named metadata by which a library says that clforge built it, and for which target.
pub(super) const MARK: &str = "clforge.target";

/// How many units join the library at once. Each link walks all that it links into, so one at a time would be slow.
const UNITS_IN_A_BATCH: usize = 24;

/// A whole library.
pub struct Distribution {
    /// `builtins.bc`: the target's own ABI and `_cl_` names.
    pub builtins: Vec<u8>,
    /// `spir.bc`: all of `builtins.bc`, with a wrapper under each SPIR name.
    pub spir: Vec<u8>,
    /// `manifest.json`.
    pub manifest: Manifest,
}

impl Distribution {
    /// How often [`Self::build`] reports progress.
    pub fn steps(build: &Build) -> usize {
        build.units().len()
    }

    /// Builds every unit that the cache lacks, on all cores, and links them.
    pub fn build(build: &Build, progress: impl Fn() + Sync) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let library = link(&context, build, build.units(), progress)?;
        let undefined = library
            .get_functions()
            .filter(|&f| !is_defined(f))
            .map(name)
            .filter(|symbol| !build.target.resolves(symbol));
        let (hooks, others): (Vec<_>, Vec<_>) =
            undefined.partition(|symbol| abi::HOOKS.contains(&symbol.as_str()));
        if !others.is_empty() {
            return Err(Error::Undefined {
                target: build.target.name,
                builtins: Vec::new(),
                others,
            });
        }

        let manifest = manifest::of(&library, build, hooks);
        let only_for_spir = backend::of(build.target).prepare_for_shipping(&library)?;
        let spir = clforge_ir::bitcode(&library);
        let is_for_spir = |symbol: String| {
            only_for_spir.contains(&symbol.as_str())
                || Catalog::get()
                    .by_spir_name(&symbol)
                    .or(Catalog::get().by_alias(&symbol))
                    .is_some()
        };
        let wrappers = library.get_functions().filter(|&function| is_for_spir(name(function)));
        wrappers.collect::<Vec<_>>().into_iter().for_each(delete_function);
        Machine::new(build.isa)?.run(&library, "globaldce")?;
        Ok(Self { builtins: clforge_ir::bitcode(&library), spir, manifest })
    }

    /// The part of `spir.bc` that has these overloads, with the others of their units.
    pub fn part(build: &Build, overloads: &[&Overload]) -> Result<Vec<u8>, Error> {
        let units = overloads.iter().filter_map(|overload| Unit::of(overload)).collect();
        Ok(clforge_ir::bitcode(&link(&clforge_ir::context(), build, units, || ())?))
    }
}

fn link<'c>(
    context: &'c Context,
    build: &Build,
    units: BTreeSet<Unit>,
    progress: impl Fn() + Sync,
) -> Result<Module<'c>, Error> {
    let parts = units.par_iter().map(|&unit| build.unit_bitcode(unit).inspect(|_| progress()));
    let library = context.create_module("clforge");
    for batch in parts.collect::<Result<Vec<_>, _>>()?.chunks(UNITS_IN_A_BATCH) {
        let part = context.create_module("clforge");
        for bitcode in batch {
            clforge_ir::link(&part, clforge_ir::parse_bitcode(context, bitcode)?)?;
        }
        clforge_ir::link(&library, part)?;
    }
    Metadata::add_named(&library, MARK, &[Metadata::string(&library, build.target.name)]);
    Ok(library)
}
