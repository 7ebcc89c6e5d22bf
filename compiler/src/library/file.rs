//! A library in a bitcode file.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use clforge_catalog::{Catalog, ForeignLibraries, Mangling, Scalar, Target};
use clforge_ir::{Context, Metadata, Module, is_defined, name};
use clforge_toolchain::Cache;
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::build::{CODE, with_folder};
use super::distribution::MARK;
use super::{Build, borrowed, others};
use crate::{Error, backend, read_bytes};

/// What a library file holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Summary {
    /// The target whose calling convention it has.
    pub target: &'static Target,
    /// Whether clforge built it, which binds it to clforge's promises.
    pub own: bool,
    /// The SPIR names of the overloads for which a program gets its code.
    pub symbols: BTreeSet<String>,
    /// Maps an overload's SPIR name to the builtins that it reaches and the library lacks, such as `sin(float)`. A
    /// program gets those from clforge's library.
    pub borrows: BTreeMap<String, BTreeSet<String>>,
    /// The SPIR names of the overloads that it defines for its own runtime. A program gets clforge's.
    pub left_out: BTreeSet<String>,
    /// Whether it has code of its own for every overload that its target can have.
    pub is_complete: bool,
    /// The types whose subnormal numbers it says that it flushes.
    pub flushes: Vec<Scalar>,
}

impl Summary {
    /// Whether a program for `target` can link the library.
    pub fn suits(&self, target: &Target) -> bool {
        target == self.target || (!self.own && self.target.shares_foreign_libraries_with(target))
    }
}

/// A library with SPIR names, or with `_cl_` names that have been wrapped.
pub struct LibraryFile {
    name: String,
    bitcode: Vec<u8>,
    /// What it holds.
    pub summary: Summary,
}

impl LibraryFile {
    /// Reads and checks a library. Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::open_all(&[path.into()])
    }

    /// Reads and checks a library that is in several files, as [`Self::open`] does.
    pub fn open_all(paths: &[PathBuf]) -> Result<Self, Error> {
        static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src");
        let names: Vec<_> = paths.iter().map(|path| path.display().to_string()).collect();
        let name = names.join(" with ");
        let contents = paths.iter().map(|path| read_bytes(path)).collect::<Result<Vec<_>, _>>()?;
        let out_of_form = |cause| Error::Mismatch(format!("{name}: {cause}"));
        // Each worker of a check opens the library, and a whole one takes LLVM a second.
        let key = with_folder(CODE.clone(), &SOURCE).with_all(&contents);
        let entry = Cache::open()?.get_or_make(&key, || {
            let (summary, bitcode) = Self::prepare(&name, paths.iter().zip(&contents))?;
            Ok::<_, Error>([postcard::to_stdvec(&summary).map_err(out_of_form)?, bitcode].concat())
        })?;
        let (summary, bitcode) = postcard::take_from_bytes(&entry).map_err(out_of_form)?;
        Ok(Self { bitcode: bitcode.into(), name, summary })
    }

    /// Joins the parts, and wraps what has no SPIR name.
    fn prepare<'a>(
        file: &str,
        parts: impl Iterator<Item = (&'a PathBuf, &'a Vec<u8>)>,
    ) -> Result<(Summary, Vec<u8>), Error> {
        let mismatch = |cause: clforge_ir::Error| Error::Mismatch(format!("{file}: {cause}"));
        let context = clforge_ir::context();
        let mut modules = parts.map(|(path, bytes)| parse_library(&context, path, bytes));
        let library = modules
            .next()
            .ok_or_else(|| Error::Mismatch("a library has at least one file".into()))??;
        for part in modules {
            others::join(&library, part?).map_err(mismatch)?;
        }

        let marked = marked_target(&library);
        let mut left_out = BTreeSet::new();
        if marked.is_none() {
            left_out.extend(others::wrap_gpu_names(&library).map_err(mismatch)?);
        }
        others::free_spir_names(&library);
        clforge_wrapper_gen::wrap(&library).map_err(mismatch)?;
        if marked.is_none() {
            left_out.extend(others::hide_runtime_interface(&library));
        }

        let defined = library.get_functions().filter(|&function| is_defined(function)).map(name);
        let symbols: BTreeSet<_> =
            defined.filter(|symbol| Catalog::get().by_spir_name(symbol).is_some()).collect();
        if let Some(first) = left_out.first().filter(|_| symbols.is_empty()) {
            let name = Catalog::get().by_spir_name(first).map_or(first, |overload| &overload.name);
            return Err(Error::Mismatch(format!(
                "{file} defines only builtins that need its own runtime, such as {name}"
            )));
        } else if symbols.is_empty() {
            return Err(Error::Mismatch(format!(
                "{file} defines no OpenCL C builtin, under a SPIR name or a _cl_ one"
            )));
        }
        let target =
            abi_of(&library).map_err(|cause| Error::Mismatch(format!("{file}: {cause}")))?;
        let borrows = borrowed::by_symbol(&library, &symbols);
        let mut possible =
            Catalog::get().in_scope().iter().filter(|each| target.lacks(each).is_none());
        let is_complete = borrows.is_empty()
            && possible.all(|each| symbols.contains(&each.symbol(Mangling::Spir)));
        let (own, flushes) = (marked.is_some(), others::flushes(&library));
        let summary = Summary { target, own, symbols, borrows, left_out, is_complete, flushes };
        Ok((summary, clforge_ir::bitcode(&library)))
    }

    pub(super) fn link(&self, module: &Module, build: &Build) -> Result<(), Error> {
        if !self.summary.suits(build.target) {
            return Err(Error::Mismatch(format!(
                "{} is for {}, not {}",
                self.name, self.summary.target, build.target
            )));
        }
        let undefined = || module.get_functions().filter(|&each| !is_defined(each)).map(name);
        let called_directly: HashSet<_> = undefined().collect();
        clforge_ir::link_needed(module, &self.bitcode)?;
        // clforge's builtin would otherwise run in place of one that the library has under a SPIR name alone.
        if let Some(overload) = undefined()
            .filter(|symbol| called_directly.contains(symbol))
            .filter_map(|symbol| Catalog::get().by_target_name(&symbol))
            .find(|overload| self.summary.symbols.contains(&overload.symbol(Mangling::Spir)))
        {
            return Err(Error::Lacks {
                target: build.target.name,
                what: format!("direct call of {}", overload.name),
                reason: format!("{} does not export it under a _cl_ name", self.name),
            });
        }
        // A narrower CPU cannot select the target's own intrinsics, and LLVM would abort.
        let Some(cpu) = backend::of(build.isa).as_cpu().filter(|_| build.isa != build.target)
        else {
            return Ok(());
        };
        let beyond = |symbol: &String| (cpu.lacks_intrinsic)(build.isa, symbol);
        module
            .get_functions()
            .map(name)
            .find(beyond)
            .map_or(Ok(()), |symbol| Err(Error::NeedsHardware(symbol)))
    }
}

pub(super) fn read_library<'c>(context: &'c Context, path: &Path) -> Result<Module<'c>, Error> {
    parse_library(context, path, &read_bytes(path)?)
}

fn parse_library<'c>(context: &'c Context, path: &Path, bytes: &[u8]) -> Result<Module<'c>, Error> {
    clforge_ir::parse_bitcode(context, bytes)
        .and_then(|library| clforge_ir::verify(&library).map(|()| library))
        .map_err(|cause| Error::Unreadable {
            name: path.display().to_string(),
            form: "bitcode",
            cause,
        })
}

fn marked_target(library: &Module) -> Option<&'static Target> {
    Target::named(&Metadata::named(library, MARK).first()?.operands().first()?.text()?).ok()
}

/// The target whose vector registers every function of the library uses. A caller and a callee that
/// differ in those would pass garbage, with no word from LLVM.
pub(super) fn abi_of(library: &Module) -> Result<&'static Target, String> {
    let marked = marked_target(library);
    if let Some(target) = marked
        .filter(|target| target.capabilities.foreign_libraries == ForeignLibraries::Unsupported)
    {
        return Ok(target);
    }
    let triple = clforge_ir::triple(library);
    let family = Target::for_foreign_triple(&triple);
    let baseline = *family.first().ok_or_else(|| format!("no target has the triple `{triple}`"))?;
    let Some(cpu) = backend::of(baseline).as_cpu() else { return Ok(marked.unwrap_or(baseline)) };
    let mut found = marked.map(|target| (target, "the library".to_owned()));
    for function in library.get_functions().filter(|&function| is_defined(function)) {
        let Some(bits) = (cpu.vector_argument_bits)(function) else { continue };
        let target = family.iter().find(|target| target.register_bits == bits).unwrap_or(&baseline);
        let (first, user) = found.get_or_insert_with(|| (target, name(function)));
        if first != target {
            return Err(format!(
                "{} passes vectors as {target} does, but {user} as {first} does",
                name(function)
            ));
        }
    }
    Ok(found.map_or(baseline, |(target, _)| target))
}
