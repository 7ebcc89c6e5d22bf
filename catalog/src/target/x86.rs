//! x86-64 CPUs.

use super::{Arch, Capabilities, Driver, Extension, ForeignLibraries, StockClang, Target};

pub(super) const X86_128: Target = Target {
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
        stock_clang: Some(StockClang { takes_spir: true, has_uniform_grids: false }),
        device_math: None,
    },
};

pub(super) const X86_256: Target = Target {
    name: "x86-256",
    description: "x86-64-v3 (AVX2, FMA, F16C)",
    cpu: "x86-64-v3",
    clang_options: &["-march=x86-64-v3"],
    extensions: &[Extension::Avx2],
    register_bits: 256,
    qemu_cpu: Some("max"),
    ..X86_128
};

pub(super) const X86_512: Target = Target {
    name: "x86-512",
    description: "x86-64-v4 (AVX-512)",
    cpu: "x86-64-v4",
    clang_options: &["-march=x86-64-v4"],
    extensions: &[Extension::Avx2, Extension::Avx512],
    register_bits: 512,
    qemu_cpu: None,
    capabilities: Capabilities { has_mask_registers: true, ..X86_128.capabilities },
    ..X86_128
};
