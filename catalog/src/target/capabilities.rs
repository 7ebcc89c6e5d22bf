//! What a target can do, as data. There are no defaults, so a new family has to answer every question.

use crate::DeviceMath;

/// What a target can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Capabilities {
    /// What loads the target's code on its own hardware. `None` if clforge has no driver for it. Every CPU has
    /// [`Driver::Host`], even one that only qemu runs, as any other value makes the target a GPU.
    pub driver: Option<Driver>,
    /// Whether its code can run on a CPU, against a model of its intrinsics.
    pub has_model: bool,
    /// Whether it has a mode that flushes subnormal operands and results to zero.
    pub can_flush_subnormals: bool,
    /// Whether it has registers for vector masks, with one bit for each lane.
    pub has_mask_registers: bool,
    /// Whether the device chooses the size of a sub-group. Otherwise that is
    /// [`SUB_GROUP_SIZE`](crate::abi::SUB_GROUP_SIZE).
    pub chooses_sub_group_size: bool,
    /// Whether a kernel can call the `_cl_` functions with no wrapper, as
    /// [`Inlining::Direct`](crate::Inlining::Direct) does.
    pub has_direct_calls: bool,
    /// The greatest sum of a range's offset and its size, in any dimension.
    pub max_range_end: u64,
    /// The hardware that filters images. `None` if the library does that itself.
    pub image_unit: Option<ImageUnit>,
    /// Which targets a library serves if clforge did not build it.
    pub foreign_libraries: ForeignLibraries,
    /// What clang can do for it with no help from clforge. `None` if clang cannot compile a kernel for its triple.
    pub stock_clang: Option<StockClang>,
    /// The vendor's math library that clforge can stand in for.
    pub device_math: Option<DeviceMath>,
}

/// How far clang gets with a kernel for a target that has an `opencl.bc`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StockClang {
    /// Whether its back end also accepts the calling conventions of a spir64 module.
    pub takes_spir: bool,
    /// Whether the hardware's own launch has no global offset, and work-groups of one size only.
    pub has_uniform_grids: bool,
}

/// The interface through which a target's code is loaded and launched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Driver {
    /// The code is an ELF object for a CPU, which a process loads itself.
    Host,
    /// The code is PTX, for CUDA's driver.
    Cuda,
    /// The code is SPIR-V, for another OpenCL platform.
    OpenCl,
    /// The code is SPIR-V, for a Vulkan device.
    Vulkan,
}

/// The hardware that filters images. Each kind has its own precision.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ImageUnit {
    /// NVIDIA's textures and surfaces.
    Nvidia,
    /// AMD's image instructions.
    Amd,
    /// The device's driver addresses, converts and filters every pixel.
    Driver,
}

/// Which targets a library serves if clforge did not build it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForeignLibraries {
    /// Programs for the target link clforge's own libraries only.
    Unsupported,
    /// A library serves the one target whose calling convention it has.
    PerTarget,
    /// A library serves every target of the family.
    PerFamily,
}
