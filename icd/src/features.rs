//! The extensions and the SPIR-V versions that the device advertises.

use std::sync::LazyLock;

use clforge_compiler::{EXTENSIONS, has_spirv_translator};

use crate::info::{Value, version};

/// Extensions that are not advertised although the library has their builtins, because they also require images shared
/// with OpenGL, or independent forward progress of sub-groups. OpenCL C 3.0's sub-group feature does not require that.
const WITHHELD: &[&str] = &["cl_khr_gl_msaa_sharing", "cl_khr_subgroups"];

/// The extensions of the host API, which add nothing to OpenCL C.
const OF_THE_API: [&str; 5] = [
    "cl_khr_create_command_queue",
    "cl_khr_extended_versioning",
    "cl_khr_icd",
    "cl_khr_il_program",
    "cl_khr_image2d_from_buffer",
];

/// The minor versions of SPIR-V 1.x that the driver accepts. There are none if the SPIR-V translator is missing.
pub(crate) fn spirv_versions() -> std::ops::Range<u32> {
    static IS_THERE: LazyLock<bool> = LazyLock::new(has_spirv_translator);
    0..if *IS_THERE { 3 } else { 0 }
}

pub(crate) fn extensions() -> impl Iterator<Item = &'static str> {
    let works = |name: &&str| {
        !WITHHELD.contains(name) && (*name != "cl_khr_il_program" || !spirv_versions().is_empty())
    };
    EXTENSIONS.iter().copied().chain(OF_THE_API).filter(works)
}

pub(crate) fn extension_names() -> Value {
    Value::text(Vec::from_iter(extensions()).join(" "))
}

pub(crate) fn extension_versions() -> Value {
    let major = |name| if name == "cl_khr_integer_dot_product" { 2 } else { 1 };
    Value::versions(extensions().map(|name| (name, version(major(name), 0))))
}
