//! Safe wrappers for the application's pointers and memory, and for the C library. They use `unsafe` because they trust
//! the application about what its pointers point to, and for how long.
#![allow(unsafe_code)]

mod bytes;
mod pointers;
mod system;

pub(crate) use bytes::Bytes;
pub(crate) use pointers::{Host, In, OnError, OnFree, OnObject, OnStatus, Out, Text};
pub(crate) use system::{at_exit, at_fork, cache_size, driver_path, print, without_signals};
