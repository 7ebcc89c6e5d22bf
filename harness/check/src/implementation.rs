//! The implementation that a check runs on: some devices, and the library on them.

use std::collections::BTreeMap;
use std::sync::Arc;

use clforge_catalog::{Inlining, Overload, Scalar};
use clforge_runtime::Device;
use clforge_toolchain::Key;
use clforge_worker::{BuiltProgram, Failure, Worker};

use crate::error::Error;
use crate::kernel::TestKernel;
use crate::report::outcome::DeviceEntry;

/// The program that contains one test kernel, or the reason why it could not be built.
pub type Built = Result<Arc<BuiltProgram>, Failure>;

/// The implementation of the builtins that is under test. It supplies the programs that hold the test kernels.
pub trait Implementation: Sync {
    /// All the devices, including those that are skipped.
    fn devices(&self) -> Vec<DeviceEntry>;

    /// The devices that are not skipped.
    fn running(&self) -> &[Device];

    /// Whether the library must keep clforge's promises as well as meet the specification.
    fn is_own(&self) -> bool;

    /// The types whose subnormal numbers the library says that it flushes.
    fn flushes(&self) -> Vec<Scalar> {
        Vec::new()
    }

    /// Why the overload cannot be checked, if it cannot.
    fn lacks(&self, overload: &Overload) -> Option<String>;

    /// Whether the library has the overload, even if it cannot be checked. A check with no patterns covers every such
    /// overload, and lists those that it skips.
    fn has(&self, overload: &Overload) -> bool {
        self.lacks(overload).is_none()
    }

    /// Whether the builtins are the ones built into this executable, and not a file's or a platform's.
    fn is_built_in(&self) -> bool {
        true
    }

    /// Creates a worker. Each thread of a check gets one.
    fn worker(&self) -> Worker;

    /// Builds the program of each test kernel, for each of these devices and inlining modes. Only a broken set-up is an
    /// error.
    fn build(
        &self,
        worker: &mut Worker,
        kernels: &[TestKernel],
        settings: &[(Device, Inlining)],
    ) -> Result<Vec<Vec<Built>>, Error>;

    /// A hash of everything that the results depend on, other than this executable and the check's options. Without
    /// one, an interrupted check cannot resume.
    fn identity(&self) -> Result<Option<Key>, Error> {
        Ok(None)
    }

    /// A hash of the library, which is the same on any machine.
    fn library(&self) -> Result<Key, Error> {
        Ok(Key::default())
    }

    /// The bundle's expectations, if this check is the replay of a bundle.
    fn replay(&self) -> Option<&Replay> {
        None
    }
}

/// How a bundle's replay differs from the check that it came from.
pub struct Replay {
    /// The command that runs the replay, less its patterns and devices.
    pub command: Vec<String>,
    /// The expected digests, by the name of the test.
    pub digests: BTreeMap<String, String>,
    /// Whether only digests are compared, and the oracle is not used.
    pub digest_only: bool,
}

/// Passes `build` the test kernels that the device can run. The others are skipped, with the reason.
pub fn where_possible(
    device: Device,
    kernels: &[TestKernel],
    build: impl FnOnce(&[TestKernel]) -> Result<Vec<Built>, Error>,
) -> Result<Vec<Built>, Error> {
    unless_refused(kernels, |kernel| device.lacks(kernel.overload).map(Failure::Skipped), build)
}

/// Passes `build` the test kernels for which `refusal` returns `None`. Each of the others gets its refusal in place of
/// a program.
pub fn unless_refused(
    kernels: &[TestKernel],
    refusal: impl Fn(&TestKernel) -> Option<Failure>,
    build: impl FnOnce(&[TestKernel]) -> Result<Vec<Built>, Error>,
) -> Result<Vec<Built>, Error> {
    let had: Vec<_> = kernels.iter().filter(|kernel| refusal(kernel).is_none()).cloned().collect();
    let mut built = if had.is_empty() { Vec::new() } else { build(&had)? }.into_iter();
    let each =
        kernels.iter().filter_map(|kernel| refusal(kernel).map(Err).or_else(|| built.next()));
    Ok(each.collect())
}

/// Builds the test kernels in one program. If that fails, ever smaller subsets are built to find the kernels that cause
/// it.
pub fn together_or_alone(
    kernels: &[TestKernel],
    build: &mut impl FnMut(&[TestKernel]) -> Result<Result<BuiltProgram, Failure>, Error>,
) -> Result<Vec<Built>, Error> {
    match build(kernels)? {
        Err(failure @ Failure::Setup(_)) => Err(failure.into()),
        Err(_) if kernels.len() > 1 => {
            let parts = kernels
                .chunks(kernels.len().div_ceil(8))
                .map(|part| together_or_alone(part, build));
            Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
        }
        built => Ok(vec![built.map(Arc::new); kernels.len()]),
    }
}
