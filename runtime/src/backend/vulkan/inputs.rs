//! Puts a launch's arguments where a shader looks for them.

use bytemuck::bytes_of;
use clforge_catalog::Kernel;
use clforge_catalog::vulkan::{Offset, PUSH_CONSTANT_BYTES, Record, record_offset, value_offsets};

use crate::launch::plan::Plan;
use crate::launch::{Argument, Launch};

/// The arguments of a launch that are not bound as buffers.
pub(super) struct Inputs {
    pub(super) push_constants: [u8; PUSH_CONSTANT_BYTES],
    /// The launch block. Each dispatch writes its own `clforge_work_item` at the start.
    pub(super) block: Vec<u8>,
}

impl Inputs {
    pub(super) fn new(kernel: &Kernel, launch: &Launch, plan: &Plan) -> Self {
        let mut push_constants = [0; PUSH_CONSTANT_BYTES];
        let mut block = vec![0; record_offset(kernel.parameters.len())];
        for (index, (argument, offset)) in
            launch.arguments.iter().zip(value_offsets(kernel)).enumerate()
        {
            let start = || plan.offset_of(index) as u32;
            let record: Record = match (argument, offset) {
                (Argument::Value(bytes), Offset::Pushed(offset)) => {
                    push_constants[offset..][..bytes.len()].copy_from_slice(bytes);
                    continue;
                }
                (Argument::Value(bytes), Offset::InBlock(offset)) => {
                    block.extend(bytes);
                    block.resize(offset + bytes.len().next_multiple_of(4), 0);
                    continue;
                }
                (Argument::Null, _) => [0, 1, 0, 0],
                (Argument::Image { layout, .. }, _) => [
                    start(),
                    layout.width,
                    layout.format.order as u32,
                    layout.format.channel_type as u32,
                ],
                _ => [start(), 0, 0, 0],
            };
            block[record_offset(index)..record_offset(index + 1)]
                .copy_from_slice(bytes_of(&record));
        }
        Self { push_constants, block }
    }
}
