//! From a kernel's source to a spir64 module, which is the same for every target.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clforge_catalog::abi;
use clforge_toolchain::{self as toolchain, Clang, read_bytes, read_text};
use inkwell::context::Context;
use inkwell::module::Module;
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use crate::features::{EXTENSIONS, FEATURES};
use crate::{Error, spirv};

/// Optimising waits until the library is linked. Mixed-up pointer types stay the warning that they
/// were before clang 22, as real kernels have them. The lines are for errors that come after linking.
const OPTIONS: &str = "--target=spir64 -x cl -cl-std=CL1.2 -O2 -Xclang -disable-llvm-passes -emit-llvm -c -o - \
    -D__OPENCL_VERSION__=300 -D__IMAGE_SUPPORT__=1 -Wno-error=incompatible-pointer-types \
    -Wno-unused-command-line-argument -gline-tables-only -fdebug-compilation-dir=.";

/// A program, as a user has it.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    OpenClC(String),
    Ir(Ir),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Ir {
    Text(String),
    Bitcode(Vec<u8>),
}

/// A spir64 module that LLVM has yet to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpirModule {
    name: String,
    ir: Ir,
    #[serde(default)]
    pub(crate) is_reproducible: bool,
}

/// What the front end gives.
pub struct Spir {
    /// The module.
    pub module: SpirModule,
    /// Clang's warnings.
    pub log: String,
}

impl Source {
    /// OpenCL C text. Messages call it `path`, and its includes are looked for beside that.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), content: Content::OpenClC(text.into()) }
    }

    /// The text form of a spir64 module.
    pub fn from_ir(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self { path: path.into(), content: Content::Ir(Ir::Text(text.into())) }
    }

    /// Reads bitcode from a `.bc` file, IR from a `.ll` file, SPIR-V from a `.spv` file, and OpenCL C from any other.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let content = match path.extension().and_then(|extension| extension.to_str()) {
            Some("bc") => Content::Ir(Ir::Bitcode(read_bytes(path)?)),
            Some("ll") => Content::Ir(Ir::Text(read_text(path)?)),
            Some("spv") => Content::Ir(Ir::Bitcode(spirv::to_bitcode(path)?)),
            _ => Content::OpenClC(read_text(path)?),
        };
        Ok(Self { path: path.into(), content })
    }

    /// If it is OpenCL C: its text, and the folder that its includes are looked for in.
    pub fn opencl_c(&self) -> Option<(&str, PathBuf)> {
        let Content::OpenClC(text) = &self.content else { return None };
        Some((text, self.folder()))
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(self.path.parent().unwrap_or(Path::new("")))
    }

    /// Runs clang, with OpenCL's build options. They have no effect on a module that is already IR.
    pub fn to_spir(&self, build_options: &[String]) -> Result<Spir, Error> {
        check_build_options(build_options)?;
        let name = self.path.display().to_string();
        let text = match &self.content {
            Content::Ir(ir) => {
                return Ok(Spir {
                    module: SpirModule { name, ir: ir.clone(), is_reproducible: false },
                    log: String::new(),
                });
            }
            Content::OpenClC(text) => text,
        };
        let enabled = [EXTENSIONS, FEATURES].concat().join(",+");
        let mut options: Vec<OsString> = OPTIONS.split(' ').map(Into::into).collect();
        options.extend([
            "-Xclang".into(),
            format!("-cl-ext=-all,+{enabled}").into(),
            "-iquote".into(),
        ]);
        options.push(self.folder().into());
        let headers = own_headers()?;
        options.extend(["-isystem".into(), headers.path().into()]);
        // At -O0 clang would leave out the body of a function that is only `inline`.
        let build_options = build_options
            .iter()
            // This promises that sub-groups need not progress apart. Clang does not know it.
            .filter(|&option| option != "-cl-no-subgroup-ifp")
            .map(|option| if option == "-O0" { "-cl-opt-disable" } else { option });
        options.extend(build_options.chain(["-"]).map(Into::into));

        let quoted: String = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
        let input = format!("#line 1 \"{quoted}\"\n{text}");
        match Clang::find()?.run(options, input.as_bytes()) {
            Ok(output) => Ok(Spir {
                module: SpirModule { name, ir: Ir::Bitcode(output.stdout), is_reproducible: false },
                log: output.log,
            }),
            Err(toolchain::Error::Failed { log, .. }) => Err(Error::Source { name, log }),
            Err(error) => Err(error.into()),
        }
    }
}

/// A folder with the headers that declare the builtins beyond OpenCL C's.
fn own_headers() -> Result<TempDir, toolchain::Error> {
    let folder = tempfile::tempdir()
        .map_err(toolchain::Error::io("create a folder in", &env::temp_dir()))?;
    for (name, text) in abi::KERNEL_HEADERS {
        let path = folder.path().join(name);
        fs::write(&path, text).map_err(toolchain::Error::io("write", &path))?;
    }
    Ok(folder)
}

/// Options can come from a case file, so none may make clang write a file or load a plug-in.
fn check_build_options(options: &[String]) -> Result<(), Error> {
    let mut options = options.iter();
    while let Some(option) = options.next() {
        let valid = match option.as_str() {
            "-D" | "-U" | "-I" => {
                options.next().is_some_and(|value| !value.starts_with(['-', '@']))
            }
            "-w" | "-g" | "-O0" | "-O1" | "-O2" | "-O3" => true,
            _ if option.starts_with("-W") => !option.contains(','),
            _ => ["-D", "-U", "-I", "-cl-"].iter().any(|prefix| option.starts_with(prefix)),
        };
        if !valid {
            return Err(Error::BuildOption(option.clone()));
        }
    }
    Ok(())
}

impl SpirModule {
    /// What messages call the module.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Asks for code that gives the same bits on every target. docs/diff.md says what that changes.
    #[must_use]
    pub fn reproducible(self) -> Self {
        Self { is_reproducible: true, ..self }
    }

    /// One of the same name with other contents.
    pub(crate) fn with_contents(&self, module: &Module) -> Self {
        Self { name: self.name.clone(), ir: Ir::Bitcode(clforge_ir::bitcode(module)), ..*self }
    }

    pub(crate) fn parse<'c>(&self, context: &'c Context) -> Result<Module<'c>, Error> {
        let module = self.parse_with_lines(context)?;
        module.strip_debug_info();
        Ok(module)
    }

    /// The same, with whatever debug information it has.
    pub(crate) fn parse_with_lines<'c>(&self, context: &'c Context) -> Result<Module<'c>, Error> {
        let (form, module) = match &self.ir {
            Ir::Text(text) => ("IR", clforge_ir::parse_text(context, text.as_bytes())),
            Ir::Bitcode(bytes) => ("bitcode", clforge_ir::parse_bitcode(context, bytes)),
        };
        let module = module.and_then(|module| clforge_ir::verify(&module).map(|()| module));
        let module =
            module.map_err(|cause| Error::Unreadable { name: self.name.clone(), form, cause })?;
        let triple = module.get_triple().as_str().to_string_lossy().into_owned();
        if !triple.starts_with("spir64") {
            return Err(Error::NotSpir { name: self.name.clone(), triple });
        }
        Ok(module)
    }
}
