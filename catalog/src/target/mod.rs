//! The target table. Each instruction set family has a file with its rows.

mod aarch64;
mod amdgpu;
mod capabilities;
mod genisa;
mod nvptx;
mod riscv;
mod spirv;
mod vulkan;
mod x86;

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

pub use capabilities::{Capabilities, Driver, ForeignLibraries, ImageUnit, StockClang};

use crate::{Overload, Spaces, Spelling};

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
    /// LLVM's name for the CPU or GPU.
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
    /// Whether nearly all tests run on the target. Any other target gets a sample of them.
    pub is_main: bool,
    /// The folders of `kernel-lib/cl/targets/` whose files replace the common ones. The first that has a file wins.
    pub overlays: &'static [&'static str],
    /// What the target can do. Code outside a back end reads this, and never asks for `arch`.
    pub capabilities: Capabilities,
}

static TARGETS: [Target; 16] = [
    x86::X86_128,
    x86::X86_256,
    x86::X86_512,
    aarch64::NEON,
    aarch64::SVE_256,
    aarch64::SVE_512,
    riscv::RISCV64,
    nvptx::NVPTX64,
    amdgpu::GFX900,
    amdgpu::GFX942,
    amdgpu::GFX1030,
    amdgpu::GFX1100,
    amdgpu::GFX1201,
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

    /// The [main targets](Self::is_main).
    pub fn main() -> Vec<&'static Self> {
        TARGETS.iter().filter(|target| target.is_main).collect()
    }

    /// The target with this name.
    pub fn named(name: &str) -> Result<&'static Self, UnknownTarget> {
        TARGETS.iter().find(|target| target.name == name).ok_or_else(|| UnknownTarget(name.into()))
    }

    /// Whether the target's work-items are the hardware's own threads. On a CPU they are iterations of a loop.
    pub fn is_gpu(&self) -> bool {
        self.capabilities.driver != Some(Driver::Host)
    }

    /// The narrowest target of the same family.
    pub fn baseline(&'static self) -> &'static Self {
        TARGETS.iter().find(|target| target.arch == self.arch).unwrap_or(self)
    }

    /// The targets that a library with this triple may be for, if clforge did not build it. The narrowest is first.
    pub fn for_foreign_triple(triple: &str) -> Vec<&'static Self> {
        let suits = |target: &&Self| {
            triple.starts_with(target.arch.name())
                && target.capabilities.foreign_libraries != ForeignLibraries::Unsupported
        };
        TARGETS.iter().filter(suits).collect()
    }

    /// Why the target's library does not have an overload, if it does not.
    pub fn lacks(&self, overload: &Overload) -> Option<&'static str> {
        let converts_pixels =
            matches!(self.capabilities.image_unit, Some(ImageUnit::Amd | ImageUnit::Driver));
        if converts_pixels && overload.is_image_block_access() {
            return Some(
                "the target's image instructions convert each pixel, and give no access to its bytes",
            );
        }
        match self.arch {
            Arch::SpirV => spirv::lacks(overload),
            Arch::Vulkan => vulkan::lacks(overload),
            Arch::GenIsa => genisa::lacks(overload),
            Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::Nvptx | Arch::Amdgcn => None,
        }
    }

    /// Whether the target's code generator gives a meaning to a function that nothing defines.
    pub fn resolves(&self, symbol: &str) -> bool {
        symbol.starts_with("llvm.")
            || match self.arch {
                Arch::SpirV => spirv::resolves(symbol),
                Arch::Vulkan => spirv::is_instruction(symbol),
                Arch::GenIsa => genisa::resolves(symbol),
                Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::Nvptx | Arch::Amdgcn => false,
            }
    }

    /// The options with which a user makes clang compile for the target.
    pub fn stock_options(&self) -> Vec<String> {
        let names_hardware = |option: &&&str| {
            ["-m", "--cuda-feature", "-nogpulib"].iter().any(|start| option.starts_with(start))
        };
        let options = self.clang_options.iter().filter(names_hardware).map(ToString::to_string);
        [format!("--target={}", self.triple)].into_iter().chain(options).collect()
    }

    /// How clang names the builtins in a kernel for the target's own triple.
    pub fn native_spelling(&self) -> Spelling {
        let spaces = Spaces::of_gpu(self.triple).unwrap_or(Spaces::Named);
        Spelling { prefix: String::new(), spaces }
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

/// How a result was got. Weaker evidence compares as greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Evidence {
    /// The target's own instructions ran on this machine's hardware.
    Hardware,
    /// The target's own instructions ran under qemu.
    Emulated,
    /// The target's signatures and wrappers ran, compiled to a narrower target's instructions.
    AbiOnly,
    /// The lowered code ran on this machine's CPU, against a model of the target's intrinsics.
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
