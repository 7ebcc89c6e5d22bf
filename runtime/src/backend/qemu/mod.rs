//! Runs kernels of another architecture: lld links the object with `c/runner.c`, and qemu-user runs the executable.

mod runner;
mod tools;

use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use clforge_catalog::{Arch, Kernel, Target};

use self::runner::Runner;
pub use self::tools::qemu_command;
use crate::backend::interface::{Backend, Executable};
use crate::error::Error;
use crate::launch::{Launch, Outputs};

/// The back end for qemu-user.
pub(crate) struct Qemu {
    /// The target whose instructions are emulated.
    pub(crate) isa: &'static Target,
}

impl Qemu {
    /// Whether qemu is a better stand-in for a target than a narrower CPU of the same architecture. For x86 it is not,
    /// as qemu has no AVX-512 and is slow at AVX2.
    pub(crate) fn suits_wide_vectors_of(target: &Target) -> bool {
        target.arch != Arch::X86
    }

    /// Emulates the target or, if this machine's qemu cannot, the widest narrower target of the same architecture.
    pub(crate) fn nearest_to(target: &'static Target) -> Self {
        if tools::tools(target).is_ok() {
            return Self { isa: target };
        }
        let can_stand_in = |isa: &&Target| {
            isa.arch == target.arch
                && isa.register_bits <= target.register_bits
                && tools::tools(isa).is_ok()
        };
        Self { isa: Target::all().iter().rfind(can_stand_in).unwrap_or(target.baseline()) }
    }
}

impl Backend for Qemu {
    fn hardware_name(&self) -> Result<String, Error> {
        let (qemu, ..) = tools::tools(self.isa)?;
        Ok(qemu.path.display().to_string())
    }

    fn load(&self, object: &[u8]) -> Result<Box<dyn Executable>, Error> {
        Ok(Box::new(QemuProgram(Mutex::new(Runner::start(self.isa, object)?))))
    }
}

/// A program under qemu, whose process takes one launch at a time.
struct QemuProgram(Mutex<Runner>);

impl Executable for QemuProgram {
    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).run(kernel, launch)
    }

    fn time(&self, _: &Kernel, _: &Launch, _: usize) -> Result<(Duration, Outputs), Error> {
        Err(Error::Unavailable("an emulated device has no meaningful speed".into()))
    }
}
