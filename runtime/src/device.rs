//! How each target can run on this machine.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use clforge_catalog::{Arch, Evidence, Extension, Overload, Target};
use serde::{Deserialize, Deserializer, Serialize};

use crate::opencl::Platform;
use crate::{Error, cuda, qemu, vulkan};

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

/// A target, with the best evidence at hand.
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
    pub(crate) platform_in_loader: Option<Name>,
    name: Name,
    pub(crate) is_under_qemu: bool,
}

impl Device {
    /// What the name starts with of a platform that runs clforge's library.
    pub const ON_PLATFORM: &str = "spirv64:";
    /// The same with its own builtins.
    pub const PLATFORMS_OWN: &str = "opencl:";

    fn new(target: &'static Target, isa: &'static Target, evidence: Evidence) -> Self {
        Self {
            target,
            isa,
            evidence,
            platform: None,
            platform_in_loader: None,
            name: Name(target.name),
            is_under_qemu: false,
        }
    }

    /// Opens a target, or `spirv64:TEXT` or `opencl:TEXT` for the platform whose name contains `TEXT`.
    pub fn named(name: &str) -> Result<Self, Error> {
        let target =
            |name| Target::named(name).map_err(|error| Error::Unavailable(error.to_string()));
        match [Self::ON_PLATFORM, Self::PLATFORMS_OWN].map(|prefix| name.strip_prefix(prefix)) {
            [Some(text), _] => Ok(Self::on(Platform::find(text, true)?, target("spirv64")?, name)),
            [_, Some(text)] => Ok(Self::on(Platform::find(text, false)?, target("spirv64")?, name)),
            _ => Self::open(target(name)?),
        }
    }

    fn on(platform: &Platform, target: &'static Target, name: &str) -> Self {
        Self {
            platform: Some(Name::new(&platform.label)),
            platform_in_loader: Some(Name::new(&platform.label_in_loader)),
            name: Name::new(name),
            ..Self::new(target, target, Evidence::Hardware)
        }
    }

    /// What it was asked for by.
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

    /// The greatest sum of a range's offset and its size. The thread of an Intel GPU gets each in 32 bits.
    pub fn range_end(&self) -> u64 {
        if self.target.arch == Arch::GenIsa { u32::MAX.into() } else { u64::MAX }
    }

    /// Why an overload cannot be checked on it, if it cannot.
    pub fn lacks(&self, overload: &Overload) -> Option<String> {
        let own = self.has_own_builtins();
        let of_library = self.target.lacks(overload).filter(|_| !own).map(String::from);
        of_library.or_else(|| self.installed_platform()?.description.lacks(overload, own))
    }

    /// Fails with what is missing if nothing here can run `target`.
    pub fn open(target: &'static Target) -> Result<Self, Error> {
        let hardware = Self::hardware(target);
        if hardware.is_ok() || matches!(target.arch, Arch::SpirV | Arch::Vulkan) {
            return hardware;
        }
        if target.is_gpu() {
            return Self::modelled(target);
        }
        // On x86, qemu has no AVX-512 and is slow at AVX2.
        let abi_only = |isa| Self::new(target, isa, Evidence::AbiOnly);
        match Self::host().ok().map(|host| host.isa).filter(|isa| isa.arch == target.arch) {
            Some(isa) if target.arch == Arch::X86 => Ok(abi_only(isa)),
            Some(isa) => Self::emulated(target).or(Ok(abi_only(isa))),
            None => Self::emulated(target),
        }
    }

    /// The target under qemu, whatever this processor is. If qemu lacks its instructions, it runs a narrower one's.
    pub fn emulated(target: &'static Target) -> Result<Self, Error> {
        let can_stand_in = |isa: &&Target| {
            isa.arch == target.arch
                && isa.register_bits <= target.register_bits
                && isa.qemu_cpu.is_some()
        };
        let isa = Target::all().iter().rfind(can_stand_in).unwrap_or(target);
        qemu::tools(isa)?;
        let evidence = if isa == target { Evidence::Emulated } else { Evidence::AbiOnly };
        Ok(Self { is_under_qemu: true, ..Self::new(target, isa, evidence) })
    }

    /// The same, if the target's own processor or GPU is here.
    pub fn hardware(target: &'static Target) -> Result<Self, Error> {
        if target.arch == Arch::SpirV {
            return Ok(Self::on(Platform::find("", true)?, target, target.name));
        }
        Self::hardware_name(target)?;
        Ok(Self::new(target, target, Evidence::Hardware))
    }

    /// What runs the target's own instructions here.
    pub fn hardware_name(target: &'static Target) -> Result<String, Error> {
        let absent = |cause| Err(Error::Unavailable(cause));
        match target.arch {
            Arch::Nvptx => Ok(cuda::gpu_name()?.to_string()),
            Arch::SpirV => Ok(Platform::find("", true)?.label.clone()),
            Arch::Vulkan => vulkan::device_name(),
            _ if target.is_gpu() => absent(format!("clforge has no driver for {target}")),
            _ if is_native(target) => Ok("this processor".into()),
            _ => absent(format!("this processor is not {}", target.description)),
        }
    }

    /// A sentence on what the device lacks that clforge's promises rest on, if it lacks any.
    pub fn caveat(&self) -> Option<String> {
        (self.target.arch == Arch::Vulkan).then(vulkan::caveat).flatten()
    }

    /// The model of a GPU, whether or not one is here.
    pub fn modelled(target: &'static Target) -> Result<Self, Error> {
        let host = Self::host()?.isa;
        // The GPU's code has FMA and rounding instructions, for which LLVM would call libm.
        if host.arch == Arch::X86 && !host.has(Extension::Avx2) {
            return Err(Error::Unavailable(format!("the model of {target} needs AVX2")));
        }
        Ok(Self::new(target, host, Evidence::Modelled))
    }

    /// The widest target that this processor runs itself.
    pub fn host() -> Result<Self, Error> {
        let target = Target::all().iter().rfind(|target| is_native(target));
        let target =
            target.ok_or_else(|| Error::Unavailable("no target runs on this processor".into()))?;
        Ok(Self::new(target, target, Evidence::Hardware))
    }
}

fn is_native(target: &Target) -> bool {
    target.arch.name() == std::env::consts::ARCH
        && target.extensions.iter().all(|&extension| is_present(extension))
}

#[cfg(target_arch = "x86_64")]
fn is_present(extension: Extension) -> bool {
    macro_rules! all {
        ($($feature:tt)*) => { $(is_x86_feature_detected!($feature))&&* };
    }
    match extension {
        Extension::Avx2 => {
            all!("sse4.2" "popcnt" "avx2" "bmi1" "bmi2" "f16c" "fma" "lzcnt" "movbe")
        }
        Extension::Sve | Extension::RiscVector | Extension::AmdImages => false,
        Extension::Avx512 => all!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl"),
    }
}

#[cfg(not(target_arch = "x86_64"))]
fn is_present(_: Extension) -> bool {
    false
}
