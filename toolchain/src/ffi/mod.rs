//! The calls into clang's library, and the threads and signals that contain LLVM's crashes.
#![allow(unsafe_code)]

pub(crate) mod front_end;
mod signals;
pub(crate) mod thread;
