//! Builds a user's program for any device, be it with clforge's compiler or a platform's own.

use std::cell::OnceCell;

use clforge_catalog::Artifact;
use clforge_compiler::{Inlining, Source, SpirModule};

use crate::worker::{Compiler, LibraryChoice, Program, Worker};
use crate::{Device, Error};

/// A program and its options.
pub(crate) struct Recipe {
    pub(crate) source: Source,
    /// The version of OpenCL C, times ten. A `-cl-std` among the options wins.
    pub(crate) version: u64,
    /// Whether a platform may take its own latest version, as it need not have OpenCL C 2.0.
    pub(crate) takes_latest: bool,
    pub(crate) options: Vec<String>,
    pub(crate) is_reproducible: bool,
    spir: OnceCell<SpirModule>,
}

impl Recipe {
    pub(crate) fn new(source: Source, options: Vec<String>) -> Self {
        Self {
            source,
            version: 20,
            takes_latest: true,
            options,
            is_reproducible: false,
            spir: OnceCell::new(),
        }
    }

    /// Other OpenCL C, with those of the options that bear on arithmetic.
    pub(crate) fn like(&self, source: Source) -> Self {
        let options = self
            .options
            .iter()
            .filter(|option| option.starts_with("-cl-") && !option.starts_with("-cl-std"));
        Self {
            is_reproducible: self.is_reproducible,
            ..Self::new(source, options.cloned().collect())
        }
    }

    /// The same program with no contraction, and with only the options that `keeps` takes. IR stays as it is.
    pub(crate) fn uncontracted(&self, keeps: impl Fn(&str) -> bool) -> Self {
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

    /// The front end runs once.
    pub(crate) fn spir(&self) -> Result<&SpirModule, Error> {
        if let Some(spir) = self.spir.get() {
            return Ok(spir);
        }
        let options =
            [&[self.standard(), "-cl-kernel-arg-info".into()], &self.options[..]].concat();
        let spir = self.source.to_spir(&options)?.module;
        Ok(self.spir.get_or_init(|| if self.is_reproducible { spir.reproducible() } else { spir }))
    }

    pub(crate) fn build(
        &self,
        worker: &mut Worker,
        device: Device,
        library: &LibraryChoice,
        inlining: Inlining,
    ) -> Result<Program, Error> {
        if !device.has_own_builtins() {
            return Ok(worker.build(self.spir()?, library, device, inlining)?);
        }
        let refusal = |cause| Error::Input(format!("{} {cause}", device.name()));
        if self.is_reproducible {
            return Err(refusal("has its own compiler, which --reproducible cannot bind"));
        }
        let (text, folder) =
            self.source.opencl_c().ok_or_else(|| refusal("takes only OpenCL C"))?;
        // clforge's compiler says what the kernels take.
        let kernels =
            worker.interfaces(self.spir()?)?.into_iter().map(|each| each.kernel).collect();
        let standard = (!self.takes_latest).then(|| self.standard());
        let words = standard
            .into_iter()
            .chain(self.options.iter().cloned())
            .chain(["-I".into(), folder.display().to_string()]);
        let quoted =
            words.map(|word| if word.contains(' ') { format!("\"{word}\"") } else { word });
        let code = format!("{}\n{text}", quoted.collect::<Vec<_>>().join(" ")).into();
        let program = Program::new(device, Artifact { code, kernels });
        worker.load(&program)?;
        Ok(program)
    }
}
