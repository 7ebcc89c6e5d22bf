//! The binary interface between compiled kernels and a runtime. `include/clforge.h` defines it.

#[allow(non_camel_case_types, missing_docs)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/clforge.rs"));
}

pub use generated::{
    clforge_image as Image, clforge_range as Range, clforge_work_item as WorkItem,
};

/// The text of `clforge.h`.
pub const HEADER: &str = include_str!("../include/clforge.h");

/// The hook through which the work-item functions find the running work-item.
pub const WORK_ITEM_HOOK: &str = "__clforge_work_item";

/// The C functions that LLVM's code generators may call. A compiled kernel needs nothing else.
pub const C_FUNCTIONS: [&str; 3] = ["memcpy", "memmove", "memset"];

/// The alignment of `long16`, and so of every OpenCL buffer and of local memory.
pub const MAX_ALIGNMENT: usize = 128;

/// The symbol of the `clforge_launch` function of `kernel`.
pub fn launch_symbol(kernel: &str) -> String {
    format!("__clforge_launch_{kernel}")
}

/// The symbol that holds the size of the `local` variables of `kernel`.
pub fn local_size_symbol(kernel: &str) -> String {
    format!("__clforge_local_size_{kernel}")
}
