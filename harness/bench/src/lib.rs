//! Times the library, the compiler and the driver against other implementations, called peers. Each benchmark has a
//! module.

mod build;
mod check;
mod ffi;
mod gpu;
mod growth;
mod kernels;
mod launch;
mod math;
mod method;
mod side;
mod slow;
mod sweep;
mod tasks;
mod work;

pub use build::{Builds, builds};
pub use check::{Checks, checks};
pub use gpu::{GpuBenchmark, GpuRow, GpuSpeedup, on_gpu};
pub use growth::{Cost, Growth, GrowthRow, growth};
pub use kernels::{GroupSpeedup, KernelRow, Kernels, PeerTime, kernels};
pub use launch::{LaunchRow, Launches, launches};
pub use math::{Benchmark, Row, Speedup, run};
pub use method::Timing;
pub use side::Peers;
pub use slow::{SlowInputs, SlowRow, slow_inputs};
pub use sweep::{Sweep, sweep};
