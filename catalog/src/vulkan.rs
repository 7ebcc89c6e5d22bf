//! The interface between a kernel for Vulkan and its host. `docs/vulkan.md` describes it.

use crate::{Kernel, Parameter, ParameterKind, abi};

/// Why other images, and samplers, are lacking.
pub const ONLY_TYPED_BUFFERS: &str = "the only images that LLVM 22's Vulkan intrinsics read and write are typed buffers (image1d_buffer_t)";
/// Why atomics of 16 and 64 bits are.
pub const ONLY_ATOMIC_WORDS: &str =
    "memory is arrays of 32-bit words there, and only a word is atomic";

/// The descriptor set in which a buffer or a typed buffer has its parameter's index as its binding.
pub const ARGUMENT_SET: u32 = 0;
/// The set of the launch's block, and after it of the counter of `clforge_ticket`.
pub const LAUNCH_SET: u32 = 1;
/// There, a `clforge_work_item`, a record for each parameter, and the values that are not pushed.
pub const BLOCK_BINDING: u32 = 0;
/// The set in which a buffer's counter has the buffer's binding.
pub const COUNTER_SET: u32 = 2;

/// The specialisation constant for the work-items of a work-group, which runs as one row.
pub const GROUP_SIZE_ID: u32 = 0;
/// The one for the 32-bit words of local memory.
pub const LOCAL_WORDS_ID: u32 = 1;

/// What every device has.
pub const PUSH_CONSTANT_BYTES: usize = 128;

/// The argument's offset in bytes, in its binding or in local memory. Then for a buffer 1 if it is null, and for a
/// typed buffer its width, channel order and channel type.
pub type Record = [u32; 4];

/// Where a parameter's record lies in the launch's block.
pub const fn record_offset(parameter: usize) -> usize {
    size_of::<abi::WorkItem>() + parameter * size_of::<Record>()
}

/// As an integer, a pointer is a tag in the upper word and an offset in the lower. This is local memory's tag.
pub const LOCAL_TAG: u32 = 1;
/// From here on the tags are those of private variables.
pub const FIRST_PRIVATE_TAG: u32 = 1 << 30;

/// Where the bytes of a value lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offset {
    /// In the push constants.
    Pushed(usize),
    /// In the launch's block, as the push constants have no room for it.
    InBlock(usize),
}

/// One for each parameter. A value takes whole words, and any other parameter takes none.
pub fn value_offsets(kernel: &Kernel) -> Vec<Offset> {
    let (mut pushed, mut in_block) = (0, record_offset(kernel.parameters.len()));
    let place = |parameter: &Parameter| {
        let size = if let ParameterKind::Value(size) = parameter.kind { size } else { 0 };
        let take = |end: &mut usize| std::mem::replace(end, *end + size.next_multiple_of(4));
        match pushed + size <= PUSH_CONSTANT_BYTES {
            true => Offset::Pushed(take(&mut pushed)),
            false => Offset::InBlock(take(&mut in_block)),
        }
    };
    kernel.parameters.iter().map(place).collect()
}
