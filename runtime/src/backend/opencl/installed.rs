//! Finds the installed platforms. Each source of them is asked in a copy of this program, as a driver may crash or
//! hang, or need other libraries than this process has loaded.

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
/// Each may name a conda environment that has a runtime.
const PREFIXES: [&str; 2] = ["CLFORGE_INTEL", "CLFORGE_POCL"];

type Environment = Vec<(&'static str, OsString)>;

/// An installed platform that has a device.
#[derive(Debug)]
pub struct Platform {
    /// What it says of itself.
    pub description: Description,
    /// What names it after `opencl:` or `spirv64:`: its name, with `#N` if that would stand for an earlier platform.
    pub label: String,
    /// What a process needs in its environment to reach it.
    pub environment: Environment,
    /// What names it in such a process, which reaches only some of the platforms.
    pub label_in_loader: String,
    /// The driver's file.
    library: Option<PathBuf>,
}

impl Platform {
    /// The platforms of `CLFORGE_INTEL` and `CLFORGE_POCL`, which the user has chosen, and then those of the system's
    /// loader. The program must first call [`describe_if_asked`].
    pub fn all() -> impl Iterator<Item = &'static Self> {
        (0..=PREFIXES.len()).flat_map(Self::of_source)
    }

    /// The platforms of one of the [`PREFIXES`], or past them, of the system's loader.
    fn of_source(index: usize) -> &'static [Self] {
        static FOUND: [OnceLock<Vec<Platform>>; PREFIXES.len() + 1] =
            [const { OnceLock::new() }; _];
        FOUND[index].get_or_init(|| {
            let environment = PREFIXES.get(index).map_or(Some(Vec::new()), |name| of_prefix(name));
            let Some(environment) = environment else { return Vec::new() };
            let mut found = Vec::<Self>::new();
            let of_earlier_sources = || (0..index).flat_map(Self::of_source);
            for (label_in_loader, library, description) in ask(&environment).unwrap_or_default() {
                // The system's loader may know the driver of a prefix too.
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

    /// The first whose name contains `text`, and that takes SPIR-V if it `must`. `TEXT#N` is the Nth whose name
    /// contains `TEXT`.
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

/// Each platform that a process with this environment reaches, after its label there and its driver's file.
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
    // What came before a crash or a hang still counts.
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
