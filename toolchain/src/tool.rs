//! External programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use rustix::fs::{MemfdFlags, memfd_create};
use rustix::io::Errno;
use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};

use crate::Error;

/// The major version of LLVM and clang that clforge works with.
pub const LLVM_VERSION: u32 = 22;

/// What a program gets of CPU time and of memory. A few lines of macros can take clang any amount of both.
pub(crate) const MAX_SECONDS: u64 = 600;
pub(crate) const MAX_BYTES: u64 = 8 << 30;

/// An empty entry would stand for the working folder, so a `PATH` that is empty or not set adds none.
fn search_path(last: Option<&str>) -> OsString {
    let first = option_env!("CLFORGE_PREFIX").map(|prefix| format!("{prefix}/bin").into());
    let own = env::var_os("PATH").filter(|path| !path.is_empty());
    Vec::from_iter([first, own, last.map(Into::into)].into_iter().flatten()).join(OsStr::new(":"))
}

/// A file with no name, which needs no folder to be in.
fn in_memory(content: &[u8]) -> io::Result<File> {
    let mut file = File::from(memfd_create("clforge", MemfdFlags::CLOEXEC)?);
    file.write_all(content)?;
    file.rewind().map(|()| file)
}

fn content_of(mut file: &File) -> io::Result<Vec<u8>> {
    let mut content = Vec::new();
    file.rewind()?;
    file.read_to_end(&mut content).map(|_| content)
}

/// What a successful run printed.
pub struct Output {
    /// Standard output.
    pub stdout: Vec<u8>,
    /// Standard error: warnings.
    pub log: String,
}

/// A program that has been found.
#[derive(Clone, Debug)]
pub struct Tool {
    name: &'static str,
    /// Where it is.
    pub path: PathBuf,
    seconds: u64,
}

impl Tool {
    /// Takes the program that the environment variable names, or else the first candidate in the
    /// conda environment that this build was made in, if any, or on `PATH`.
    pub fn find(
        name: &'static str,
        variable: &'static str,
        candidates: &[String],
    ) -> Result<Self, Error> {
        Self::find_in(search_path(None), name, variable, candidates)
    }

    /// Looks for a tool as [`Self::find`] does, and then in the system's own folders. The driver's host may have any
    /// `PATH`, or none.
    pub fn find_installed(
        name: &'static str,
        variable: &'static str,
        candidates: &[String],
    ) -> Result<Self, Error> {
        let folders = search_path(Some("/usr/local/bin:/usr/bin:/bin"));
        Self::find_in(folders, name, variable, candidates)
    }

    fn find_in(
        folders: OsString,
        name: &'static str,
        variable: &'static str,
        candidates: &[String],
    ) -> Result<Self, Error> {
        let candidates = env::var_os(variable)
            .map_or_else(|| candidates.iter().map(Into::into).collect(), |path| vec![path]);
        let path = candidates
            .iter()
            .find_map(|candidate| which::which_in(candidate, Some(&folders), ".").ok())
            .ok_or_else(|| {
                let tried: Vec<_> =
                    candidates.iter().map(|candidate| candidate.to_string_lossy()).collect();
                Error::Missing { tool: name, tried: tried.join(", "), variable }
            })?;
        Ok(Self { name, path, seconds: MAX_SECONDS })
    }

    /// Limits the tool to so many seconds of CPU time, in place of the usual 600.
    #[must_use]
    pub fn within(self, seconds: u64) -> Self {
        Self { seconds: seconds.min(MAX_SECONDS), ..self }
    }

    /// Finds one of LLVM's programs, under Debian's name or its plain one.
    pub fn llvm(name: &'static str, variable: &'static str) -> Result<Self, Error> {
        Self::find(name, variable, &[format!("{name}-{LLVM_VERSION}"), name.into()])
    }

    /// Finds the linker.
    pub fn lld() -> Result<Self, Error> {
        Self::llvm("ld.lld", "CLFORGE_LLD")
    }

    /// Runs the program with `input` on its standard input, in which it can seek. Any exit status but 0 is an error.
    ///
    /// A process that ignores SIGCHLD, or that reaps every child, never learns the status. The run then counts as a
    /// success if it has printed a result, or no complaint.
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<Output, Error> {
        let cannot_run = Error::io("run", &self.path);
        let [stdin, stderr] = [input, b""].map(|content| in_memory(content).map_err(&cannot_run));
        let (mut command, stderr) = (Command::new(&self.path), stderr?);
        command.args(arguments).stdin(stdin?).stdout(Stdio::piped());
        command.stderr(stderr.try_clone().map_err(&cannot_run)?);
        let mut child = command.spawn().map_err(&cannot_run)?;
        for (resource, most) in [(Resource::Cpu, self.seconds), (Resource::Data, MAX_BYTES)] {
            let limit = Rlimit { current: Some(most), maximum: Some(most) };
            // It fails only if the program has ended.
            if getrlimit(resource).current.is_none_or(|own| own > most) {
                let _ = prlimit(Some(Pid::from_child(&child)), resource, limit);
            }
        }
        let mut stdout = Vec::new();
        let read = child.stdout.take().map(|mut pipe| pipe.read_to_end(&mut stdout));
        let status = match child.wait() {
            Err(error) if Errno::from_io_error(&error) == Some(Errno::CHILD) => None,
            status => Some(status.map_err(&cannot_run)?),
        };
        read.transpose().map_err(&cannot_run)?;
        let log = String::from_utf8_lossy(&content_of(&stderr).map_err(&cannot_run)?).into_owned();
        if status.map_or(!stdout.is_empty() || log.is_empty(), |status| status.success()) {
            return Ok(Output { stdout, log });
        }
        let log = match status {
            Some(status) if status.signal() == Some(Signal::KILL.as_raw()) => {
                format!("{log}it was killed, as it is after {} s of work", self.seconds)
            }
            Some(status) if status.signal().is_some() || log.is_empty() => {
                format!("{log}it ended with {status}")
            }
            _ => log,
        };
        Err(Error::Failed { tool: self.name, log })
    }
}

/// The command `clang`, of the right version. It is for back ends: `FrontEnd` compiles OpenCL C.
#[derive(Debug)]
pub struct Clang {
    tool: Tool,
    /// The first line of `clang --version`.
    pub version: String,
}

impl Clang {
    /// Finds clang, once in each process.
    pub fn find() -> Result<&'static Self, Error> {
        static FOUND: OnceLock<Clang> = OnceLock::new();
        if let Some(clang) = FOUND.get() {
            return Ok(clang);
        }
        let tool = Tool::llvm("clang", "CLFORGE_CLANG")?;
        let output = tool.run(["--version"], b"")?;
        let version =
            String::from_utf8_lossy(&output.stdout).lines().next().unwrap_or_default().to_owned();
        if !version.contains(&format!("clang version {LLVM_VERSION}.")) {
            return Err(Error::WrongVersion { path: tool.path, found: version });
        }
        Ok(FOUND.get_or_init(|| Self { tool, version }))
    }

    /// The file of the system's C library for a triple that has this name, such as `libm.so.6`, if it is installed.
    pub fn library(&self, name: &str, triple: &str) -> Result<Option<PathBuf>, Error> {
        let options = [format!("--target={triple}"), format!("-print-file-name={name}")];
        let answer = self.run(options, b"")?.stdout;
        let path = PathBuf::from(OsStr::from_bytes(answer.trim_ascii_end()));
        // Clang also looks among this machine's own libraries.
        let is_for_triple = |path: &PathBuf| {
            let architecture = triple.split('-').next().unwrap_or_default();
            architecture == env::consts::ARCH || path.to_string_lossy().contains(architecture)
        };
        Ok(Some(path).filter(|path| path.is_absolute()).filter(is_for_triple))
    }

    /// See [`Tool::run`].
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<Output, Error> {
        self.tool.run(arguments, input)
    }
}
