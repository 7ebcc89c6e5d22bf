//! Plans a check: which overloads it covers, which of those a shard gets, and the jobs that they form.

pub(crate) mod group;
pub(crate) mod job;
pub(crate) mod share;
