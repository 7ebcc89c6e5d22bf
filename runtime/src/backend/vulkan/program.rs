//! Compiles the pipelines of a shader module, and dispatches them.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use bytemuck::{Zeroable, bytes_of};
use clforge_catalog::{Kernel, abi};

use super::placement::Placement;
use super::{fences, ffi, gpu, reflect};
use crate::backend::interface::Executable;
use crate::error::Error;
use crate::launch::{Launch, Outputs};

/// The key of a pipeline is its kernel's name and its two specialisation constants.
type Pipelines = HashMap<(String, [u32; 2]), ffi::Pipeline>;

/// A shader module, and the pipelines that its launches have needed.
pub(super) struct VulkanProgram {
    pipelines: Mutex<Pipelines>,
    shader: ffi::Shader,
    needs: HashMap<String, reflect::Needs>,
}

impl VulkanProgram {
    pub(super) fn load(code: &[u8]) -> Result<Self, Error> {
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

    fn place<'a>(&self, kernel: &Kernel, launch: &'a Launch) -> Result<Placement<'a>, Error> {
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
        Placement::new(gpu()?, needs, kernel, launch)
    }

    /// The pipeline of a kernel for these specialisation constants, which the driver compiles on first use.
    fn pipeline<'p>(
        &self,
        pipelines: &'p mut Pipelines,
        kernel: &Kernel,
        placement: &Placement,
        constants: [u32; 2],
    ) -> Result<&'p ffi::Pipeline, Error> {
        let entry = match pipelines.entry((kernel.name.clone(), constants)) {
            Entry::Occupied(entry) => return Ok(entry.into_mut()),
            Entry::Vacant(entry) => entry,
        };
        let Placement { bindings, inputs, counters, .. } = placement;
        let pipeline = self.shader.pipeline(&kernel.name, bindings, constants)?;
        // lavapipe generates machine code only at the first dispatch, and one with no work-groups will do.
        let mut memory = ffi::Memory::new(gpu()?, counters.end)?;
        pipeline.dispatch(&mut memory, bindings, &inputs.push_constants, [0; 3])?;
        Ok(entry.insert(pipeline))
    }
}

impl Executable for VulkanProgram {
    fn can_alias(&self) -> bool {
        false
    }

    fn time(&self, _: &Kernel, _: &Launch, _: usize) -> Result<(Duration, Outputs), Error> {
        Err(Error::Unavailable("clforge cannot time a shader".into()))
    }

    fn compile_for(&self, kernel: &Kernel, launch: &Launch) -> Result<(), Error> {
        let placement = self.place(kernel, launch)?;
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        for grid in &placement.grids {
            self.pipeline(&mut pipelines, kernel, &placement, placement.constants(grid))?;
        }
        Ok(())
    }

    fn run(&self, kernel: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        let placement = self.place(kernel, launch)?;
        let Placement { plan, inputs, bindings, block, counters, grids } = &placement;
        let mut memory = ffi::Memory::new(gpu()?, counters.end)?;
        plan.fill(0, &|_, _, _| [0; 2], &mut plan.pages(memory.bytes()));
        memory.bytes()[block.clone()].copy_from_slice(&inputs.block);
        memory.bytes()[counters.clone()].fill(0);

        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        for grid in grids {
            let pipeline =
                self.pipeline(&mut pipelines, kernel, &placement, placement.constants(grid))?;
            let group_id = grid.map(|stretch| stretch.first_group);
            let first = abi::WorkItem { range: plan.range, group_id, ..Zeroable::zeroed() };
            memory.bytes()[block.start..][..size_of_val(&first)].copy_from_slice(bytes_of(&first));
            let groups = grid.map(|stretch| stretch.groups);
            pipeline.dispatch(&mut memory, bindings, &inputs.push_constants, groups)?;
        }
        plan.results(&plan.pages(memory.bytes()))
    }
}
