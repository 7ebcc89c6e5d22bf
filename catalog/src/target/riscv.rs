//! RISC-V CPUs.

use super::{Arch, Capabilities, Driver, Extension, ForeignLibraries, StockClang, Target};

pub(super) const RISCV64: Target = Target {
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
    overlays: &[],
    capabilities: Capabilities {
        driver: Some(Driver::Host),
        has_model: false,
        can_flush_subnormals: false,
        has_mask_registers: true,
        chooses_sub_group_size: false,
        has_direct_calls: true,
        max_range_end: u64::MAX,
        image_unit: None,
        foreign_libraries: ForeignLibraries::PerTarget,
        stock_clang: Some(StockClang { takes_spir: false, has_uniform_grids: false }),
        device_math: None,
    },
};
