//! Times the library, the compiler and the driver against other implementations, called peers. Each benchmark has a
//! module.

mod build;
mod c_library;
mod check;
mod correct_rounding;
mod data;
mod ffi;
mod gpu;
mod growth;
mod kernels;
mod latency;
mod launch;
mod math;
mod method;
mod platform;
mod ranges;
mod side;
mod slow;
mod sweep;
mod tasks;
mod whole;
mod work;

pub use build::{Builds, builds};
pub use c_library::{CLibrary, CLibraryRow, CLibrarySpeedup, c_library};
pub use check::{Checks, checks};
pub use correct_rounding::{Rounded, RoundedRow, RoundedSpeedup, correct_rounding};
pub use gpu::{GpuBenchmark, GpuRow, GpuSpeedup, on_gpu};
pub use growth::{Cost, Growth, GrowthRow, PeerCosts, growth};
pub use kernels::{GroupSpeedup, KernelRow, Kernels, PeerTime, WorstRow, kernels};
pub use latency::time_launches_if_asked;
pub use launch::{LaunchRow, Launches, launches};
pub use math::{Benchmark, Row, Speedup, run};
pub use method::Timing;
pub use platform::Peers;
pub use ranges::Range;
pub use slow::{SlowInputs, SlowRow, slow_inputs};
pub use sweep::{Sweep, sweep};
