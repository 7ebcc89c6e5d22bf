//! Chooses how each target runs on this machine: on hardware, under qemu, on a narrower CPU, or in a model.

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

/// An interned string, which lives as long as the process so that a `Device` can be `Copy`.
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

    /// The interned text.
    pub fn text(self) -> &'static str {
        self.0
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self::new(&String::deserialize(deserializer)?))
    }
}

/// A target, paired with the back end that runs it on this machine with the strongest available evidence.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Device {
    /// The target that code is compiled for.
    pub target: &'static Target,
    /// The target whose instructions actually run. It equals `target`, unless the evidence is `abi-only` or `modelled`.
    pub isa: &'static Target,
    /// How the code runs, and so how much a result proves about the real hardware.
    pub evidence: Evidence,
    /// The [label](Platform::label) of the OpenCL platform that runs the code, if one does.
    pub platform: Option<Name>,
    /// The platform's [label inside a worker process](Platform::label_in_loader), which the worker cannot look up
    /// itself.
    platform_in_loader: Option<Name>,
    name: Name,
    backend: BackendKind,
}

impl Device {
    /// The prefix of a device name that selects an OpenCL platform with clforge's library.
    pub const ON_PLATFORM: &str = "spirv64:";
    /// The prefix of a device name that selects an OpenCL platform with its own builtins.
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

    /// Opens a device by name: a target, or `spirv64:TEXT` or `opencl:TEXT` for the platform whose name contains
    /// `TEXT`.
    pub fn named(name: &str) -> Result<Self, Error> {
        match [Self::ON_PLATFORM, Self::PLATFORMS_OWN].map(|prefix| name.strip_prefix(prefix)) {
            [Some(text), _] => Self::on(Platform::find(text, true)?, name),
            [_, Some(text)] => Self::on(Platform::find(text, false)?, name),
            [None, None] => Self::open(target_named(name)?),
        }
    }

    /// A device for the platform whose name contains `text`, with that platform's own builtins. Unlike [`Self::named`],
    /// this looks nothing up: the process that loads a program finds the platform through its own ICD loader. That
    /// suits a worker with its own environment.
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

    /// The driver version of the device's OpenCL platform, if it has one. This loads the driver into this process.
    pub fn driver_version(&self) -> Result<Option<String>, Error> {
        self.platform_in_loader.map(|_| self.opencl().driver_version()).transpose()
    }

    /// The name by which the device was requested.
    pub fn name(&self) -> &'static str {
        self.name.0
    }

    /// Whether the device is an OpenCL platform that compiles kernels itself, without clforge's library.
    pub fn has_own_builtins(&self) -> bool {
        self.name().starts_with(Self::PLATFORMS_OWN)
    }

    /// The installed OpenCL platform behind the device, if there is one.
    pub fn installed_platform(&self) -> Option<&'static Platform> {
        let label = self.platform?.0;
        Platform::all().find(|platform| platform.label == label)
    }

    /// Why an overload cannot be checked on this device, or `None` if it can.
    pub fn lacks(&self, overload: &Overload) -> Option<String> {
        let own = self.has_own_builtins();
        let of_library = self.target.lacks(overload).filter(|_| !own).map(String::from);
        of_library.or_else(|| self.installed_platform()?.description.lacks(overload, own))
    }

    /// Opens a target on its own hardware, or else on a model, qemu or a narrower CPU. If nothing on this machine can
    /// run it, the error says what is missing.
    pub fn open(target: &'static Target) -> Result<Self, Error> {
        let hardware = Self::hardware(target);
        match BackendKind::for_hardware_of(target) {
            _ if hardware.is_ok() => hardware,
            _ if target.capabilities.has_model => Self::modelled(target),
            Some(BackendKind::Host) => Self::other_cpu(target),
            _ => hardware,
        }
    }

    /// Opens a CPU target that is not native: under qemu, or with the target's ABI and this CPU's narrower
    /// instructions.
    fn other_cpu(target: &'static Target) -> Result<Self, Error> {
        let narrower = host::narrower_than(target)
            .map(|isa| Self::new(target, isa, Evidence::AbiOnly, BackendKind::Host));
        match narrower {
            Some(device) if !Qemu::suits_wide_vectors_of(target) => Ok(device),
            _ => Self::emulated(target).or_else(|error| narrower.ok_or(error)),
        }
    }

    /// Opens a target under qemu, even if it is native. If qemu lacks its instructions, a narrower target's are used.
    pub fn emulated(target: &'static Target) -> Result<Self, Error> {
        let qemu = Qemu::nearest_to(target);
        qemu.hardware_name()?;
        let evidence = if qemu.isa == target { Evidence::Emulated } else { Evidence::AbiOnly };
        Ok(Self::new(target, qemu.isa, evidence, BackendKind::Qemu))
    }

    /// Opens a target on its own CPU or GPU, if this machine has that hardware.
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

    /// The name of the hardware or the OpenCL platform that runs the target natively on this machine.
    pub fn hardware_name(target: &'static Target) -> Result<String, Error> {
        let device = Self::hardware(target)?;
        device.platform.map_or_else(|| device.backend().hardware_name(), |label| Ok(label.0.into()))
    }

    /// A warning, if the device lacks a feature that clforge's guarantees depend on.
    pub fn caveat(&self) -> Option<String> {
        self.backend().caveat()
    }

    /// Whether [`Program::compile_for`](crate::Program::compile_for) has work to do on this device.
    pub fn compiles_for_each_launch(&self) -> bool {
        self.backend().compiles_for_each_launch()
    }

    /// Whether the driver compiles a kernel after its launch is enqueued, and cannot be made to do so earlier.
    pub fn compiles_within_a_launch(&self) -> bool {
        self.installed_platform().is_some_and(|it| it.description.compiles_within_a_launch())
    }

    /// Opens a GPU target in its model, which runs on this CPU, even if the real GPU is present.
    pub fn modelled(target: &'static Target) -> Result<Self, Error> {
        let cpu = Self::host()?.isa;
        if !host::can_model_a_gpu(cpu) {
            return Err(Error::Unavailable(format!("the model of {target} needs AVX2")));
        }
        Ok(Self::new(target, cpu, Evidence::Modelled, BackendKind::Host))
    }

    /// The targets that this CPU runs natively, the narrowest first.
    pub fn native_targets() -> impl Iterator<Item = &'static Target> {
        Target::all().iter().filter(|target| host::is_native(target))
    }

    /// Opens the widest target that this CPU runs natively.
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
