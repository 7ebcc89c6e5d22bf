//! Finds the installed platforms. Each source of them is asked in a copy of this program, as a driver may crash or
//! hang, or need other libraries than this process has loaded.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use super::{Description, Driver, platforms};
use crate::Error;

const FLAG: &str = "--clforge-platforms";
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// Each may name a conda environment that has a runtime.
const PREFIXES: [&str; 2] = ["CLFORGE_INTEL", "CLFORGE_POCL"];

type Environment = Vec<(&'static str, OsString)>;

/// An installed platform that has a device.
#[derive(Debug)]
pub struct Platform {
    /// What it says of itself.
    pub description: Description,
    /// What a process needs in its environment to reach it.
    pub environment: Environment,
}

impl Platform {
    /// Those of the system's loader, and then those of `CLFORGE_INTEL` and `CLFORGE_POCL`. The program must first
    /// call [`describe_if_asked`].
    pub fn all() -> impl Iterator<Item = &'static Self> {
        static FOUND: [OnceLock<Vec<Platform>>; 3] = [const { OnceLock::new() }; 3];
        let variables = [None].into_iter().chain(PREFIXES.map(Some));
        FOUND.iter().zip(variables).flat_map(|(found, variable)| {
            found.get_or_init(|| {
                let environment = variable.map_or(Some(Vec::new()), of_prefix);
                environment.and_then(|environment| ask(&environment).ok()).unwrap_or_default()
            })
        })
    }

    /// The first whose name contains `text`, and that takes SPIR-V if it `must`.
    pub fn find(text: &str, must_take_spirv: bool) -> Result<&'static Self, Error> {
        let suitable =
            || Self::all().filter(|each| each.description.takes_spirv || !must_take_spirv);
        suitable().find(|each| each.description.name.contains(text)).ok_or_else(|| {
            let kind = if must_take_spirv { " that takes SPIR-V 1.4" } else { "" };
            let names: Vec<_> = suitable().map(|each| &*each.description.name).collect();
            Error::Unavailable(match names.is_empty() {
                true => format!("no OpenCL platform{kind} is installed"),
                false => format!(
                    "no OpenCL platform{kind} has `{text}` in its name; there are: {}",
                    names.join(", ")
                ),
            })
        })
    }
}

fn of_prefix(variable: &str) -> Option<Environment> {
    let prefix = std::env::var_os(variable)?;
    let within = |folder| Path::new(&prefix).join(folder).into();
    Some(vec![
        ("OCL_ICD_VENDORS", within("etc/OpenCL/vendors")),
        ("LD_LIBRARY_PATH", within("lib")),
    ])
}

fn ask(environment: &Environment) -> io::Result<Vec<Platform>> {
    let (mut socket, theirs) = UnixStream::pair()?;
    let mut child = Command::new("/proc/self/exe")
        .arg(FLAG)
        .envs(environment.iter().cloned())
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let mut bytes = Vec::new();
    // What came before a crash or a hang still counts.
    let _ = socket.set_read_timeout(Some(TIME_LIMIT)).and_then(|()| socket.read_to_end(&mut bytes));
    child.kill().and_then(|()| child.wait())?;
    let mut rest = &bytes[..];
    let next = || {
        let description;
        (description, rest) = postcard::take_from_bytes(rest).ok()?;
        Some(Platform { description, environment: environment.clone() })
    };
    Ok(std::iter::from_fn(next).collect())
}

/// If this process was started to describe the platforms, does so and exits. Otherwise does nothing.
pub fn describe_if_asked() {
    if std::env::args_os().nth(1).is_some_and(|argument| argument == FLAG) {
        std::process::exit(describe().is_err().into());
    }
}

fn describe() -> io::Result<()> {
    let mut parent = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let names = platforms().unwrap_or_default().into_iter().map(|(name, _)| name);
    for driver in names.filter_map(|name| Driver::open(&name).ok()) {
        parent.write_all(&postcard::to_stdvec(&driver.description).map_err(io::Error::other)?)?;
    }
    parent.shutdown(std::net::Shutdown::Write)
}
