//! Loads SLEEF or SVML at run time, and times its functions. This is unsafe because Rust cannot check what the file is.
//! The functions take vectors in registers, so they are called from `sleef_loops.c`.
#![allow(unsafe_code)]

use std::ffi::{c_int, c_void};
use std::path::Path;
use std::time::{Duration, Instant};

use bytemuck::{Pod, Zeroable};
use clforge_catalog::{Scalar, Target};
use libloading::Library;

unsafe extern "C" {
    /// See `sleef_loops.c`.
    fn clforge_sleef_loop(
        register_bits: c_int,
        function: *const c_void,
        arity: c_int,
        arrays: *const *mut Page,
        bytes: usize,
    );
}

/// Each target that SLEEF supports, with SLEEF's name for its instruction set.
const EXTENSIONS: [(&str, &str); 5] = [
    ("x86-128", "sse2"),
    ("x86-256", "avx2"),
    ("x86-512", "avx512f"),
    ("aarch64", "advsimd"),
    ("riscv64", "rvvm1"),
];

fn extension_for(target: &Target) -> Option<&'static str> {
    EXTENSIONS.iter().find(|(name, _)| *name == target.name).map(|&(_, extension)| extension)
}

/// The unit of the arrays, which makes them page-aligned like the buffers of the kernels that they are compared
/// with.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(4096))]
struct Page([u8; 4096]);

/// A library of math functions on vector registers.
pub(crate) struct VectorLibrary {
    library: Library,
    target: &'static Target,
    /// Gives the symbol of a builtin.
    symbol: fn(&Target, &str, Scalar) -> String,
}

impl VectorLibrary {
    /// Loads SLEEF from `path`. This CPU must be able to run `target`.
    pub(crate) fn sleef(path: &Path, target: &'static Target) -> Result<Self, String> {
        extension_for(target).ok_or_else(|| format!("SLEEF has nothing for {target}"))?;
        Self::open("SLEEF", path, target, Self::sleef_symbol)
    }

    /// Loads the correctly rounded functions of SVML, from the conda environment of Intel's runtime.
    pub(crate) fn svml(environment: &Path, target: &'static Target) -> Result<Self, String> {
        Self::open(
            "SVML",
            &environment.join("lib/libsvml.so"),
            target,
            |target, builtin, scalar| {
                let name = if builtin == "rsqrt" { "invsqrt" } else { builtin };
                let extension = match target.register_bits {
                    128 => "ex",
                    256 => "l9",
                    _ => "z0",
                };
                format!("__svml_{name}f{}_cr_{extension}", target.register_bits / scalar.bits())
            },
        )
    }

    fn open(
        name: &str,
        path: &Path,
        target: &'static Target,
        symbol: fn(&Target, &str, Scalar) -> String,
    ) -> Result<Self, String> {
        // SAFETY: the user names the file, and trusts it as they would a program.
        let library = unsafe { Library::new(path) };
        let cause = |error: libloading::Error| {
            std::error::Error::source(&error).map_or(error.to_string(), ToString::to_string)
        };
        let library = library.map_err(|error| format!("cannot load {name}: {}", cause(error)))?;
        let (own, exp) = (Self { library, target, symbol }, symbol(target, "exp", Scalar::Float));
        own.address(&exp).ok_or_else(|| format!("this {name} has no {exp}"))?;
        Ok(own)
    }

    fn address(&self, symbol: &str) -> Option<*const c_void> {
        // SAFETY: only the symbol's address is taken.
        Some(*unsafe { self.library.get::<*const c_void>(symbol) }.ok()?)
    }

    /// The name of SLEEF's function at the target's vector width: its 1-ULP variant, or the closest one that SLEEF has.
    pub(crate) fn sleef_symbol(target: &Target, builtin: &str, scalar: Scalar) -> String {
        let extension = extension_for(target).unwrap_or_default();
        let tier = match builtin {
            "cospi" | "hypot" | "sinpi" => "u05",
            "erfc" => "u15",
            "fma" | "fmod" | "remainder" | "sqrt" => "",
            _ => "u10",
        };
        format!(
            "Sleef_{builtin}{}{}_{tier}{extension}",
            &scalar.name()[..1],
            target.register_bits / scalar.bits()
        )
    }

    /// Runs a function `repeats` times over `columns`, which has an array for each argument. Returns the shortest time
    /// and the results, or `None` for a builtin that the library lacks.
    pub(crate) fn time(
        &self,
        builtin: &str,
        scalar: Scalar,
        columns: &[Vec<u8>],
        repeats: usize,
    ) -> Option<(Duration, Vec<u8>)> {
        let function = self.address(&(self.symbol)(self.target, builtin, scalar))?;
        let bytes = columns[0].len();
        assert!(
            bytes.is_multiple_of(size_of::<Page>())
                && columns.iter().all(|column| column.len() == bytes)
        );
        let mut arrays: Vec<Vec<Page>> = columns[..1]
            .iter()
            .chain(columns)
            .map(|column| bytemuck::pod_collect_to_vec(column))
            .collect();
        let pointers: Vec<_> = arrays.iter_mut().map(|array| array.as_mut_ptr()).collect();
        let once = |_| {
            let start = Instant::now();
            // SAFETY: the symbol's name fixes its signature, and each array has `bytes` aligned bytes.
            unsafe {
                clforge_sleef_loop(
                    self.target.register_bits as c_int,
                    function,
                    columns.len() as c_int,
                    pointers.as_ptr(),
                    bytes,
                )
            };
            start.elapsed()
        };
        let best = (0..repeats).map(once).min().unwrap_or_default();
        Some((best, bytemuck::cast_slice(&arrays[0]).to_vec()))
    }
}
