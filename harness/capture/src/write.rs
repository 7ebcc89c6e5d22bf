//! Adds to a capture. Any number of threads and processes may do so at once, and any of them may crash.
//!
//! A file appears under its name only when it is whole, and before the line of the log that refers to it.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use crate::Error;
use crate::format::*;
use crate::read::read_header;

/// The file with the numbers that the writers share. Its lock is also that of the whole capture.
const COUNTS_FILE: &str = "counts";

/// A program with its files, each under its path in the program's folder.
#[allow(missing_docs)]
pub struct ProgramFiles {
    pub program: Program,
    pub files: Vec<(PathBuf, Vec<u8>)>,
}

impl ProgramFiles {
    /// The hash by which launches refer to it.
    pub fn hash(&self) -> Hash {
        let files =
            self.files.iter().map(|(path, bytes)| (path.to_string_lossy(), Hash::of(bytes)));
        Hash::of(&serde_json::to_vec(&(&self.program, Vec::from_iter(files))).unwrap_or_default())
    }
}

#[derive(Default)]
struct Counts {
    launches: u64,
    bytes: u64,
    has_stopped: bool,
}

/// Writes to one capture.
pub struct Recorder {
    folder: PathBuf,
    header: Header,
}

impl Recorder {
    /// Starts a capture of at most `limit` bytes, in a folder that is new or empty.
    pub fn create(
        folder: &Path,
        command: Vec<String>,
        selection: Selection,
        limit: u64,
    ) -> Result<(), Error> {
        let cannot_create = Error::io("start a capture in", folder);
        fs::create_dir_all(folder).map_err(&cannot_create)?;
        if fs::read_dir(folder).map_err(&cannot_create)?.next().is_some() {
            return Err(cannot_create(io::Error::other("the folder is not empty")));
        }
        let header =
            Header { format: FORMAT.0.into(), version: FORMAT.1, command, selection, limit };
        let text =
            serde_json::to_vec_pretty(&header).map_err(|error| cannot_create(error.into()))?;
        [(COUNTS_FILE, &[0; 24][..]), (LOG_FILE, &[]), (HEADER_FILE, &text)].iter().try_for_each(
            |(name, bytes)| fs::write(folder.join(name), bytes).map_err(&cannot_create),
        )
    }

    /// Opens a capture that has been started.
    pub fn open(folder: &Path) -> Result<Self, Error> {
        Ok(Self { header: read_header(folder)?, folder: folder.into() })
    }

    /// Runs `work` under the capture's lock.
    fn locked<T>(&self, work: impl FnOnce(&mut Counts) -> Result<T, Error>) -> Result<T, Error> {
        let path = self.folder.join(COUNTS_FILE);
        let cannot_update = Error::io("update", &path);
        let mut file =
            File::options().read(true).write(true).open(&path).map_err(&cannot_update)?;
        let mut words = [[0; 8]; 3];
        file.lock()
            .and_then(|()| file.read_exact(words.as_flattened_mut()))
            .map_err(&cannot_update)?;
        let [launches, bytes, has_stopped] = words.map(u64::from_le_bytes);
        let mut counts = Counts { launches, bytes, has_stopped: has_stopped != 0 };
        let outcome = work(&mut counts);
        let words =
            [counts.launches, counts.bytes, counts.has_stopped.into()].map(u64::to_le_bytes);
        // A child that was forked meanwhile has the file open too, so closing it would not unlock it.
        file.write_all_at(words.as_flattened(), 0).and(file.unlock()).map_err(&cannot_update)?;
        outcome
    }

    fn reserve(&self, counts: &mut Counts, bytes: usize) -> Result<(), Error> {
        if counts.has_stopped || counts.bytes + bytes as u64 > self.header.limit {
            return Err(Error::Full(self.header.limit));
        }
        counts.bytes += bytes as u64;
        Ok(())
    }

    fn add_file(&self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        let partial = self.folder.join("partial");
        self.locked(|counts| {
            if path.exists() {
                return Ok(());
            }
            self.reserve(counts, bytes.len())?;
            fs::create_dir_all(path.parent().unwrap_or(&self.folder))
                .and_then(|()| fs::write(&partial, bytes))
                .and_then(|()| fs::rename(&partial, path))
                .map_err(Error::io("write", path))
        })
    }

    /// Each line starts with its line feed, so one that a crash has cut short does not spoil the next.
    fn append(
        &self,
        event: &Event,
        reserve: impl FnOnce(usize) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let path = self.folder.join(LOG_FILE);
        let line = serde_json::to_string(event).map_err(|error| Error::invalid(&path, error))?;
        reserve(line.len() + 1)?;
        let file = File::options().append(true).open(&path);
        file.and_then(|mut file| file.write_all(format!("\n{line}").as_bytes()))
            .map_err(Error::io("write", &path))
    }

    /// Counts a launch, and gives its number if it is to be recorded.
    pub fn next_launch(&self, kernel: &str) -> Result<Option<u64>, Error> {
        self.locked(|counts| {
            counts.launches += 1;
            Ok(Some(counts.launches)
                .filter(|&it| !counts.has_stopped && self.header.selection.has(it, kernel)))
        })
    }

    /// Stores the contents of a buffer or an image, unless equal ones are there.
    pub fn add_contents(&self, bytes: &[u8]) -> Result<Hash, Error> {
        let hash = Hash::of(bytes);
        let path = hash.contents_in(&self.folder);
        if !path.exists() {
            self.add_file(
                &path,
                &zstd::bulk::compress(bytes, 1).map_err(Error::io("write", &path))?,
            )?;
        }
        Ok(hash)
    }

    /// Stores a program that has this hash, unless it is there.
    pub fn add_program(
        &self,
        hash: Hash,
        ProgramFiles { program, files }: &ProgramFiles,
    ) -> Result<(), Error> {
        let folder = hash.program_in(&self.folder);
        let path = folder.join(PROGRAM_FILE);
        if path.exists() {
            return Ok(());
        }
        files.iter().try_for_each(|(name, bytes)| self.add_file(&folder.join(name), bytes))?;
        self.add_file(
            &path,
            &serde_json::to_vec_pretty(program).map_err(|error| Error::invalid(&path, error))?,
        )
    }

    /// Adds a line to the log.
    pub fn add(&self, event: &Event) -> Result<(), Error> {
        self.locked(|counts| self.append(event, |bytes| self.reserve(counts, bytes)))
    }

    /// Ends the recording for every process. Returns whether this call did so.
    pub fn stop(&self, reason: &Error) -> bool {
        let stop = |counts: &mut Counts| {
            let is_first = !std::mem::replace(&mut counts.has_stopped, true);
            // On a full disk even this line may not fit.
            let _ = is_first
                .then(|| self.append(&Event::Stopped { reason: reason.to_string() }, |_| Ok(())));
            Ok(is_first)
        };
        self.locked(stop).unwrap_or(true)
    }
}
