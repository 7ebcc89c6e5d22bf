//! The whole library for one target.

use std::collections::BTreeSet;

use clforge_catalog::{Catalog, Overload, abi};
use clforge_ir::{Machine, Vectorize, delete_function, is_defined, name};
use clforge_kernel_lib::Unit;
use inkwell::context::Context;
use inkwell::module::Module;
use rayon::prelude::*;

use super::{Build, Manifest, fences, local_guard, manifest};
use crate::Error;

/// The named metadata by which a library says that clforge built it, and for which target.
pub(super) const MARK: &str = "clforge.target";

/// Each link walks all that it links into, so the shards join the library in batches.
const SHARDS_IN_A_BATCH: usize = 24;

/// A whole library.
pub struct Distribution {
    /// `builtins.bc`: the target's own ABI and `_cl_` names.
    pub builtins: Vec<u8>,
    /// `spir.bc`: the same, with a wrapper under each SPIR name.
    pub spir: Vec<u8>,
    /// `manifest.json`.
    pub manifest: Manifest,
}

impl Distribution {
    /// How often [`Self::build`] reports progress.
    pub fn steps(build: &Build) -> usize {
        build.units().len()
    }

    /// Builds every shard that the cache lacks, on all cores, and links them.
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
        fences::insert(&library, build.target.arch);
        if !build.target.is_gpu() {
            local_guard::add(&library)?;
        }
        let spir = clforge_ir::bitcode(&library);
        let is_for_spir = |symbol: String| {
            symbol == local_guard::GUARD
                || Catalog::get()
                    .by_spir_name(&symbol)
                    .or(Catalog::get().by_alias(&symbol))
                    .is_some()
        };
        let wrappers = library.get_functions().filter(|&function| is_for_spir(name(function)));
        wrappers.collect::<Vec<_>>().into_iter().for_each(delete_function);
        Machine::new(build.isa)?.run(&library, "globaldce", Vectorize::No)?;
        Ok(Self { builtins: clforge_ir::bitcode(&library), spir, manifest })
    }

    /// The part of `spir.bc` that has these overloads, with the others of their shards.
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
    let shards = units.par_iter().map(|&unit| build.shard(unit).inspect(|_| progress()));
    let library = context.create_module("clforge");
    for batch in shards.collect::<Result<Vec<_>, _>>()?.chunks(SHARDS_IN_A_BATCH) {
        let part = context.create_module("clforge");
        for shard in batch {
            clforge_ir::link(&part, clforge_ir::parse_bitcode(context, shard)?)?;
        }
        clforge_ir::link(&library, part)?;
    }
    let mark = context.metadata_node(&[context.metadata_string(build.target.name).into()]);
    library
        .add_global_metadata(MARK, &mark)
        .map_err(|error| clforge_ir::Error(error.to_string()))?;
    Ok(library)
}
