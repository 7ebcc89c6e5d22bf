//! How each target can run on this machine.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use clforge_catalog::{Evidence, Overload, Target};
use serde::{Deserialize, Deserializer, Serialize};

use crate::backend::cuda::Cuda;
use crate::backend::host::{self, Host};
use crate::backend::opencl::{OpenCl, Platform};
use crate::backend::qemu::Qemu;
use crate::backend::vulkan::Vulkan;
use crate::backend::{Backend, BackendKind};
use crate::error::Error;

/// Text that lasts as long as the process, so that a device can be copied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Name(&'static str);

impl Name {
    fn new(text: &str) -> Self {
        static ALL: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
        let mut all = ALL.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = all.get(text).copied().unwrap_or_else(|| text.to_owned().leak());
        all.insert(kept);
        Self(kept)
    }

    /// The text.
    pub fn text(self) -> &'static str {
        self.0
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::new(&String::deserialize(deserializer)?))
    }
}

/// A target, and the back end that runs it on this machine with the best evidence at hand.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Device {
    /// The target.
    pub target: &'static Target,
    /// Whose instructions run: the target's own, unless the evidence is `abi-only` or `modelled`.
    pub isa: &'static Target,
    /// How it runs.
    pub evidence: Evidence,
    /// The [label](Platform::label) of the OpenCL platform that runs it, if one does.
    pub platform: Option<Name>,
    /// That platform's [label in a worker](Platform::label_in_loader), which cannot look it up.
    platform_in_loader: Option<Name>,
    name: Name,
    backend: BackendKind,
}

impl Device {
    /// The prefix of a device's name if it is a platform that runs clforge's library.
    pub const ON_PLATFORM: &str = "spirv64:";
    /// The prefix of a device's name if it is a platform that runs its own builtins.
    pub const PLATFORMS_OWN: &str = "opencl:";

    fn new(
        target: &'static Target,
        isa: &'static Target,
        evidence: Evidence,
        backend: BackendKind,
    ) -> Self {
        let name = Name(target.name);
        Self { target, isa, evidence, platform: None, platform_in_loader: None, name, backend }
    }

    /// Opens a target, or `spirv64:TEXT` or `opencl:TEXT` for the platform whose name contains `TEXT`.
    pub fn named(name: &str) -> Result<Self, Error> {
        match [Self::ON_PLATFORM, Self::PLATFORMS_OWN].map(|prefix| name.strip_prefix(prefix)) {
            [Some(text), _] => Self::on(Platform::find(text, true)?, name),
            [_, Some(text)] => Self::on(Platform::find(text, false)?, name),
            [None, None] => Self::open(target_named(name)?),
        }
    }

    /// The platform whose name contains `text`, with its own builtins, among those that the loader has in the process
    /// that loads a program. Unlike [`Self::named`] it looks nothing up, so it suits a worker with its own environment.
    pub fn in_loader(text: &str) -> Result<Self, Error> {
        let target = target_named("spirv64")?;
        Ok(Self {
            platform_in_loader: Some(Name::new(text)),
            name: Name::new(&format!("{}{text}", Self::PLATFORMS_OWN)),
            ..Self::new(target, target, Evidence::Hardware, BackendKind::OpenCl)
        })
    }

    fn on(platform: &Platform, name: &str) -> Result<Self, Error> {
        Ok(Self {
            platform: Some(Name::new(&platform.label)),
            name: Name::new(name),
            ..Self::in_loader(&platform.label_in_loader)?
        })
    }

    pub(crate) fn backend(&self) -> Box<dyn Backend> {
        match self.backend {
            BackendKind::Host => Box::new(Host { target: self.target }),
            BackendKind::Qemu => Box::new(Qemu { isa: self.isa }),
            BackendKind::Cuda => Box::new(Cuda),
            BackendKind::Vulkan => Box::new(Vulkan),
            BackendKind::OpenCl => Box::new(self.opencl()),
        }
    }

    fn opencl(&self) -> OpenCl {
        OpenCl { label_in_loader: self.platform_in_loader.map_or("", Name::text) }
    }

    /// The version of its OpenCL platform's driver, if it has one. That driver is loaded into this process.
    pub fn driver_version(&self) -> Result<Option<String>, Error> {
        self.platform_in_loader.map(|_| self.opencl().driver_version()).transpose()
    }

    /// The name that the device was asked for by.
    pub fn name(&self) -> &'static str {
        self.name.0
    }

    /// Whether it is a platform that compiles kernels by itself, without clforge's library.
    pub fn has_own_builtins(&self) -> bool {
        self.name().starts_with(Self::PLATFORMS_OWN)
    }

    /// The platform that runs it, if one does.
    pub fn installed_platform(&self) -> Option<&'static Platform> {
        let label = self.platform?.0;
        Platform::all().find(|platform| platform.label == label)
    }

    /// Why an overload cannot be checked on it, if it cannot.
    pub fn lacks(&self, overload: &Overload) -> Option<String> {
        let own = self.has_own_builtins();
        let of_library = self.target.lacks(overload).filter(|_| !own).map(String::from);
        of_library.or_else(|| self.installed_platform()?.description.lacks(overload, own))
    }

    /// The target on its own hardware, or else on what stands in for that. Fails with what is missing if nothing
    /// here can run it.
    pub fn open(target: &'static Target) -> Result<Self, Error> {
        let hardware = Self::hardware(target);
        match BackendKind::for_hardware_of(target) {
            _ if hardware.is_ok() => hardware,
            _ if target.capabilities.has_model => Self::modelled(target),
            Some(BackendKind::Host) => Self::other_cpu(target),
            _ => hardware,
        }
    }

    /// A CPU that is not this one: under qemu, or with its ABI on this CPU's narrower instructions.
    fn other_cpu(target: &'static Target) -> Result<Self, Error> {
        let narrower = host::narrower_than(target)
            .map(|isa| Self::new(target, isa, Evidence::AbiOnly, BackendKind::Host));
        match narrower {
            Some(device) if !Qemu::suits_wide_vectors_of(target) => Ok(device),
            _ => Self::emulated(target).or_else(|error| narrower.ok_or(error)),
        }
    }

    /// The target under qemu, whatever this CPU is. If qemu lacks its instructions, it runs a narrower target's.
    pub fn emulated(target: &'static Target) -> Result<Self, Error> {
        let qemu = Qemu::nearest_to(target);
        qemu.hardware_name()?;
        let evidence = if qemu.isa == target { Evidence::Emulated } else { Evidence::AbiOnly };
        Ok(Self::new(target, qemu.isa, evidence, BackendKind::Qemu))
    }

    /// The target on its own CPU or GPU, if that is here.
    pub fn hardware(target: &'static Target) -> Result<Self, Error> {
        let Some(backend) = BackendKind::for_hardware_of(target) else {
            return Err(Error::Unavailable(format!("clforge has no driver for {target}")));
        };
        if backend == BackendKind::OpenCl {
            return Self::on(Platform::find("", true)?, target.name);
        }
        let device = Self::new(target, target, Evidence::Hardware, backend);
        device.backend().hardware_name().map(|_| device)
    }

    /// What runs the target's own instructions here.
    pub fn hardware_name(target: &'static Target) -> Result<String, Error> {
        let device = Self::hardware(target)?;
        device.platform.map_or_else(|| device.backend().hardware_name(), |label| Ok(label.0.into()))
    }

    /// A sentence on what the device lacks that clforge's promises rest on, if it lacks any.
    pub fn caveat(&self) -> Option<String> {
        self.backend().caveat()
    }

    /// The model of a GPU, whether or not one is here.
    pub fn modelled(target: &'static Target) -> Result<Self, Error> {
        let cpu = Self::host()?.isa;
        if !host::can_model_a_gpu(cpu) {
            return Err(Error::Unavailable(format!("the model of {target} needs AVX2")));
        }
        Ok(Self::new(target, cpu, Evidence::Modelled, BackendKind::Host))
    }

    /// The targets that this CPU runs by itself, the narrowest first.
    pub fn native_targets() -> impl Iterator<Item = &'static Target> {
        Target::all().iter().filter(|target| host::is_native(target))
    }

    /// The widest target that this CPU runs by itself.
    pub fn host() -> Result<Self, Error> {
        let target = Self::native_targets().last();
        let target =
            target.ok_or_else(|| Error::Unavailable("no target runs on this CPU".into()))?;
        Ok(Self::new(target, target, Evidence::Hardware, BackendKind::Host))
    }
}

fn target_named(name: &str) -> Result<&'static Target, Error> {
    Target::named(name).map_err(|error| Error::Unavailable(error.to_string()))
}
