//! Replaces what is particular to SPIR: its address spaces, its types for images and its calling conventions.
//!
//! Each back end has its own [`Numbering`]. On a CPU, for example:
//!
//! ```llvm
//! define spir_kernel void @k(target("spirv.Image", void, 1, 0, 0, 0, 0, 0, 0) %i, ptr addrspace(1) %p)   ; becomes
//! define void @k(ptr %i, ptr %p)
//! ```

use clforge_catalog::Space;
use clforge_ir::calling_convention::{C, SPIR_FUNCTION, SPIR_KERNEL};
use clforge_ir::{Module, Type, calls, map_types};

/// The name of the pass that calls [`renumber`], which each back end gives its own numbering.
pub(crate) const NAME: &str = "retarget";

/// How a target numbers SPIR's address spaces.
#[derive(Clone, Copy)]
pub(crate) struct Numbering {
    /// The new number of each address space from 0 to 4. Any other becomes 0.
    pub(crate) spaces: [u32; 5],
    /// SPIR's address space for an image's descriptor.
    pub(crate) images: Space,
}

/// Puts all memory into address space 0.
pub(crate) const ONE_SPACE: Numbering = Numbering { spaces: [0; 5], images: Space::Global };
/// Keeps the address spaces, so that the module can still be compiled as a spir64 one.
pub(crate) const SPIR: Numbering = Numbering { spaces: [0, 1, 2, 3, 4], images: Space::Global };

/// The address space of the pointer that stands for an image, a sampler or an event. `None` for any other type.
pub(crate) fn handle_space(ty: Type, images: Space) -> Option<u32> {
    Some(match ty.extension_name()?.as_str() {
        "spirv.Image" => images,
        "spirv.Sampler" => Space::Constant,
        _ => Space::Private,
    } as u32)
}

/// Renumbers the address spaces, makes pointers of images, samplers and events, and drops SPIR's calling conventions.
pub(crate) fn renumber(module: &Module, numbering: Numbering) {
    map_types(module, |ty| {
        let old = handle_space(ty, numbering.images).unwrap_or_else(|| ty.address_space());
        ty.types().pointer(numbering.spaces.get(old as usize).copied().unwrap_or(0))
    });
    let is_spirs = |convention| [SPIR_FUNCTION, SPIR_KERNEL].contains(&convention);
    for function in module.get_functions() {
        if is_spirs(function.get_call_conventions()) {
            function.set_call_conventions(C);
        }
        for call in calls(function).into_iter().filter(|call| is_spirs(call.calling_convention())) {
            call.set_calling_convention(C);
        }
    }
}
