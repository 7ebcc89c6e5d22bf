//! Runs the library on every target. A target that cannot run here fails its tests.

mod builtins;
mod cases;
mod piglit;
mod records;

use std::process::ExitCode;

use libtest_mimic::Arguments;

/// As in the `clforge` command: glibc would hand the buffers of each launch back to the kernel.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    clforge_harness::worker::serve_if_asked();
    let trials = [builtins::trials(), cases::trials(), piglit::trials(), records::trials()]
        .into_iter()
        .flatten()
        .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
