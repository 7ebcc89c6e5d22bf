//! Finds the installed OpenCL platforms. They are queried in child processes, which are copies of this program, because
//! a driver may crash, hang, or need other libraries than this process has loaded.

use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;
use std::time::Duration;

use super::description::Description;
use super::driver::{Driver, platforms};
use super::{ffi, names};
use crate::error::Error;

const FLAG: &str = "--clforge-platforms";
const TIME_LIMIT: Duration = Duration::from_secs(120);
/// The environment variables that may each name a conda environment with an OpenCL runtime.
const PREFIXES: [&str; 2] = ["CLFORGE_INTEL", "CLFORGE_POCL"];

type Environment = Vec<(&'static str, OsString)>;

/// An installed platform that has a device.
#[derive(Debug)]
pub struct Platform {
    /// The capabilities that the platform reports.
    pub description: Description,
    /// The text that selects the platform after `opencl:` or `spirv64:`. It is the platform's name, followed by `#N` if
    /// the name alone would match an earlier platform.
    pub label: String,
    /// The environment variables that a process needs in order to see the platform.
    pub environment: Environment,
    /// The platform's label in a process with that environment, which sees only some of the platforms.
    pub label_in_loader: String,
    /// The path of the driver's shared library.
    library: Option<PathBuf>,
}

impl Platform {
    /// All installed platforms: first those that the user has chosen with `CLFORGE_INTEL` and `CLFORGE_POCL`, and then
    /// those of the system's ICD loader. The program must first call [`describe_if_asked`].
    pub fn all() -> impl Iterator<Item = &'static Self> {
        (0..=PREFIXES.len()).flat_map(Self::of_source)
    }

    /// The platforms of the environment `PREFIXES[index]`, or of the system's ICD loader if `index` is past the end.
    fn of_source(index: usize) -> &'static [Self] {
        static FOUND: [OnceLock<Vec<Platform>>; PREFIXES.len() + 1] =
            [const { OnceLock::new() }; _];
        FOUND[index].get_or_init(|| {
            let environment = PREFIXES.get(index).map_or(Some(Vec::new()), |name| of_prefix(name));
            let Some(environment) = environment else { return Vec::new() };
            let mut found = Vec::<Self>::new();
            let of_earlier_sources = || (0..index).flat_map(Self::of_source);
            for (label_in_loader, library, description) in ask(&environment).unwrap_or_default() {
                // The system's loader may list a driver that one of the conda environments has already given.
                let is_same =
                    |other: &Self| other.library == library && other.description == description;
                if library.is_some() && of_earlier_sources().any(is_same) {
                    continue;
                }
                let mut earlier = Vec::from_iter(found.iter().map(|each| &*each.description.name));
                earlier.extend(of_earlier_sources().map(|each| &*each.description.name));
                let label = names::label(&description.name, earlier.into_iter());
                found.push(Self {
                    description,
                    label,
                    environment: environment.clone(),
                    label_in_loader,
                    library,
                });
            }
            found
        })
    }

    /// Finds the first platform whose name contains `text`, and that takes SPIR-V if `must_take_spirv` is set. `TEXT#N`
    /// selects the Nth platform whose name contains `TEXT`.
    pub fn find(text: &str, must_take_spirv: bool) -> Result<&'static Self, Error> {
        let suits = |each: &&Self| each.description.takes_spirv || !must_take_spirv;
        let mut matches = names::matcher(text);
        Self::all().filter(|each| matches(&each.description.name)).find(suits).ok_or_else(|| {
            let kind = if must_take_spirv { " that takes SPIR-V 1.4" } else { "" };
            let labels: Vec<_> = Self::all().filter(suits).map(|each| &*each.label).collect();
            Error::Unavailable(match labels.is_empty() {
                true => format!("no OpenCL platform{kind} is installed"),
                false => format!(
                    "no OpenCL platform{kind} has `{text}` in its name; there are: {}",
                    labels.join(", ")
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

/// Starts a child process with this environment, and returns the label, the driver's path and the description of each
/// platform that the child sees.
fn ask(environment: &Environment) -> io::Result<Vec<(String, Option<PathBuf>, Description)>> {
    let (mut socket, theirs) = UnixStream::pair()?;
    let mut child = Command::new("/proc/self/exe")
        .arg(FLAG)
        .envs(environment.iter().cloned())
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()?;
    let mut bytes = Vec::new();
    // Platforms that the child described before a crash or a hang are still used.
    let _ = socket.set_read_timeout(Some(TIME_LIMIT)).and_then(|()| socket.read_to_end(&mut bytes));
    child.kill().and_then(|()| child.wait())?;
    let mut rest = &bytes[..];
    let next = || {
        let platform;
        (platform, rest) = postcard::take_from_bytes(rest).ok()?;
        Some(platform)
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
    let all = platforms().unwrap_or_default();
    for (index, (name, device)) in all.iter().enumerate() {
        let label = names::label(name, all[..index].iter().map(|(name, _)| &**name));
        if let Ok(driver) = Driver::open(&label) {
            let bytes =
                postcard::to_stdvec(&(label, ffi::library_of(*device), &driver.description));
            parent.write_all(&bytes.map_err(io::Error::other)?)?;
        }
    }
    parent.shutdown(std::net::Shutdown::Write)
}
