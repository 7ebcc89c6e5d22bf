//! OpenCL's types and constants.

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/opencl.rs"));
}

pub(crate) use generated::*;

// Debian 12's headers are older than cl_khr_kernel_clock, cl_khr_spirv_queries and cl_ext_float_atomics.
pub(crate) const CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR: u32 = 0x1076;
/// The scopes of a device, a work-group and a sub-group.
pub(crate) const ALL_CLOCK_SCOPES: u64 = 0b111;
pub(crate) const CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS_KHR: u32 = 0x12B9;
pub(crate) const CL_DEVICE_SPIRV_EXTENSIONS_KHR: u32 = 0x12BA;
pub(crate) const CL_DEVICE_SPIRV_CAPABILITIES_KHR: u32 = 0x12BB;
pub(crate) const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4231;
pub(crate) const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4233;
/// All capabilities of `cl_ext_float_atomics`: load and store, add, and minimum and maximum. The low bits are for
/// global memory, and the bits from 16 up for local memory.
pub(crate) const ALL_FP_ATOMICS: u64 = 0b111 << 16 | 0b111;
