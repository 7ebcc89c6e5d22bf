//! `clforge compile`.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use clforge_catalog::Target;
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Worker};
use clforge_toolchain::write_atomically;

use crate::output::{Output, spare_input};
use crate::{Ending, options};

#[derive(Clone, Copy, ValueEnum)]
enum Kind {
    /// An ELF object
    #[value(alias = "object")]
    Obj,
    /// Assembly
    Asm,
    /// LLVM IR as text
    #[value(alias = "ll", alias = "ir")]
    LlvmIr,
    /// LLVM bitcode
    #[value(alias = "bc")]
    LlvmBc,
}

#[derive(Args)]
pub struct Arguments {
    /// OpenCL C, or a spir64 module in a .bc or .ll file, or SPIR-V in a .spv file
    file: PathBuf,
    /// The target
    #[arg(long, value_name = "T", value_parser = options::target())]
    target: &'static Target,
    /// The file to write, or - for standard output
    #[arg(short, long = "output", value_name = "OUT")]
    out: PathBuf,
    /// What to write [default: as OUT's extension says (.s, .ll, .bc), else obj]
    #[arg(long, value_name = "KIND")]
    emit: Option<Kind>,
    /// With off, each builtin stays a call of its wrapper
    #[arg(long, value_name = "MODE", value_parser = options::inlining(), default_value = "on")]
    inlining: Inlining,
    #[command(flatten)]
    library: options::Library,
    #[command(flatten)]
    reproducible: options::Reproducible,
    /// OpenCL build options, such as -cl-std=CL3.0 or -DN=4
    #[arg(last = true, value_name = "BUILD_OPTIONS")]
    build_options: Vec<String>,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let emit = match (
        arguments.emit,
        arguments.out.extension().map(OsStr::to_ascii_lowercase).as_deref().and_then(OsStr::to_str),
    ) {
        (Some(Kind::Asm), _) | (None, Some("s")) => Emit::Assembly,
        (Some(Kind::LlvmIr), _) | (None, Some("ll")) => Emit::Ir,
        (Some(Kind::LlvmBc), _) | (None, Some("bc")) => Emit::Bitcode,
        _ => Emit::Object,
    };
    let source = Source::read(&arguments.file)?;
    spare_input(&arguments.file, &arguments.out)?;
    let spir = source.to_spir(&arguments.build_options)?;
    let _ = io::stderr().write_all(spir.log.as_bytes());

    let options = Options { emit, inlining: arguments.inlining, ..Options::new(arguments.target) };
    let artifact = Worker::new(DEFAULT_TIME_LIMIT).compile(
        &if arguments.reproducible.get() { spir.module.reproducible() } else { spir.module },
        &arguments.library.choice(),
        options,
    )?;
    if artifact.kernels.is_empty() {
        bail!("{} has no kernel", arguments.file.display());
    }
    if arguments.out == Path::new("-") {
        io::stdout().write_all(&artifact.code)?;
        return Ok(Ending::Passed);
    }
    write_atomically(&arguments.out, &artifact.code)?;
    output.print(&artifact.kernels, String::new)?;
    Ok(Ending::Passed)
}
