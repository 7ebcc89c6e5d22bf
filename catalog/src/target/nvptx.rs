//! NVIDIA's GPUs.

use super::{Arch, Capabilities, Driver, ForeignLibraries, ImageUnit, StockClang, Target};
use crate::DeviceMath;

pub(super) const NVPTX64: Target = Target {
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
    overlays: &[],
    capabilities: Capabilities {
        driver: Some(Driver::Cuda),
        has_model: true,
        can_flush_subnormals: false,
        has_mask_registers: false,
        chooses_sub_group_size: false,
        has_direct_calls: true,
        max_range_end: u64::MAX,
        image_unit: Some(ImageUnit::Nvidia),
        foreign_libraries: ForeignLibraries::PerTarget,
        stock_clang: Some(StockClang { takes_spir: false, has_uniform_grids: true }),
        device_math: Some(DeviceMath::Libdevice),
    },
};
