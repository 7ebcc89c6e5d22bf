//! Finds the OpenCL platforms that are timed, and the environment in which a process sees each of them alone.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clforge_harness::Error;
use clforge_runtime::Device;

/// The paths of the implementations that clforge is compared with, and of clforge's own driver.
#[derive(Clone, Debug, Default)]
pub struct Peers {
    /// SLEEF's shared library. By default the system's is used, if it is installed.
    pub sleef: Option<PathBuf>,
    /// The conda environment that has `intel-opencl-rt`.
    pub intel: Option<PathBuf>,
    /// The conda environment that has `pocl-cpu`.
    pub pocl: Option<PathBuf>,
    /// The folder that has `clforge.icd`. With one, clforge is timed through the OpenCL API, as its peers are.
    pub driver: Option<PathBuf>,
}

/// An installed OpenCL platform.
pub(crate) struct Platform {
    /// A part of the name that the platform reports.
    pub(crate) name: &'static str,
    pub(crate) environment: [(&'static str, OsString); 2],
}

impl Platform {
    /// clforge's driver with `device` as its target, if `peers` names its folder.
    pub(crate) fn ours(device: Device, peers: &Peers) -> Result<Option<Self>, Error> {
        let target = ("CLFORGE_TARGET", device.target.name.into());
        let find = |vendors| Self::find("clforge's driver", "clforge", vendors, target);
        peers.driver.as_deref().map(find).transpose()
    }

    /// Intel's runtime and PoCL, where they are installed.
    pub(crate) fn others(peers: &Peers) -> Result<[Option<Self>; 2], Error> {
        let find = |prefix: &Option<PathBuf>, what, name| {
            let in_prefix = |prefix: &Path| {
                let libraries = ("LD_LIBRARY_PATH", prefix.join("lib").into());
                Self::find(what, name, &prefix.join("etc/OpenCL/vendors"), libraries)
            };
            prefix.as_deref().map(in_prefix).transpose()
        };
        Ok([
            find(&peers.intel, "Intel's runtime", "Intel")?,
            find(&peers.pocl, "PoCL", "Portable")?,
        ])
    }

    /// NVIDIA's OpenCL driver. It is named by its library, as the system may not list it as an ICD.
    pub(crate) fn nvidia() -> Self {
        let variables = ["OCL_ICD_VENDORS", "OCL_ICD_FILENAMES"];
        let environment = variables.map(|variable| (variable, "libnvidia-opencl.so.1".into()));
        Self { name: "NVIDIA", environment }
    }

    fn find(
        what: &str,
        name: &'static str,
        vendors: &Path,
        variable: (&'static str, OsString),
    ) -> Result<Self, Error> {
        if !vendors.is_dir() {
            return Err(Error::Input(format!(
                "cannot find {what}: there is no folder {}",
                vendors.display()
            )));
        }
        Ok(Self { name, environment: [("OCL_ICD_VENDORS", vendors.into()), variable] })
    }
}
