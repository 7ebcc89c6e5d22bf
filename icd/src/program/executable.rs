//! Compiles a module to machine code, or takes that from the cache, and loads it into this process.

use std::sync::{LazyLock, Once};
use std::thread;

use clforge_catalog::{Artifact, Target};
use clforge_compiler::{self as compiler, Interface, Source, Sources, SpirModule};
use clforge_runtime::Program;
use clforge_toolchain::{Cache, Key, guarded};
use serde::{Deserialize, Serialize};

use crate::cl::*;
use crate::error::{Error, Result, contained};
use crate::{device, exit, ffi, fork};

pub(crate) struct Executable {
    /// The loaded code, which also holds the program-scope variables.
    pub(crate) program: Program,
    pub(crate) kernels: Vec<Interface>,
    pub(crate) variables_size: usize,
}

/// A compiled program, as the cache stores it.
#[derive(Serialize, Deserialize)]
struct Compiled {
    artifact: Artifact,
    parts: Vec<Vec<u8>>,
    interfaces: Vec<Interface>,
    variables_size: usize,
}

/// Runs a build on a new thread. The caller's thread may have a small stack, or a rounding mode that would change
/// LLVM's constant folding.
pub(super) fn on_build_thread<T: Send>(work: impl FnOnce() -> Result<T> + Send) -> Result<T> {
    static FIRST_BUILD: Once = Once::new();
    exit::ensure_compiler()?;
    let (_no_fork, mut outcome) = (fork::postpone(), None);
    thread::scope(|scope| {
        let builder = thread::Builder::new().name("clforge-build".into());
        let run = || {
            clforge_runtime::use_default_floating_point();
            outcome = Some(contained(work));
        };
        ffi::without_signals(|| builder.spawn_scoped(scope, run))
            .map(drop)
            .map_err(Error::with(CL_OUT_OF_HOST_MEMORY))
    })?;
    FIRST_BUILD.call_once(exit::watch);
    outcome.expect("the thread has ended")
}

/// A cache key that identifies the compiler and the library by the driver's file. It is `None`, which disables caching,
/// if the library's sources come from a folder.
fn driver() -> Option<Key> {
    static KEY: LazyLock<Option<Key>> = LazyLock::new(|| {
        let path = ffi::driver_path().filter(|_| matches!(Sources::chosen(), Sources::Embedded))?;
        let file = path.metadata().ok()?;
        Some(Key::default().with(format!("{path:?} {} {:?}", file.len(), file.modified().ok()?)))
    });
    KEY.clone()
}

fn compile(
    target: &'static Target,
    spir: &SpirModule,
) -> std::result::Result<Vec<u8>, compiler::Error> {
    let (artifact, parts) = compiler::compile_in_parts(spir, target)?;
    let compiled = Compiled {
        artifact,
        parts,
        interfaces: Interface::all(spir)?,
        variables_size: spir.variables_size()?,
    };
    Ok(postcard::to_stdvec(&compiled).expect("it is plain data"))
}

impl Executable {
    /// Compiles and loads a module, or fails with `code`. The cache key is the module, which already reflects included
    /// files and clang's options.
    pub(super) fn new(target: &'static Target, spir: &SpirModule, code: cl_int) -> Result<Self> {
        let spir =
            &if device::is_reproducible() { spir.clone().reproducible() } else { spir.clone() };
        let make = || guarded(|| compile(target, spir))?;
        let entry = match driver() {
            Some(key) => {
                let cache = Cache::open().map_err(Error::with(code))?;
                let key = key
                    .with(target.name)
                    .with([spir.is_correctly_rounded.into(), device::is_reproducible().into()]);
                cache.get_or_make(&key.with(spir.contents()), make)
            }
            None => make(),
        };
        let Compiled { artifact, parts, interfaces, variables_size } =
            postcard::from_bytes(&entry.map_err(Error::with(code))?).map_err(Error::with(code))?;
        let complete = |(interface, kernel)| Interface { kernel, ..interface };
        Ok(Self {
            program: Program::load_in_place(&artifact, &parts).map_err(Error::with(code))?,
            kernels: interfaces.into_iter().zip(artifact.kernels).map(complete).collect(),
            variables_size,
        })
    }

    /// Builds kernels that the driver itself needs.
    pub(crate) fn of_own_source(target: &'static Target, text: &str) -> Result<Self> {
        on_build_thread(|| {
            let spir = Source::new("driver.cl", text).to_spir(&[]);
            Self::new(
                target,
                &spir.map_err(Error::with(CL_OUT_OF_RESOURCES))?.module,
                CL_OUT_OF_RESOURCES,
            )
        })
    }
}
