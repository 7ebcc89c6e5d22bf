//! From a kernel's source to a spir64 module, which is the same for every target.

use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use clforge_catalog::abi;
use clforge_toolchain::{self as toolchain, Clang, read_bytes, read_text};
use tempfile::TempDir;

use crate::features::{EXTENSIONS, FEATURES};
use crate::spir::Ir;
use crate::{Error, SpirModule, spirv};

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
    withheld: &'static [&'static str],
}

#[derive(Clone, Debug)]
enum Content {
    OpenClC(String),
    Ir(Ir),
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
        Self::of(path, Content::OpenClC(text.into()))
    }

    /// The text form of a spir64 module.
    pub fn from_ir(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self::of(path, Content::Ir(Ir::Text(text.into())))
    }

    /// A SPIR-V module, which Khronos's translator reads.
    pub fn from_spirv(path: impl Into<PathBuf>, bytes: &[u8]) -> Result<Self, Error> {
        let path = path.into();
        let bitcode = spirv::to_bitcode(&path, bytes)?;
        Ok(Self::of(path, Content::Ir(Ir::Bitcode(bitcode))))
    }

    fn of(path: impl Into<PathBuf>, content: Content) -> Self {
        Self { path: path.into(), content, withheld: &[] }
    }

    /// Hides some of the [extensions](EXTENSIONS) from it.
    #[must_use]
    pub fn without(self, extensions: &'static [&'static str]) -> Self {
        Self { withheld: extensions, ..self }
    }

    /// Reads bitcode from a `.bc` file, IR from a `.ll` file, SPIR-V from a `.spv` file, and OpenCL C from any other.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let content = match path.extension().and_then(|extension| extension.to_str()) {
            Some("bc") => Content::Ir(Ir::Bitcode(read_bytes(path)?)),
            Some("ll") => Content::Ir(Ir::Text(read_text(path)?)),
            Some("spv") => return Self::from_spirv(path, &read_bytes(path)?),
            _ => Content::OpenClC(read_text(path)?),
        };
        Ok(Self::of(path, content))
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
                return Ok(Spir { module: SpirModule::new(name, ir.clone()), log: String::new() });
            }
            Content::OpenClC(text) => text,
        };
        let mut enabled = [EXTENSIONS, FEATURES].concat();
        enabled.retain(|name| !self.withheld.contains(name));
        let enabled = enabled.join(",+");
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
            Ok(output) => {
                Ok(Spir { module: SpirModule::from_bitcode(name, output.stdout), log: output.log })
            }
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

/// Refuses all but OpenCL's options. They can come from a case file, so none may make clang write a file or load a
/// plug-in.
pub fn check_build_options(options: &[String]) -> Result<(), Error> {
    let mut options = options.iter();
    while let Some(option) = options.next() {
        let valid = match option.as_str() {
            "-D" | "-U" | "-I" => {
                options.next().is_some_and(|value| !value.starts_with(['-', '@']))
            }
            "-w" | "-g" | "-g0" | "-O0" | "-O1" | "-O2" | "-O3" => true,
            _ if option.starts_with("-W") => !option.contains(','),
            _ => ["-D", "-U", "-I", "-cl-"].iter().any(|prefix| option.starts_with(prefix)),
        };
        if !valid {
            return Err(Error::BuildOption(option.clone()));
        }
    }
    Ok(())
}
