//! Reads users' files.

use std::borrow::Cow;
use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::Path;

use crate::Error;

const MAX_FILE_MIB: u64 = 256;

/// Reads a file of at most 256 MiB.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let (cannot_read, mut bytes, most) = (Error::io("read", path), Vec::new(), MAX_FILE_MIB << 20);
    let file = File::open(path).map_err(&cannot_read)?;
    // A pipe or a device has no length.
    if file.metadata().map_err(&cannot_read)?.len() > most
        || file.take(most + 1).read_to_end(&mut bytes).map_err(&cannot_read)? as u64 > most
    {
        return Err(Error::TooLarge { path: path.into(), limit_mib: MAX_FILE_MIB });
    }
    Ok(bytes)
}

/// Reads a text file: UTF-8, or what its byte-order mark says.
pub fn read_text(path: &Path) -> Result<String, Error> {
    Ok(encoding_rs::UTF_8.decode(&read_bytes(path)?).0.into_owned())
}

/// The bytes of a source for clang. They are UTF-8 if a byte-order mark names an encoding, and otherwise as they are,
/// as a literal may hold any byte.
pub fn source_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    match encoding_rs::Encoding::for_bom(bytes) {
        Some((encoding, mark)) if encoding == encoding_rs::UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
        None => bytes.into(),
    }
}

/// A source as text. A byte that is not UTF-8 becomes an octal escape, which in a literal stands for the same byte.
pub fn source_text(bytes: &[u8]) -> String {
    let mut text = String::new();
    for chunk in source_bytes(bytes).utf8_chunks() {
        text += chunk.valid();
        chunk.invalid().iter().for_each(|byte| _ = write!(text, "\\{byte:o}"));
    }
    text
}
