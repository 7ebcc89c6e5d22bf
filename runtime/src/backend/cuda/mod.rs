//! Runs kernels on the first NVIDIA GPU. Its driver compiles their PTX.

mod arrays;
mod ffi;
mod images;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use bytemuck::{Zeroable, bytes_of, pod_read_unaligned};
use clforge_catalog::{Kernel, Parameter, ParameterKind, abi};

pub(crate) use self::arrays::has_surface;
pub use self::arrays::has_texture;
use crate::backend::interface::{Backend, Executable};
use crate::error::Error;
use crate::launch::plan::Plan;
use crate::launch::{Argument, Launch, Outputs, grids};

const OLDEST: [i32; 2] = [7, 5];
const MAX_THREADS: u64 = 1024;
const MAX_DEPTH: u64 = 64;
const MAX_BLOCKS: [u64; 3] = [(1 << 31) - 1, 65_535, 65_535];

thread_local! {
    /// The previous launch's memory, kept for reuse because allocating takes far longer than most kernels do.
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

/// The name of the first NVIDIA GPU, or an error that says why none is usable.
pub fn gpu_name() -> Result<&'static str, Error> {
    Ok(&gpu()?.name)
}

/// The back end for the first NVIDIA GPU.
pub(crate) struct Cuda;

impl Backend for Cuda {
    fn hardware_name(&self) -> Result<String, Error> {
        Ok(gpu_name()?.into())
    }

    fn load(&self, ptx: &[u8]) -> Result<Box<dyn Executable>, Error> {
        Ok(Box::new(CudaProgram(ffi::Module::load(gpu()?, ptx)?)))
    }
}

/// PTX that the driver has compiled.
struct CudaProgram(ffi::Module);

impl Executable for CudaProgram {
    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        Ok(self.launch(kernel, launch, None)?.1)
    }

    fn time(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Error> {
        self.launch(kernel, launch, Some(repeats))
    }
}

impl CudaProgram {
    /// Runs a launch once, or with `repeats` runs it that many times and measures the shortest run.
    fn launch(
        &self,
        kernel: &Kernel,
        launch: &Launch,
        repeats: Option<usize>,
    ) -> Result<(Duration, Outputs), Error> {
        let plan = Plan::new(kernel, launch, 1, 0)?;
        let spare = SPARE.take().filter(|memory| memory.size >= plan.size);
        let mut memory = spare.map_or_else(|| ffi::Memory::new(gpu()?, plan.size), Ok)?;
        let mut images = BTreeMap::new();
        for (index, argument) in launch.arguments.iter().enumerate() {
            if let Argument::Image { layout, pixels, .. } = argument {
                images.insert(index, images::Levels::new(gpu()?, layout, pixels)?);
            }
        }
        let base = memory.address;
        plan.fill(
            base,
            &|index, level, _| images[&index].handles(level),
            &mut plan.pages(memory.bytes()),
        );

        let (grids, shared_bytes) = grids_of(kernel, &plan, base, memory.bytes())?;
        let queue = || self.0.launch(&abi::ptx_entry(&kernel.name), &grids, shared_bytes);
        let time = memory.with_transfers(plan.size, || match repeats {
            Some(repeats) => {
                (0..repeats).try_fold(Duration::MAX, |best, _| Ok(best.min(self.0.timed(queue)?)))
            }
            None => queue().map(|()| Duration::ZERO),
        })?;

        let mut results = plan.results(&plan.pages(memory.bytes()))?;
        SPARE.set(Some(memory));
        for (&index, levels) in
            images.iter().filter(|&(&index, _)| launch.arguments[index].is_read_back())
        {
            levels.read_into(&mut results[index])?;
        }
        Ok((time, results))
    }
}

/// Splits a launch into CUDA grids, and gives the bytes of dynamic shared memory for each block. The range and the
/// arguments are read from `span`, which is laid out as for a CPU's launch function.
fn grids_of(
    kernel: &Kernel,
    plan: &Plan,
    base: u64,
    span: &[u8],
) -> Result<(Vec<ffi::Grid>, u32), Error> {
    let (at, addresses) = (|address: u64| &span[(address - base) as usize..], plan.addresses(base));
    let range: abi::Range = pod_read_unaligned(&at(addresses.range)[..size_of::<abi::Range>()]);
    if range.local_size.iter().product::<u64>() > MAX_THREADS || range.local_size[2] > MAX_DEPTH {
        return Err(Error::InvalidLaunch(format!(
            "on this GPU a work-group has at most {MAX_THREADS} work-items, and {MAX_DEPTH} along its third dimension"
        )));
    }
    let value = |(index, parameter): (u64, &Parameter)| {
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
    Ok((
        grids::cover(&range, MAX_BLOCKS).into_iter().map(grid).collect(),
        range.local_memory_size as u32,
    ))
}
