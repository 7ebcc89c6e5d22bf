//! Bundles: a check's options, compiled kernels and digests, in a folder. docs/formats.md describes them.

use std::collections::BTreeMap;
use std::fs;
use std::io::Read;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clforge_catalog::{Artifact, Inlining, Width};
use clforge_toolchain::{self as toolchain, read_bytes, write_atomically};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::format;
use crate::library::LibraryChoice;
use crate::options::Check;
use crate::shard::CheckShard;

const FORMAT: (&str, u32) = ("clforge-bundle", 1);
const INDEX: &str = "bundle.json";
const COMPRESSION_LEVEL: i32 = 15;
const MAX_PROGRAM_BYTES: u64 = 1 << 30;

/// The contents of `bundle.json`. Most fields are options of the check.
#[derive(Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Bundle {
    format: String,
    version: u32,
    pub clforge: String,
    pub targets: Vec<String>,
    pub inlining: Vec<Inlining>,
    lowering: bool,
    patterns: Vec<String>,
    width: Option<usize>,
    seed: u64,
    samples: NonZeroUsize,
    pub exhaustive: bool,
    quick: bool,
    shard: String,
    pub digest_only: bool,
    /// The expected digests, by the name of the test.
    pub digests: BTreeMap<String, String>,
    /// The [key](crate::TestKernel::key) of each kernel of each program.
    pub programs: Vec<Vec<String>>,
}

fn program_path(folder: &Path, number: usize, target: &str, inlining: Inlining) -> PathBuf {
    folder.join(format!("{target}-{}-{number}.zst", inlining.name()))
}

impl Bundle {
    /// Creates an empty bundle and its folder. The folder must be new or empty, so that no two bundles mix.
    pub fn new(check: &Check, folder: &Path) -> Result<Self, Error> {
        let entries = fs::create_dir_all(folder).and_then(|()| fs::read_dir(folder));
        if entries.map_err(toolchain::Error::io("create", folder))?.next().is_some() {
            return Err(Error::Input(format!(
                "{} is not empty, and a bundle needs a folder of its own",
                folder.display()
            )));
        }
        Ok(Self {
            format: FORMAT.0.into(),
            version: FORMAT.1,
            clforge: env!("CARGO_PKG_VERSION").into(),
            targets: check.targets.iter().map(|target| target.name.into()).collect(),
            inlining: check.inlining.clone(),
            lowering: check.library != LibraryChoice::Portable,
            patterns: check.patterns.clone(),
            width: check.width.map(Width::lanes),
            seed: check.seed,
            samples: check.samples,
            exhaustive: check.exhaustive,
            quick: check.quick,
            shard: check.shard.to_string(),
            digest_only: check.is_digest_only(),
            digests: BTreeMap::new(),
            programs: Vec::new(),
        })
    }

    /// Reads the bundle in `folder`.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        format::read(&folder.join(INDEX), FORMAT)
    }

    /// Writes `bundle.json`, which completes the folder, and returns the total size of the folder's files in bytes.
    pub fn write(&self, folder: &Path) -> Result<u64, Error> {
        let bytes = serde_json::to_vec(self).map_err(|error| Error::Input(error.to_string()))?;
        write_atomically(&folder.join(INDEX), &bytes)?;
        let sizes = fs::read_dir(folder)
            .and_then(|entries| entries.map(|entry| Ok(entry?.metadata()?.len())).sum());
        Ok(sizes.map_err(toolchain::Error::io("read", folder))?)
    }

    /// The check that the bundle was made from, without its devices.
    pub fn check(&self) -> Result<Check, Error> {
        let invalid = |what: &str| Error::Input(format!("the bundle's {what} is not valid"));
        if self.inlining.is_empty() {
            return Err(invalid("inlining"));
        }
        Ok(Check {
            patterns: self.patterns.clone(),
            library: if self.lowering { LibraryChoice::Own } else { LibraryChoice::Portable },
            width: self
                .width
                .map(|lanes| Width::of(lanes).ok_or_else(|| invalid("width")))
                .transpose()?,
            inlining: self.inlining.clone(),
            seed: self.seed,
            samples: self.samples,
            exhaustive: self.exhaustive,
            quick: self.quick,
            shard: self
                .shard
                .parse()
                .map(CheckShard::of_whole_tests)
                .map_err(|_| invalid("shard"))?,
            ..Check::default()
        })
    }

    /// Writes one program as a Zstandard frame with a checksum. The frame holds a line of JSON that describes the
    /// kernels, and then the code.
    pub fn write_program(
        folder: &Path,
        number: usize,
        target: &str,
        inlining: Inlining,
        artifact: &Artifact,
    ) -> Result<(), Error> {
        let path = program_path(folder, number, target, inlining);
        let compress = || {
            let mut compressor = zstd::bulk::Compressor::new(COMPRESSION_LEVEL)?;
            compressor.include_checksum(true)?;
            compressor.compress(
                &[&serde_json::to_vec(&artifact.kernels)?[..], b"\n", &artifact.code].concat(),
            )
        };
        Ok(write_atomically(&path, &compress().map_err(toolchain::Error::io("write", &path))?)?)
    }

    /// Reads a program that [`Self::write_program`] wrote.
    pub fn read_program(
        folder: &Path,
        number: usize,
        target: &str,
        inlining: Inlining,
    ) -> Result<Artifact, Error> {
        let path = program_path(folder, number, target, inlining);
        let compressed = read_bytes(&path)?;
        let expand = || {
            let mut bytes = Vec::new();
            zstd::Decoder::new(&compressed[..])?.take(MAX_PROGRAM_BYTES).read_to_end(&mut bytes)?;
            let mut parts = bytes.splitn(2, |&byte| byte == b'\n');
            let kernels = serde_json::from_slice(parts.next().unwrap_or_default())?;
            Ok(Artifact { kernels, code: parts.next().unwrap_or_default().into() })
        };
        Ok(expand().map_err(toolchain::Error::io("read", &path))?)
    }
}
