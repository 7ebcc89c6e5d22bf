//! Generates bindings for OpenCL's types, constants and dispatch table from Khronos's headers.

use std::{env, error::Error, path::PathBuf};

use bindgen::callbacks::{IntKind, ParseCallbacks};

/// The prefixes of the macros that name the bits of a `cl_bitfield`.
const FLAGS: &[&str] = &[
    "CL_DEVICE_ATOMIC_",
    "CL_DEVICE_INTEGER_DOT_",
    "CL_DEVICE_SVM_",
    "CL_DEVICE_TYPE_",
    "CL_EXEC_",
    "CL_FP_",
    "CL_KERNEL_ARG_TYPE_",
    "CL_MAP_",
    "CL_MEM_",
    "CL_MIGRATE_",
    "CL_QUEUE_",
    "CL_UNIFIED_SHARED_MEMORY_",
];

/// The non-negative constants that have the type `cl_int`, which bindgen would otherwise make unsigned.
const STATUSES: [&str; 6] =
    ["CL_SUCCESS", "CL_BUILD_SUCCESS", "CL_COMPLETE", "CL_RUNNING", "CL_SUBMITTED", "CL_QUEUED"];

/// Gives each integer macro the type that the API uses it with.
#[derive(Debug)]
struct Typed;

impl ParseCallbacks for Typed {
    fn int_macro(&self, name: &str, value: i64) -> Option<IntKind> {
        let is_flag = value.count_ones() == 1 && FLAGS.iter().any(|start| name.starts_with(start));
        is_flag.then_some(IntKind::U64).or(STATUSES.contains(&name).then_some(IntKind::I32))
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=CLFORGE_PREFIX");
    // An ICD loader may `dlclose` a driver while its threads still run, so the library must never be unloaded.
    println!("cargo::rustc-link-arg-cdylib=-Wl,-z,nodelete");
    bindgen::builder()
        // libclang finds its own headers. The first clang in PATH may have the headers of another version.
        .detect_include_paths(false)
        .header_contents("opencl.h", "#define CL_TARGET_OPENCL_VERSION 300\n#include <CL/cl_icd.h>")
        .clang_args(env::var("CLFORGE_PREFIX").map(|prefix| format!("-I{prefix}/include")))
        .allowlist_type(
            "cl_(icd_dispatch|name_version|command_type|build_status|program_binary_type)",
        )
        .allowlist_type("cl[A-Za-z]*Mem[A-Za-z]*INTEL_fn")
        .allowlist_var("CL_.*")
        .generate_comments(false)
        .parse_callbacks(Box::new(Typed))
        .generate()?
        .write_to_file(PathBuf::from(env::var("OUT_DIR")?).join("opencl.rs"))?;
    Ok(())
}
