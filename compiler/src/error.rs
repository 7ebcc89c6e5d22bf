//! Why a kernel or the library could not be built.

use std::path::PathBuf;

/// Why a kernel or the library could not be built.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Toolchain(#[from] clforge_toolchain::Error),
    #[error("{name} does not compile:\n{}", log.trim_end())]
    Source { name: String, log: String },
    #[error("`{0}` is not an OpenCL build option")]
    BuildOption(String),
    #[error("{} is larger than the limit of {limit_mib} MiB", path.display())]
    TooLarge { path: PathBuf, limit_mib: u64 },
    #[error("{name} is not valid LLVM {form}: {cause}")]
    Unreadable { name: String, form: &'static str, cause: clforge_ir::Error },
    #[error("{name} is for the triple `{triple}`, but a kernel must be compiled for spir64")]
    NotSpir { name: String, triple: String },
    #[error("the library for {target} has no definition of {}", symbols.join(", "))]
    Undefined { target: &'static str, symbols: Vec<String> },
    #[error("{0}")]
    Mismatch(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("the library uses {0}, which only the target's own processor can run")]
    NeedsHardware(String),
    #[error("LLVM failed: {0}")]
    Llvm(#[from] clforge_ir::Error),
}

impl From<inkwell::builder::BuilderError> for Error {
    fn from(error: inkwell::builder::BuilderError) -> Self {
        Self::Llvm(error.into())
    }
}
