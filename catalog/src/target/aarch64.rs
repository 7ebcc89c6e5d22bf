//! AArch64 CPUs.

use super::{Arch, Capabilities, Driver, Extension, ForeignLibraries, StockClang, Target};

pub(super) const NEON: Target = Target {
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
    overlays: &[],
    capabilities: Capabilities {
        driver: Some(Driver::Host),
        has_model: false,
        can_flush_subnormals: true,
        has_mask_registers: false,
        chooses_sub_group_size: false,
        has_direct_calls: true,
        max_range_end: u64::MAX,
        image_unit: None,
        foreign_libraries: ForeignLibraries::PerTarget,
        stock_clang: Some(StockClang { takes_spir: false, has_uniform_grids: false }),
        device_math: None,
    },
};

pub(super) const SVE_256: Target = Target {
    name: "aarch64-sve256",
    description: "Armv8.2-A with SVE registers of 256 bits",
    features: "+v8.2a,+neon,+sve",
    clang_options: &["-march=armv8.2-a+sve", "-msve-vector-bits=256", "-mno-outline-atomics"],
    extensions: &[Extension::Sve],
    register_bits: 256,
    qemu_cpu: Some("max,sve-default-vector-length=32"),
    is_main: false,
    ..NEON
};

pub(super) const SVE_512: Target = Target {
    name: "aarch64-sve512",
    description: "Armv8.2-A with SVE registers of 512 bits",
    clang_options: &["-march=armv8.2-a+sve", "-msve-vector-bits=512", "-mno-outline-atomics"],
    register_bits: 512,
    qemu_cpu: Some("max,sve-default-vector-length=64"),
    ..SVE_256
};
