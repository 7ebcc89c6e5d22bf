//! Runs programs on the driver, through the system's ICD loader. A test whose software is missing is skipped.

mod kernels;
mod machine;
mod outside;
mod own;
mod spirv;
mod tools;

use std::process::ExitCode;

use libtest_mimic::{Arguments, Completion, Trial};

use machine::Machine;

/// The reason for a skip, which names the missing software.
type Skip = String;

fn trial(name: &str, test: impl FnOnce(Machine) -> Result<(), Skip> + Send + 'static) -> Trial {
    Trial::ignorable_test(name, || {
        Ok(test(Machine::new()).map_or_else(Completion::ignored_with, |()| Completion::Completed))
    })
}

fn main() -> ExitCode {
    let trials =
        [own::trials(), spirv::trials(), tools::trials(), kernels::trials(), outside::trials()]
            .into_iter()
            .flatten()
            .collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
