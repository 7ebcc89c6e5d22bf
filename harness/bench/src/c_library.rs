//! Times `libclforge_math` against SLEEF and glibc, in loops that gcc compiles. The work is that of the math benchmark.

use std::env;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clforge_catalog::c_math::{Function, Library};
use clforge_catalog::{Overload, Target};
use clforge_compiler::CMath;
use clforge_harness::Error;
use clforge_runtime::Device;
use clforge_toolchain::{self as toolchain, Tool};
use serde::Serialize;

use crate::ffi::VectorLibrary;
use crate::method::{
    ALTERNATIONS, ELEMENTS, REPEATS_PER_ALTERNATION, Timing, geometric_mean, must_be_this_cpu,
    select,
};
use crate::platform::Peers;
use crate::work::Work;

const LOOPS: &str = include_str!("../c/library_loops.c");

/// The timings of one function. A peer that lacks it has none.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct CLibraryRow {
    pub builtin: &'static str,
    pub r#type: &'static str,
    /// A loop that gcc vectorises.
    pub vector: Timing,
    /// The array function, which uses the CPU's widest instructions.
    pub array: Timing,
    /// A loop that stays scalar.
    pub scalar: Timing,
    pub sleef: Option<Timing>,
    pub libmvec: Option<Timing>,
    pub libm: Option<Timing>,
}

/// A peer's time divided by ours, over the functions of one type that both have.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct CLibrarySpeedup {
    pub peer: &'static str,
    pub r#type: &'static str,
    pub builtins: usize,
    /// The geometric mean.
    pub mean: f64,
    pub worst: f64,
    pub worst_builtin: &'static str,
}

/// The results of the C library's benchmark.
#[derive(Clone, Debug, Serialize)]
#[allow(missing_docs)]
pub struct CLibrary {
    pub format: &'static str,
    pub version: u32,
    pub device: &'static str,
    pub elements: usize,
    pub repeats: usize,
    pub sleef: Option<PathBuf>,
    pub rows: Vec<CLibraryRow>,
    pub speedups: Vec<CLibrarySpeedup>,
}

/// Times the builtins that match `patterns`, in loops for the device's instruction set. After each row, `progress`
/// receives the total number of rows.
pub fn c_library(
    device: Device,
    patterns: &[String],
    peers: &Peers,
    progress: impl Fn(u64),
) -> Result<CLibrary, Error> {
    must_be_this_cpu(device)?;
    let (target, overloads) = (device.target, select(patterns)?);
    let library = Library::named(env::consts::ARCH)
        .ok_or_else(|| Error::Input(format!("there is no C library for {target}")))?;
    if let Some(path) = &peers.sleef {
        VectorLibrary::sleef(path, target).map_err(Error::Input)?;
    }
    let folder = tempfile::tempdir().map_err(toolchain::Error::io("write in", &env::temp_dir()))?;
    CMath::new(library)?.build(|| ())?.write(folder.path())?;

    let gcc = Tool::find("gcc", "CLFORGE_GCC", &["gcc".into()])?;
    let loops =
        Loops { gcc, library, target, folder: folder.path(), sleef: peers.sleef.as_deref() };
    let row = |&overload: &_| loops.measure(overload).inspect(|_| progress(overloads.len() as u64));
    let rows = overloads.iter().map(row).collect::<Result<Vec<_>, _>>()?;
    let speedups = ["float", "double"].into_iter().flat_map(|ty| {
        [
            speedup("SLEEF", ty, &rows, |row| Some(row.sleef?.ns / row.vector.ns)),
            speedup("libmvec", ty, &rows, |row| Some(row.libmvec?.ns / row.vector.ns)),
            speedup("libm", ty, &rows, |row| Some(row.libm?.ns / row.scalar.ns)),
        ]
    });
    Ok(CLibrary {
        format: "clforge-bench-c-library",
        version: 1,
        device: target.name,
        elements: ELEMENTS,
        repeats: ALTERNATIONS * REPEATS_PER_ALTERNATION,
        sleef: peers.sleef.clone(),
        speedups: speedups.flatten().collect(),
        rows,
    })
}

fn speedup(
    peer: &'static str,
    ty: &'static str,
    rows: &[CLibraryRow],
    ratio: fn(&CLibraryRow) -> Option<f64>,
) -> Option<CLibrarySpeedup> {
    let rows = rows.iter().filter(|row| row.r#type == ty);
    let ratios = Vec::from_iter(rows.filter_map(|row| Some((ratio(row)?, row.builtin))));
    let &(worst, worst_builtin) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
    let mean = geometric_mean(ratios.iter().map(|&(ratio, _)| ratio))?;
    Some(CLibrarySpeedup { peer, r#type: ty, builtins: ratios.len(), mean, worst, worst_builtin })
}

/// What `library_loops.c` is built with.
struct Loops<'a> {
    gcc: Tool,
    library: &'static Library,
    target: &'static Target,
    /// Has the C library, and receives the program.
    folder: &'a Path,
    sleef: Option<&'a Path>,
}

impl Loops<'_> {
    fn build(&self, function: &Function) -> Result<Tool, Error> {
        let (name, real, arity, bits) =
            (&function.name, function.real, function.inputs.len(), self.target.register_bits);
        let variant =
            self.library.variants_for(real).into_iter().rfind(|it| it.isa.bits == Some(bits));
        let variant = variant.ok_or_else(|| {
            Error::Input(format!("the C library has no variants for {}", self.target))
        })?;
        let (libmvec, sleef) = (
            variant.symbol(name, arity),
            VectorLibrary::sleef_symbol(self.target, &function.overload.name, real),
        );
        let (cpu, bytes) = (self.target.cpu, bits / 8);
        let hardware =
            self.target.stock_options().into_iter().filter(|option| option.starts_with("-march"));
        let width = cpu.starts_with("x86").then(|| format!("-mprefer-vector-width={bits}"));
        let options = format!(
            "-O3 -DREAL={real} -DARITY={arity} -DNAME={name} -DLIBMVEC={libmvec} -DSLEEF={sleef} -DREGISTER_BYTES={bytes} \
             -DELEMENTS={ELEMENTS} -DREPEATS={REPEATS_PER_ALTERNATION} -x c - -x none \
             -Wl,--no-as-needed -lm -ldl -o"
        );
        let [program, include, own] =
            ["loops", "include", "lib/libclforge_math.so"].map(|name| self.folder.join(name));
        let mut arguments = Vec::from_iter(
            hardware.chain(width).chain(options.split(' ').map(String::from)).map(PathBuf::from),
        );
        arguments.extend([program.clone(), "-I".into(), include]);
        for file in [own.as_path()].into_iter().chain(self.sleef) {
            let folder = file.parent().unwrap_or(file);
            arguments.extend(
                [file, Path::new("-Xlinker"), Path::new("-rpath"), Path::new("-Xlinker"), folder]
                    .map(PathBuf::from),
            );
        }
        // glibc has had libmvec on AArch64 only since 2.38.
        let libmvec =
            String::from_utf8_lossy(&self.gcc.run(["-print-file-name=libmvec.so.1"], b"")?.stdout)
                .trim()
                .to_owned();
        arguments.extend(Some(PathBuf::from(libmvec)).filter(|path| path.is_absolute()));
        self.gcc.run(arguments, LOOPS.as_bytes())?;
        let mut tool = self.gcc.clone();
        tool.path = program;
        Ok(tool)
    }

    fn measure(&self, overload: &'static Overload) -> Result<CLibraryRow, Error> {
        let function = Function::all().iter().find(|function| function.overload == overload);
        let function =
            function.ok_or_else(|| Error::Input(format!("the C library has no {overload}")))?;
        let (program, work) = (self.build(function)?, Work::new(overload)?);
        let (input, mut timings) = (work.columns.concat(), [Timing::NONE; 6]);
        for _ in 0..ALTERNATIONS {
            let output = program.run([""; 0], &input)?.stdout;
            for (timing, part) in timings.iter_mut().zip(output.chunks(output.len() / 6)) {
                let (ns, results) = part.split_at(size_of::<f64>());
                let time = Duration::from_secs_f64(bytemuck::pod_read_unaligned::<f64>(ns) / 1e9);
                timing.absorb(work.timing(time, ELEMENTS, results));
            }
        }
        let [vector, array, scalar, peers @ ..] = timings;
        let [sleef, libmvec, libm] = peers.map(|timing| (timing.ns > 0.0).then_some(timing));
        Ok(CLibraryRow {
            builtin: &overload.name,
            r#type: work.scalar.name(),
            vector,
            array,
            scalar,
            sleef,
            libmvec,
            libm,
        })
    }
}
