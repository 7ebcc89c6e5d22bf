//! Kernels as people write them, which must neither crash the program nor give a wrong result.

use clforge_runtime::Device;
use libtest_mimic::Trial;

use crate::machine::{Machine, output_of};
use crate::{Skip, trial};

pub fn trials() -> Vec<Trial> {
    let silent = |name: &'static str| {
        trial(&format!("kernels::{name}"), move |machine| {
            assert_eq!(output_of(&mut machine.compiled(name)), "");
            Ok(())
        })
    };
    let mut trials =
        Vec::from(["barriers", "long_double", "private_memory", "unusual_source"].map(silent));
    trials.push(trial("kernels::alignment", alignment));
    trials
}

/// Runs `alignment.c` on each native target, because the instructions that need aligned memory differ between them.
fn alignment(machine: Machine) -> Result<(), Skip> {
    let mut command = machine.compiled("alignment");
    for target in Device::native_targets() {
        assert_eq!(output_of(command.env("CLFORGE_TARGET", target.name)), "");
    }
    Ok(())
}
