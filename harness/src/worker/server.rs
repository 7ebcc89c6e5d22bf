//! Serves compiler requests inside a worker process.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::PathBuf;

use clforge_catalog::{Artifact, Target};
use clforge_check::LibraryChoice;
use clforge_compiler::trace::{Calls, Mode, Traced};
use clforge_compiler::{
    self as compiler, Exports, Interface, Library, LibraryFile, Model, Naming, Options, Source,
    SpirModule, Summary,
};
use clforge_worker::Failure;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Summarize(Vec<PathBuf>),
    ListExports(PathBuf),
    ListKernels(SpirModule),
    Trace { spir: SpirModule, kernels: Vec<String>, mode: Mode },
    ListCalls(SpirModule),
    Wrap { library: PathBuf, naming: Naming, as_text: bool },
    Compile { spir: SpirModule, library: LibraryChoice, options: Options },
    PeakBytes,
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub(super) enum Reply {
    Summary(Option<Summary>),
    Exports(Exports),
    Interfaces(Vec<Interface>),
    Traced(Traced),
    Calls(Calls),
    Wrapped(ByteBuf, usize),
    Artifact(Artifact),
    Bytes(u64),
}

/// If this process was started as a worker, serves its parent and exits. Otherwise does nothing.
pub fn serve_if_asked() {
    let mut server = Server::default();
    clforge_worker::serve_if_asked(move |request| server.answer(request));
}

#[derive(Default)]
struct Server {
    libraries: HashMap<LibraryChoice, Library>,
    models: HashMap<&'static str, Model>,
}

impl Server {
    fn library(&mut self, choice: LibraryChoice) -> Result<&Library, Failure> {
        Ok(match self.libraries.entry(choice) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                let library = match entry.key() {
                    LibraryChoice::Own => Library::Own,
                    LibraryChoice::Portable => Library::Portable,
                    choice => Library::File(
                        LibraryFile::open_all(choice.files())
                            .map_err(|error| Failure::Setup(error.to_string()))?
                            .into(),
                    ),
                };
                entry.insert(library)
            }
        })
    }

    fn answer(&mut self, request: Request) -> Result<Reply, Failure> {
        let reply = match request {
            Request::Summarize(paths) => {
                Ok(Reply::Summary(match self.library(LibraryChoice::Files(paths))? {
                    Library::File(file) => Some(file.summary.clone()),
                    _ => None,
                }))
            }
            Request::ListExports(path) => Exports::of(&path).map(Reply::Exports),
            Request::ListKernels(spir) => Interface::all(&spir).map(Reply::Interfaces),
            Request::Trace { spir, kernels, mode } => {
                Traced::new(&spir, &kernels, mode).map(Reply::Traced)
            }
            Request::ListCalls(spir) => Calls::of(&spir).map(Reply::Calls),
            Request::Wrap { library, naming, as_text } => {
                compiler::wrap_file(&library, &naming, as_text)
                    .map(|(bytes, wrappers)| Reply::Wrapped(bytes.into(), wrappers))
            }
            Request::Compile { spir, library, options }
                if options.target.capabilities.has_model && options.isa != options.target =>
            {
                let model = self.models.remove(options.target.name);
                let model = model.map_or_else(|| model_of(options.target), Ok).map_err(failure)?;
                let artifact =
                    compiler::compile_for_model(&spir, self.library(library)?, &options, &model);
                self.models.insert(options.target.name, model);
                artifact.map(Reply::Artifact)
            }
            Request::Compile { spir, library, options } => {
                compiler::compile(&spir, self.library(library)?, &options).map(Reply::Artifact)
            }
            Request::PeakBytes => return peak_bytes().map(Reply::Bytes),
        };
        reply.map_err(failure)
    }
}

/// The model of a GPU's intrinsics.
fn model_of(target: &Target) -> Result<Model, compiler::Error> {
    let text = clforge_models::source(target);
    let text =
        text.ok_or_else(|| compiler::Error::Unsupported(format!("{target} has no model")))?;
    let source = Source::new(format!("the model of {target}"), text);
    Model::new(&source.to_spir(&["-cl-std=CL3.0".into(), "-g0".into()])?.module)
}

/// This process's peak resident memory. `getrusage` would also count the parent's memory from before the `exec`.
fn peak_bytes() -> Result<u64, Failure> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
    let kibibytes = line.and_then(|number| number.trim().parse::<u64>().ok());
    Ok(1024 * kibibytes.ok_or_else(|| Failure::Setup("/proc/self/status lacks VmHWM".into()))?)
}

fn failure(error: compiler::Error) -> Failure {
    match error {
        compiler::Error::Toolchain(_) => Failure::Setup(error.to_string()),
        compiler::Error::NeedsHardware(_) | compiler::Error::Lacks { .. } => {
            Failure::Skipped(error.to_string())
        }
        _ if error.blames_the_program() => Failure::Rejected(error.to_string()),
        _ => Failure::Unsupported(error.to_string()),
    }
}
