//! Checks builtins against the oracle, and against each other across devices and widths. Whoever runs a check supplies
//! the compiled kernels, so this crate needs no LLVM.
//!
//! A **test** is one builtin on one element type, such as `exp float`. Its overloads get the same inputs, which come in
//! **batches** of one launch each. Each overload has a **test kernel** that calls it, and a **result** on each device.
//!
//! A [`Check`] is divided into jobs by `plan`, and `run` runs those on an [`Implementation`]. `families` has the tests,
//! and `report` has their findings.

pub mod bundle;
mod claims;
mod error;
mod families;
pub mod format;
mod implementation;
pub mod inputs;
mod kernel;
mod known;
mod library;
mod merge;
mod options;
mod pattern;
mod plan;
mod platform;
mod profile;
pub mod records;
mod report;
mod run;
mod search;
mod setting;
mod shard;
mod shell;
mod table;
pub mod values;
mod verdict;

pub use claims::Claims;
pub use error::Error;
pub use families::{Assessment, Call, Operation, lanewise_kernel};
pub use implementation::{
    Built, Implementation, Replay, together_or_alone, unless_refused, where_possible,
};
pub use kernel::TestKernel;
pub use known::KnownFailures;
pub use library::LibraryChoice;
pub use options::{Against, Check};
pub use platform::OnPlatform;
pub use profile::Profile;
pub use report::ceiling::{Ceiling, Count};
pub use report::document::{FamilyRow, Report};
pub use report::known_failure::{Inventory, KnownFailure, NotRun};
pub use report::outcome::{DeviceEntry, Failure, Missing, Outcome, Skip};
pub use report::sharding::Sharding;
pub use run::hash_of;
pub use shard::CheckShard;
pub use shell::command_line;
pub use table::table;
pub use verdict::{Kind, Promise, Verdict};
