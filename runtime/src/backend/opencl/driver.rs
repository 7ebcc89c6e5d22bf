//! Opens an OpenCL platform's driver in this process, and builds programs with it.

use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};
use std::{env, fs};

use opencl3::command_queue::{CL_QUEUE_PROFILING_ENABLE, CommandQueue};
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::error_codes::ClError;
use opencl3::platform::get_platforms;
use opencl3::program::Program;

use super::description::Description;
use super::{ffi, names};
use crate::SourceCode;
use crate::error::Error;

impl From<ClError> for Error {
    fn from(error: ClError) -> Self {
        Self::Unavailable(format!("the OpenCL runtime failed with {error}"))
    }
}

/// A context and a command queue on the first device of a platform.
pub(super) struct Driver {
    pub(super) description: Description,
    options: &'static str,
    pub(super) queue: CommandQueue,
    pub(super) context: Context,
}

/// The name and the first device of each platform that this process can see. Platforms with no device are left out.
pub(super) fn platforms() -> Result<Vec<(String, Device)>, Error> {
    // conda-forge's PoCL refers to LLVM's symbols with no version, so it would otherwise bind to this process's LLVM.
    // Mesa's LLVM would bind to this program's instances of LLVM's templates.
    let vendors =
        PathBuf::from(env::var_os("OCL_ICD_VENDORS").unwrap_or("/etc/OpenCL/vendors".into()));
    let files = fs::read_dir(&vendors).into_iter().flatten().flatten().map(|entry| entry.path());
    for file in
        files.chain([vendors]).filter(|file| file.extension().is_some_and(|end| end == "icd"))
    {
        fs::read_to_string(file).iter().for_each(|library| ffi::load_deep_bound(library.trim()));
    }
    let first = |platform: opencl3::platform::Platform| {
        let devices = platform.get_devices(CL_DEVICE_TYPE_ALL).ok()?;
        Some((platform.name().ok()?, Device::new(*devices.first()?)))
    };
    Ok(get_platforms()?.into_iter().filter_map(first).collect())
}

impl Driver {
    /// Opens the first platform that matches `text`, among those that this process can see. The platform is never
    /// closed.
    pub(super) fn open(text: &str) -> Result<&'static Self, Error> {
        static OPEN: Mutex<Vec<&Driver>> = Mutex::new(Vec::new());
        let mut matches = names::matcher(text);
        let found = platforms()?.into_iter().find(|(name, _)| matches(name));
        let (name, device) = found.ok_or_else(|| {
            Error::Unavailable(format!("no OpenCL platform with a device has `{text}` in its name"))
        })?;
        let mut open = OPEN.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(driver) = open.iter().find(|each| each.context.default_device() == device.id())
        {
            return Ok(driver);
        }
        let context = Context::from_device(&device)?;
        let description = Description::of(name, device, &context)?;
        let driver = Box::leak(Box::new(Self {
            // Without `-cl-std`, a compiler uses its latest OpenCL C 1.x.
            options: match description.language {
                30.. => "-cl-std=CL3.0",
                20.. => "-cl-std=CL2.0",
                _ => "",
            },
            description,
            queue: CommandQueue::create_default(&context, CL_QUEUE_PROFILING_ENABLE)?,
            context,
        }));
        open.push(driver);
        Ok(driver)
    }

    /// Builds OpenCL C against the platform's own builtins, in its latest language version unless `options` name one.
    pub(super) fn build(&self, source: &str, options: &str) -> Result<Program, Error> {
        let program = Program::create_from_source(&self.context, source);
        let version = if options.contains("-cl-std=") { "" } else { self.options };
        let options = options.strip_prefix(SourceCode::DEFAULT_VERSION).unwrap_or(options);
        self.finish(program, &format!("{version} {options}"))
    }

    /// Builds a SPIR-V module. clforge's math needs correctly rounded division and square root, so they are requested.
    pub(super) fn load(&self, module: &[u8]) -> Result<Program, Error> {
        let exact = "-cl-fp32-correctly-rounded-divide-sqrt";
        let exact = if self.description.has_exact_division { exact } else { "" };
        let program = Program::create_from_il(&self.context, module);
        self.finish(program, &format!("{} {exact}", self.options))
    }

    fn finish(&self, program: opencl3::Result<Program>, options: &str) -> Result<Program, Error> {
        let refusal = |error: ClError, log: &str| {
            let name = &self.description.name;
            Error::Refused(
                format!("{name} refuses the program with {error}\n{log}").trim_end().into(),
            )
        };
        let mut built = program.map_err(|error| refusal(error, ""))?;
        match built.build(self.context.devices(), options) {
            Ok(()) => Ok(built),
            Err(error) => {
                let log = built.get_build_log(self.context.default_device());
                Err(refusal(error, &log.unwrap_or_default()))
            }
        }
    }
}
