//! `clforge wrap`: generates SPIR wrappers, either linked with a library or on their own.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use clforge_catalog::{Overload, Space, Target, Type};
use clforge_compiler::{Naming, WRAPPERS_SOURCE};
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Worker};
use clforge_toolchain::write_atomically;
use serde_json::json;

use crate::Ending;
use crate::output::{Output, refuse_to_overwrite};

#[derive(Clone, Copy, ValueEnum)]
enum Style {
    /// CLglobal, CLlocal and so on, as clang mangles them for a CPU
    Named,
    /// AS1 to AS4, as in SPIR, or a GPU's own numbers
    Numbered,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "snake_case")]
enum Machine {
    CpuX86,
    CpuArm,
    Cuda,
}

#[derive(Args)]
#[command(
    override_usage = "clforge wrap LIB -o OUT [OPTIONS]\n       clforge wrap [-t MACHINE] [-r BITS] [-g] [--fp16] [-q] OUT"
)]
pub struct Arguments {
    /// With -o, a bitcode library with a target's own ABI. Without -o, the file to write only the wrappers to
    #[arg(value_name = "LIB|OUT")]
    file: PathBuf,
    /// The file to write the library and its wrappers to: text if it ends in .ll, and otherwise bitcode
    #[arg(short, long = "output", value_name = "OUT", conflicts_with = "Alone")]
    out: Option<PathBuf>,
    /// The prefix of the name of each builtin in the library
    #[arg(long, default_value = "_cl_", value_parser = NonEmptyStringValueParser::new().try_map(identifier))]
    prefix: String,
    /// How the library's names mangle address spaces [default: named for a CPU, and numbered for a GPU]
    #[arg(long, value_name = "STYLE")]
    spaces: Option<Style>,
    #[command(flatten, next_help_heading = "Wrappers alone")]
    alone: Alone,
}

/// The options of PoCL's `generate_spir_wrapper.py`.
#[derive(Args)]
struct Alone {
    /// The kind of machine whose ABI the library has
    #[arg(short = 't', long = "target", value_name = "MACHINE", default_value = "cpu_x86")]
    machine: Machine,
    /// The width of a CPU's vector registers
    #[arg(short, long, value_name = "BITS", default_value = "128",
        value_parser = PossibleValuesParser::new(["128", "256", "512"]).try_map(|bits| bits.parse::<u32>()))]
    register_size: u32,
    /// Also wrap the overloads that take a generic pointer
    #[arg(short, long)]
    generic_as: bool,
    /// Also wrap the overloads of cl_khr_fp16
    #[arg(long)]
    fp16: bool,
    /// No effect: pointers are always opaque
    #[arg(short = 'q', long)]
    opaque_pointers: bool,
}

fn identifier(prefix: String) -> Result<String, &'static str> {
    let valid = prefix.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    valid.then_some(prefix).ok_or("a prefix has only letters, digits and underscores")
}

pub fn run(
    Arguments { file, out, prefix, spaces, alone }: Arguments,
    output: Output,
) -> Result<Ending> {
    let numbered = spaces.map(|style| matches!(style, Style::Numbered));
    let spelling = Naming { prefix, numbered };
    let (bytes, wrappers) = match &out {
        Some(out) => with_library(&file, out, spelling)?,
        None => alone.write(&file, spelling)?,
    };
    let out = out.unwrap_or(file);
    if out == Path::new("-") {
        io::stdout().write_all(&bytes)?;
        return Ok(Ending::Passed);
    }
    write_atomically(&out, &bytes)?;
    output.print(&json!({ "wrappers": wrappers }), || {
        format!("wrote {} with {wrappers} wrappers", out.display())
    })?;
    Ok(Ending::Passed)
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

fn with_library(library: &Path, out: &Path, spelling: Naming) -> Result<(Vec<u8>, usize)> {
    refuse_to_overwrite(library, out)?;
    Ok(Worker::new(DEFAULT_TIME_LIMIT).wrap(library, spelling, has_extension(out, "ll"))?)
}

impl Alone {
    /// Generates the wrappers as text for `out`. An existing file is accepted only if it is empty or holds wrappers, as
    /// any other may be a library whose `-o` was forgotten.
    fn write(&self, out: &Path, spelling: Naming) -> Result<(Vec<u8>, usize)> {
        ensure!(
            !has_extension(out, "bc"),
            "wrappers alone are text: to wrap the bitcode {}, give -o OUT",
            out.display()
        );
        if out.is_file() {
            let old = clforge_compiler::read_text(out)?;
            let is_from = |maker: &&str| {
                old.lines().take(5).any(|line| line == format!("source_filename = \"{maker}\""))
            };
            ensure!(
                old.is_empty() || [WRAPPERS_SOURCE, "generate_spir_wrapper.py"].iter().any(is_from),
                "{} holds something other than wrappers, and will not be overwritten: to wrap it, give -o OUT",
                out.display()
            );
        }

        let of_family = |baseline| {
            Target::all().iter().find(|target| {
                target.baseline().name == baseline && target.register_bits == self.register_size
            })
        };
        let target = match self.machine {
            Machine::CpuX86 => of_family("x86-128"),
            Machine::CpuArm => of_family("aarch64"),
            Machine::Cuda => None,
        };
        let triple = target.map_or("nvptx64-nvidia-cuda", |target| target.triple);
        let spelling = spelling.for_triple(triple);
        let choice = format!("--target={triple}");
        let options =
            [&[choice.as_str()][..], target.map_or(&[], |target| target.clang_options)].concat();

        let overloads: Vec<_> =
            clforge_compiler::wrappable().filter(|overload| self.wants(overload)).collect();
        Ok((clforge_compiler::wrap_declarations(&options, &overloads, &spelling)?, overloads.len()))
    }

    fn wants(&self, overload: &Overload) -> bool {
        let is_generic =
            |ty: &Type| matches!(ty, Type::Pointer(pointer) if pointer.space == Space::Generic);
        (self.generic_as || !overload.parameters.iter().any(is_generic))
            && (self.fp16 || !overload.extensions().contains(&"cl_khr_fp16"))
    }
}
