//! Launches the kernels of a program that a platform has built.

use std::time::Duration;

use clforge_catalog::{Kernel, abi};
use opencl3::device::Device;

use super::driver::Driver;
use super::ffi::{self, Binding};
use super::images;
use crate::backend::interface::Executable;
use crate::error::Error;
use crate::launch::{Argument, Launch, Outputs};

/// Guard bytes that follow each buffer. A change to them shows that the kernel wrote out of bounds.
const GUARD: [u8; 256] = [0xa7; 256];

/// A program that a platform has built.
pub(super) struct PlatformProgram {
    driver: &'static Driver,
    built: opencl3::program::Program,
    on_start: Option<Box<dyn Fn() + Send + Sync>>,
}

impl Executable for PlatformProgram {
    fn on_start(&mut self, report: Box<dyn Fn() + Send + Sync>) {
        self.on_start = self.driver.description.compiles_within_a_launch().then_some(report);
    }

    fn run(&self, signature: &Kernel, launch: &Launch) -> Result<Outputs, Error> {
        Ok(self.launch(&self.kernel(launch)?, signature, launch, 1)?.1)
    }

    /// Times a launch with the device's profiling clock. The first dimension of the work-group shrinks to a size that
    /// the kernel allows and that divides the global size, so that any platform accepts it.
    fn time(
        &self,
        signature: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Error> {
        let (kernel, mut launch) = (self.kernel(launch)?, launch.clone());
        if let Some([size, ..]) = &mut launch.range.local {
            *size = self.most_items(&kernel)?.min(*size);
        }
        launch.range = launch.range.with_uniform_rows();
        self.launch(&kernel, signature, &launch, repeats)
    }
}

impl PlatformProgram {
    pub(super) fn new(driver: &'static Driver, built: opencl3::program::Program) -> Self {
        Self { driver, built, on_start: None }
    }

    fn kernel(&self, launch: &Launch) -> Result<opencl3::kernel::Kernel, Error> {
        opencl3::kernel::Kernel::create(&self.built, &launch.kernel).map_err(self.refusal("kernel"))
    }

    fn most_items(&self, kernel: &opencl3::kernel::Kernel) -> Result<u64, Error> {
        Ok(kernel.get_work_group_size(self.driver.context.default_device())? as u64)
    }

    fn refusal<E: std::fmt::Display>(&self, what: &'static str) -> impl Fn(E) -> Error {
        let name = &self.driver.description.name;
        move |error| Error::Refused(format!("{name} refuses the {what} with {error}"))
    }

    fn launch(
        &self,
        kernel: &opencl3::kernel::Kernel,
        signature: &Kernel,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Outputs), Error> {
        launch.refuse_pointers()?;
        let required = signature.required_group_size;
        let (range, _) = launch.range.resolve_for(&launch.kernel, required)?;
        let is_sized = launch.range.local.or(required).is_some();
        if is_sized {
            self.takes_groups(kernel, &range)?;
        }
        self.has_room(kernel, &launch.arguments)?;
        // The platform has its own buffer for printf.
        let arguments =
            launch.arguments.iter().filter(|each| !matches!(each, Argument::PrintBuffer(_)));
        let mut bindings =
            arguments.map(|argument| self.bind(argument)).collect::<Result<Vec<_>, _>>()?;
        for (index, argument) in launch.arguments.iter().enumerate() {
            if let &Argument::Within { argument, offset, size } = argument
                && let Binding::Buffer(whole) = &bindings[argument]
            {
                let lack = |_| {
                    Error::Lacks(
                        self.driver
                            .description
                            .without(&format!("a sub-buffer at offset {offset}")),
                    )
                };
                bindings[index] = if offset == 0 {
                    Binding::Again(argument)
                } else {
                    Binding::Part(whole.part(offset, size).map_err(lack)?)
                };
            }
        }
        let mut best = Duration::MAX;
        for repeat in 0..repeats {
            let on_start = self.on_start.as_deref().filter(|_| repeat == 0);
            let event = ffi::run(&self.driver.queue, kernel, &bindings, &range, is_sized, on_start)
                .map_err(self.refusal("launch"))?;
            let (start, end) = (event.profiling_command_start()?, event.profiling_command_end()?);
            best = best.min(Duration::from_nanos(end.saturating_sub(start)));
        }
        let mut results = vec![Vec::new(); launch.arguments.len()];
        for (index, (argument, binding)) in launch.arguments.iter().zip(&bindings).enumerate() {
            results[index] = self.result(index, argument, binding)?;
        }
        Ok((best, results))
    }

    fn takes_groups(
        &self,
        kernel: &opencl3::kernel::Kernel,
        range: &abi::Range,
    ) -> Result<(), Error> {
        let (description, most) = (&self.driver.description, self.most_items(kernel)?);
        let extents = Device::new(self.driver.context.default_device()).max_work_item_sizes()?;
        let is_even = (0..3).all(|d| range.global_size[d].is_multiple_of(range.local_size[d]));
        let lack = if range.local_size.iter().product::<u64>() > most {
            format!("work-groups of more than {most} work-items")
        } else if range.local_size.iter().zip(&extents).any(|(&size, &most)| size > most as u64) {
            format!("work-groups that reach beyond {extents:?}")
        } else if !is_even && !description.has_non_uniform_groups {
            "work-groups of unequal size".into()
        } else {
            return Ok(());
        };
        Err(Error::Lacks(description.without(&lack)))
    }

    /// Checks the launch against the device's memory limits. Exceeding one is `Error::Lacks`, and not the platform's
    /// bug.
    fn has_room(
        &self,
        kernel: &opencl3::kernel::Kernel,
        arguments: &[Argument],
    ) -> Result<(), Error> {
        let device = Device::new(self.driver.context.default_device());
        // Until the arguments are set, the reported size covers only the kernel's own `local` variables.
        let (mut local, mut largest) = (kernel.get_local_mem_size(device.id())?, 0);
        for argument in arguments {
            match argument {
                Argument::Local(size) => local = local.saturating_add(*size as u64),
                _ => {
                    largest =
                        largest.max(argument.extent().map_or(0, |(size, _)| size + GUARD.len()))
                }
            }
        }
        let lack = match (device.local_mem_size()?, device.max_mem_alloc_size()?) {
            (most, _) if local > most => format!("more than {most} bytes of local memory"),
            (_, most) if largest as u64 > most => format!("buffers of more than {most} bytes"),
            _ => return Ok(()),
        };
        Err(Error::Lacks(self.driver.description.without(&lack)))
    }

    fn bind(&self, argument: &Argument) -> Result<Binding, Error> {
        let Driver { context, description, .. } = self.driver;
        Ok(match *argument {
            Argument::Value(ref bytes) => Binding::Value(bytes.clone()),
            Argument::Null | Argument::Within { .. } => Binding::Null,
            Argument::Local(size) => Binding::Local(size.max(1)),
            Argument::Sampler(sampler) => Binding::Sampler(images::sampler(context, sampler)?),
            Argument::Image { ref layout, ref pixels, .. } => {
                let (shape, format) = (layout.shape, layout.format);
                if layout.levels > 1 || shape.is_multisample() {
                    return Err(Error::Lacks(images::PLAIN_ONLY.into()));
                } else if !description.formats.contains(&(shape, format)) {
                    let what = format!("an {}_t in {format}", shape.name());
                    return Err(Error::Lacks(description.without(&what)));
                }
                let image = ffi::Image::new(context, layout, &images::packed(layout, pixels));
                Binding::Image(image.map_err(self.refusal("image"))?)
            }
            _ => {
                let mut bytes = vec![0; argument.extent().map_or(0, |(size, _)| size)];
                argument.write_to(&mut bytes);
                bytes.extend(GUARD);
                Binding::Buffer(ffi::Buffer::new(context, &bytes).map_err(self.refusal("buffer"))?)
            }
        })
    }

    fn result(
        &self,
        index: usize,
        argument: &Argument,
        binding: &Binding,
    ) -> Result<Vec<u8>, Error> {
        let queue = &self.driver.queue;
        Ok(match (argument, binding) {
            (Argument::Image { layout, pixels, read_back: true }, Binding::Image(image)) => {
                let mut memory = pixels.clone();
                images::unpack(layout, &image.read(queue)?, &mut memory);
                memory
            }
            (_, Binding::Buffer(buffer)) => {
                let mut bytes = buffer.read(queue)?;
                if bytes.split_off(bytes.len() - GUARD.len()) != GUARD {
                    return Err(Error::Overrun(index));
                }
                let kept = argument.tile_size().unwrap_or(usize::MAX);
                bytes.truncate(if argument.is_read_back() { kept } else { 0 });
                bytes
            }
            _ => Vec::new(),
        })
    }
}
