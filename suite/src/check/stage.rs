//! Where a check runs, and what it needs from there.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use clforge_catalog::{Inlining, Overload, Scalar};
use clforge_oracle::float::Format;
use clforge_runtime::{Device, Launch};
use clforge_toolchain::Key;
use serde::{Deserialize, Serialize};

use super::{DeviceEntry, Probe};
use crate::Error;
use crate::worker::{Failure, Outputs, Worker};

/// Which library to link.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LibraryChoice {
    /// clforge's own.
    #[default]
    Own,
    /// clforge's own, with no lowering rule applied.
    Portable,
    /// A bitcode file.
    File(PathBuf),
    /// Several, which are linked into one.
    Files(Vec<PathBuf>),
}

impl LibraryChoice {
    /// Its bitcode files.
    pub fn files(&self) -> &[PathBuf] {
        match self {
            Self::Own | Self::Portable => &[],
            Self::File(path) => std::slice::from_ref(path),
            Self::Files(paths) => paths,
        }
    }

    /// The command-line options that make this choice.
    pub fn flags(&self) -> Vec<String> {
        let files =
            self.files().iter().flat_map(|path| ["--library".into(), path.display().to_string()]);
        files.chain((*self == Self::Portable).then(|| "--no-lowering".into())).collect()
    }
}

impl fmt::Display for LibraryChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let files = Vec::from_iter(self.files().iter().map(|path| path.display().to_string()));
        match self {
            Self::Own => f.write_str("clforge's library"),
            Self::Portable => f.write_str("clforge's library with no lowering"),
            Self::File(_) | Self::Files(_) => write!(f, "the library {}", files.join(" with ")),
        }
    }
}

/// What a library or a driver says of itself, and is held to.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// Whether it is clforge's, with clforge's promises.
    pub own: bool,
    /// The types whose subnormal numbers it may take for zeros.
    pub flushes: Vec<Scalar>,
}

impl Claims {
    /// Those of a device's platform, or else of clforge's library.
    pub fn of(device: &Device) -> Self {
        let flushes =
            device.installed_platform().map(|platform| platform.description.flushes.clone());
        Self { own: !device.has_own_builtins(), flushes: flushes.unwrap_or_default() }
    }

    /// The zero that may stand for these bits, or else the bits.
    pub(super) fn flushed(&self, scalar: Scalar, bits: u64) -> u64 {
        let is_tiny = self.flushes.contains(&scalar) && bits & Format::of(scalar).infinity() == 0;
        if is_tiny { bits & Format::of(scalar).sign() } else { bits }
    }
}

/// The program that has one probe's kernel.
pub type Built<P> = Result<Arc<P>, Failure>;

/// The devices of a check, and the library on them.
pub trait Stage: Sync {
    /// Something that holds kernels.
    type Program: Send + Sync;

    /// Those that are skipped too.
    fn devices(&self) -> Vec<DeviceEntry>;

    /// Those that are not skipped.
    fn running(&self) -> &[Device];

    /// Whether the library is held to clforge's promises as well as to the specification.
    fn is_own(&self) -> bool;

    /// The types whose subnormal numbers the library says that it flushes.
    fn flushes(&self) -> Vec<Scalar> {
        Vec::new()
    }

    /// Why the overload cannot be checked, if it cannot.
    fn lacks(&self, overload: &Overload) -> Option<String>;

    /// Whether the library has the overload, though it may not be one that can be checked. A check with no
    /// patterns takes these, and lists those that it skips.
    fn has(&self, overload: &Overload) -> bool {
        self.lacks(overload).is_none()
    }

    /// Whether the builtins are those within this program, and not a file's or a platform's.
    fn is_built_in(&self) -> bool {
        true
    }

    /// One for each thread.
    fn worker(&self) -> Worker;

    /// The program of each probe, for each of these devices and modes. Only a broken set-up is an error.
    fn build(
        &self,
        worker: &mut Worker,
        probes: &[Probe],
        settings: &[(Device, Inlining)],
    ) -> Result<Vec<Vec<Built<Self::Program>>>, Error>;

    /// Runs a kernel.
    fn run(
        &self,
        worker: &mut Worker,
        program: &Self::Program,
        launch: Launch,
    ) -> Result<Outputs, Failure>;

    /// All that its results depend on beyond this program and the check. With none, a check cannot resume.
    fn identity(&self) -> Result<Option<Key>, Error> {
        Ok(None)
    }

    /// A hash of the library, which is the same on any machine.
    fn library(&self) -> Result<Key, Error> {
        Ok(Key::default())
    }

    /// What the results are held to, if this is the replay of a bundle.
    fn replay(&self) -> Option<&Replay> {
        None
    }
}

/// How a bundle's replay differs from the check that it came from.
pub struct Replay {
    /// The words that run it, less its patterns and devices.
    pub command: Vec<String>,
    /// By subject.
    pub digests: BTreeMap<String, String>,
    /// Whether the oracle is not asked at all.
    pub digest_only: bool,
}

/// Gives `build` the probes that the device can run. The others are skipped, with the reason.
pub fn where_possible<P>(
    device: Device,
    probes: &[Probe],
    build: impl FnOnce(&[Probe]) -> Result<Vec<Built<P>>, Error>,
) -> Result<Vec<Built<P>>, Error> {
    unless_refused(probes, |probe| device.lacks(probe.overload).map(Failure::NeedsHardware), build)
}

/// Gives `build` the probes that have no `refusal`. The others end in that.
pub fn unless_refused<P>(
    probes: &[Probe],
    refusal: impl Fn(&Probe) -> Option<Failure>,
    build: impl FnOnce(&[Probe]) -> Result<Vec<Built<P>>, Error>,
) -> Result<Vec<Built<P>>, Error> {
    let had: Vec<_> = probes.iter().filter(|probe| refusal(probe).is_none()).cloned().collect();
    let mut built = if had.is_empty() { Vec::new() } else { build(&had)? }.into_iter();
    let each = probes.iter().filter_map(|probe| refusal(probe).map(Err).or_else(|| built.next()));
    Ok(each.collect())
}

/// Builds the probes together. If that fails, ever smaller parts are built to find the culprits.
pub fn together_or_alone<P>(
    probes: &[Probe],
    build: &mut impl FnMut(&[Probe]) -> Result<Result<P, Failure>, Error>,
) -> Result<Vec<Built<P>>, Error> {
    match build(probes)? {
        Err(failure @ Failure::Setup(_)) => Err(failure.into()),
        Err(_) if probes.len() > 1 => {
            let parts =
                probes.chunks(probes.len().div_ceil(8)).map(|part| together_or_alone(part, build));
            Ok(parts.collect::<Result<Vec<_>, _>>()?.concat())
        }
        built => Ok(vec![built.map(Arc::new); probes.len()]),
    }
}
