//! The ways in which a request to a worker can fail.

use std::time::Duration;

use clforge_runtime as runtime;
use serde::{Deserialize, Serialize};

/// Why a worker gave no result.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Failure {
    /// A tool or a device is missing or broken.
    #[error("{0}")]
    Setup(String),
    /// The program or the launch is not valid.
    #[error("{0}")]
    Rejected(String),
    /// The program may be valid, but clforge or LLVM cannot build it.
    #[error("{0}")]
    Unsupported(String),
    /// The code cannot run on this machine, for example because the CPU lacks its instructions.
    #[error("{0}")]
    Skipped(String),
    /// The code crashed, wrote out of bounds, or diverged at a barrier.
    #[error("{0}")]
    Fault(String),
    /// The time limit was exceeded.
    #[error("no result after {} s, so it was stopped", .0.as_secs_f64())]
    TimedOut(Duration),
}

impl Failure {
    pub(crate) fn signal(number: i32) -> Self {
        use rustix::process::Signal;
        Self::Fault(match Signal::from_named_raw(number) {
            Some(Signal::SEGV) => {
                "crashed with SIGSEGV: an access outside its memory, a misaligned one, or more than 64 MiB of stack".into()
            }
            Some(Signal::BUS) => "crashed with SIGBUS: a misaligned or impossible access".into(),
            Some(Signal::FPE) => {
                "crashed with SIGFPE: an integer division by zero, or one that overflows".into()
            }
            Some(Signal::ILL | Signal::TRAP) => {
                "crashed on an illegal or trapping instruction".into()
            }
            Some(Signal::ABORT) => "aborted".into(),
            _ => format!("was ended by signal {number}"),
        })
    }
}

impl From<runtime::Error> for Failure {
    fn from(error: runtime::Error) -> Self {
        match error {
            runtime::Error::Signal(number) => Self::signal(number),
            runtime::Error::Overrun(_) | runtime::Error::Diverged | runtime::Error::Fault(_) => {
                Self::Fault(error.to_string())
            }
            runtime::Error::Lacks(reason) => Self::Skipped(reason),
            runtime::Error::Refused(message) => Self::Unsupported(message),
            runtime::Error::InvalidLaunch(message) => Self::Rejected(message),
            _ => Self::Setup(error.to_string()),
        }
    }
}
