//! Reads and writes JSON documents that have a format and a version.

use std::path::Path;

use clforge_toolchain::{read_text, write_atomically};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Error;

#[derive(Deserialize)]
struct Header {
    format: String,
    version: u32,
}

/// The name of the format that a document's text declares.
pub fn of(path: &Path, text: &str) -> Result<String, Error> {
    let header = serde_json::from_str::<Header>(text);
    header.map(|header| header.format).map_err(|cause| {
        Error::Input(format!("{} is not a valid clforge report: {cause}", path.display()))
    })
}

/// Reads a document of the format `name`, in any version up to `latest`.
pub fn read<T: DeserializeOwned>(path: &Path, format: (&str, u32)) -> Result<T, Error> {
    parse(path, &read_text(path)?, format)
}

/// Parses the text of a document, as [`read`] does.
pub fn parse<T: DeserializeOwned>(
    path: &Path,
    text: &str,
    (name, latest): (&str, u32),
) -> Result<T, Error> {
    let invalid = |cause: String| {
        Error::Input(format!("{} is not a valid {name} file: {cause}", path.display()))
    };
    match serde_json::from_str(text).map_err(|error| invalid(error.to_string()))? {
        Header { format, .. } if format != name => Err(invalid(format!("its format is {format}"))),
        Header { version, .. } if !(1..=latest).contains(&version) => Err(invalid(format!(
            "it has version {version}, and this clforge reads up to version {latest}"
        ))),
        _ => serde_json::from_str(text).map_err(|error| invalid(error.to_string())),
    }
}

/// Writes a document as indented JSON, for people to read and commit.
pub(crate) fn write(path: &Path, document: &impl Serialize) -> Result<(), Error> {
    let text =
        serde_json::to_string_pretty(document).map_err(|error| Error::Input(error.to_string()))?;
    Ok(write_atomically(path, (text + "\n").as_bytes())?)
}
