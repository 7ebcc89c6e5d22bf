//! Keeps the cache within its limit.
//!
//! A listing of the folder takes too long for each new entry. So a ledger has at least the bytes of all entries, and
//! only when that passes the limit, or is damaged, are they counted again.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::os::unix::fs::FileExt;
use std::path::PathBuf;
use std::time::SystemTime;

use super::{Cache, Lock};
use crate::Error;

const LEDGER: &str = "clforge-size.txt";
/// A file takes whole blocks of the disk.
const BLOCK: u64 = 4096;

/// How full a cache is.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Usage {
    pub entries: usize,
    pub bytes: u64,
    pub limit: u64,
}

struct Stored {
    path: PathBuf,
    bytes: u64,
    used: SystemTime,
}

impl Stored {
    /// Another process may have done it already.
    fn remove(&self) -> io::Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
            outcome => outcome,
        }
    }
}

impl Cache {
    /// The entries, and the locks and drafts beside them. The folder may have other people's files too.
    fn stored(&self) -> io::Result<Vec<Stored>> {
        let one = |file: fs::DirEntry| {
            let (path, metadata) =
                (file.path(), file.metadata().ok().filter(|each| each.is_file())?);
            blake3::Hash::from_hex(path.file_stem()?.as_encoded_bytes()).ok()?;
            Some(Stored {
                path,
                bytes: metadata.len().next_multiple_of(BLOCK),
                used: metadata.modified().ok()?,
            })
        };
        fs::read_dir(self.folder())?.filter_map(|file| file.map(one).transpose()).collect()
    }

    /// The ledger, locked.
    fn ledger(&self) -> io::Result<Lock> {
        let file = File::options()
            .read(true)
            .write(true)
            .create(true)
            .truncate(false)
            .open(self.folder().join(LEDGER))?;
        Lock::take(file)
    }

    /// Runs `write`, which adds a file of this length, if that can fit.
    pub(super) fn with_room_for(
        &self,
        length: u64,
        write: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        let bytes = length.next_multiple_of(BLOCK);
        let Some(room) = self.limit.checked_sub(bytes) else { return Ok(()) };
        let (Lock(ledger), mut text) = (&self.ledger()?, String::new());
        let noted =
            (&*ledger).read_to_string(&mut text).ok().and_then(|_| text.trim().parse().ok());
        let total = match noted.filter(|&total: &u64| total <= room) {
            Some(total) => total,
            // With a fifth to spare, the next listing is far off.
            None => self.trim_to(room - room / 5)?,
        };
        let text = format!("{}\n", total + bytes);
        ledger.write_all_at(text.as_bytes(), 0)?;
        ledger.set_len(text.len() as u64)?;
        write()
    }

    /// Gives the bytes that are left.
    fn trim_to(&self, most: u64) -> io::Result<u64> {
        let mut stored = self.stored()?;
        stored.sort_by_key(|file| file.used);
        let mut total: u64 = stored.iter().map(|file| file.bytes).sum();
        for file in stored {
            if total > most {
                file.remove()?;
                total -= file.bytes;
            }
        }
        Ok(total)
    }

    /// Counts it.
    pub fn usage(&self) -> Result<Usage, Error> {
        let stored = self.stored().map_err(Error::io("list the cache in", self.root()?))?;
        Ok(Usage {
            entries: stored.iter().filter(|file| file.path.extension().is_none()).count(),
            bytes: stored.iter().map(|file| file.bytes).sum(),
            limit: self.limit,
        })
    }

    /// Removes every entry and the sources for debuggers, and no other file. Other processes may be using it.
    pub fn clear(&self) -> Result<(), Error> {
        let root = self.root()?;
        let _ = fs::remove_dir_all(self.sources()?);
        let clear = || {
            let Lock(ledger) = &self.ledger()?;
            self.stored()?.iter().try_for_each(Stored::remove)?;
            ledger.set_len(0)
        };
        clear().map_err(Error::io("clear the cache in", root))
    }
}
