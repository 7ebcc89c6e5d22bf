//! What of OpenCL C is optional, and is switched on for kernels.

/// The extensions that kernels may use.
pub const EXTENSIONS: &[&str] = &[
    "cl_amd_media_ops",
    "cl_amd_media_ops2",
    "cl_ext_float_atomics",
    "cl_intel_required_subgroup_size",
    "cl_intel_subgroups",
    "cl_intel_subgroups_char",
    "cl_intel_subgroups_long",
    "cl_intel_subgroups_short",
    "cl_khr_3d_image_writes",
    "cl_khr_byte_addressable_store",
    "cl_khr_depth_images",
    "cl_khr_extended_async_copies",
    "cl_khr_extended_bit_ops",
    "cl_khr_fp16",
    "cl_khr_fp64",
    "cl_khr_gl_msaa_sharing",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_int64_base_atomics",
    "cl_khr_int64_extended_atomics",
    "cl_khr_integer_dot_product",
    "cl_khr_kernel_clock",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
    "cl_khr_mipmap_image",
    "cl_khr_mipmap_image_writes",
    "cl_khr_srgb_image_writes",
    "cl_khr_subgroup_ballot",
    "cl_khr_subgroup_clustered_reduce",
    "cl_khr_subgroup_extended_types",
    "cl_khr_subgroup_non_uniform_arithmetic",
    "cl_khr_subgroup_non_uniform_vote",
    "cl_khr_subgroup_rotate",
    "cl_khr_subgroup_shuffle",
    "cl_khr_subgroup_shuffle_relative",
    "cl_khr_subgroups",
];

/// The optional features of OpenCL C 3.0 that kernels may use.
pub const FEATURES: &[&str] = &[
    "__opencl_c_atomic_order_acq_rel",
    "__opencl_c_atomic_order_seq_cst",
    "__opencl_c_atomic_scope_all_devices",
    "__opencl_c_atomic_scope_device",
    "__opencl_c_ext_fp16_global_atomic_add",
    "__opencl_c_ext_fp16_global_atomic_load_store",
    "__opencl_c_ext_fp16_global_atomic_min_max",
    "__opencl_c_ext_fp16_local_atomic_add",
    "__opencl_c_ext_fp16_local_atomic_load_store",
    "__opencl_c_ext_fp16_local_atomic_min_max",
    "__opencl_c_ext_fp32_global_atomic_add",
    "__opencl_c_ext_fp32_global_atomic_min_max",
    "__opencl_c_ext_fp32_local_atomic_add",
    "__opencl_c_ext_fp32_local_atomic_min_max",
    "__opencl_c_ext_fp64_global_atomic_add",
    "__opencl_c_ext_fp64_global_atomic_min_max",
    "__opencl_c_ext_fp64_local_atomic_add",
    "__opencl_c_ext_fp64_local_atomic_min_max",
    "__opencl_c_integer_dot_product_input_4x8bit",
    "__opencl_c_integer_dot_product_input_4x8bit_packed",
    "__opencl_c_kernel_clock_scope_device",
    "__opencl_c_kernel_clock_scope_sub_group",
    "__opencl_c_kernel_clock_scope_work_group",
    "__opencl_c_subgroups",
    "__opencl_c_work_group_collective_functions",
    "__opencl_c_fp64",
    "__opencl_c_int64",
    "__opencl_c_images",
    "__opencl_c_3d_image_writes",
    "__opencl_c_read_write_images",
    "__opencl_c_generic_address_space",
    "__opencl_c_program_scope_global_variables",
];

/// The features that the extensions' builtins depend on, or are switched on by, start with one of these.
const OF_EXTENSIONS: [&str; 5] = [
    "__opencl_c_atomic_",
    "__opencl_c_ext_",
    "__opencl_c_integer_dot_",
    "__opencl_c_kernel_clock_",
    "__opencl_c_subgroups",
];

/// The orders of sRGB images, for `cl_khr_srgb_image_writes`. Clang's header repeats them from OpenCL C 2.0 on.
const SRGB_ORDERS: [&str; 4] =
    ["CLK_sRGB=0x10BF", "CLK_sRGBx=0x10C0", "CLK_sRGBA=0x10C1", "CLK_sBGRA=0x10C2"];

/// Switches on the extensions and all features. Clang defines the macros of many only from OpenCL C 2.0 or 3.0 on, so
/// they are defined here for every version. The front end then declares their builtins.
pub(crate) fn clang_options(extensions: &[&str]) -> impl Iterator<Item = String> {
    let enabled = format!("-cl-ext=-all,+{}", [extensions, FEATURES].concat().join(",+"));
    let is_needed = |name: &&&str| OF_EXTENSIONS.iter().any(|start| name.starts_with(start));
    let macros = extensions.iter().chain(FEATURES.iter().filter(is_needed)).chain(&SRGB_ORDERS);
    ["-Xclang".into(), enabled].into_iter().chain(macros.map(|name| format!("-D{name}")))
}
