//! Sets up a launch with each buffer between inaccessible pages, so that a stray access is a crash or an error.

use std::cell::RefCell;
use std::time::Duration;

use clforge_catalog::{ImageUnit, Kernel, Target};

use super::amd_images::WithDescriptors;
use super::ffi::Mapping;
use super::frame::{Execute, Frame};
use super::threads::thread_count;
use crate::backend::cuda::{has_surface, has_texture};
use crate::error::Error;
use crate::launch::plan::{GAP, Plan};
use crate::launch::{Argument, Launch, Outputs};

/// The most mappings that are kept for later launches, and their largest total size.
const SPARE_COUNT: usize = 4;
const SPARE_SIZE: usize = 256 << 20;

thread_local! {
    /// The mappings of the latest launches, oldest first. They are kept for reuse, because faulting in new pages takes far
    /// longer than most kernels do.
    static SPARES: RefCell<Vec<(Mapping, usize)>> = const { RefCell::new(Vec::new()) };
}

/// Maps and fills the memory for code that was compiled for `target`, executes the launch, and reads its outputs.
pub(super) fn launch(
    target: &Target,
    kernel: &Kernel,
    launch: &Launch,
    execute: Execute,
) -> Result<(Duration, Outputs), Error> {
    let described = WithDescriptors::new(target, launch);
    let plan = Plan::new(kernel, &described.launch, thread_count(), GAP)?;
    let mut span = SPARES
        .with_borrow_mut(|all| Some(all.remove(all.iter().position(|(it, _)| it.suits(&plan))?).0))
        .map_or_else(|| Mapping::new(&plan), Ok)
        .map_err(|error| Error::Unavailable(format!("cannot map the buffers: {error}")))?;
    let base = span.base();
    // In the model of NVIDIA's GPUs, a surface or texture handle is the address of the image's descriptor, with the mip
    // level in the bits from 48 up.
    let handles = |index: usize, level: u32, descriptor: u64| match &launch.arguments[index] {
        Argument::Image { layout, .. }
            if target.capabilities.image_unit == Some(ImageUnit::Nvidia) =>
        {
            [has_surface(layout), has_texture(layout)]
                .map(|has| if has { descriptor | u64::from(level) << 48 } else { 0 })
        }
        _ => [0; 2],
    };
    plan.fill(base, &handles, &mut span.pages());
    let time = execute(&Frame {
        addresses: plan.addresses(base),
        groups: plan.groups,
        local_memory: &|thread| plan.local_memory(base, thread),
    })?;
    let mut outputs = plan.results(&span.pages())?;
    SPARES.with_borrow_mut(|all| {
        all.push((span, plan.size));
        while all.len() > SPARE_COUNT
            || all.iter().map(|(_, size)| size).sum::<usize>() > SPARE_SIZE
        {
            all.remove(0);
        }
    });
    described.complete(&mut outputs);
    Ok((time, outputs))
}
