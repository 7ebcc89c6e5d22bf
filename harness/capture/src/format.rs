//! The records of a capture.

use std::fmt::{self, Display, Formatter};
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};

use clforge_catalog::image::{Layout, Sampler};
use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

pub(crate) const FORMAT: (&str, u32) = ("clforge-capture", 1);
pub(crate) const HEADER_FILE: &str = "capture.json";
pub(crate) const LOG_FILE: &str = "log.jsonl";
pub(crate) const PROGRAM_FILE: &str = "program.json";

/// The largest buffer or image that is recorded, in bytes.
pub const MAX_CONTENTS: usize = 1 << 30;

/// Which launches to record or to replay. An empty list allows all.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Selection {
    /// The names of kernels, in which `*` and `?` are wildcards.
    pub kernels: Vec<String>,
    /// The numbers of launches.
    pub launches: Vec<RangeInclusive<u64>>,
}

impl Selection {
    /// Whether it has the launch of this number, of this kernel.
    pub fn has(&self, number: u64, kernel: &str) -> bool {
        (self.kernels.is_empty()
            || self.kernels.iter().any(|pattern| WildMatch::new(pattern).matches(kernel)))
            && (self.launches.is_empty()
                || self.launches.iter().any(|range| range.contains(&number)))
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Header {
    pub(crate) format: String,
    pub(crate) version: u32,
    pub(crate) command: Vec<String>,
    pub(crate) selection: Selection,
    /// The most bytes that the capture may take.
    pub(crate) limit: u64,
}

/// The first 128 bits of the BLAKE3 hash of some contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Hash([u8; 16]);

impl Hash {
    /// The hash of these bytes.
    pub fn of(bytes: &[u8]) -> Self {
        Self(std::array::from_fn({
            let all = blake3::hash(bytes);
            move |index| all.as_bytes()[index]
        }))
    }

    pub(crate) fn contents_in(self, capture: &Path) -> PathBuf {
        capture.join(format!("contents/{self}.zst"))
    }

    /// The folder of the program that has this hash. Half of it keeps the paths in messages short.
    pub fn program_in(self, capture: &Path) -> PathBuf {
        capture.join("programs").join(hex::encode(&self.0[..8]))
    }
}

impl Display for Hash {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl From<Hash> for String {
    fn from(hash: Hash) -> Self {
        hash.to_string()
    }
}

impl TryFrom<String> for Hash {
    type Error = hex::FromHexError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        hex::FromHex::from_hex(text).map(Self)
    }
}

/// What a program was made from.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Origin {
    /// OpenCL C. `folders` are those that its headers are looked for in, in order, below the program's own folder.
    #[allow(missing_docs)]
    Source { folders: Vec<PathBuf> },
    /// SPIR-V, with the id and the value of each specialisation constant that was set.
    #[allow(missing_docs)]
    Spirv { constants: Vec<(u32, u64)> },
    /// A driver's own binary, whose source the capture does not have.
    Binary,
    /// The link of other programs.
    Link(Vec<Hash>),
}

impl Origin {
    /// The name of the file that has the program's code.
    pub const fn file(&self) -> &'static str {
        match self {
            Self::Source { .. } => "program.cl",
            Self::Spirv { .. } => "program.spv",
            Self::Binary | Self::Link(_) => "program.bin",
        }
    }
}

/// A program that has been built, compiled or linked.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Program {
    pub origin: Origin,
    pub options: String,
}

/// A buffer, an image or an allocation of shared virtual memory, as a launch finds it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Memory {
    /// A number for the storage, which a buffer shares with its sub-buffers. It is unique within a process.
    pub storage: u64,
    /// The bytes of that storage that it has.
    pub part: Range<usize>,
    /// Whether its flags let a kernel read it.
    pub is_readable: bool,
    /// Whether its flags let a kernel write it.
    pub is_writable: bool,
    /// The layout of an image, which has no padding.
    pub layout: Option<Layout>,
    /// The bytes of the storage that nothing but recorded launches can have written, in increasing order.
    pub unwritten: Vec<Range<usize>>,
    /// Its contents.
    pub contents: Hash,
    /// Of an allocation: the byte that the argument points to.
    #[serde(default, skip_serializing_if = "is_default")]
    pub offset: usize,
}

/// What a program has set as an argument.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Argument {
    /// The bytes of a value, in hexadecimal.
    Value(String),
    /// A size with no value, as for local memory.
    Size(usize),
    Sampler(Sampler),
    Memory(Memory),
}

impl Argument {
    /// The argument that has these bytes.
    pub fn value(bytes: &[u8]) -> Self {
        Self::Value(hex::encode(bytes))
    }

    /// The buffer or the image, if it is one.
    pub fn memory(&self) -> Option<&Memory> {
        if let Self::Memory(memory) = self { Some(memory) } else { None }
    }
}

/// One launch, before it runs.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Launch {
    /// Its place among the launches of all the program's processes, from 1.
    pub number: u64,
    pub process: u32,
    /// The name of the device that ran it.
    pub device: String,
    pub program: Hash,
    pub kernel: String,
    pub offset: Vec<u64>,
    pub global: Vec<u64>,
    /// The local size, unless the program left that to the driver.
    pub local: Option<Vec<u64>>,
    /// The kernel's own arguments, and then the reached allocations.
    pub arguments: Vec<Argument>,
    /// The number of allocations that the kernel can reach only through pointers in its arguments.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reached: usize,
    /// Whether its values and contents hold [relative pointers](clforge_catalog::relative_pointer).
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_pointers: bool,
    /// Whether they may hold pointers to memory that no OpenCL call has allocated, and that is not recorded.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_system_pointers: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// A line of the log.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum Event {
    Launch(Launch),
    /// A launch has ended. It has the contents of each argument that the kernel may have written.
    Outputs {
        number: u64,
        contents: Vec<Option<Hash>>,
        /// Whether those hold relative pointers.
        #[serde(default, skip_serializing_if = "is_default")]
        has_pointers: bool,
    },
    /// The driver refused a launch.
    Refused {
        number: u64,
    },
    /// A launch could not be recorded.
    Lost {
        number: u64,
        kernel: String,
        reason: String,
    },
    /// Nothing further was recorded.
    Stopped {
        reason: String,
    },
}
