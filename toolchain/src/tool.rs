//! External programs.

use std::env;
use std::ffi::{OsStr, OsString};
use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::thread;

use rustix::process::{Pid, Resource, Rlimit, Signal, getrlimit, prlimit};

use crate::Error;

/// The major version of LLVM and clang that clforge works with.
pub const LLVM_VERSION: u32 = 22;

/// What a program gets of a processor and of memory. A few lines of macros can take clang any amount of both.
const MAX_SECONDS: u64 = 600;
const MAX_BYTES: u64 = 8 << 30;

fn search_path() -> OsString {
    let mut path = OsString::from(
        option_env!("CLFORGE_PREFIX").map(|prefix| format!("{prefix}/bin:")).unwrap_or_default(),
    );
    path.push(env::var_os("PATH").unwrap_or_default());
    path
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
        let candidates = env::var_os(variable)
            .map_or_else(|| candidates.iter().map(Into::into).collect(), |path| vec![path]);
        let path = candidates
            .iter()
            .find_map(|candidate| which::which_in(candidate, Some(search_path()), ".").ok())
            .ok_or_else(|| {
                let tried: Vec<_> =
                    candidates.iter().map(|candidate| candidate.to_string_lossy()).collect();
                Error::Missing { tool: name, tried: tried.join(", "), variable }
            })?;
        Ok(Self { name, path, seconds: MAX_SECONDS })
    }

    /// The same with less time than the usual 600 s of a processor.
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

    /// Runs the program with `input` on its standard input. Any exit status but 0 is an error.
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<Output, Error> {
        let cannot_run = Error::io("run", &self.path);
        let mut command = Command::new(&self.path);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(&cannot_run)?;
        for (resource, most) in [(Resource::Cpu, self.seconds), (Resource::Data, MAX_BYTES)] {
            let limit = Rlimit { current: Some(most), maximum: Some(most) };
            // It fails only if the program has ended.
            if getrlimit(resource).current.is_none_or(|own| own > most) {
                let _ = prlimit(Some(Pid::from_child(&child)), resource, limit);
            }
        }
        let stdin = child.stdin.take();
        let output = thread::scope(|scope| {
            // A program that stops reading says why through its exit status.
            scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input)));
            child.wait_with_output()
        })
        .map_err(&cannot_run)?;
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        if !output.status.success() {
            let log = match output.status.signal() {
                None if !log.is_empty() => log,
                Some(number) if number == Signal::KILL.as_raw() => {
                    format!("{log}it was killed, as it is after {} s of work", self.seconds)
                }
                _ => format!("{log}it ended with {}", output.status),
            };
            return Err(Error::Failed { tool: self.name, log });
        }
        Ok(Output { stdout: output.stdout, log })
    }
}

/// A clang of the right version.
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

    /// See [`Tool::run`].
    pub fn run(
        &self,
        arguments: impl IntoIterator<Item: AsRef<OsStr>>,
        input: &[u8],
    ) -> Result<Output, Error> {
        self.tool.run(arguments, input)
    }
}
