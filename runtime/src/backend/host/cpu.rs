//! Detects which targets this CPU runs natively.

use clforge_catalog::{Arch, Extension, Target};

/// Whether this CPU has all of a target's instructions.
pub(crate) fn is_native(target: &Target) -> bool {
    target.arch.name() == std::env::consts::ARCH
        && target.extensions.iter().all(|&extension| is_present(extension))
}

/// The widest native target of the same architecture, as a stand-in for a target that this CPU cannot run.
pub(crate) fn narrower_than(target: &Target) -> Option<&'static Target> {
    Target::all().iter().rfind(|other| other.arch == target.arch && is_native(other))
}

/// Whether a CPU has the FMA and rounding instructions that a GPU's code needs. Without them LLVM would call libm.
pub(crate) fn can_model_a_gpu(cpu: &Target) -> bool {
    cpu.arch != Arch::X86 || cpu.has(Extension::Avx2)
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
