//! The binary interface between compiled kernels and a runtime. `include/clforge.h` defines it.

#[allow(non_camel_case_types, missing_docs, unused)]
mod generated {
    include!(concat!(env!("OUT_DIR"), "/clforge.rs"));
}

pub use generated::{
    CLFORGE_DIVERGED as DIVERGED, CLFORGE_DONE as DONE, CLFORGE_MAILBOX_SIZE as MAILBOX_SIZE,
    CLFORGE_SUB_GROUP as SUB_GROUP, CLFORGE_SUB_GROUP_SIZE as SUB_GROUP_SIZE,
    CLFORGE_WORK_GROUP as WORK_GROUP, clforge_image as Image, clforge_image_level as ImageLevel,
    clforge_print_buffer as PrintBuffer, clforge_range as Range, clforge_work_item as WorkItem,
};
pub(crate) use generated::{
    CLFORGE_LOD_MAX_SHIFT as LOD_MAX_SHIFT, CLFORGE_LOD_MIN_SHIFT as LOD_MIN_SHIFT,
    CLFORGE_LOD_STEPS as LOD_STEPS, CLFORGE_MIP_FILTER_LINEAR as MIP_FILTER_LINEAR,
};

/// The text of `clforge.h`.
pub const HEADER: &str = include_str!("../include/clforge.h");

/// The name of the header that declares the correctly rounded builtins.
pub const CR_HEADER: &str = "clforge_cr.h";

/// The headers that kernels can include, by name.
pub const KERNEL_HEADERS: [(&str, &str); 5] = [
    (CR_HEADER, include_str!("../include/clforge_cr.h")),
    (crate::image::HEADER_NAME, crate::image::HEADER),
    ("clforge_igc.h", include_str!("../include/clforge_igc.h")),
    ("clforge_ockl.h", include_str!("../include/clforge_ockl.h")),
    ("clforge_shader.h", include_str!("../include/clforge_shader.h")),
];

/// The hook through which the work-item functions find the running work-item.
pub const WORK_ITEM_HOOK: &str = "__clforge_work_item";

/// The hook through which work-items wait for each other.
pub const WAIT_HOOK: &str = "__clforge_wait";
/// The hook that gives the exchange slots, through which group functions pass values between work-items.
pub const MAILBOXES_HOOK: &str = "__clforge_mailboxes";
/// The optional hook through which some of a sub-group wait, and say where. The library declares it as weak.
pub const ACTIVE_HOOK: &str = "__clforge_wait_for_active";
/// All that the library leaves to a runtime.
pub const HOOKS: [&str; 3] = [MAILBOXES_HOOK, WAIT_HOOK, WORK_ITEM_HOOK];

/// The C functions that LLVM's code generators may call. A compiled kernel needs nothing else.
pub const C_FUNCTIONS: [&str; 3] = ["memcpy", "memmove", "memset"];

/// The alignment of `long16`, and so of every OpenCL buffer and of local memory.
pub const MAX_ALIGNMENT: usize = 128;

/// The symbol of the `clforge_launch` function of `kernel`.
pub fn launch_symbol(kernel: &str) -> String {
    format!("__clforge_launch_{kernel}")
}

/// The symbol of the entry point of `kernel` in PTX. A byte that is not ASCII becomes `$` and two hexadecimal digits.
pub fn ptx_entry(kernel: &str) -> String {
    let spell =
        |byte: u8| if byte.is_ascii() { char::from(byte).into() } else { format!("${byte:02x}") };
    launch_symbol(&kernel.bytes().map(spell).collect::<String>())
}

/// The symbol that holds the size of the `local` variables of `kernel`.
pub fn local_size_symbol(kernel: &str) -> String {
    format!("__clforge_local_size_{kernel}")
}
