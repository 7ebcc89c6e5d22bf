//! An OpenCL 3.1 driver for CPUs, which the ICD loader opens. `docs/driver.md` is its manual.
//!
//! Each OpenCL call is a safe function, in the module of the object that it acts on. `dispatch` puts those functions in
//! the dispatch table, and converts their C arguments.
//!
//! The modules are layered, and each uses only those below it: `handle` and `ffi` at the bottom, then `platform`,
//! `device`, `allocations`, `context`, `queue`, `event`, `submit`, `program`, `memory` and `kernel`, and `dispatch` at the top.

// The functions mirror OpenCL's calls, some of which have many parameters.
#![allow(clippy::too_many_arguments)]

mod allocations;
mod cl;
mod command;
mod context;
mod device;
mod dispatch;
mod error;
mod event;
mod exit;
mod failure;
mod features;
mod ffi;
mod fork;
mod handle;
mod info;
mod kernel;
mod memory;
mod order;
mod platform;
mod program;
mod properties;
mod queue;
mod sampler;
mod submit;
mod workers;
