//! Runs one kernel on several devices, and explains each difference. docs/diff.md says how.

mod causes;
mod command_line;
mod compare;
mod diverge;
mod findings;
mod imitate;
mod npy;
mod options;
mod pair;
mod pictures;
mod races;
mod relaxations;
mod replay_kernel;
mod reproducer;
mod shrink;
mod text;
mod tolerance;

pub use clforge_trace::{Cause, CauseKind};
pub use command_line::CommandLineLaunch;
pub use findings::*;
pub use options::Diff;
pub use tolerance::Tolerance;
