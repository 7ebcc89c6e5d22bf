//! Runs kernels on the first NVIDIA GPU. Its driver compiles their PTX.

mod ffi;
mod grids;
mod images;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use bytemuck::{Zeroable, bytes_of, pod_read_unaligned};
use clforge_catalog::{Kernel, ParameterKind, abi};

use crate::memory::Plan;
use crate::{Argument, Error, Launch};

const OLDEST: [i32; 2] = [7, 5];
const MAX_THREADS: u64 = 1024;
const MAX_DEPTH: u64 = 64;

thread_local! {
    /// The last launch's memory. Allocating takes far longer than most kernels do.
    static SPARE: Cell<Option<ffi::Memory>> = const { Cell::new(None) };
}

fn gpu() -> Result<&'static ffi::Gpu, Error> {
    static GPU: LazyLock<Result<ffi::Gpu, String>> = LazyLock::new(ffi::Gpu::find);
    match &*GPU {
        Ok(gpu) if gpu.capability >= OLDEST => Ok(gpu),
        Ok(gpu) => Err(Error::Unavailable(format!("{} is older than sm_75", gpu.name))),
        Err(cause) => Err(Error::Unavailable(cause.clone())),
    }
}

/// What the GPU calls itself, or why there is none.
pub fn gpu_name() -> Result<&'static str, Error> {
    Ok(&gpu()?.name)
}

pub(crate) struct Program(ffi::Module);

impl Program {
    pub(crate) fn load(ptx: &[u8]) -> Result<Self, Error> {
        ffi::Module::load(gpu()?, ptx).map(Self)
    }

    pub(crate) fn time(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<Vec<u8>>), Error> {
        let plan = Plan::new(kernel, launch, 1)?;
        let spare = SPARE.take().filter(|memory| memory.size >= plan.size);
        let memory = spare.map_or_else(|| ffi::Memory::new(gpu()?, plan.size), Ok)?;
        let mut pages: Vec<_> =
            plan.segments.iter().map(|segment| vec![0; segment.pages.len()]).collect();
        let mut images = BTreeMap::new();
        for (index, argument) in launch.arguments.iter().enumerate() {
            if let Argument::Image { layout, pixels, .. } = argument {
                images.insert(index, images::Levels::new(gpu()?, layout, pixels)?);
            }
        }
        plan.fill(memory.address, &|index, level, _| images[&index].handles(level), &mut pages);
        for (segment, pages) in plan.segments.iter().zip(&pages) {
            memory.write(segment.pages.start, pages)?;
        }

        // The first segment has what a processor's launch function would read.
        let at = |address: u64| {
            &pages[0][(address - memory.address) as usize - plan.segments[0].pages.start..]
        };
        let addresses = plan.addresses(memory.address);
        let range: abi::Range = pod_read_unaligned(&at(addresses.range)[..size_of::<abi::Range>()]);
        if range.local_size.iter().product::<u64>() > MAX_THREADS || range.local_size[2] > MAX_DEPTH
        {
            return Err(Error::InvalidLaunch(format!(
                "on this GPU a work-group has at most {MAX_THREADS} work-items, and {MAX_DEPTH} along its third dimension"
            )));
        }
        let value = |(index, parameter): (u64, &clforge_catalog::Parameter)| {
            let size = if let ParameterKind::Value(size) = parameter.kind { size } else { 8 };
            at(pod_read_unaligned(&at(addresses.arguments + 8 * index)[..8]))[..size].to_vec()
        };
        let values: Vec<_> = (0..).zip(&kernel.parameters).map(value).collect();
        let grid = |stretches: [grids::Stretch; 3]| {
            let first = abi::WorkItem {
                range,
                group_id: stretches.map(|stretch| stretch.first_group),
                ..Zeroable::zeroed()
            };
            ffi::Grid {
                blocks: stretches.map(|stretch| stretch.groups),
                threads: stretches.map(|stretch| stretch.size),
                parameters: [&values[..], &[bytes_of(&first).to_vec()]].concat(),
            }
        };
        let (grids, symbol) = (
            Vec::from_iter(grids::cover(&range).into_iter().map(grid)),
            abi::launch_symbol(&kernel.name),
        );
        let times =
            (0..repeats).map(|_| self.0.launch(&symbol, &grids, range.local_memory_size as u32));
        let time = times.collect::<Result<Vec<_>, _>>()?.into_iter().min().unwrap_or_default();

        for (segment, pages) in plan.segments.iter().zip(&mut pages) {
            memory.read(segment.pages.start, pages)?;
        }
        SPARE.set(Some(memory));
        let mut results = plan.results(&pages)?;
        for (&index, levels) in
            images.iter().filter(|&(&index, _)| launch.arguments[index].is_read_back())
        {
            levels.read_into(&mut results[index])?;
        }
        Ok((time, results))
    }
}
