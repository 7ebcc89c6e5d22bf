//! Reads users' files.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

const MAX_FILE_MIB: u64 = 256;

/// Reads a file of at most 256 MiB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path)
        .and_then(|file| file.take((MAX_FILE_MIB << 20) + 1).read_to_end(&mut bytes));
    if read.map_err(Error::io("read", path))? as u64 > MAX_FILE_MIB << 20 {
        return Err(Error::TooLarge { path: path.into(), limit_mib: MAX_FILE_MIB });
    }
    Ok(bytes)
}

/// Reads a text file: UTF-8, or what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Error> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}
