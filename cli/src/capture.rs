//! `clforge capture`: runs a program with the OpenCL layer that records it.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::fd::AsFd;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::{env, fs};

use anyhow::{Context, Result, anyhow, bail};
use clap::Args;
use clforge_capture::{Capture, FOLDER_VARIABLE, Recorder, Selection};
use clforge_harness::Platform;
use serde_json::json;

use crate::output::Output;
use crate::{Ending, options};

/// The settings that make some libraries build from source, where they would load a driver's binary from their cache.
const NO_BINARIES: [(&str, &str); 2] =
    [("OPENCV_OPENCL_CACHE_ENABLE", "0"), ("PYOPENCL_NO_CACHE", "1")];

#[derive(Args)]
pub struct Limit {
    /// Stop recording when the capture would exceed this size. The program goes on
    #[arg(long, value_name = "MIB", default_value_t = 4096, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
}

#[derive(Args)]
pub struct Arguments {
    /// The folder to write, which must be new or empty. It will hold the program's data
    #[arg(short, long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    chosen: options::Chosen,
    #[command(flatten)]
    limit: Limit,
    /// The program and its arguments
    #[arg(last = true, required = true, value_name = "PROGRAM")]
    command: Vec<OsString>,
}

/// One of clforge's shared libraries, which is beside this program in a build and in `../lib` once installed.
fn own_library(name: &str) -> Result<PathBuf> {
    let folders = match env::var_os("CLFORGE_LIBRARIES") {
        Some(folder) => vec![PathBuf::from(folder)],
        None => Vec::from_iter(
            env::current_exe()?.parent().into_iter().flat_map(|it| [it.into(), it.join("../lib")]),
        ),
    };
    let found = folders.iter().find_map(|folder| folder.join(name).canonicalize().ok());
    found.ok_or_else(|| anyhow!("cannot find {name}: run `make` or `make install`, or set CLFORGE_LIBRARIES to its folder"))
}

/// Runs a program, and records it in `folder`. Fails if it makes no launch.
pub fn record(
    folder: &Path,
    command: &[OsString],
    selection: Selection,
    limit: &Limit,
    output: Output,
) -> Result<(Capture, ExitStatus)> {
    let [name, arguments @ ..] = command else { bail!("there is no program to run") };
    // The loader calls the last layer first. The others may change what the driver gets, so this one comes before them.
    let others = env::var_os("OPENCL_LAYERS").filter(|it| !it.is_empty());
    let layers = [own_library("libclforge_layer.so")?]
        .into_iter()
        .chain(others.iter().flat_map(env::split_paths));
    let mut program = Command::new(name);
    program.args(arguments).envs(NO_BINARIES).env("OPENCL_LAYERS", env::join_paths(layers)?);
    let vendors = tempfile::tempdir()?;
    // The program sees only the platforms of the system's loader.
    if Platform::all().all(|platform| !platform.environment.is_empty())
        && let Ok(driver) = own_library("libclforge_icd.so")
    {
        fs::write(vendors.path().join("clforge.icd"), driver.as_os_str().as_encoded_bytes())?;
        // CUDA's loader needs the path to end in a slash.
        program.env("OCL_ICD_VENDORS", vendors.path().join(""));
    }
    if output.json {
        program.stdout(io::stderr().as_fd().try_clone_to_owned()?);
    }
    which::which(name).map_err(|cause| anyhow!("cannot run {}: {cause}", name.display()))?;
    let words = command.iter().map(|word| word.to_string_lossy().into_owned()).collect();
    Recorder::create(folder, words, selection, u64::from(limit.limit) << 20)?;
    let status = program.env(FOLDER_VARIABLE, folder.canonicalize()?).status();
    let status = status.map_err(|cause| anyhow!("cannot run {}: {cause}", name.display()))?;
    let capture = Capture::open(folder)?;
    let has_nothing =
        capture.launches.is_empty() && capture.lost.is_empty() && capture.stopped.is_none();
    (!has_nothing).then_some((capture, status)).with_context(|| {
        format!("{} ended with {status}, and no launch was recorded. Either it made none that the options pick, or its ICD loader has no layers", name.display())
    })
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let Arguments { out, chosen, limit, command } = arguments;
    let (Capture { launches, lost, stopped, .. }, status) =
        record(out, command, chosen.selection(), limit, output)?;
    // The standard output is the program's.
    let mut text = format!("launches recorded in {}: {}\n", out.display(), launches.len());
    text.extend(lost.first().map(|(number, kernel, why)| {
        format!("launches not recorded: {}, first {number} ({kernel}): {why}\n", lost.len())
    }));
    text.extend(
        stopped
            .iter()
            .map(|reason| format!("the recording stopped before the program did: {reason}\n")),
    );
    text.extend((!status.success()).then(|| format!("the program ended with {status}\n")));
    let _ = io::stderr().write_all(text.as_bytes());
    let summary = json!({ "folder": out.to_string_lossy(), "launches": launches.len(), "lost": lost.len(), "stopped": stopped, "status": status.code() });
    output.print(&summary, String::new).map(|()| Ending::Passed)
}
