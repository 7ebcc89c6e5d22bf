//! `clforge compile`.

use std::ffi::OsStr;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::{Args, ValueEnum};
use clforge_catalog::{Kernel, Target};
use clforge_compiler::{Emit, Inlining, Options, Source};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Worker};
use clforge_toolchain::write_atomically;
use serde_json::json;

use crate::output::{Output, refuse_to_overwrite};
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
    #[arg(short, long = "output", value_name = "OUT", required_unless_present = "print_after")]
    out: Option<PathBuf>,
    /// Prints the IR after this pass: to standard output, or with -o to standard error
    #[arg(long, value_name = "PASS")]
    print_after: Option<String>,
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
    let out = arguments.out.as_deref();
    let extension = out.and_then(Path::extension).map(OsStr::to_ascii_lowercase);
    let emit = match (arguments.emit, extension.as_deref().and_then(OsStr::to_str)) {
        (Some(Kind::Asm), _) | (None, Some("s")) => Emit::Assembly,
        (Some(Kind::LlvmIr), _) | (None, Some("ll")) => Emit::Ir,
        (Some(Kind::LlvmBc), _) | (None, Some("bc")) => Emit::Bitcode,
        _ => Emit::Object,
    };
    let options = Options { emit, inlining: arguments.inlining, ..Options::new(arguments.target) };
    let partial =
        arguments.print_after.as_ref().map(|pass| options.stopping_after(pass)).transpose()?;
    let source = Source::read(&arguments.file)?;
    out.map(|out| refuse_to_overwrite(&arguments.file, out)).transpose()?;
    let spir = source.to_spir(&arguments.build_options)?;
    let _ = io::stderr().write_all(spir.log.as_bytes());

    let module =
        if arguments.reproducible.get() { spir.module.reproducible() } else { spir.module };
    let (mut worker, library) = (Worker::new(DEFAULT_TIME_LIMIT), arguments.library.choice());
    if let Some(partial) = partial {
        let code = worker.compile(&module, &library, partial)?.code;
        let ir = String::from_utf8_lossy(&code);
        match out {
            Some(_) => _ = io::stderr().write_all(&code),
            None => output
                .print(&json!({ "pass": arguments.print_after, "ir": ir }), || ir.to_string())?,
        }
    }
    let Some(out) = out else { return Ok(Ending::Passed) };
    let artifact = worker.compile(&module, &library, options)?;
    if artifact.kernels.is_empty() {
        bail!("{} has no kernel", arguments.file.display());
    }
    let remarks = String::from_iter(artifact.kernels.iter().filter_map(Kernel::remark));
    let _ = io::stderr().write_all(remarks.as_bytes());
    if out == Path::new("-") {
        io::stdout().write_all(&artifact.code)?;
        return Ok(Ending::Passed);
    }
    write_atomically(out, &artifact.code)?;
    output.print(&artifact.kernels, String::new)?;
    Ok(Ending::Passed)
}
