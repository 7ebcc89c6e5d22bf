//! Places a launch in one buffer, which holds the arguments, the launch block, and a counter for each binding.

use std::ops::Range;

use clforge_catalog::vulkan::{ARGUMENT_SET, BLOCK_BINDING, LAUNCH_SET};
use clforge_catalog::{Kernel, abi};

use super::ffi::{self, Binding};
use super::inputs::Inputs;
use super::reflect::Needs;
use crate::error::Error;
use crate::launch::grids::{self, Stretch};
use crate::launch::plan::Plan;
use crate::launch::{Argument, Launch};

/// The largest alignment that a device may ask of a binding.
const ALIGNMENT: usize = 256;

/// Where the parts of a launch lie in its buffer, and the dispatches that cover its range.
pub(super) struct Placement<'a> {
    pub(super) plan: Plan<'a>,
    pub(super) inputs: Inputs,
    pub(super) bindings: Vec<Binding>,
    /// The bytes of the launch block.
    pub(super) block: Range<usize>,
    /// The bytes of the counters, which are the last of the buffer.
    pub(super) counters: Range<usize>,
    pub(super) grids: Vec<[Stretch; 3]>,
}

impl<'a> Placement<'a> {
    /// Fails if the launch exceeds one of the device's limits.
    pub(super) fn new(
        gpu: &ffi::Gpu,
        needs: &Needs,
        kernel: &Kernel,
        launch: &'a Launch,
    ) -> Result<Self, Error> {
        launch.refuse_pointers()?;
        let plan = Plan::new(kernel, launch, 1, 0)?;
        let inputs = Inputs::new(kernel, launch, &plan);
        let block = plan.size..plan.size + inputs.block.len();
        let counters = plan.size + block.len().next_multiple_of(ALIGNMENT);
        let binding = |(number, &[set, index]): (usize, &[u32; 2])| {
            let argument = launch.arguments.get(index as usize).filter(|_| set == ARGUMENT_SET);
            let bytes = match argument {
                Some(argument) if argument.extent().is_some() => {
                    plan.segment_of(index as usize).pages.clone()
                }
                _ if [set, index] == [LAUNCH_SET, BLOCK_BINDING] => block.clone(),
                // A counter is one word. A null buffer also gets one, as every binding needs memory.
                _ => counters + number * ALIGNMENT..counters + number * ALIGNMENT + 4,
            };
            Binding {
                set,
                index,
                bytes,
                is_typed: matches!(argument, Some(Argument::Image { .. })),
            }
        };
        let bindings: Vec<_> = needs.bindings.iter().enumerate().map(binding).collect();
        check_limits(gpu, &plan.range, &bindings)?;

        // Each work-group size costs a compilation. So a module without barriers runs a smaller last work-group at the
        // full size, with idle invocations.
        let mut covered = plan.range;
        for d in (0..3).filter(|_| !needs.has_barrier) {
            covered.global_size[d] = covered.global_size[d].next_multiple_of(covered.local_size[d]);
        }
        let grids = grids::cover(&covered, gpu.limits.max_compute_work_group_count.map(u64::from));
        let counters = counters..counters + bindings.len() * ALIGNMENT;
        Ok(Self { plan, inputs, bindings, block, counters, grids })
    }

    /// The specialisation constants of a grid: the work-items of a work-group, and the words of local memory.
    pub(super) fn constants(&self, grid: &[Stretch; 3]) -> [u32; 2] {
        let local_words = self.plan.range.local_memory_size.div_ceil(4).max(1) as u32;
        [grid.iter().map(|stretch| stretch.size).product(), local_words]
    }
}

fn check_limits(gpu: &ffi::Gpu, range: &abi::Range, bindings: &[Binding]) -> Result<(), Error> {
    let limits = &gpu.limits;
    let sizes = |is_typed| {
        let alike = bindings.iter().filter(move |binding| binding.is_typed == is_typed);
        alike.map(|binding| binding.bytes.len() as u64)
    };
    let row = limits.max_compute_work_group_invocations.min(limits.max_compute_work_group_size[0]);
    let needs = [
        ("work-items in a work-group", range.local_size.iter().product(), row),
        ("bytes of local memory", range.local_memory_size, limits.max_compute_shared_memory_size),
        (
            "buffers and counters",
            sizes(false).count() as u64,
            limits.max_per_stage_descriptor_storage_buffers,
        ),
        (
            "typed buffers",
            sizes(true).count() as u64,
            limits.max_per_stage_descriptor_storage_images,
        ),
        ("bytes in a buffer", sizes(false).max().unwrap_or(0), limits.max_storage_buffer_range),
        (
            "bytes in a typed buffer",
            sizes(true).max().unwrap_or(0),
            limits.max_texel_buffer_elements,
        ),
    ];
    match needs.into_iter().find(|&(_, needed, most)| needed > most.into()) {
        Some((what, needed, most)) => Err(Error::Lacks(format!(
            "the launch needs {needed} {what}, and {} allows {most}",
            gpu.name
        ))),
        None => Ok(()),
    }
}
