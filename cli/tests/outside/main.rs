//! Runs the `clforge` program beside other people's software. A test whose software is missing is skipped.

mod c_math;
mod drop_in;
mod guides;
mod native;
mod nightly;
mod page;
mod peers;
mod platforms;
mod shipping;
mod slurm;
#[allow(dead_code, reason = "the other tests use the rest")]
#[path = "../cli/support.rs"]
mod support;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Completion, Trial};

/// The reason for a skip, which names the missing software.
type Skip = String;

fn trial(name: &str, test: impl FnOnce() -> Result<(), Skip> + Send + 'static) -> Trial {
    Trial::ignorable_test(name, || {
        Ok(test().map_or_else(Completion::ignored_with, |()| Completion::Completed))
    })
}

/// Gives a skip on a machine that cannot link and run x86 programs.
fn needs_x86() -> Result<(), Skip> {
    support::IS_X86.then_some(()).ok_or_else(|| "it builds and runs an x86 program".into())
}

fn main() -> ExitCode {
    let trials = [
        shipping::trials(),
        guides::trials(),
        drop_in::trials(),
        c_math::trials(),
        native::trials(),
        page::trials(),
        peers::trials(),
        platforms::trials(),
        nightly::trials(),
        slurm::trials(),
    ]
    .into_iter()
    .flatten()
    .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
