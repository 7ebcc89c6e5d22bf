//! Makes `libclforge_math` and `libmvec.so.1`: the math builtins as machine code for C, C++, Fortran and Rust.
//!
//! Each function is one object, so that a static link takes only what it calls. The object has the builtin for each of the
//! architecture's targets, behind the C that `entries` writes.

mod bindings;
mod constants;
mod entries;
mod for_clang;
mod libmvec;
mod signature;

use std::ffi::OsStr;
use std::{env, fs};

use clforge_catalog::c_math::{Function, Library};
use clforge_catalog::{Extension, Target};
use clforge_ir::{Context, FileType, Linkage, Machine, Module, attributes, is_defined, name};
use clforge_toolchain::{self as toolchain, Key, Tool};
use include_dir::{Dir, include_dir};
use rayon::prelude::*;

pub(crate) use self::signature::scalable;
use super::package::{File, Package, VERSION};
use crate::frontend::calls;
use crate::library::with_folder;
use crate::passes::{inline, linkage};
use crate::{Build, Error};

static SOURCE: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/shipping/c_math");

const HEADERS: [(&str, &str); 2] =
    [("support.h", include_str!("support.h")), ("libm.h", include_str!("libm.h"))];

/// Builds the C library of one architecture.
pub struct CMath {
    library: &'static Library,
    /// The build of each of the library's targets, with the digest of its units.
    builds: Vec<(Build, [u8; 32])>,
}

impl CMath {
    /// Prepares to build it.
    pub fn new(library: &'static Library) -> Result<Self, Error> {
        let with_digest = |target| Build::new(target).and_then(|it| Ok((it.clone(), it.digest()?)));
        let builds = library.targets().into_iter().map(with_digest).collect::<Result<_, _>>()?;
        Ok(Self { library, builds })
    }

    /// How often [`Self::build`] reports progress.
    pub fn steps() -> usize {
        Function::all().len()
    }

    /// Compiles each function that the cache lacks, on all cores, and links the libraries.
    pub fn build(&self, progress: impl Fn() + Sync) -> Result<Package, Error> {
        let object = |function: &Function| {
            let bytes = self.cached(&function.name, || self.compile_function(function))?;
            progress();
            Ok((format!("{}.o", function.name), bytes))
        };
        let mut objects =
            Function::all().par_iter().map(object).collect::<Result<Vec<_>, Error>>()?;
        let apply = format!("#define VERSION \"{VERSION}\"\n{}", include_str!("apply.c"));
        objects.push((
            "apply.o".into(),
            self.compile_alone(|option| option.map_or(apply.clone(), |_| String::new()))?,
        ));

        let mut files = bindings::files();
        files.push(("lib/clforge_math.bc".into(), for_clang::bitcode(self.library)?));
        files.extend(self.link(&objects)?);
        Ok(Package::new(format!("math-{}", self.library.name), files, "share/clforge-math/"))
    }

    fn baseline(&self) -> &'static Target {
        self.builds[0].0.target
    }

    fn cached(
        &self,
        name: &str,
        make: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        let key = with_folder(Key::default().with(name), &SOURCE);
        self.builds[0].0.cached(key.with_all(self.builds.iter().map(|(_, digest)| digest)), make)
    }

    fn compile_function(&self, function: &Function) -> Result<Vec<u8>, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::new(self.baseline())?);
        let whole = self.compile_entries(&context, |option| {
            entries::exported(self.library, function, option)
        })?;
        for (level, (build, _)) in self.builds.iter().enumerate() {
            let source = entries::for_level(self.library, function, level);
            clforge_ir::link(&whole, with_builtins(&context, build, &source)?)?;
        }
        let is_exported = |symbol: &str| symbol.contains(&signature::symbol(function));
        linkage::keep_only(&whole, &machine, is_exported)?;
        // Each target has brought its own copy of the tables.
        machine.run(&whole, "constmerge")?;
        clforge_ir::verify(&whole)?;
        Ok(machine.emit(&whole, FileType::Object)?)
    }

    /// Compiles C that calls no builtin. `source` gives the part for each of the library's options.
    fn compile_entries<'c>(
        &self,
        context: &'c Context,
        source: impl Fn(Option<&str>) -> String,
    ) -> Result<Module<'c>, Error> {
        let (whole, machine) = (context.create_module(""), Machine::new(self.baseline())?);
        for option in self.library.options() {
            let part =
                calls::compile_c(context, self.baseline(), option, &source(option), &HEADERS)?;
            machine.run(&part, "default<O2>")?;
            clforge_ir::link(&whole, part)?;
        }
        Ok(whole)
    }

    /// Makes an object of such C alone.
    fn compile_alone(&self, source: impl Fn(Option<&str>) -> String) -> Result<Vec<u8>, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::new(self.baseline())?);
        Ok(machine.emit(&self.compile_entries(&context, source)?, FileType::Object)?)
    }

    /// Makes the archive and the two shared objects.
    fn link(&self, objects: &[File]) -> Result<Vec<File>, Error> {
        let folder =
            tempfile::tempdir().map_err(toolchain::Error::io("write in", &env::temp_dir()))?;
        let write = |name: &str, bytes: &[u8]| {
            let path = folder.path().join(name);
            fs::write(&path, bytes).map_err(toolchain::Error::io("write", &path)).map(|()| path)
        };
        let members = objects.iter().map(|(name, bytes)| write(name, bytes));
        let (members, archive) =
            (members.collect::<Result<Vec<_>, _>>()?, folder.path().join("math.a"));
        let arguments = [OsStr::new("rcsD"), archive.as_os_str()].into_iter();
        Tool::llvm("llvm-ar", "CLFORGE_LLVM_AR")?
            .run(arguments.chain(members.iter().map(|path| path.as_os_str())), b"")?;

        let shared = |options: &str, inputs: &[&OsStr]| {
            let common = "-shared -Bsymbolic --hash-style=both --eh-frame-hdr -z noexecstack -o -";
            let options = common.split(' ').chain(options.split(' ')).map(OsStr::new);
            let inputs = inputs.iter().copied().chain([archive.as_os_str()]);
            Ok::<_, Error>(Tool::lld()?.run(options.chain(inputs), b"")?.stdout)
        };
        let glue =
            write("libm.o", &self.compile_alone(|option| libmvec::source(self.library, option))?)?;
        let script = write("names", libmvec::script(self.library).as_bytes())?;
        Ok(vec![
            ("lib/libclforge_math.a".into(), toolchain::read_bytes(&archive)?),
            (
                "lib/libclforge_math.so".into(),
                shared("-soname libclforge_math.so -z defs --whole-archive", &[])?,
            ),
            (
                "lib/glibc/libmvec.so.1".into(),
                shared("-soname libmvec.so.1", &[glue.as_os_str(), script.as_os_str()])?,
            ),
        ])
    }
}

/// Compiles C for one target, and inlines the builtins that it calls. Only the functions of the C stay visible.
fn with_builtins<'c>(
    context: &'c Context,
    build: &Build,
    source: &str,
) -> Result<Module<'c>, Error> {
    let module = calls::compile_c(context, build.target, None, source, &HEADERS)?;
    let machine = Machine::new(build.target)?;
    let (own, declared): (Vec<_>, Vec<_>) = module.get_functions().partition(|&it| is_defined(it));
    let own = Vec::from_iter(
        own.into_iter().filter(|it| it.get_linkage() == Linkage::External).map(name),
    );
    let builtins = Vec::from_iter(declared.into_iter().map(name).filter(|it| it.starts_with("_Z")));
    crate::Library::Own.link(&module, build)?;
    builtins
        .iter()
        .filter_map(|symbol| module.get_function(symbol))
        .for_each(inline::force_builtin);
    linkage::keep_only(&module, &machine, |symbol| own.iter().any(|it| it == symbol))?;
    machine.claim_functions(&module);
    for function in module.get_functions().filter(|&function| is_defined(function)) {
        attributes(function).set_number("uwtable", 2);
    }
    machine.run(&module, "cgscc(argpromotion),always-inline,default<O2>")?;
    if build.target.has(Extension::Avx2) && build.target.register_bits == 256 {
        let bodies = module
            .get_functions()
            .filter(|&it| own.contains(&name(it)) && !name(it).starts_with("loop"));
        bodies.for_each(|body| constants::load_whole(&module, body));
    }
    Ok(module)
}
