//! Reads a capture, which may be of a program that crashed.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::Error;
use crate::format::*;

/// A launch and its outputs.
#[derive(Clone, Debug)]
pub struct Recorded {
    /// The launch.
    pub launch: Launch,
    /// The contents after the launch of each argument that it may have written. `None` if it was not seen to end.
    pub outputs: Option<Vec<Option<Hash>>>,
}

/// A capture whose log has been read.
pub struct Capture {
    /// Its folder.
    pub folder: PathBuf,
    /// The launches that the driver accepted, by their numbers.
    pub launches: Vec<Recorded>,
    /// The number and the kernel of each launch that could not be recorded, and why.
    pub lost: Vec<(u64, String, String)>,
    /// Why the recording stopped before the program did, if so.
    pub stopped: Option<String>,
}

fn read_json<T: DeserializeOwned>(path: &Path) -> Result<T, Error> {
    serde_json::from_slice(&fs::read(path).map_err(Error::io("read", path))?)
        .map_err(|it| Error::invalid(path, it))
}

pub(crate) fn read_header(folder: &Path) -> Result<Header, Error> {
    #[derive(Deserialize)]
    struct Kind {
        format: String,
        version: u32,
    }
    let path = folder.join(HEADER_FILE);
    match read_json(&path)? {
        Kind { format, .. } if format != FORMAT.0 => {
            Err(Error::invalid(&path, format!("its format is {format}")))
        }
        Kind { version, .. } if version != FORMAT.1 => Err(Error::invalid(
            &path,
            format!("it has version {version}, and this clforge reads version {}", FORMAT.1),
        )),
        _ => read_json(&path),
    }
}

impl Capture {
    /// Reads the log of the capture in a folder.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        read_header(folder)?;
        let path = folder.join(LOG_FILE);
        let (mut launches, mut lost, mut stopped) = (BTreeMap::new(), Vec::new(), None);
        let log = fs::read(&path).map_err(Error::io("read", &path))?;
        for (number, line) in (1..).zip(log.split(|&byte| byte == b'\n')) {
            match serde_json::from_slice(line) {
                Ok(Event::Launch(launch)) => {
                    _ = launches.insert(launch.number, Recorded { launch, outputs: None })
                }
                Ok(Event::Outputs { number, contents, has_pointers }) => {
                    launches.entry(number).and_modify(|it| {
                        it.outputs = Some(contents);
                        it.launch.has_pointers |= has_pointers;
                    });
                }
                Ok(Event::Refused { number }) => _ = launches.remove(&number),
                Ok(Event::Lost { number, kernel, reason }) => lost.push((number, kernel, reason)),
                Ok(Event::Stopped { reason }) => stopped = Some(reason),
                // The line is empty, or its writer was ended.
                Err(error) if error.is_eof() => {}
                Err(error) => {
                    return Err(Error::invalid(&path, format!("in line {number}, {error}")));
                }
            }
        }
        Ok(Self {
            folder: folder.into(),
            launches: launches.into_values().collect(),
            lost,
            stopped,
        })
    }

    /// The contents of a buffer or an image.
    pub fn contents(&self, hash: Hash) -> Result<Vec<u8>, Error> {
        let (path, mut bytes) = (hash.contents_in(&self.folder), Vec::new());
        let file = File::open(&path).and_then(zstd::Decoder::new);
        file.and_then(|file| file.take(MAX_CONTENTS as u64).read_to_end(&mut bytes))
            .map_err(Error::io("read", &path))?;
        if Hash::of(&bytes) == hash {
            Ok(bytes)
        } else {
            Err(Error::invalid(&path, "its contents are damaged"))
        }
    }

    /// A program, whose files are in [`Hash::program_in`] this capture's folder.
    pub fn program(&self, hash: Hash) -> Result<Program, Error> {
        read_json(&hash.program_in(&self.folder).join(PROGRAM_FILE))
    }
}
