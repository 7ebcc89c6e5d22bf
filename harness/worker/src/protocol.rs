//! The messages between a worker and its parent. Both are the same executable, so the protocol has no version.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use clforge_runtime::{Code, Device, Launch};
use postcard::ser_flavors::Size;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::failure::Failure;
use crate::fingerprint::Contents;

/// The first argument of a process that is to serve as a worker.
pub(crate) const FLAG: &str = "--clforge-worker";

#[derive(Serialize, Deserialize)]
pub(crate) enum Request {
    Load {
        id: u64,
        device: Device,
        code: Code,
    },
    UnloadAll,
    /// Has the driver compile what a launch needs, and runs nothing.
    CompileFor {
        id: u64,
        launch: Launch,
    },
    /// Runs a kernel. With `repeats`, it is timed on one core.
    Launch {
        id: u64,
        launch: Launch,
        repeats: Option<usize>,
    },
    /// Runs kernels, and answers with a hash of the outputs of each.
    Fingerprints(Vec<(u64, Launch, Vec<Contents>)>),
    KeepToOneCore,
    DriverVersion(Device),
    /// A serialised request for the handler that the program passed to `serve_if_asked`.
    Other(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub(crate) enum Reply {
    Done,
    /// The driver has compiled the kernel of a launch, and now runs it. The launch's own reply follows.
    Started,
    Outputs(Duration, Vec<ByteBuf>),
    Fingerprints(Vec<u128>),
    DriverVersion(Option<String>),
    Other(ByteBuf),
}

pub(crate) fn send(mut stream: &UnixStream, message: &impl Serialize) -> io::Result<()> {
    let size =
        postcard::serialize_with_flavor(message, Size::default()).map_err(io::Error::other)?;
    let bytes = postcard::to_io(message, Vec::with_capacity(size)).map_err(io::Error::other)?;
    stream.write_all(&(bytes.len() as u64).to_le_bytes())?;
    stream.write_all(&bytes)
}

pub(crate) fn receive<T: DeserializeOwned>(mut stream: &UnixStream) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    // A kernel can corrupt its worker, so limit what is allocated in advance for this length.
    let length = u64::from_le_bytes(length);
    let mut bytes = Vec::with_capacity(length.min(1 << 26) as usize);
    stream.take(length).read_to_end(&mut bytes)?;
    postcard::from_bytes(&bytes).map_err(io::Error::other)
}

/// The failure for a message that breaks the protocol, such as a reply of the wrong kind.
pub fn unexpected_message() -> Failure {
    Failure::Setup("a worker process answered out of turn".into())
}
