//! The target table.

mod amd;
mod genisa;
mod spirv;
mod vulkan;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::Overload;

/// An instruction set family.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Arch {
    X86,
    AArch64,
    RiscV,
    Nvptx,
    Amdgcn,
    SpirV,
    Vulkan,
    GenIsa,
}

impl Arch {
    /// The name that triples, Rust and qemu share.
    pub const fn name(self) -> &'static str {
        match self {
            Self::X86 => "x86_64",
            Self::AArch64 => "aarch64",
            Self::RiscV => "riscv64",
            Self::Nvptx => "nvptx64",
            Self::Amdgcn => "amdgcn",
            Self::SpirV => "spirv64",
            Self::Vulkan => "vulkan",
            Self::GenIsa => "genisa",
        }
    }

    /// What the names of the family's own LLVM intrinsics start with.
    pub const fn intrinsic_prefix(self) -> &'static str {
        match self {
            Self::X86 => "llvm.x86.",
            Self::AArch64 => "llvm.aarch64.",
            Self::RiscV => "llvm.riscv.",
            Self::Nvptx => "llvm.nvvm.",
            Self::Amdgcn => "llvm.amdgcn.",
            Self::SpirV | Self::Vulkan => "llvm.spv.",
            Self::GenIsa => "llvm.genx.",
        }
    }
}

/// A group of instructions that lowering rules can depend on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Extension {
    /// x86-64-v3: SSE4.1, AVX2, FMA and F16C.
    Avx2,
    /// x86-64-v4: AVX-512 F, BW, CD, DQ and VL.
    Avx512,
    /// Arm's scalable vectors, at exactly the target's `register_bits`.
    Sve,
    /// RISC-V's V.
    RiscVector,
    /// AMD's image instructions.
    AmdImages,
}

/// Something that the library is built for.
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    /// The name on the command line and in `dist/`.
    pub name: &'static str,
    /// A few words for `clforge targets`.
    pub description: &'static str,
    /// The instruction set family.
    pub arch: Arch,
    /// LLVM's triple.
    pub triple: &'static str,
    /// LLVM's name for the processor.
    pub cpu: &'static str,
    /// LLVM's features beyond those of `cpu`.
    pub features: &'static str,
    /// The options that make clang use the target's calling convention.
    pub clang_options: &'static [&'static str],
    /// The instructions beyond the family's baseline.
    pub extensions: &'static [Extension],
    /// The width of a vector register.
    pub register_bits: u32,
    /// The `-cpu` option under which qemu-user runs the target, if clforge can emulate it.
    pub qemu_cpu: Option<&'static str>,
    /// Whether the tests run nearly all on it. The others get a sample.
    pub is_main: bool,
}

const X86_128: Target = Target {
    name: "x86-128",
    description: "x86-64 baseline (SSE2)",
    arch: Arch::X86,
    triple: "x86_64-unknown-linux-gnu",
    cpu: "x86-64",
    features: "",
    clang_options: &["-march=x86-64"],
    extensions: &[],
    register_bits: 128,
    qemu_cpu: Some("qemu64"),
    is_main: true,
};

const AARCH64: Target = Target {
    name: "aarch64",
    description: "Armv8-A (NEON)",
    arch: Arch::AArch64,
    triple: "aarch64-unknown-linux-gnu",
    cpu: "generic",
    features: "+neon",
    clang_options: &["-march=armv8-a", "-mno-outline-atomics"],
    extensions: &[],
    register_bits: 128,
    qemu_cpu: Some("cortex-a72"),
    is_main: true,
};

const SVE_256: Target = Target {
    name: "aarch64-sve256",
    description: "Armv8.2-A with SVE registers of 256 bits",
    features: "+v8.2a,+neon,+sve",
    clang_options: &["-march=armv8.2-a+sve", "-msve-vector-bits=256", "-mno-outline-atomics"],
    extensions: &[Extension::Sve],
    register_bits: 256,
    qemu_cpu: Some("max,sve-default-vector-length=32"),
    is_main: false,
    ..AARCH64
};

static TARGETS: [Target; 16] = [
    X86_128,
    Target {
        name: "x86-256",
        description: "x86-64-v3 (AVX2, FMA, F16C)",
        cpu: "x86-64-v3",
        clang_options: &["-march=x86-64-v3"],
        extensions: &[Extension::Avx2],
        register_bits: 256,
        qemu_cpu: Some("max"),
        ..X86_128
    },
    Target {
        name: "x86-512",
        description: "x86-64-v4 (AVX-512)",
        cpu: "x86-64-v4",
        clang_options: &["-march=x86-64-v4"],
        extensions: &[Extension::Avx2, Extension::Avx512],
        register_bits: 512,
        qemu_cpu: None,
        ..X86_128
    },
    AARCH64,
    SVE_256,
    Target {
        name: "aarch64-sve512",
        description: "Armv8.2-A with SVE registers of 512 bits",
        clang_options: &["-march=armv8.2-a+sve", "-msve-vector-bits=512", "-mno-outline-atomics"],
        register_bits: 512,
        qemu_cpu: Some("max,sve-default-vector-length=64"),
        ..SVE_256
    },
    Target {
        name: "riscv64",
        description: "RV64GC with vector registers of 128 bits or more",
        arch: Arch::RiscV,
        triple: "riscv64-unknown-linux-gnu",
        cpu: "generic-rv64",
        features: "+m,+a,+f,+d,+c,+v",
        clang_options: &["-march=rv64gcv", "-mabi=lp64d", "-mno-relax"],
        extensions: &[Extension::RiscVector],
        register_bits: 128,
        qemu_cpu: Some("rv64,v=true,vlen=128,vext_spec=v1.0"),
        is_main: false,
    },
    Target {
        name: "nvptx64",
        description: "NVIDIA GPUs from sm_75 on, through CUDA",
        arch: Arch::Nvptx,
        triple: "nvptx64-nvidia-cuda",
        cpu: "sm_75",
        features: "+ptx70",
        // NVPTX's own numbers would give a private and a generic overload one name.
        clang_options: &[
            "-march=sm_75",
            "--cuda-feature=+ptx70",
            "-nogpulib",
            "-fconvergent-functions",
            "-Xclang",
            "-faddress-space-map-mangling=no",
            "-DGPU",
        ],
        extensions: &[],
        register_bits: 32,
        qemu_cpu: None,
        is_main: false,
    },
    amd::GFX900,
    amd::GFX942,
    amd::GFX1030,
    amd::GFX1100,
    amd::GFX1201,
    spirv::SPIRV64,
    vulkan::VULKAN,
    genisa::GENISA,
];

/// A name that is not in the target table.
#[derive(Debug, thiserror::Error)]
#[error("there is no target `{0}`; the targets are {names}", names = Target::all().iter().map(|t| t.name).collect::<Vec<_>>().join(", "))]
pub struct UnknownTarget(String);

impl Target {
    /// Every target. Within a family, narrower ones come first.
    pub fn all() -> &'static [Self] {
        &TARGETS
    }

    /// Those that are [main ones](Self::is_main).
    pub fn main() -> Vec<&'static Self> {
        TARGETS.iter().filter(|target| target.is_main).collect()
    }

    /// The target with this name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownTarget> {
        TARGETS.iter().find(|target| target.name == name).ok_or_else(|| UnknownTarget(name.into()))
    }

    /// Whether its work-items are the hardware's own threads.
    pub fn is_gpu(&self) -> bool {
        !matches!(self.arch, Arch::X86 | Arch::AArch64 | Arch::RiscV)
    }

    /// Why its library does not have an overload, if it does not.
    pub fn lacks(&self, overload: &Overload) -> Option<&'static str> {
        match self.arch {
            Arch::SpirV => spirv::lacks(overload),
            Arch::Vulkan => vulkan::lacks(overload),
            Arch::GenIsa => genisa::lacks(overload),
            Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::Nvptx | Arch::Amdgcn => None,
        }
    }

    /// Whether its code generator gives a meaning to a function that nothing defines.
    pub fn resolves(&self, symbol: &str) -> bool {
        let is_spirv = matches!(self.arch, Arch::SpirV | Arch::Vulkan | Arch::GenIsa);
        symbol.starts_with("llvm.")
            || (is_spirv && symbol.contains("__spirv_"))
            || (self.arch == Arch::SpirV && spirv::BACK_ENDS_OWN.contains(&symbol))
            || (self.arch == Arch::GenIsa && symbol.starts_with("__clforge_igc_"))
    }

    /// Whether the target has these instructions.
    pub fn has(&self, extension: Extension) -> bool {
        self.extensions.contains(&extension)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name)
    }
}

impl<'de> Deserialize<'de> for &'static Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Target::named(&String::deserialize(deserializer)?).map_err(de::Error::custom)
    }
}

/// How a result was got.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// The target's own instructions ran on this processor.
    Hardware,
    /// The target's own instructions ran under qemu.
    Emulated,
    /// The target's signatures and wrappers ran, compiled to a narrower target's instructions.
    AbiOnly,
    /// The lowered code ran on this processor, against a model of the target's intrinsics.
    Modelled,
    /// The code was generated, and did not run.
    Compiled,
    /// Nothing ran.
    Skipped,
}

impl fmt::Display for Evidence {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Hardware => "hardware",
            Self::Emulated => "emulated",
            Self::AbiOnly => "abi-only",
            Self::Modelled => "modelled",
            Self::Compiled => "compiled",
            Self::Skipped => "skipped",
        })
    }
}
