//! How each target can run on this machine.

use clforge_catalog::{Arch, Evidence, Extension, Target};
use serde::{Deserialize, Serialize};

use crate::{Error, cuda, qemu, vulkan};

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
}

impl Device {
    /// Fails with what is missing if nothing here can run `target`.
    pub fn open(target: &'static Target) -> Result<Self, Error> {
        let hardware = Self::hardware(target);
        if hardware.is_ok() || matches!(target.arch, Arch::SpirV | Arch::Vulkan) {
            return hardware;
        }
        if target.is_gpu() {
            return Self::modelled(target);
        }
        match Self::host() {
            Ok(host) if host.target.arch == target.arch => {
                Ok(Self { target, isa: host.isa, evidence: Evidence::AbiOnly })
            }
            _ => qemu::tools(target).map(|_| Self {
                target,
                isa: target,
                evidence: Evidence::Emulated,
            }),
        }
    }

    /// The same, if the target's own processor or GPU is here.
    pub fn hardware(target: &'static Target) -> Result<Self, Error> {
        Self::hardware_name(target)?;
        Ok(Self { target, isa: target, evidence: Evidence::Hardware })
    }

    /// What runs the target's own instructions here.
    pub fn hardware_name(target: &'static Target) -> Result<String, Error> {
        let absent = |cause| Err(Error::Unavailable(cause));
        match target.arch {
            Arch::Nvptx => Ok(cuda::gpu_name()?.to_string()),
            Arch::Vulkan => vulkan::device_name(),
            _ if target.is_gpu() => absent(format!("clforge has no driver for {target}")),
            _ if is_native(target) => Ok("this processor".into()),
            _ => absent(format!("this processor is not {}", target.description)),
        }
    }

    /// The model of a GPU, whether or not one is here.
    pub fn modelled(target: &'static Target) -> Result<Self, Error> {
        let host = Self::host()?.isa;
        // The GPU's code has FMA and rounding instructions, for which LLVM would call libm.
        if host.arch == Arch::X86 && !host.has(Extension::Avx2) {
            return Err(Error::Unavailable(format!("the model of {target} needs AVX2")));
        }
        Ok(Self { target, isa: host, evidence: Evidence::Modelled })
    }

    /// The widest target that this processor runs itself.
    pub fn host() -> Result<Self, Error> {
        let target = Target::all().iter().rfind(|target| is_native(target));
        let target =
            target.ok_or_else(|| Error::Unavailable("no target runs on this processor".into()))?;
        Ok(Self { target, isa: target, evidence: Evidence::Hardware })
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
