//! The whole library for one target.

use std::collections::BTreeSet;

use clforge_catalog::{Catalog, Driver, Mangling, Overload, abi};
use clforge_ir::{Context, Linkage, Machine, Metadata, Module, delete_function, is_defined, name};
use clforge_kernel_lib::Unit;
use rayon::prelude::*;

use super::manifest::{self, Coverage, Manifest};
use super::package::{EXAMPLES, File, Package, TARGET_TEMPLATES, fill};
use super::{device_math, mesa, opencl};
use crate::frontend::undeclared;
use crate::passes::linkage;
use crate::{Build, Error, backend};

/// The named metadata by which a library says that clforge built it, and for which target.
pub(crate) const MARK: &str = "clforge.target";

/// How many units join the library at once. Each link walks all that it links into, so one at a time would be slow.
const UNITS_IN_A_BATCH: usize = 24;

/// A whole library.
pub struct Distribution {
    /// `builtins.bc`: the target's own ABI and `_cl_` names.
    pub builtins: Vec<u8>,
    /// `spir.bc`: all of `builtins.bc`, with a wrapper under each SPIR name.
    pub spir: Vec<u8>,
    /// The libraries that stand in for others, such as `opencl.bc`, with the names of their files.
    pub others: Vec<File>,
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
            .filter(|&f| !is_defined(f) && f.get_linkage() != Linkage::ExternalWeak)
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

        let mut manifest = manifest::of(&library, build, hooks);
        let only_for_spir = backend::of(build.target).prepare_for_shipping(&library)?;
        let spir = clforge_ir::bitcode(&library);
        drop_wrappers(&library, build, only_for_spir)?;
        let builtins = clforge_ir::bitcode(&library);
        let others = stand_ins(&library, build, &mut manifest)?;
        Ok(Self { builtins, spir, others, manifest })
    }

    /// The files that the library is shipped as.
    pub fn package(&self) -> Package {
        let Manifest { target, llvm, triple, cpu, features, .. } = &self.manifest;
        let mut values = vec![
            ("TARGET", target.as_str()),
            ("LLVM", llvm),
            ("TRIPLE", triple),
            ("CPU", cpu),
            ("FEATURES", features),
        ];
        let variables = self.others.iter().map(|(name, _)| match name.strip_suffix(".bc") {
            Some(stem) => (format!("{stem}_bitcode"), name),
            None => ("mesa_spirv".into(), name),
        });
        let (pkg_config, cmake): (String, String) = variables
            .map(|(key, file)| {
                (
                    format!("{key}=${{prefix}}/{file}\n"),
                    format!("    {key} \"${{CMAKE_CURRENT_LIST_DIR}}/{file}\"\n"),
                )
            })
            .unzip();
        values.extend([("VARIABLES", pkg_config.as_str()), ("PROPERTIES", &cmake)]);

        let mut files = vec![
            ("spir.bc".into(), self.spir.clone()),
            ("builtins.bc".into(), self.builtins.clone()),
        ];
        files.extend(self.others.iter().cloned());
        let headers = [("clforge.h", abi::HEADER), (undeclared::HEADER_NAME, undeclared::header())]
            .into_iter()
            .chain(abi::KERNEL_HEADERS);
        files.extend(headers.map(|(name, text)| (name.into(), text.into())));
        files.extend(
            TARGET_TEMPLATES
                .map(|(end, text)| (format!("clforge-{target}{end}"), fill(text, &values))),
        );
        if self.manifest.libraries.contains_key(opencl::FILE) {
            files.extend(EXAMPLES.map(|(name, text)| (name.into(), text.into())));
        }
        let manifest =
            serde_json::to_string_pretty(&self.manifest).expect("it is plain data") + "\n";
        files.push(("manifest.json".into(), manifest.into()));
        Package::new(target.clone(), files, "")
    }

    /// The part of `spir.bc` or of `opencl.bc` that exports only these overloads, as it is shipped.
    pub(crate) fn part_for_stock(
        build: &Build,
        overloads: &[&Overload],
        is_spir: bool,
    ) -> Result<Vec<u8>, Error> {
        let units = overloads.iter().filter_map(|overload| Unit::of(overload));
        let context = clforge_ir::context();
        let library =
            link(&context, build, units.chain([Unit::HELPERS, Unit::ADDRESSES]).collect(), || ())?;
        let kept = overloads
            .iter()
            .flat_map(|it| [Mangling::Spir, Mangling::Target].map(|form| it.symbol(form)));
        let kept = BTreeSet::from_iter(kept);
        let is_kept = |symbol: &str| kept.contains(symbol) || !symbol.starts_with("_Z");
        linkage::keep_only(&library, &Machine::new(build.isa)?, is_kept)?;
        let is_internal =
            |function: &clforge_ir::Function| function.get_linkage() == Linkage::Internal;
        library
            .get_functions()
            .filter(is_internal)
            .for_each(|it| it.as_global_value().set_name(""));
        let only_for_spir = backend::of(build.target).prepare_for_shipping(&library)?;
        if !is_spir {
            drop_wrappers(&library, build, only_for_spir)?;
            opencl::convert(&library, build.target)?;
            opencl::add_printf(&library, build)?;
        }
        Ok(clforge_ir::bitcode(&library))
    }

    /// The part of `spir.bc` that has these overloads, with the others of their units.
    pub fn part(build: &Build, overloads: &[&Overload]) -> Result<Vec<u8>, Error> {
        let units = overloads.iter().filter_map(|overload| Unit::of(overload)).collect();
        Ok(clforge_ir::bitcode(&link(&clforge_ir::context(), build, units, || ())?))
    }
}

/// Leaves what `builtins.bc` has.
fn drop_wrappers(library: &Module, build: &Build, only_for_spir: &[&str]) -> Result<(), Error> {
    let casts = Catalog::casts().map(|(symbol, _)| symbol);
    let is_for_spir = |symbol: String| {
        only_for_spir.iter().chain(&casts).any(|it| *it == symbol)
            || Catalog::get().by_spir_name(&symbol).or(Catalog::get().by_alias(&symbol)).is_some()
    };
    let wrappers = library.get_functions().filter(|&function| is_for_spir(name(function)));
    wrappers.collect::<Vec<_>>().into_iter().for_each(delete_function);
    Ok(Machine::new(build.isa)?.run(library, "globaldce")?)
}

/// Makes the libraries that stand in for others from `builtins`, which it changes, and lists them in the manifest.
fn stand_ins(
    builtins: &Module,
    build: &Build,
    manifest: &mut Manifest,
) -> Result<Vec<File>, Error> {
    let (target, mut files) = (build.target, Vec::new());
    let mut add = |name: &str, bytes: Vec<u8>, coverage: Coverage| {
        manifest.libraries.insert(name.into(), coverage);
        files.push((name.to_owned(), bytes));
    };
    if target.capabilities.stock_clang.is_some() {
        let defined = opencl::convert(builtins, target)?;
        clforge_ir::verify(builtins)?;
        if let Some(vendor) = target.capabilities.device_math {
            let (bytes, names) =
                device_math::build(vendor, target, &clforge_ir::bitcode(builtins))?;
            let missing =
                vendor.missing().into_iter().map(|(reason, names)| (reason.into(), names));
            add(
                vendor.file(),
                bytes,
                Coverage { defined: names.len(), missing: missing.collect() },
            );
        }
        opencl::add_printf(builtins, build)?;
        add(
            opencl::FILE,
            clforge_ir::bitcode(builtins),
            Coverage { defined, ..Coverage::default() },
        );
    }
    if target.capabilities.driver == Some(Driver::OpenCl) {
        add(
            mesa::FILE,
            mesa::build(build)?,
            Coverage { defined: mesa::overloads().len(), ..Coverage::default() },
        );
    }
    Ok(files)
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
