//! Compiles a kernel as a user of the shipped files would: with the commands `clang` and `llvm-link`.
//!
//! They run the front end, link the library, optimise, and generate the code. Between the last two steps clforge adds the
//! functions through which its runtime launches the kernels. docs/linking.md has the same commands.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::LazyLock;
use std::{env, fs};

use clforge_catalog::{Artifact, Catalog, Driver, Mangling, Overload, Target};
use clforge_ir::{Module, is_defined, name};
use clforge_toolchain::{self as toolchain, Clang, Tool};
use regex::{Captures, Regex};
use tempfile::TempDir;

use crate::library::Names;
use crate::passes::undefined;
use crate::pipeline::Compilation;
use crate::{Build, Distribution, Error, Interface, Library, Model, Options, SpirModule, backend};

const OPENCL: &str = "-x cl -Xclang -cl-ext=+all -O2 -w -fPIC -emit-llvm -o - -";

/// What `examples/cpu.sed` deletes from clang's IR. That file gives the reasons.
const REMOVED_ON_A_CPU: [&str; 3] =
    [" spir_kernel", r#" "no-nans-fp-math"="true""#, r#" "no-infs-fp-math"="true""#];

/// Compiles a program for `options.target`. With a `model`, the code that the tools have optimised then runs on the CPU
/// `options.isa`.
pub(crate) fn compile(
    spir: &SpirModule,
    library: &Library,
    options: &Options,
    model: Option<&Model>,
) -> Result<Artifact, Error> {
    let (target, backend) = (options.target, backend::of(options.target));
    let stock =
        backend.as_stock().ok_or_else(|| lacks(target, "clang cannot compile a kernel for it"))?;
    if model.is_none() && options.isa != target {
        return Err(lacks(target, "this machine cannot run what stock tools generate for it"));
    }
    let context = clforge_ir::context();
    let mut text = String::from_utf8_lossy(&optimized(spir, library, target)?).into_owned();
    if !target.is_gpu() {
        text = REMOVED_ON_A_CPU.iter().fold(text, |text, removed| text.replace(removed, ""));
    }
    let module = clforge_ir::parse_text(&context, text.as_bytes())?;
    let mut c =
        Compilation::new(module, spir.name().into(), library, Options { isa: target, ..*options })?;
    c.kernels = Interface::all(spir)?.into_iter().map(|interface| interface.kernel).collect();
    library.import_libm(&c.module, target)?;
    if target.is_gpu() {
        // A GPU's kernels are complete as they are, so the code generator must take them so too.
        undefined::check(&c.module, target)?;
        generate(&c.module, target)?;
    }
    stock.add_launches(&mut c, model.is_some())?;
    if !target.is_gpu() {
        undefined::check(&c.module, target)?;
    }
    clforge_ir::verify(&c.module)?;
    match model {
        Some(model) => {
            let host = Options { emit: options.emit, ..Options::new(options.isa) };
            backend::gpu::model::compile(c, model, host)
        }
        None => Ok(Artifact { code: generate(&c.module, target)?, kernels: c.kernels }),
    }
}

fn lacks(target: &Target, reason: &str) -> Error {
    Error::Lacks { target: target.name, what: "stock inlining".into(), reason: reason.into() }
}

/// Runs clang for a target, with the user's options last. A failure is the library's or the program's, and not the set-up's.
fn clang(target: &Target, options: &str, more: &[String], input: &[u8]) -> Result<Vec<u8>, Error> {
    let users = env::var("CLFORGE_STOCK_OPTIONS").unwrap_or_default();
    let own = options.split(' ').chain(users.split_whitespace()).map(String::from);
    let all = target.stock_options().into_iter().chain(["-fno-crash-diagnostics".into()]);
    outcome(Clang::find()?.run(all.chain(more.iter().cloned()).chain(own), input))
}

fn outcome(run: Result<toolchain::Output, toolchain::Error>) -> Result<Vec<u8>, Error> {
    match run {
        Err(toolchain::Error::Failed { tool, log }) => {
            let cause = log.lines().find(|line| line.contains("error")).unwrap_or("it crashed");
            Err(Error::Unsupported(format!("stock {tool} fails: {cause}")))
        }
        run => Ok(run?.stdout),
    }
}

/// Runs the code generator alone. With a section for each variable, the guard for `local` variables does not object.
fn generate(module: &Module, target: &Target) -> Result<Vec<u8>, Error> {
    let form = if target.capabilities.driver == Some(Driver::Cuda) { "-S" } else { "-c" };
    let options = "-x ir -O2 -Xclang -disable-llvm-passes -w -fPIC -fdata-sections -o - -";
    clang(target, options, &[form.into()], &clforge_ir::bitcode(module))
}

/// Bitcode files for the tools to read.
struct Files(TempDir, Vec<PathBuf>);

impl Files {
    fn of(contents: &[&[u8]]) -> Result<Self, Error> {
        let folder =
            tempfile::tempdir().map_err(toolchain::Error::io("write in", &env::temp_dir()))?;
        let write = |(index, bytes): (usize, &&[u8])| {
            let path = folder.path().join(format!("library{index}.bc"));
            fs::write(&path, bytes).map_err(toolchain::Error::io("write", &path)).map(|()| path)
        };
        let paths = contents.iter().enumerate().map(write).collect::<Result<_, _>>()?;
        Ok(Self(folder, paths))
    }
}

/// The text of the IR that the tools make of the program and the library.
fn optimized(
    spir: &SpirModule,
    library: &Library,
    target: &'static Target,
) -> Result<Vec<u8>, Error> {
    let context = clforge_ir::context();
    let module = spir.parse(&context)?;
    let declared = module.get_functions().filter(|&function| !is_defined(function)).map(name);
    let called = Vec::from_iter(declared.filter_map(|symbol| Catalog::get().by_spir_name(&symbol)));
    let build = Build { lower: !matches!(library, Library::Portable), ..Build::new(target)? };
    let (names, theirs, supplied) = match library {
        Library::File(file) => {
            let (theirs, supplied): (Vec<_>, _) =
                called.iter().partition(|it| file.has_for_stock(it));
            (file.names, Some(file.as_shipped(&theirs, &build)?), supplied)
        }
        // With clforge's own library, only a test kernel keeps its source.
        _ if spir.source().is_none() => (Names::Spir, None, called),
        Library::Own | Library::Portable => (Names::Native, None, called),
    };
    // clforge's part comes first, so that a kernel finds its inputs by work-item functions that fit the runtime.
    let ours = Distribution::part_for_stock(&build, &supplied, names == Names::Spir)?;
    let files = Files::of(&Vec::from_iter([&ours[..]].into_iter().chain(theirs.as_deref())))?;
    if names == Names::Spir {
        return through_spir(&module, &files, target);
    }
    if spir.is_correctly_rounded {
        return Err(lacks(
            target,
            "stock clang lacks -cl-correctly-rounded-math: include clforge_cr.h, and call cr_sin and its kin",
        ));
    }
    let source =
        spir.source().ok_or_else(|| lacks(target, "the program has no OpenCL C to compile"))?;
    from_source(source, names, &HashSet::from_iter(supplied), &files, target)
}

/// Links a spir64 module with `llvm-link`, and has clang optimise the result for the target.
fn through_spir(module: &Module, files: &Files, target: &Target) -> Result<Vec<u8>, Error> {
    if !target.capabilities.stock_clang.is_some_and(|clang| clang.takes_spir) {
        return Err(lacks(
            target,
            "LLVM's back end for it rejects SPIR's calling conventions: link opencl.bc",
        ));
    }
    let is_opaque = |ty: &clforge_ir::Type| ty.extension_name().is_some();
    let signatures = module.get_functions().map(clforge_ir::signature);
    if signatures.flat_map(|ty| ty.parameters()).any(|ty| is_opaque(&ty)) {
        return Err(lacks(
            target,
            "no back end takes SPIR's types for images and events: link opencl.bc",
        ));
    }
    let program = files.0.path().join("program.bc");
    fs::write(&program, clforge_ir::bitcode(module))
        .map_err(toolchain::Error::io("write", &program))?;
    let options = ["--only-needed", "--suppress-warnings", "-o", "-"].map(PathBuf::from);
    let arguments = options.iter().chain([&program]).chain(&files.1);
    let linked = outcome(Tool::llvm("llvm-link", "CLFORGE_LLVM_LINK")?.run(arguments, b""))?;
    clang(target, "-x ir -O2 -w -fPIC -emit-llvm -S -o - -", &[], &linked)
}

/// Compiles OpenCL C for the target's own triple, with `-mlink-builtin-bitcode`. The source calls the builtins that are
/// under test by their SPIR symbols, in place of which it gets the library's.
fn from_source(
    (source, build_options): &(String, Vec<String>),
    names: Names,
    supplied: &HashSet<&Overload>,
    files: &Files,
    target: &Target,
) -> Result<Vec<u8>, Error> {
    static LABEL: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#"__asm__\("(\w+)"\)"#).expect("the pattern is valid"));
    let relabel = |found: &Captures| {
        let symbol = Catalog::get().by_spir_name(&found[1]).and_then(|overload| match names {
            Names::Prefixed if !supplied.contains(overload) => {
                Some(overload.symbol(Mangling::Target))
            }
            Names::Vendor if !supplied.contains(overload) => {
                target.capabilities.device_math?.symbol(overload)
            }
            _ => Some(overload.spelled(&target.native_spelling())),
        });
        format!("__asm__(\"{}\")", symbol.as_deref().unwrap_or(&found[1]))
    };
    let link = |path: &PathBuf| {
        ["-Xclang", "-mlink-builtin-bitcode", "-Xclang", &path.display().to_string()]
            .map(String::from)
    };
    let options = files.1.iter().flat_map(link).chain(build_options.iter().cloned());
    let options = Vec::from_iter(options.chain(["-S".into()]));
    clang(target, OPENCL, &options, LABEL.replace_all(source, relabel).as_bytes())
}
