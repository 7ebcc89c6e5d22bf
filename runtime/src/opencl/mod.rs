//! Other people's OpenCL runtimes, through the system's loader. A driver may bring its own LLVM, and
//! may crash: use it in a worker process.

mod ffi;

use std::time::Duration;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::ClError;
use opencl3::kernel::Kernel;
use opencl3::platform::get_platforms;
use opencl3::program::Program;
use serde::{Deserialize, Serialize};

use crate::{Argument, Error, Launch};

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        Self::Unavailable(format!("the OpenCL runtime failed with {error}"))
    }
}

/// What a driver says of its device.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Description {
    pub version: String,
    pub extensions: Vec<String>,
    pub has_generic_pointers: bool,
}

/// The first device of a platform.
pub struct Driver {
    /// What it is.
    pub description: Description,
    /// The last that was built, after its source.
    program: Option<(String, Program)>,
    options: &'static str,
    queue: CommandQueue,
    context: Context,
}

impl Driver {
    /// Opens the installed platform whose name contains `text`.
    pub fn open(text: &str) -> Result<Self, Error> {
        let absent = || {
            Error::Unavailable(format!("no OpenCL platform with a device has `{text}` in its name"))
        };
        let mut platforms = get_platforms()?.into_iter();
        let platform = platforms
            .find(|platform| platform.name().is_ok_and(|name| name.contains(text)))
            .ok_or_else(absent)?;
        let device =
            Device::new(*platform.get_devices(CL_DEVICE_TYPE_ALL)?.first().ok_or_else(absent)?);
        let context = Context::from_device(&device)?;
        let queue = CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?;
        let description = Description {
            version: device.driver_version()?,
            extensions: device.extensions()?.split_whitespace().map(String::from).collect(),
            has_generic_pointers: device.generic_address_space_support().is_ok_and(|has| has),
        };
        let options = if device.version()?.starts_with("OpenCL 3") { "-cl-std=CL3.0" } else { "" };
        Ok(Self { description, program: None, options, queue, context })
    }

    /// Makes `source` the program that launches use. The error is the compiler's log.
    pub fn build(&mut self, source: &str) -> Result<(), String> {
        if self.program.as_ref().is_none_or(|(built, _)| built != source) {
            let program =
                Program::create_and_build_from_source(&self.context, source, self.options)?;
            self.program = Some((source.into(), program));
        }
        Ok(())
    }

    /// The shortest of `repeats` runs by the device's own clock, and the final bytes of each argument that
    /// asks for them. The range has one dimension, and the arguments are buffers. A local size that does not divide
    /// the global one gives way to the next below it that does, as many platforms have only uniform work-groups.
    pub fn time(&self, launch: &Launch, repeats: usize) -> Result<(Duration, Vec<Vec<u8>>), Error> {
        let (_, program) =
            self.program.as_ref().ok_or_else(|| Error::Load("it has not been built".into()))?;
        let kernel = Kernel::create(program, &launch.kernel)?;
        let mut contents = Vec::new();
        for argument in &launch.arguments {
            let extent = argument.extent().filter(|_| {
                launch.range.dimensions == 1 && !matches!(argument, Argument::Image { .. })
            });
            let (size, _) = extent.ok_or_else(|| {
                Error::InvalidLaunch("another runtime takes only buffers, in one dimension".into())
            })?;
            let mut bytes = vec![0; size];
            argument.write_to(&mut bytes);
            contents.push(bytes);
        }
        let items = launch.range.global[0] as usize;
        let most = kernel.get_work_group_size(self.context.default_device())?;
        let local = launch.range.local.and_then(|[local, ..]| {
            (1..=most.min(local as usize)).rfind(|&size| items.is_multiple_of(size))
        });
        let times =
            ffi::run(&self.context, &self.queue, &kernel, (items, local), &mut contents, repeats)?;
        for (bytes, argument) in contents.iter_mut().zip(&launch.arguments) {
            bytes.truncate(if argument.is_read_back() {
                argument.tile_size().unwrap_or(usize::MAX)
            } else {
                0
            });
        }
        Ok((times.into_iter().min().unwrap_or_default(), contents))
    }
}
