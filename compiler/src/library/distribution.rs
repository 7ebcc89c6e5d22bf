//! The files that `clforge build` writes for one target.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use clforge_catalog::{Catalog, Family, Mangling, Overload, abi};
use clforge_ir::{Machine, Vectorize, delete_function, is_defined, name};
use clforge_kernel_lib::Unit;
use clforge_toolchain::{self as toolchain, write_atomically};
use inkwell::context::Context;
use inkwell::module::Module;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::Build;
use crate::Error;

/// The named metadata by which a library says that clforge built it, and for which target.
pub(super) const MARK: &str = "clforge.target";

/// The contents of `manifest.json`.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Manifest {
    pub format: String,
    pub version: u32,
    pub clforge: String,
    pub llvm: String,
    pub target: String,
    pub triple: String,
    pub cpu: String,
    pub features: String,
    /// What the program that links the library must define.
    pub hooks: Vec<String>,
    /// The overloads in scope that `spir.bc` defines.
    pub defined: usize,
    /// The overloads in scope.
    pub in_scope: usize,
    pub families: BTreeMap<Family, Coverage>,
    /// The builtins that are not overloaded and are missing.
    pub missing_unmangled: Vec<String>,
}

/// How much of one family a library has.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    /// The overloads that it defines.
    pub defined: usize,
    /// The SPIR names of the others, by the reason that they are missing.
    pub missing: BTreeMap<String, Vec<String>>,
}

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

        let manifest = manifest(&library, build, hooks);
        let spir = clforge_ir::bitcode(&library);
        let wrappers = library
            .get_functions()
            .filter(|&function| Catalog::get().by_spir_name(&name(function)).is_some());
        wrappers.collect::<Vec<_>>().into_iter().for_each(delete_function);
        Machine::new(build.isa)?.run(&library, "globaldce", Vectorize::No)?;
        Ok(Self { builtins: clforge_ir::bitcode(&library), spir, manifest })
    }

    /// The part of `spir.bc` that has these overloads, with the others of their shards.
    pub fn part(build: &Build, overloads: &[&Overload]) -> Result<Vec<u8>, Error> {
        let units = overloads.iter().filter_map(|overload| Unit::of(overload)).collect();
        Ok(clforge_ir::bitcode(&link(&clforge_ir::context(), build, units, || ())?))
    }

    /// Writes the files into `folder`, with the headers beside them and the manifest last.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(toolchain::Error::io("create", folder))?;
        let manifest_path = folder.join("manifest.json");
        let manifest = serde_json::to_string_pretty(&self.manifest);
        let manifest = manifest
            .map_err(|error| toolchain::Error::io("write", &manifest_path)(error.into()))?
            + "\n";
        write_atomically(&folder.join("builtins.bc"), &self.builtins)?;
        write_atomically(&folder.join("spir.bc"), &self.spir)?;
        write_atomically(&folder.join("clforge.h"), abi::HEADER.as_bytes())?;
        for (name, text) in abi::KERNEL_HEADERS {
            write_atomically(&folder.join(name), text.as_bytes())?;
        }
        Ok(write_atomically(&manifest_path, manifest.as_bytes())?)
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
    for shard in shards.collect::<Result<Vec<_>, _>>()? {
        clforge_ir::link(&library, clforge_ir::parse_bitcode(context, &shard)?)?;
    }
    let mark = context.metadata_node(&[context.metadata_string(build.target.name).into()]);
    library
        .add_global_metadata(MARK, &mark)
        .map_err(|error| clforge_ir::Error(error.to_string()))?;
    Ok(library)
}

/// Counts what the linked library defines, not what the plan meant it to.
fn manifest(library: &Module, build: &Build, hooks: Vec<String>) -> Manifest {
    let defines = |symbol: &str| library.get_function(symbol).is_some_and(is_defined);
    let mut families = BTreeMap::<_, Coverage>::new();
    for overload in Catalog::get().in_scope() {
        let (coverage, symbol) =
            (families.entry(overload.family).or_default(), overload.symbol(Mangling::Spir));
        if defines(&symbol) {
            coverage.defined += 1;
        } else {
            let reason = build.target.lacks(overload).unwrap_or("not implemented");
            coverage.missing.entry(reason.into()).or_default().push(symbol);
        }
    }
    let (major, minor, patch) = inkwell::support::get_llvm_version();
    Manifest {
        format: "clforge-manifest".into(),
        version: 1,
        clforge: env!("CARGO_PKG_VERSION").into(),
        llvm: format!("{major}.{minor}.{patch}"),
        target: build.target.name.into(),
        triple: build.target.triple.into(),
        cpu: build.target.cpu.into(),
        features: build.target.features.into(),
        hooks,
        defined: families.values().map(|coverage| coverage.defined).sum(),
        in_scope: Catalog::get().in_scope().len(),
        families,
        missing_unmangled: Catalog::UNMANGLED
            .into_iter()
            .filter(|symbol| !defines(symbol))
            .map(Into::into)
            .collect(),
    }
}
