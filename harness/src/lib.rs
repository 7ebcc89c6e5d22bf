//! Compiles programs and checks in worker processes, for any device.
//!
//! This crate connects the compiler to `clforge-worker` and `clforge-check`, which need no LLVM. The crates in its
//! subfolders `trace`, `case`, `diff`, `bench` and `report` build on it.
//!
//! Kernels run, and third-party bitcode is read, in worker processes, which are copies of the calling program. So a
//! program that uses this crate must first call [`worker::serve_if_asked`].
//!
//! This compiles a kernel and runs it in a worker, where a crash or a hang is an error:
//!
//! ```standalone_crate
//! use clforge_compiler::{Inlining, Source};
//! use clforge_harness::Device;
//! use clforge_harness::worker::{self, Compiler, LibraryChoice, Worker};
//! use clforge_runtime::{Argument, Launch, NdRange};
//!
//! worker::serve_if_asked();
//! let text = "kernel void k(global float *out) { out[get_global_id(0)] = exp2((float)get_global_id(0)); }";
//! let spir = Source::new("powers.cl", text).to_spir(&[])?.module;
//! let mut worker = Worker::new(worker::DEFAULT_TIME_LIMIT);
//! let program = worker.build(&spir, &LibraryChoice::Own, Device::host()?, Inlining::On)?;
//!
//! let launch = |items| Launch::new("k", NdRange::linear(items), vec![Argument::Output(4 * size_of::<f32>())]);
//! let outputs = worker.run(&program, launch(4))?;
//! assert_eq!(outputs[0], [1.0, 2.0, 4.0, 8.0].map(f32::to_ne_bytes).concat());
//! assert!(matches!(worker.run(&program, launch(1000)), Err(worker::Failure::Fault(_))));
//! # Ok::<(), clforge_harness::Error>(())
//! ```
//!
//! A kernel that is trusted needs only `clforge-compiler` and `clforge-runtime`, and no worker:
//!
//! ```standalone_crate
//! use clforge_compiler::{Library, Options, Source, compile};
//! use clforge_runtime::{Argument, Device, Launch, NdRange, Program};
//!
//! let text = "kernel void k(global int *out, int x) { *out = clz(x); }";
//! let (spir, device) = (Source::new("zeros.cl", text).to_spir(&[])?.module, Device::host()?);
//! let artifact = compile(&spir, &Library::Own, &Options::new(device.target))?;
//! let arguments = vec![Argument::Output(4), Argument::Value(255_i32.to_ne_bytes().into())];
//! let launch = Launch::new("k", NdRange::linear(1), arguments);
//! assert_eq!(Program::load(&device, &artifact)?.run(&launch)?[0], 24_i32.to_ne_bytes());
//! # Ok::<(), clforge_harness::Error>(())
//! ```

mod builtins;
pub mod check;
mod error;
mod request;
pub mod worker;

pub use builtins::{Builtins, UsersLibrary};
pub use clforge_runtime::{Device, Platform};
pub use error::Error;
pub use request::{BuildRequest, PlatformVersion};
