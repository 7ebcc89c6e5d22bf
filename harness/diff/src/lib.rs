//! Runs one kernel on several devices, and explains each difference. docs/diff.md says how.

mod bare;
mod causes;
mod compare;
mod diverge;
mod findings;
mod imitate;
mod leeway;
mod npy;
mod options;
mod pair;
mod pictures;
mod races;
mod replay_kernel;
mod reproducer;
mod shrink;
mod text;
mod tolerance;

pub use bare::Bare;
pub use clforge_trace::{Cause, CauseKind};
pub use findings::*;
pub use options::Diff;
pub use tolerance::Tolerance;
