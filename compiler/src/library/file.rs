//! A library in files.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use clforge_catalog::{Catalog, ForeignLibraries, Mangling, Overload, Target, c_math};
use clforge_ir::{Context, Metadata, Module, is_defined, name};
use clforge_toolchain::Cache;
use include_dir::{Dir, include_dir};

use super::build::{CODE, with_folder};
use super::shared_object::SharedObjects;
use super::{Build, Names, Reach, Summary, borrowed, names, others};
use crate::frontend::spirv;
use crate::shipping::MARK;
use crate::{Error, backend, read_bytes};

/// A library in bitcode files or in shared objects.
pub struct LibraryFile {
    name: String,
    code: Code,
    pub(crate) names: Names,
    /// What it holds.
    pub summary: Summary,
}

enum Code {
    Bitcode {
        /// The library with a SPIR name for each builtin.
        wrapped: Vec<u8>,
        /// The file itself, or the files joined into one.
        shipped: Vec<u8>,
    },
    Shared(SharedObjects),
}

/// What the cache keeps of a bitcode library, before the bitcode itself. The last is the length of the wrapped form.
type Prepared = (Summary, Names, usize);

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
        let mut contents =
            paths.iter().map(|path| read_code(path)).collect::<Result<Vec<_>, _>>()?;
        let parts = Vec::from_iter(paths.iter().zip(&contents));
        if contents.iter().any(|bytes| bytes.starts_with(&object::elf::ELFMAG)) {
            return Self::of_shared_objects(name, SharedObjects::read(&parts)?);
        }
        let out_of_form = |cause| Error::Mismatch(format!("{name}: {cause}"));
        // Each worker of a check opens the library, and a whole one takes LLVM a second.
        let key = with_folder(CODE.clone(), &SOURCE).with_all(&contents);
        let entry = Cache::open()?.get_or_make(&key, || {
            let (prepared, bitcode) = Self::prepare(&name, &parts)?;
            Ok::<_, Error>([postcard::to_stdvec(&prepared).map_err(out_of_form)?, bitcode].concat())
        })?;
        let ((summary, names, length), bitcode): (Prepared, _) =
            postcard::take_from_bytes(&entry).map_err(out_of_form)?;
        let (wrapped, joined) = bitcode.split_at(length);
        let shipped = if joined.is_empty() { contents.swap_remove(0) } else { joined.into() };
        Ok(Self { code: Code::Bitcode { wrapped: wrapped.into(), shipped }, name, names, summary })
    }

    fn of_shared_objects(name: String, objects: SharedObjects) -> Result<Self, Error> {
        let symbols = objects.symbols();
        if symbols.is_empty() {
            return Err(Error::Mismatch(format!(
                "{name} exports no math function under the names of C, the Vector Function ABI, SLEEF or SVML"
            )));
        }
        let summary = Summary {
            target: objects.baseline(),
            reach: Reach::Family,
            own: objects.is_own(),
            symbols,
            borrows: BTreeMap::new(),
            left_out: BTreeSet::new(),
            only_stock: BTreeSet::new(),
            is_complete: false,
            flushes: Vec::new(),
        };
        Ok(Self { name, code: Code::Shared(objects), names: Names::Prefixed, summary })
    }

    /// Joins the parts, and wraps what has no SPIR name. The bitcode is the wrapped library, and then the joined one if
    /// there are several parts.
    fn prepare(file: &str, parts: &[(&PathBuf, &Vec<u8>)]) -> Result<(Prepared, Vec<u8>), Error> {
        let mismatch = |cause: clforge_ir::Error| Error::Mismatch(format!("{file}: {cause}"));
        let context = clforge_ir::context();
        let mut modules = parts.iter().map(|(path, bytes)| parse_library(&context, path, bytes));
        let library = modules
            .next()
            .ok_or_else(|| Error::Mismatch("a library has at least one file".into()))??;
        for part in modules {
            others::join(&library, part?).map_err(mismatch)?;
        }

        let (marked, triple) = (marked_target(&library), clforge_ir::triple(&library));
        let is_portable =
            marked.is_none() && ["spir64", "spirv64"].iter().any(|it| triple.starts_with(it));
        let own = marked.is_some() || library.get_function(c_math::VERSION_FUNCTION).is_some();
        let family = marked.or(Target::for_foreign_triple(&triple).first().copied());
        let names = family.map_or(Names::Spir, |target| Names::of(&library, target));
        let mut joined = Vec::new();
        if let Some(target) = family.filter(|_| !own) {
            names::settle_options(&library, target).map_err(mismatch)?;
        }
        if parts.len() > 1 || (names == Names::Vendor && !own) {
            joined = clforge_ir::bitcode(&library);
        }

        let mut for_a_runtime = BTreeSet::new();
        if marked.is_none() || names == Names::Native {
            for_a_runtime.extend(others::wrap_gpu_names(&library).map_err(mismatch)?);
        }
        if let Some(target) = family.filter(|target| !target.is_gpu() && names == Names::Native) {
            names::prefix_native_names(&library, target);
        }
        if let Some(vendor) = family.and_then(|target| target.capabilities.device_math) {
            names::wrap_vendor_names(&library, vendor, own).map_err(mismatch)?;
        }
        others::free_spir_names(&library);
        clforge_wrapper_gen::wrap(&library).map_err(mismatch)?;
        if marked.is_none() {
            for_a_runtime.extend(others::hide_runtime_interface(&library));
        }
        let (left_out, only_stock) = match marked {
            Some(_) => (BTreeSet::new(), for_a_runtime),
            None => (for_a_runtime, BTreeSet::new()),
        };

        let symbols = spir_names(file, &library, &left_out)?;
        let target = match is_portable {
            true => &Target::all()[0],
            false => {
                abi_of(&library).map_err(|cause| Error::Mismatch(format!("{file}: {cause}")))?
            }
        };
        let reach = match target.capabilities.foreign_libraries {
            _ if is_portable => Reach::EveryCpu,
            ForeignLibraries::PerFamily if !own => Reach::Family,
            _ => Reach::Target,
        };
        // Whoever compiles a library for spir64 supplies the builtins that it calls.
        let borrows =
            if is_portable { BTreeMap::new() } else { borrowed::by_symbol(&library, &symbols) };
        let mut possible =
            Catalog::get().in_scope().iter().filter(|each| target.lacks(each).is_none());
        let is_complete = borrows.is_empty()
            && possible.all(|each| symbols.contains(&each.symbol(Mangling::Spir)));
        let flushes = others::flushes(&library);
        let summary = Summary {
            target,
            reach,
            own,
            symbols,
            borrows,
            left_out,
            only_stock,
            is_complete,
            flushes,
        };
        let wrapped = clforge_ir::bitcode(&library);
        Ok(((summary, names, wrapped.len()), [wrapped, joined].concat()))
    }

    /// Whether a kernel that stock tools link with the library gets its code for an overload.
    pub(crate) fn has_for_stock(&self, overload: &Overload) -> bool {
        let symbol = overload.symbol(Mangling::Spir);
        self.summary.symbols.contains(&symbol) || self.summary.only_stock.contains(&symbol)
    }

    /// The bitcode that stock tools link, which has at least these overloads.
    pub(crate) fn as_shipped(
        &self,
        overloads: &[&Overload],
        build: &Build,
    ) -> Result<Cow<'_, [u8]>, Error> {
        self.require_target(build)?;
        Ok(match &self.code {
            Code::Bitcode { shipped, .. } => shipped.into(),
            Code::Shared(objects) => {
                clforge_ir::bitcode(&objects.builtins(&clforge_ir::context(), overloads, build)?)
                    .into()
            }
        })
    }

    fn require_target(&self, build: &Build) -> Result<(), Error> {
        let (name, own, wanted) = (&self.name, self.summary.target, build.target);
        match self.summary.suits(wanted) {
            true => Ok(()),
            false => Err(Error::Mismatch(format!("{name} is for {own}, not {wanted}"))),
        }
    }

    pub(super) fn link(&self, module: &Module, build: &Build) -> Result<(), Error> {
        self.require_target(build)?;
        let undefined = || module.get_functions().filter(|&each| !is_defined(each)).map(name);
        let called_directly: HashSet<_> = undefined().collect();
        match &self.code {
            Code::Bitcode { wrapped, .. } => clforge_ir::link_needed(module, wrapped)?,
            Code::Shared(objects) => {
                let (catalog, context) = (Catalog::get(), clforge_ir::context());
                let called = called_directly.iter();
                let called =
                    called.filter_map(|it| catalog.by_spir_name(it).or(catalog.by_target_name(it)));
                let called = Vec::from_iter(called.filter(|overload| self.has_for_stock(overload)));
                let builtins = objects.builtins(&context, &called, build)?;
                clforge_wrapper_gen::wrap(&builtins)?;
                clforge_ir::link_needed(module, &clforge_ir::bitcode(&builtins))?;
            }
        }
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

/// The SPIR names that a wrapped library defines. It is an error if there are none.
fn spir_names(
    file: &str,
    library: &Module,
    left_out: &BTreeSet<String>,
) -> Result<BTreeSet<String>, Error> {
    let defined = library.get_functions().filter(|&function| is_defined(function)).map(name);
    let symbols: BTreeSet<_> =
        defined.filter(|symbol| Catalog::get().by_spir_name(symbol).is_some()).collect();
    if !symbols.is_empty() {
        return Ok(symbols);
    }
    Err(Error::Mismatch(
        match left_out.first().and_then(|first| Catalog::get().by_spir_name(first)) {
            Some(Overload { name, .. }) => {
                format!("{file} defines only builtins that need its own runtime, such as {name}")
            }
            None => format!("{file} defines no OpenCL C builtin, under a SPIR name or a _cl_ one"),
        },
    ))
}

/// The contents of a file, with SPIR-V translated to bitcode.
fn read_code(path: &Path) -> Result<Vec<u8>, Error> {
    let bytes = read_bytes(path)?;
    if bytes.starts_with(b"!<arch>\n") {
        return Err(Error::Mismatch(format!(
            "{} is an archive: link it into a shared object",
            path.display()
        )));
    }
    match bytes.starts_with(&rspirv::spirv::MAGIC_NUMBER.to_le_bytes()) {
        true => spirv::library_to_bitcode(path, &bytes),
        false => Ok(bytes),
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
