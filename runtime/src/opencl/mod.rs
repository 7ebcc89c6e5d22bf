//! Other people's OpenCL runtimes, through the system's loader. A driver may bring its own LLVM, and
//! may crash: use it in a worker process.

mod ffi;

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::time::Duration;

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::ClError;
use opencl3::kernel::Kernel;
use opencl3::platform::get_platforms;
use opencl3::program::Program;

use crate::{Error, Launch};

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        Self::Unavailable(format!("the OpenCL runtime failed with {error}"))
    }
}

/// The first device of a platform.
pub struct Driver {
    /// What the driver calls its version.
    pub version: String,
    /// By their source.
    programs: HashMap<String, Program>,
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
        Ok(Self { version: device.driver_version()?, programs: HashMap::new(), queue, context })
    }

    /// The shortest of `repeats` runs by the device's own clock, and the final bytes of each argument that
    /// asks for them. The range has one dimension, and the arguments are buffers.
    pub fn time(
        &mut self,
        source: &str,
        launch: &Launch,
        repeats: usize,
    ) -> Result<(Duration, Vec<Vec<u8>>), Error> {
        let program = match self.programs.entry(source.into()) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => entry.insert(
                Program::create_and_build_from_source(&self.context, source, "")
                    .map_err(Error::Load)?,
            ),
        };
        let kernel = Kernel::create(program, &launch.kernel)?;
        let mut contents = Vec::new();
        for argument in &launch.arguments {
            let (size, _) = argument
                .extent()
                .ok_or_else(|| Error::InvalidLaunch("another runtime takes only buffers".into()))?;
            let mut bytes = vec![0; size];
            argument.write_to(&mut bytes);
            contents.push(bytes);
        }
        let times = ffi::run(
            &self.context,
            &self.queue,
            &kernel,
            launch.range.global[0] as usize,
            &mut contents,
            repeats,
        )?;
        for (bytes, _) in contents
            .iter_mut()
            .zip(&launch.arguments)
            .filter(|(_, argument)| !argument.is_read_back())
        {
            bytes.clear();
        }
        Ok((times.into_iter().min().unwrap_or_default(), contents))
    }
}
