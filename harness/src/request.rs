//! Builds a user's program for any device, with either clforge's compiler or a platform's own.

use std::borrow::Cow;
use std::cell::OnceCell;

use clforge_compiler::{Inlining, Source, SpirModule};
use clforge_runtime::{Code, Device, SourceCode};

use crate::error::Error;
use crate::worker::{BuiltProgram, Compiler, LibraryChoice, Worker};

/// The version of OpenCL C that a platform is asked for, unless the options name one.
#[derive(Clone, Copy)]
pub enum PlatformVersion {
    /// Its latest, as it may lack OpenCL C 2.0.
    Latest,
    /// The request's own.
    Same,
    /// None, as in a program that gives no `-cl-std`. Some platforms treat `-cl-std=CL1.2` otherwise.
    Default,
}

/// The source of a program and its build options.
pub struct BuildRequest {
    /// OpenCL C, or IR for spir64.
    pub source: Source,
    /// The version of OpenCL C, times ten. A `-cl-std` among the options overrides it.
    pub version: u64,
    /// The version on a platform that compiles the program itself.
    pub on_platform: PlatformVersion,
    /// The build options, one command-line word each.
    pub options: Vec<String>,
    /// Whether to compile as `--reproducible` does.
    pub is_reproducible: bool,
    spir: OnceCell<SpirModule>,
}

impl BuildRequest {
    /// A request for OpenCL C 2.0, or on a platform for its latest version.
    pub fn new(source: Source, options: Vec<String>) -> Self {
        Self {
            source,
            version: 20,
            on_platform: PlatformVersion::Latest,
            options,
            is_reproducible: false,
            spir: OnceCell::new(),
        }
    }

    /// A request for other source, which inherits the `-cl-*` options that affect arithmetic.
    pub fn like(&self, source: Source) -> Self {
        let options = self
            .options
            .iter()
            .filter(|option| option.starts_with("-cl-") && !option.starts_with("-cl-std"));
        Self {
            is_reproducible: self.is_reproducible,
            ..Self::new(source, options.cloned().collect())
        }
    }

    /// A request for this program with floating-point contraction off, and with only the options that `keeps` accepts.
    /// Source that is IR is left unchanged.
    pub fn uncontracted(&self, keeps: impl Fn(&str) -> bool) -> Self {
        let source = self.source.opencl_c().map_or_else(
            || self.source.clone(),
            |(text, folder)| {
                let text = format!("#pragma OPENCL FP_CONTRACT OFF\n#line 1\n{text}");
                Source::new(folder.join("uncontracted.cl"), text)
            },
        );
        let options = self.options.iter().filter(|option| keeps(option)).cloned().collect();
        Self { source, options, spir: OnceCell::new(), ..*self }
    }

    fn standard(&self) -> String {
        format!("-cl-std=CL{}.{}", self.version / 10, self.version % 10)
    }

    /// The program as a spir64 module. The front end runs only the first time.
    pub fn spir(&self) -> Result<&SpirModule, Error> {
        if let Some(spir) = self.spir.get() {
            return Ok(spir);
        }
        let options =
            [&[self.standard(), "-cl-kernel-arg-info".into()], &self.options[..]].concat();
        let spir = self.source.to_spir(&options)?.module;
        Ok(self.spir.get_or_init(|| if self.is_reproducible { spir.reproducible() } else { spir }))
    }

    /// Compiles the program for a device, or has the device's platform compile it.
    pub fn build(
        &self,
        worker: &mut Worker,
        device: Device,
        library: &LibraryChoice,
        inlining: Inlining,
    ) -> Result<BuiltProgram, Error> {
        if !device.has_own_builtins() {
            let mut spir = Cow::Borrowed(self.spir()?);
            // Only clang's own front end makes the calls that a file such as `opencl.bc` defines.
            let needs_source = inlining == Inlining::Stock && !library.files().is_empty();
            if let Some((text, folder)) = self.source.opencl_c().filter(|_| needs_source) {
                let own = [self.standard(), format!("-I{}", folder.display())];
                let options = [&own[..], &self.options].concat();
                spir = Cow::Owned(spir.into_owned().with_source(text.to_string(), options));
            }
            return Ok(worker.build(&spir, library, device, inlining)?);
        }
        let refusal = |cause| Error::Input(format!("{} {cause}", device.name()));
        if self.is_reproducible {
            return Err(refusal("has its own compiler, which --reproducible cannot bind"));
        }
        let (text, folder) =
            self.source.opencl_c().ok_or_else(|| refusal("takes only OpenCL C"))?;
        // The kernels' interfaces come from clforge's front end, even though the platform compiles the program.
        let kernels =
            worker.interfaces(self.spir()?)?.into_iter().map(|each| each.kernel).collect();
        let standard = match self.on_platform {
            PlatformVersion::Latest => None,
            PlatformVersion::Same => Some(self.standard()),
            PlatformVersion::Default => Some(SourceCode::DEFAULT_VERSION.into()),
        };
        let words = standard
            .into_iter()
            .chain(self.options.iter().cloned())
            .chain(["-I".into(), folder.display().to_string()]);
        let quoted =
            words.map(|word| if word.contains(' ') { format!("\"{word}\"") } else { word });
        let options = Vec::from_iter(quoted).join(" ");
        let source = SourceCode { text: text.to_string(), options, kernels: Some(kernels) };
        let program = BuiltProgram::from_code(device, Code::Source(source));
        worker.load(&program)?;
        Ok(program)
    }
}
