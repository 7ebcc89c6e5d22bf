//! Times an empty launch and its `clFinish` by the host's clock. A process of its own calls the OpenCL API directly, so
//! that neither a worker's messages nor a profiling queue is part of the time.

mod ffi;

use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs};

use clforge_harness::Error;
use opencl3::command_queue::CommandQueue;
use opencl3::context::Context;
use opencl3::device::{CL_DEVICE_TYPE_ALL, Device};
use opencl3::kernel::Kernel;
use opencl3::platform::get_platforms;
use opencl3::program::Program;

use crate::platform::Platform;

/// The first argument of the process that times the launches. The second is a part of the platform's name.
const FLAG: &str = "--time-empty-launches";
/// The launches that are not counted, in which a platform compiles the kernel and starts its threads.
const WARM_UP: usize = 200;
const LAUNCHES: usize = 5001;

/// The median time from the enqueue of one work-item that does nothing to the return of `clFinish`.
pub(crate) fn empty_launch(platform: &Platform) -> Result<Duration, Error> {
    let failure = |why: &str| Error::Input(format!("cannot time an empty launch: {}", why.trim()));
    let output = env::current_exe().and_then(|program| {
        Command::new(program)
            .args([FLAG, platform.name])
            .envs(platform.environment.clone())
            .output()
    });
    let output = output.map_err(|error| failure(&error.to_string()))?;
    let nanoseconds = String::from_utf8_lossy(&output.stdout).lines().last().map(str::parse);
    match nanoseconds {
        Some(Ok(nanoseconds)) => Ok(Duration::from_nanos(nanoseconds)),
        _ => {
            Err(failure(&format!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr))))
        }
    }
}

/// If this process was started to time empty launches, does so and exits. Otherwise does nothing.
pub fn time_launches_if_asked() {
    let mut arguments = env::args_os().skip(1);
    if arguments.next().is_none_or(|first| first != FLAG) {
        return;
    }
    let median = measure(&arguments.next().unwrap_or_default().to_string_lossy());
    match &median {
        Ok(median) => println!("{}", median.as_nanos()),
        Err(error) => eprintln!("{error}"),
    }
    std::process::exit(median.is_err().into());
}

fn measure(name: &str) -> Result<Duration, Box<dyn std::error::Error>> {
    // conda-forge's PoCL refers to LLVM's symbols with no version, so it would otherwise bind to this process's LLVM.
    for entry in fs::read_dir(env::var_os("OCL_ICD_VENDORS").unwrap_or_default())? {
        let file = entry?.path();
        if file.extension().is_some_and(|extension| extension == "icd") {
            ffi::load_deep_bound(fs::read_to_string(file)?.trim());
        }
    }
    let mut platforms = get_platforms()?.into_iter();
    let platform = platforms.find(|each| each.name().is_ok_and(|full| full.contains(name)));
    let platform = platform.ok_or(format!("no OpenCL platform has `{name}` in its name"))?;
    let devices = platform.get_devices(CL_DEVICE_TYPE_ALL)?;
    let device = Device::new(*devices.first().ok_or("the platform has no device")?);
    let context = Context::from_device(&device)?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let program = Program::create_and_build_from_source(&context, "kernel void empty() {}", "")?;
    let kernel = Kernel::create(&program, "empty")?;

    let mut times = Vec::with_capacity(WARM_UP + LAUNCHES);
    for _ in 0..WARM_UP + LAUNCHES {
        let start = Instant::now();
        ffi::enqueue_one_item(&queue, &kernel)?;
        queue.finish()?;
        times.push(start.elapsed());
    }
    Ok(*times[WARM_UP..].select_nth_unstable(LAUNCHES / 2).1)
}
