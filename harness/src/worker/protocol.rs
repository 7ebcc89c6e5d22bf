//! What a worker and its parent say to each other. Both are the same program, so it has no version.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::PathBuf;
use std::time::Duration;

use clforge_catalog::{Artifact, Spelling};
use clforge_compiler::{Exports, Options, SpirModule, Summary};
use clforge_runtime::{Device, Launch};
use postcard::ser_flavors::Size;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

/// Which library to link.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum LibraryChoice {
    /// clforge's own.
    #[default]
    Own,
    /// clforge's own, with no lowering rule applied.
    Portable,
    /// A bitcode file.
    File(PathBuf),
}

impl LibraryChoice {
    /// The command-line options that make this choice.
    pub fn flags(&self) -> Vec<String> {
        match self {
            Self::Own => Vec::new(),
            Self::Portable => vec!["--no-lowering".into()],
            Self::File(path) => vec!["--library".into(), path.display().to_string()],
        }
    }
}

/// Why a worker gave no result.
#[derive(Clone, Debug, thiserror::Error, Serialize, Deserialize)]
pub enum Failure {
    /// A tool or a device is missing or broken.
    #[error("{0}")]
    Setup(String),
    /// The program or the launch is not valid.
    #[error("{0}")]
    Rejected(String),
    /// The program may be valid, but clforge or LLVM cannot build it.
    #[error("{0}")]
    Unsupported(String),
    /// The code cannot run on a narrower processor.
    #[error("{0}")]
    NeedsHardware(String),
    /// The code crashed, or wrote where it should not.
    #[error("{0}")]
    Fault(String),
    /// The time limit passed.
    #[error("no result after {} s, so it was stopped", .0.as_secs_f64())]
    TimedOut(Duration),
}

impl Failure {
    pub(super) fn signal(number: i32) -> Self {
        use rustix::process::Signal;
        Self::Fault(match Signal::from_named_raw(number) {
            Some(Signal::SEGV) => {
                "crashed with SIGSEGV: an access outside its memory, a misaligned one, or more than 64 MiB of stack".into()
            }
            Some(Signal::BUS) => "crashed with SIGBUS: a misaligned or impossible access".into(),
            Some(Signal::FPE) => {
                "crashed with SIGFPE: an integer division by zero, or one that overflows".into()
            }
            Some(Signal::ILL | Signal::TRAP) => {
                "crashed on an illegal or trapping instruction".into()
            }
            Some(Signal::ABORT) => "aborted".into(),
            _ => format!("was ended by signal {number}"),
        })
    }
}

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    Summarize(PathBuf),
    ListExports(PathBuf),
    Wrap {
        library: PathBuf,
        spelling: Spelling,
        as_text: bool,
    },
    Compile {
        spir: SpirModule,
        library: LibraryChoice,
        options: Options,
    },
    Load {
        id: u64,
        device: Device,
        artifact: Artifact,
    },
    UnloadAll,
    /// With `repeats`, the launch is timed on one core.
    Launch {
        id: u64,
        launch: Launch,
        repeats: Option<usize>,
    },
    /// Times a kernel on one core with the OpenCL platform whose name contains `platform`.
    TimePeer {
        platform: String,
        source: String,
        launch: Launch,
        repeats: usize,
    },
}

#[derive(Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub(super) enum Reply {
    Done,
    Summary(Summary),
    Exports(Exports),
    Wrapped(ByteBuf, usize),
    Artifact(Artifact),
    Outputs(Duration, Vec<ByteBuf>),
    /// The same, after the version of the driver.
    PeerOutputs(String, Duration, Vec<ByteBuf>),
}

pub(super) fn send(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let size =
        postcard::serialize_with_flavor(message, Size::default()).map_err(io::Error::other)?;
    let bytes = postcard::to_io(message, Vec::with_capacity(size)).map_err(io::Error::other)?;
    stream.write_all(&(bytes.len() as u64).to_le_bytes())?;
    stream.write_all(&bytes)
}

pub(super) fn receive<T: DeserializeOwned>(mut stream: &UnixStream) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    // A kernel can corrupt its worker, so the length is not trusted with an allocation.
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::with_capacity(length.min(1 << 26) as usize);
    stream.take(length).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}
