//! Runs a check. `check` has the whole run, `job` one job, and `running` the judging of one batch.

mod check;
mod job;
mod journal;
mod running;
mod session;

pub use journal::hash_of;
