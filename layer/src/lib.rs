//! The OpenCL layer of `clforge capture`. The ICD loader puts it between a program and any driver, as `OPENCL_LAYERS` asks.
//!
//! `ffi` has the hooks, and the calls of the driver. The hooks keep `objects` up to date, and `launch` records a launch
//! from those, with the memory that `arguments` finds. No failure of the recording reaches the program.

mod arguments;
mod ffi;
mod launch;
mod objects;
mod programs;
