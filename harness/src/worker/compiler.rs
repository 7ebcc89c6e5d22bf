//! The compiler requests that a parent process sends to a worker.

use std::path::{Path, PathBuf};

use clforge_catalog::Artifact;
use clforge_check::LibraryChoice;
use clforge_compiler::trace::{Calls, Mode, Traced};
use clforge_compiler::{Exports, Inlining, Interface, Naming, Options, SpirModule, Summary};
use clforge_runtime::Device;
use clforge_worker::{BuiltProgram, Failure, Worker, unexpected_message};

use super::server::{Reply, Request};

/// The operations of a [`Worker`] that need LLVM.
pub trait Compiler {
    /// Reads a library file, and summarises what it defines.
    fn summarize(&mut self, library: &Path) -> Result<Summary, Failure> {
        self.summarize_all(&[library.into()])
    }

    /// Reads a library that is in several files, and summarises what they define.
    fn summarize_all(&mut self, files: &[PathBuf]) -> Result<Summary, Failure>;

    /// Lists the functions that any bitcode file exports.
    fn exports(&mut self, library: &Path) -> Result<Exports, Failure>;

    /// Runs [`clforge_compiler::wrap_file`] in the worker.
    fn wrap(
        &mut self,
        library: &Path,
        naming: Naming,
        as_text: bool,
    ) -> Result<(Vec<u8>, usize), Failure>;

    /// The interfaces of a module's kernels.
    fn interfaces(&mut self, spir: &SpirModule) -> Result<Vec<Interface>, Failure>;

    /// Instruments some kernels of a module.
    fn trace(
        &mut self,
        spir: &SpirModule,
        kernels: &[String],
        mode: Mode,
    ) -> Result<Traced, Failure>;

    /// Runs [`Calls::of`] in the worker.
    fn calls(&mut self, spir: &SpirModule) -> Result<Calls, Failure>;

    /// Compiles a module.
    fn compile(
        &mut self,
        spir: &SpirModule,
        library: &LibraryChoice,
        options: Options,
    ) -> Result<Artifact, Failure>;

    /// Compiles a module so that `device` can run it.
    fn build(
        &mut self,
        spir: &SpirModule,
        library: &LibraryChoice,
        device: Device,
        inlining: Inlining,
    ) -> Result<BuiltProgram, Failure>;
}

/// Sends a compiler request about the input `name`. A crash or a hang of LLVM becomes `Failure::Unsupported`.
fn ask(
    worker: &mut Worker,
    request: &Request,
    name: impl std::fmt::Display,
) -> Result<Reply, Failure> {
    worker.ask_other(request).map_err(|failure| match failure {
        Failure::Fault(_) | Failure::TimedOut(_) => {
            Failure::Unsupported(format!("LLVM could not process {name}: {failure}"))
        }
        _ => failure,
    })
}

/// The peak resident memory of a worker's process, in bytes.
pub fn peak_bytes(worker: &mut Worker) -> Result<u64, Failure> {
    match worker.ask_other(&Request::PeakBytes)? {
        Reply::Bytes(bytes) => Ok(bytes),
        _ => Err(unexpected_message()),
    }
}

impl Compiler for Worker {
    fn build(
        &mut self,
        spir: &SpirModule,
        library: &LibraryChoice,
        device: Device,
        inlining: Inlining,
    ) -> Result<BuiltProgram, Failure> {
        let options = Options { isa: device.isa, inlining, ..Options::new(device.target) };
        let program = BuiltProgram::new(device, self.compile(spir, library, options)?);
        // Load the program now, as a platform's own compiler may still reject it.
        device.platform.map_or(Ok(()), |_| self.load(&program))?;
        Ok(program)
    }

    fn summarize_all(&mut self, files: &[PathBuf]) -> Result<Summary, Failure> {
        let names: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
        match ask(self, &Request::Summarize(files.into()), names.join(" with "))? {
            Reply::Summary(Some(summary)) => Ok(summary),
            _ => Err(unexpected_message()),
        }
    }

    fn interfaces(&mut self, spir: &SpirModule) -> Result<Vec<Interface>, Failure> {
        match ask(self, &Request::ListKernels(spir.clone()), spir.name())? {
            Reply::Interfaces(interfaces) => Ok(interfaces),
            _ => Err(unexpected_message()),
        }
    }

    fn trace(
        &mut self,
        spir: &SpirModule,
        kernels: &[String],
        mode: Mode,
    ) -> Result<Traced, Failure> {
        let request = Request::Trace { spir: spir.clone(), kernels: kernels.into(), mode };
        match ask(self, &request, spir.name())? {
            Reply::Traced(traced) => Ok(traced),
            _ => Err(unexpected_message()),
        }
    }

    fn calls(&mut self, spir: &SpirModule) -> Result<Calls, Failure> {
        match ask(self, &Request::ListCalls(spir.clone()), spir.name())? {
            Reply::Calls(calls) => Ok(calls),
            _ => Err(unexpected_message()),
        }
    }

    fn exports(&mut self, library: &Path) -> Result<Exports, Failure> {
        match ask(self, &Request::ListExports(library.into()), library.display())? {
            Reply::Exports(exports) => Ok(exports),
            _ => Err(unexpected_message()),
        }
    }

    fn wrap(
        &mut self,
        library: &Path,
        naming: Naming,
        as_text: bool,
    ) -> Result<(Vec<u8>, usize), Failure> {
        match ask(
            self,
            &Request::Wrap { library: library.into(), naming, as_text },
            library.display(),
        )? {
            Reply::Wrapped(bytes, wrappers) => Ok((bytes.into_vec(), wrappers)),
            _ => Err(unexpected_message()),
        }
    }

    fn compile(
        &mut self,
        spir: &SpirModule,
        library: &LibraryChoice,
        options: Options,
    ) -> Result<Artifact, Failure> {
        match ask(
            self,
            &Request::Compile { spir: spir.clone(), library: library.clone(), options },
            spir.name(),
        )? {
            Reply::Artifact(artifact) => Ok(artifact),
            _ => Err(unexpected_message()),
        }
    }
}
