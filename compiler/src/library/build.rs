//! Builds one unit of the library: compiled, lowered, optimised, wrapped and cached.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use clforge_catalog::{Catalog, Target};
use clforge_ir::{Linkage, Machine, is_defined, name};
use clforge_kernel_lib::{Sources, Unit};
use clforge_toolchain::{Cache, FrontEnd, Key};
use include_dir::{Dir, DirEntry};

use crate::Error;

/// The pipeline for a unit. Variables become registers before inlining would copy them.
const OPTIMISE: &str = "globaldce,function(sroa),always-inline,globaldce,default<O2>";

pub(crate) fn with_folder(key: Key, folder: &Dir) -> Key {
    folder.entries().iter().fold(key, |key, entry| match entry {
        DirEntry::Dir(folder) => with_folder(key, folder),
        DirEntry::File(file) => key.with(file.contents()),
    })
}

/// The code that shapes a unit, beside clang and the sources. A change to it invalidates the cache.
pub(super) static CODE: LazyLock<Key> = LazyLock::new(|| {
    let key = Key::default()
        .with(include_str!("build.rs"))
        .with(FrontEnd::SHIM_SOURCE)
        .with(format!("{:?}", clforge_ir::llvm_version()));
    let crates = [
        &clforge_catalog::SOURCE,
        &clforge_ir::SOURCE,
        &clforge_ir::SHIM_SOURCE,
        &clforge_lowering::SOURCE,
        &clforge_wrapper_gen::SOURCE,
    ];
    crates.into_iter().fold(key, with_folder)
});

/// One way to build the library.
#[derive(Clone)]
pub struct Build {
    /// Whose ABI the functions have.
    pub(crate) target: &'static Target,
    /// Whose instructions they use.
    pub(crate) isa: &'static Target,
    pub(crate) lower: bool,
    pub(crate) cache: Cache,
    pub(crate) sources: Sources,
}

impl Build {
    /// The library for `target`, as it is shipped.
    pub fn new(target: &'static Target) -> Result<Self, Error> {
        Ok(Self::with(target, Sources::chosen(), Cache::open()?))
    }

    /// The library for `target` from other sources, or with another cache.
    pub fn with(target: &'static Target, sources: Sources, cache: Cache) -> Self {
        Self { target, isa: target, lower: true, cache, sources }
    }

    pub(crate) fn has(&self, unit: Unit) -> bool {
        unit.exists(&self.sources, self.target)
    }

    pub(crate) fn units(&self) -> BTreeSet<Unit> {
        Unit::all_for(&self.sources, self.target)
    }

    /// A hash of all that the library depends on.
    pub fn digest(&self) -> Result<[u8; 32], Error> {
        let keys = self.units().into_iter().map(|unit| unit.key(&self.sources, self.target));
        let keys = keys.collect::<Result<Vec<_>, _>>()?;
        Ok(CODE.clone().with_all(keys.iter().map(Key::digest)).digest())
    }

    /// Returns what `make` makes, from the cache if possible. That may depend on `key`, on the instructions, and on
    /// the code that shapes a unit.
    pub(crate) fn cached(
        &self,
        key: Key,
        make: impl FnOnce() -> Result<Vec<u8>, Error>,
    ) -> Result<Vec<u8>, Error> {
        self.cache.get_or_make(&key.with(CODE.digest()).with(self.isa.name), make)
    }

    /// The bitcode of one unit. Wrappers are not inlined into it, so they make real calls.
    pub(crate) fn unit_bitcode(&self, unit: Unit) -> Result<Vec<u8>, Error> {
        self.cached(unit.key(&self.sources, self.target)?.with([self.lower.into()]), || {
            let context = clforge_ir::context();
            let module =
                clforge_ir::parse_bitcode(&context, &unit.compile(&self.sources, self.target)?)?;
            for function in module.get_functions().filter(|&function| is_defined(function)) {
                let overload = Catalog::get().by_target_name(&name(function));
                if overload.is_some_and(|overload| self.target.lacks(overload).is_some()) {
                    function.set_linkage(Linkage::Internal);
                    function.as_global_value().set_name("");
                }
            }
            if self.lower {
                clforge_lowering::lower(&module, self.isa)?;
            }
            clforge_lowering::define_gpu_operations(&module, self.target)?;
            let machine = Machine::new(self.isa)?;
            machine.claim_functions(&module);
            clforge_ir::verify(&module)?;
            machine.run(&module, OPTIMISE)?;
            clforge_wrapper_gen::wrap(&module)?;
            clforge_ir::verify(&module)?;
            Ok(clforge_ir::bitcode(&module))
        })
    }
}
