//! What a worker and its parent say to each other. Both are the same program, so it has no version.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::time::Duration;

use clforge_catalog::Artifact;
use clforge_runtime::opencl::Description;
use clforge_runtime::{Device, Launch};
use postcard::ser_flavors::Size;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
pub(super) enum Request {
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
    /// The same on the OpenCL platform whose name contains `platform`. With no launch, the source is only built.
    OnPlatform {
        platform: String,
        source: String,
        launch: Option<Launch>,
        repeats: Option<usize>,
    },
    /// For the program's own server.
    Other(ByteBuf),
}

#[derive(Serialize, Deserialize)]
pub(super) enum Reply {
    Done,
    Outputs(Duration, Vec<ByteBuf>),
    PlatformOutputs(Description, Duration, Vec<ByteBuf>),
    Other(ByteBuf),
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
