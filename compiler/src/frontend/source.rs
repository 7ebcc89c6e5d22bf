//! From a kernel's source to a spir64 module, which is the same for every target.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

use clforge_catalog::abi;
use clforge_toolchain::{
    self as toolchain, FrontEnd, Input, read_bytes, read_text, source_bytes, source_text,
};

use super::features::{self, EXTENSIONS};
use super::spir::Ir;
use super::{DEBUG, OPT_DISABLE, spirv, undeclared};
use crate::{CORRECTLY_ROUNDED_MATH, Error, SpirModule, check_build_options};

/// Clang's options for every kernel. Optimising waits until the library is linked. Mixed-up pointer types stay the
/// warning that they were before clang 22, as real kernels have them. The lines are for errors that come after
/// linking. Complex products and quotients are computed in place, as there is no C library to call.
const OPTIONS: &str = "--target=spir64 -x cl -cl-std=CL1.2 -O2 -Xclang -disable-llvm-passes -emit-llvm -c -o - \
    -D__OPENCL_VERSION__=310 -DCL_VERSION_3_1=310 -D__IMAGE_SUPPORT__=1 -Wno-error=incompatible-pointer-types \
    -Wno-unused-command-line-argument -fcomplex-arithmetic=improved \
    -gline-tables-only -fdebug-compilation-dir=.";

/// The folder in memory of the headers that declare the builtins beyond OpenCL C's.
const OWN_HEADERS: &str = "/clforge/include";

/// A program, as a user has it.
#[derive(Clone, Debug)]
pub struct Source {
    path: PathBuf,
    content: Content,
    extensions: Vec<&'static str>,
    headers: Vec<(PathBuf, Vec<u8>)>,
}

#[derive(Clone, Debug)]
enum Content {
    OpenClC(Vec<u8>),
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
        Self::of(path, Content::OpenClC(text.into().into_bytes()))
    }

    /// OpenCL C in any encoding. Without a byte-order mark, each byte of a literal stays as it is.
    pub fn from_bytes(path: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        Self::of(path, Content::OpenClC(source_bytes(bytes).into()))
    }

    /// The text form of a spir64 module.
    pub fn from_ir(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self::of(path, Content::Ir(Ir::Text(text.into())))
    }

    /// The bitcode of a spir64 module.
    pub fn from_bitcode(path: impl Into<PathBuf>, bitcode: Vec<u8>) -> Self {
        Self::of(path, Content::Ir(Ir::Bitcode(bitcode)))
    }

    /// A SPIR-V module.
    pub fn from_spirv(path: impl Into<PathBuf>, bytes: &[u8]) -> Result<Self, Error> {
        let path = path.into();
        let bitcode = spirv::to_bitcode(&path, bytes)?;
        Ok(Self::of(path, Content::Ir(Ir::Bitcode(bitcode))))
    }

    fn of(path: impl Into<PathBuf>, content: Content) -> Self {
        Self { path: path.into(), content, extensions: EXTENSIONS.into(), headers: Vec::new() }
    }

    /// Compiles it for a device that lists these extensions, in place of [all that the library has](EXTENSIONS).
    #[must_use]
    pub fn with_extensions(self, extensions: impl IntoIterator<Item = &'static str>) -> Self {
        Self { extensions: extensions.into_iter().collect(), ..self }
    }

    /// Adds a header that is in memory, which is found before any file. Of two with one name, the first counts.
    #[must_use]
    pub fn with_header(mut self, name: impl Into<PathBuf>, bytes: &[u8]) -> Self {
        self.headers.push((name.into(), source_bytes(bytes).into()));
        self
    }

    /// Reads bitcode from a `.bc` file, IR from a `.ll` file, SPIR-V from a `.spv` file, and OpenCL C from any other.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let ir = match path.extension().map(OsStr::to_ascii_lowercase) {
            Some(end) if end == "bc" => Ir::Bitcode(read_bytes(path)?),
            Some(end) if end == "ll" => Ir::Text(read_text(path)?),
            Some(end) if end == "spv" => return Self::from_spirv(path, &read_bytes(path)?),
            _ => return Ok(Self::from_bytes(path, &read_bytes(path)?)),
        };
        Ok(Self::of(path, Content::Ir(ir)))
    }

    /// If it is OpenCL C: its text, and the folder that its includes are looked for in.
    pub fn opencl_c(&self) -> Option<(String, PathBuf)> {
        let Content::OpenClC(bytes) = &self.content else { return None };
        Some((source_text(bytes), self.folder()))
    }

    /// What messages call it.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    fn folder(&self) -> PathBuf {
        Path::new(".").join(self.path.parent().unwrap_or(Path::new("")))
    }

    /// Runs clang, with OpenCL's build options. They have no effect on a module that is already IR.
    pub fn to_spir(&self, build_options: &[String]) -> Result<Spir, Error> {
        self.to_spir_with(build_options)
    }

    /// Runs clang as [`Self::to_spir`] does, with options that need not be UTF-8.
    pub fn to_spir_with(&self, build_options: &[impl AsRef<OsStr>]) -> Result<Spir, Error> {
        check_build_options(build_options)?;
        let mut spir = self.compile(build_options)?;
        let mut options = build_options.iter().map(AsRef::as_ref);
        spir.module.is_correctly_rounded = options.any(|it| it == CORRECTLY_ROUNDED_MATH);
        Ok(spir)
    }

    fn compile(&self, build_options: &[impl AsRef<OsStr>]) -> Result<Spir, Error> {
        let name = self.name();
        let text = match &self.content {
            Content::Ir(ir) => {
                return Ok(Spir { module: SpirModule::new(name, ir.clone()), log: String::new() });
            }
            Content::OpenClC(text) => text,
        };
        let quoted: String = name.bytes().map(|byte| format!("\\{byte:03o}")).collect();
        // On a last line with no end, clang finds each column by a search from the line's start.
        let end = if text.ends_with(b"\n") { "" } else { "\n" };
        let text = [format!("#line 1 \"{quoted}\"\n").as_bytes(), text, end.as_bytes()].concat();
        let embedded = self.headers.iter().map(|(name, text)| (name.clone(), &text[..]));
        let own = abi::KERNEL_HEADERS
            .map(|(name, text)| (Path::new(OWN_HEADERS).join(name), text.as_bytes()));
        let mut input = Input {
            text: &text,
            folder: self.folder(),
            files: embedded.chain(own).collect(),
            extensions: &self.extensions,
        };
        let (front_end, mut options) = (FrontEnd::find()?, self.clang_options(build_options));
        let mut outcome = front_end.compile(options.clone(), &input);
        // Clang stops after some errors, so the need for a second header may show only with the first.
        let mut included = Vec::new();
        while let Err(toolchain::Error::Failed { log, .. }) = &outcome
            && let Some(header) =
                undeclared::headers_for(log).into_iter().find(|it| !included.contains(it))
        {
            let path = Path::new(OWN_HEADERS).join(header);
            if header == undeclared::HEADER_NAME {
                input.files.push((path.clone(), undeclared::header().as_bytes()));
            }
            included.push(header);
            options.extend(["-include".into(), path.into()]);
            outcome = front_end.compile(options.clone(), &input);
        }
        match outcome {
            Ok(output) => {
                Ok(Spir { module: SpirModule::from_bitcode(name, output.stdout), log: output.log })
            }
            Err(toolchain::Error::Failed { log, .. }) => Err(Error::Source { name, log }),
            Err(error) => Err(error.into()),
        }
    }

    /// Clang's whole command line. An include is looked for in the headers in memory, the folders of `-I`, the
    /// source's folder, the working folder, and last among clforge's and clang's own. One in quotes is first looked
    /// for beside the file that has it, and then in the source's folder.
    fn clang_options(&self, build_options: &[impl AsRef<OsStr>]) -> Vec<OsString> {
        let mut options: Vec<OsString> = OPTIONS.split(' ').map(Into::into).collect();
        options.extend(features::clang_options(&self.extensions).map(Into::into));
        options.extend(["-isystem", OWN_HEADERS, "-I", FrontEnd::MEMORY_FOLDER].map(Into::into));
        options.extend(["-iquote".into(), self.folder().into()]);
        let build_options = build_options
            .iter()
            .map(AsRef::as_ref)
            // This promises that sub-groups need not progress apart. Clang does not know it.
            .filter(|&option| option != "-cl-no-subgroup-ifp")
            .filter(|&option| option != CORRECTLY_ROUNDED_MATH)
            // This permits what clang does anyway. It warns of it from OpenCL C 1.1 on, which fails under -Werror.
            .filter(|&option| option != "-cl-strict-aliasing")
            // At -O0 clang would mark every function as not to be inlined or optimised.
            .map(|option| if option == "-O0" { "-cl-opt-disable".as_ref() } else { option });
        if build_options.clone().any(|option| option == "-cl-opt-disable") {
            options.extend(
                ["-Xclang", "-default-function-attr", "-Xclang", OPT_DISABLE].map(Into::into),
            );
        }
        if build_options
            .clone()
            .filter(|&option| option == "-g" || option == "-g0")
            .last()
            .is_some_and(|option| option == "-g")
        {
            options.extend(["-Xclang", "-default-function-attr", "-Xclang", DEBUG].map(Into::into));
        }
        // The names of private variables are for the messages of a traced run.
        let keeps_names = build_options.clone().any(|option| option == "-cl-kernel-arg-info");
        options.extend(keeps_names.then(|| "-fno-discard-value-names".into()));
        // OpenCL C 3.1 only makes core of some extensions, so to clang it is 3.0 with another number.
        let mut versions =
            build_options.clone().filter(|it| it.as_encoded_bytes().starts_with(b"-cl-std="));
        if versions.next_back().is_some_and(|version| version == "-cl-std=CL3.1") {
            let number = [
                "-Wno-builtin-macro-redefined",
                "-U__OPENCL_C_VERSION__",
                "-D__OPENCL_C_VERSION__=310",
            ];
            options.extend(number.map(Into::into));
        }
        options.extend(
            build_options
                .map(|it| if it == "-cl-std=CL3.1" { "-cl-std=CL3.0".into() } else { it.into() }),
        );
        options.extend(["-I".into(), self.folder().into(), "-I.".into()]);
        options
    }
}
