//! Runs one kernel on several devices, and explains each difference. docs/diff.md says how.

mod captures;
mod causes;
mod compare;
mod diverge;
mod findings;
mod imitate;
mod options;
mod pair;
mod pictures;
mod relaxations;
mod replay_kernel;
mod reproducer;
mod shrink;
mod text;
mod tolerance;

pub use clforge_trace::{Cause, CauseKind};
pub use findings::*;
pub use options::Diff;
pub use tolerance::Tolerance;
