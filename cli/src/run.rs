//! `clforge run`: runs case files, and prints their results.

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::Args;
use clforge_case::{FileResult, Runner, Status, Strictness};
use clforge_compiler::Inlining;
use clforge_harness::Device;
use clforge_harness::worker::{Compiler, DEFAULT_TIME_LIMIT, Worker};
use serde_json::json;

use crate::output::{Output, progress};
use crate::{Ending, options};

#[derive(Args)]
pub struct Arguments {
    /// A .cl file with a /*! ... !*/ block, or a .program_test file
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,
    /// A target, or an OpenCL platform whose name contains TEXT: spirv64:TEXT with clforge's library, and opencl:TEXT
    /// with its own builtins [default: this CPU's widest target, or that of --library]
    #[arg(long = "device", value_name = "D", value_parser = options::device)]
    devices: Vec<String>,
    #[command(flatten)]
    library: options::Library,
    /// How kernels call the builtins. With off, each builtin remains a call of its wrapper
    #[arg(long, value_name = "MODE", value_parser = options::inlining(), default_value = "on")]
    inlining: Inlining,
    /// Compare as piglit's own tester does, which overlooks wrong infinities, NaNs and signs of zero
    #[arg(long)]
    lenient: bool,
    /// Write each output image to this folder as a PNG file
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    #[command(flatten)]
    reproducible: options::Reproducible,
    #[command(flatten)]
    time_limit: options::TimeLimit,
}

pub fn run(arguments: &Arguments, output: Output) -> Result<Ending> {
    let (library, time_limit) = (arguments.library.choice(), arguments.time_limit.get());
    let devices = match library.files() {
        _ if !arguments.devices.is_empty() => options::open(&arguments.devices)?,
        [] => vec![Device::host()?],
        files => vec![Device::open(Worker::new(time_limit).summarize_all(files)?.target)?],
    };
    let strictness = if arguments.lenient { Strictness::Lenient } else { Strictness::Strict };
    let runner = Runner {
        devices,
        library,
        inlining: arguments.inlining,
        strictness,
        time_limit,
        reproducible: arguments.reproducible.get(),
    };
    let bar = progress("running".into(), arguments.files.len() as u64);
    let files =
        runner.run_and_draw(&arguments.files, arguments.images.as_deref(), || bar.inc(1))?;
    drop(bar);

    output.print(&json!({ "format": "clforge-run", "version": 1, "files": files }), || {
        text(&files, &runner)
    })?;
    let mut ending = if count(&files, Status::Fail) > 0 { Ending::Failed } else { Ending::Passed };
    for file in &files {
        if let Some(error) = &file.error {
            let place =
                if error.contains(&file.file) { String::new() } else { format!("{}: ", file.file) };
            let _ = writeln!(io::stderr(), "error: {place}{error}");
            ending = Ending::InputError;
        }
    }
    if ending == Ending::Passed && count(&files, Status::Pass) == 0 {
        bail!("every test was skipped, so nothing has passed");
    }
    Ok(ending)
}

fn count(files: &[FileResult], status: Status) -> usize {
    files.iter().flat_map(|file| &file.subtests).filter(|subtest| subtest.status == status).count()
}

/// The command that runs one file on one device again.
fn replay(file: &str, device: &str, runner: &Runner) -> String {
    let mut words =
        ["clforge", "run", file, "--device", device, "--inlining", runner.inlining.name()]
            .map(String::from)
            .to_vec();
    words.extend(runner.library.flags());
    words.extend((runner.strictness == Strictness::Lenient).then(|| "--lenient".into()));
    words.extend(runner.reproducible.then(|| "--reproducible".into()));
    if runner.time_limit != DEFAULT_TIME_LIMIT {
        words.extend(["--timeout".into(), runner.time_limit.as_secs_f64().to_string()]);
    }
    clforge_check::command_line(&words)
}

fn text(files: &[FileResult], runner: &Runner) -> String {
    let (mut text, has_library) = (String::new(), !runner.library.files().is_empty());
    for FileResult { file, subtests, error } in files {
        for on_device in subtests.chunk_by(|a, b| a.device == b.device) {
            let of = |status| on_device.iter().filter(move |subtest| subtest.status == status);
            let (device, passed, failed) =
                (on_device[0].device, of(Status::Pass).count(), of(Status::Fail).count());
            let (word, evidence) = match of(Status::Fail).chain(of(Status::Pass)).next() {
                Some(ran) => {
                    (if failed > 0 || error.is_some() { "FAIL" } else { "pass" }, ran.evidence)
                }
                None => ("skip", on_device[0].evidence),
            };
            text += &format!(
                "{word} {file} on {device} ({evidence}): {passed} of {} passed\n",
                on_device.len()
            );
            for subtest in on_device.iter().filter(|subtest| subtest.status != Status::Pass) {
                let word = if subtest.status == Status::Fail { "failed" } else { "skipped" };
                text += &format!("  {word} {}: {}\n", subtest.name, subtest.details.join("\n    "));
            }
            for alike in on_device.chunk_by(|a, b| a.builtins == b.builtins) {
                if let Some(builtins) = alike[0].builtins.as_ref().filter(|_| has_library) {
                    let names = Vec::from_iter(alike.iter().map(|subtest| subtest.name.as_str()));
                    text += &format!("  {} ran {builtins}\n", names.join(", "));
                }
            }
            for subtest in on_device {
                text.extend(
                    subtest.notes.iter().map(|note| format!("  {}: {note}\n", subtest.name)),
                );
                text.extend(
                    subtest
                        .printed
                        .lines()
                        .map(|line| format!("  {} printed: {line}\n", subtest.name)),
                );
                for picture in &subtest.pictures {
                    text += &format!("  {} wrote {}\n", subtest.name, picture.display());
                }
            }
            if failed > 0 {
                text += &format!("  replay: {}\n", replay(file, device, runner));
            }
        }
    }
    let [passed, failed, skipped] =
        [Status::Pass, Status::Fail, Status::Skip].map(|status| count(files, status));
    let at_fault = files.iter().filter(|file| file.error.is_some()).count();
    let errors = if at_fault > 0 {
        format!(", and {at_fault} of the files could not be run")
    } else {
        String::new()
    };
    text + &format!("{passed} passed, {failed} failed, {skipped} skipped{errors}")
}
