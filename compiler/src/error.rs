//! Why a kernel or the library could not be built.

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
    #[error("{name} is not valid LLVM {form}: {cause}")]
    Unreadable { name: String, form: &'static str, cause: clforge_ir::Error },
    #[error("{name} cannot be read as SPIR-V: {cause}")]
    Untranslatable { name: String, cause: String },
    #[error("{name} is for the triple `{triple}`, but a kernel must be compiled for spir64")]
    NotSpir { name: String, triple: String },
    #[error("{}", undefined(target, builtins, others))]
    Undefined { target: &'static str, builtins: Vec<String>, others: Vec<String> },
    #[error("{0}")]
    Mismatch(String),
    #[error("{0}")]
    Unsupported(String),
    #[error("{target} has no {what}: {reason}")]
    Lacks { target: &'static str, what: String, reason: String },
    #[error("the library uses {0}, which only the target's own hardware can run")]
    NeedsHardware(String),
    #[error("{target} has no pass `{name}`; its passes are, in order: {}", known.join(", "))]
    UnknownPass { target: &'static str, name: String, known: Vec<&'static str> },
    #[error("LLVM failed: {0}")]
    Llvm(#[from] clforge_ir::Error),
}

fn undefined(target: &str, builtins: &[String], others: &[String]) -> String {
    let parts = [(format!("the library for {target} has"), builtins), ("there is".into(), others)];
    let parts = parts.into_iter().filter(|(_, names)| !names.is_empty());
    parts
        .map(|(who, names)| format!("{who} no definition of {}", names.join(", ")))
        .collect::<Vec<_>>()
        .join(", and ")
}

impl Error {
    /// Whether the program is itself invalid, and not merely beyond clforge or its set-up.
    pub fn blames_the_program(&self) -> bool {
        match self {
            Self::Source { .. }
            | Self::BuildOption(_)
            | Self::Unreadable { .. }
            | Self::Untranslatable { .. }
            | Self::NotSpir { .. } => true,
            Self::Undefined { others, .. } => !others.is_empty(),
            _ => false,
        }
    }
}
