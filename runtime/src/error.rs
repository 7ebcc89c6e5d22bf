//! The errors of the runtime.

/// Why a program could not be loaded or launched.
#[derive(Debug, thiserror::Error)]
#[allow(missing_docs)]
pub enum Error {
    #[error(transparent)]
    Toolchain(#[from] clforge_toolchain::Error),
    #[error("{0}")]
    Unavailable(String),
    /// The device lacks something that the program or the launch needs.
    #[error("{0}")]
    Lacks(String),
    /// A third-party runtime rejected the program or the launch.
    #[error("{0}")]
    Refused(String),
    #[error("cannot load the program: {0}")]
    Load(String),
    #[error("{0}")]
    InvalidLaunch(String),
    #[error("the kernel wrote outside the buffer of argument {0}")]
    Overrun(usize),
    #[error("the work-items of a group did not all come to the same barrier")]
    Diverged,
    /// The kernel crashed, or would overflow its stack. After a crash on a GPU, the process can run nothing more there.
    #[error("the kernel crashed: {0}")]
    Fault(String),
    /// The emulated process was killed by this signal.
    #[error("the kernel was ended by signal {0}")]
    Signal(i32),
}
