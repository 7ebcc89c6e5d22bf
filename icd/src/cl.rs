//! OpenCL's types and constants.

#[allow(non_camel_case_types, non_snake_case, non_upper_case_globals, unused, clippy::all)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/opencl.rs"));
}

pub(crate) use generated::*;

// Debian 12's headers are older than cl_ext_float_atomics.
pub(crate) const CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4231;
pub(crate) const CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT: u32 = 0x4233;
/// Load and store, add, and minimum and maximum: in global memory, and 16 bits higher in local memory.
pub(crate) const ALL_FP_ATOMICS: u64 = 0b111 << 16 | 0b111;
