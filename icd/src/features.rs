//! The extensions and the SPIR-V versions that the device advertises.

use std::ffi::CStr;
use std::ops::RangeInclusive;

use clforge_compiler::{EXTENSIONS, spirv};

use crate::info::{Value, version};

/// Extensions that are not advertised although the library has their builtins, because they also require images shared
/// with OpenGL, or independent forward progress of sub-groups. OpenCL C 3.0's sub-group feature does not require that.
const WITHHELD: &[&str] = &["cl_khr_gl_msaa_sharing", "cl_khr_subgroups"];

/// The extensions of the host API and of SPIR-V, which add nothing to OpenCL C.
const OF_THE_API: &[&str] = &[
    "cl_intel_spirv_subgroups",
    "cl_intel_unified_shared_memory",
    "cl_khr_create_command_queue",
    "cl_khr_device_uuid",
    "cl_khr_expect_assume",
    "cl_khr_extended_versioning",
    "cl_khr_icd",
    "cl_khr_il_program",
    "cl_khr_image2d_from_buffer",
    "cl_khr_spirv_linkonce_odr",
    "cl_khr_spirv_no_integer_wrap_decoration",
    "cl_khr_spirv_queries",
    "cl_khr_suggested_local_work_size",
];

/// The minor versions of SPIR-V 1.x that the driver accepts.
pub(crate) const SPIRV_VERSIONS: RangeInclusive<u32> = 0..=spirv::LATEST_MINOR_VERSION;

/// Whether an environment variable turns a setting on.
pub(crate) fn is_on(variable: &str) -> bool {
    std::env::var_os(variable).is_some_and(|value| !value.is_empty() && value != "0")
}

/// The extensions that a program may use.
pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
    EXTENSIONS.iter().chain(OF_THE_API).copied().filter(|name| !WITHHELD.contains(name))
}

/// The extensions that the device lists. A program that finds Intel's sub-groups among them picks kernels that are
/// written for Intel's GPUs, and are far slower here than its plain ones.
fn listed() -> impl Iterator<Item = &'static str> {
    let lists_all = is_on("CLFORGE_INTEL_SUBGROUPS");
    let is_intels = |name: &str| name.starts_with("cl_intel_") && name.contains("subgroups");
    extensions().filter(move |name| lists_all || !is_intels(name))
}

pub(crate) fn extension_names() -> Value {
    Value::text(Vec::from_iter(listed()).join(" "))
}

pub(crate) fn extension_versions() -> Value {
    let version_of = |name| match name {
        "cl_khr_integer_dot_product" => version(2, 0),
        "cl_intel_unified_shared_memory" => version(1, 2),
        _ => version(1, 0),
    };
    Value::versions(listed().map(|name| (name, version_of(name))))
}

/// A list of pointers to names, as the queries of `cl_khr_spirv_queries` return.
pub(crate) fn pointers_to(names: &[&'static CStr]) -> Value {
    Value::list(&Vec::from_iter(names.iter().map(|name| name.as_ptr().expose_provenance())))
}
