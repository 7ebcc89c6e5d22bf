//! Runs compute shaders through the Vulkan loader.
//!
//! The driver gets the words that the compiler wrote. `float_controls` and `fences` have the only exceptions, and a
//! device's caveat says if they apply to it.

mod fences;
mod ffi;
mod float_controls;
mod inputs;
mod reflect;
mod words;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{LazyLock, Mutex, PoisonError};
use std::time::Duration;

use bytemuck::{Zeroable, bytes_of};
use clforge_catalog::vulkan::{ARGUMENT_SET, BLOCK_BINDING, LAUNCH_SET};
use clforge_catalog::{Kernel, abi};

use self::ffi::Binding;
use self::inputs::Inputs;
use crate::backend::interface::{Backend, Executable};
use crate::error::Error;
use crate::launch::plan::Plan;
use crate::launch::{Argument, Launch, Outputs, grids};

/// The largest alignment that a device may ask of a binding.
const ALIGNMENT: usize = 256;

fn gpu() -> Result<&'static ffi::Gpu, Error> {
    static GPU: LazyLock<Result<ffi::Gpu, String>> = LazyLock::new(ffi::Gpu::find);
    GPU.as_ref().map_err(|cause| Error::Unavailable(cause.clone()))
}

/// The back end for the first Vulkan device that has all that a kernel may need.
pub(crate) struct Vulkan;

impl Backend for Vulkan {
    fn hardware_name(&self) -> Result<String, Error> {
        Ok(gpu()?.name.clone())
    }

    /// Names each change that a module may get before it runs on this device, and why.
    fn caveat(&self) -> Option<String> {
        let gpu = gpu().ok()?;
        let mut clauses = gpu.float_controls.caveats();
        clauses.extend(gpu.has_broken_fences.then(|| fences::CAVEAT.into()));
        (!clauses.is_empty()).then(|| format!("{} {}", gpu.name, clauses.join(". It also ")))
    }

    fn load(&self, module: &[u8]) -> Result<Box<dyn Executable>, Error> {
        Ok(Box::new(VulkanProgram::load(module)?))
    }
}

/// A shader module, and the pipelines that its launches have needed.
struct VulkanProgram {
    /// The key of a pipeline is its kernel's name and its two specialisation constants.
    pipelines: Mutex<HashMap<(String, [u32; 2]), ffi::Pipeline>>,
    shader: ffi::Shader,
    needs: HashMap<String, reflect::Needs>,
}

impl VulkanProgram {
    fn load(code: &[u8]) -> Result<Self, Error> {
        let words: Vec<_> =
            code.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
        let (gpu, loaded) = (gpu()?, rspirv::dr::load_words(&words));
        let module = loaded.map_err(|cause| Error::Load(cause.to_string()))?;
        let mut words = gpu.float_controls.remove_unsupported(&words);
        if gpu.has_broken_fences {
            words = fences::remove(&words);
        }
        let shader = ffi::Shader::new(gpu, &words)?;
        Ok(Self { pipelines: Mutex::default(), shader, needs: reflect::needs(&module) })
    }
}

impl Executable for VulkanProgram {
    fn can_alias(&self) -> bool {
        false
    }

    fn time(&self, _: &Kernel, _: &Launch, _: usize) -> Result<(Duration, Outputs), Error> {
        Err(Error::Unavailable("clforge cannot time a shader".into()))
    }

    /// Runs a launch in one buffer, which holds the arguments, the launch block, and a counter for each binding.
    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        let name = &kernel.name;
        let needs = self
            .needs
            .get(name)
            .ok_or_else(|| Error::Load(format!("it has no entry point {name}")))?;
        if !needs.is_compute {
            return Err(Error::Lacks(format!(
                "{name} is a fragment shader, and clforge draws nothing"
            )));
        }
        launch.refuse_pointers()?;
        let (gpu, plan) = (gpu()?, Plan::new(kernel, launch, 1, 0)?);
        let Inputs { push_constants, block } = Inputs::new(kernel, launch, &plan);
        let block_bytes = plan.size..plan.size + block.len();
        let counters = plan.size + block.len().next_multiple_of(ALIGNMENT);
        let binding = |(number, &[set, index]): (usize, &[u32; 2])| {
            let argument = launch.arguments.get(index as usize).filter(|_| set == ARGUMENT_SET);
            let bytes = match argument {
                Some(argument) if argument.extent().is_some() => {
                    plan.segment_of(index as usize).pages.clone()
                }
                _ if [set, index] == [LAUNCH_SET, BLOCK_BINDING] => block_bytes.clone(),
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

        let mut memory = ffi::Memory::new(gpu, counters + bindings.len() * ALIGNMENT)?;
        plan.fill(0, &|_, _, _| [0; 2], &mut plan.pages(memory.bytes()));
        memory.bytes()[block_bytes].copy_from_slice(&block);
        memory.bytes()[counters..].fill(0);

        // Each work-group size costs a compilation. So a module without barriers runs a smaller last work-group at the
        // full size, with idle invocations.
        let mut covered = plan.range;
        for d in (0..3).filter(|_| !needs.has_barrier) {
            covered.global_size[d] = covered.global_size[d].next_multiple_of(covered.local_size[d]);
        }
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        for grid in grids::cover(&covered, gpu.limits.max_compute_work_group_count.map(u64::from)) {
            let local_words = plan.range.local_memory_size.div_ceil(4).max(1) as u32;
            let constants = [grid.iter().map(|stretch| stretch.size).product(), local_words];
            let pipeline = match pipelines.entry((name.clone(), constants)) {
                Entry::Occupied(entry) => entry.into_mut(),
                Entry::Vacant(entry) => {
                    entry.insert(self.shader.pipeline(name, &bindings, constants)?)
                }
            };
            let group_id = grid.map(|stretch| stretch.first_group);
            let first = abi::WorkItem { range: plan.range, group_id, ..Zeroable::zeroed() };
            memory.bytes()[plan.size..][..size_of_val(&first)].copy_from_slice(bytes_of(&first));
            pipeline.dispatch(
                &mut memory,
                &bindings,
                &push_constants,
                grid.map(|stretch| stretch.groups),
            )?;
        }
        plan.results(&plan.pages(memory.bytes()))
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
