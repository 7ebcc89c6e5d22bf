//! An OpenCL 3.0 driver for processors, which the ICD loader opens. `docs/driver.md` is its manual.
//!
//! Each call of OpenCL's is a safe function, in the module of the object that it is about. `ffi` puts those in the
//! dispatch table, and turns C's arguments into theirs.

// A call takes the arguments that OpenCL gives it.
#![allow(clippy::too_many_arguments)]

mod cl;
mod context;
mod device;
mod error;
mod event;
mod exit;
mod failure;
mod ffi;
mod fork;
mod handle;
mod info;
mod kernel;
mod memory;
mod platform;
mod program;
mod properties;
mod queue;
mod sampler;
