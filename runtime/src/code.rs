//! The forms of code that a program can be loaded from.

use clforge_catalog::{Artifact, Kernel};
use serde::{Deserialize, Serialize};

/// The code of a program, in one of the forms that a device may take.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Code {
    /// The output of clforge's compiler.
    Compiled(Artifact),
    /// OpenCL C, which an OpenCL platform compiles against its own builtins.
    Source(SourceCode),
}

/// OpenCL C for a platform's own compiler.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SourceCode {
    /// The text of the program.
    pub text: String,
    /// The build options. Unless they name a version of OpenCL C, the platform's latest is used.
    pub options: String,
    /// The interfaces of the kernels. If they are not given, the caller must ensure that each launch matches its
    /// kernel.
    pub kernels: Option<Vec<Kernel>>,
}

impl SourceCode {
    /// As the first option, this leaves the version of OpenCL C to the platform, which gets no `-cl-std` for it.
    pub const DEFAULT_VERSION: &str = "-cl-std=default";
}

impl Code {
    /// OpenCL C with no build options and no kernel interfaces. The caller must ensure that each launch matches its
    /// kernel.
    pub fn source(text: impl Into<String>) -> Self {
        Self::Source(SourceCode { text: text.into(), options: String::new(), kernels: None })
    }

    /// The interfaces of the kernels, if they are known.
    pub fn kernels(&self) -> Option<&[Kernel]> {
        match self {
            Self::Compiled(artifact) => Some(&artifact.kernels),
            Self::Source(source) => source.kernels.as_deref(),
        }
    }
}
