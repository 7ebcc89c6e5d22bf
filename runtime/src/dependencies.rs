//! Finds the shared objects that a compiled program calls into.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use object::{Object, ObjectSection};

/// The paths in an ELF object's list of dependent libraries. Only the check of a native library makes such an object.
pub(crate) fn of(object: &[u8]) -> Vec<PathBuf> {
    let file = object::File::parse(object).ok();
    let list = file.as_ref().and_then(|file| file.section_by_name(".deplibs")?.data().ok());
    let paths = list.unwrap_or_default().split(|&byte| byte == 0).filter(|path| !path.is_empty());
    paths.map(|path| OsStr::from_bytes(path).into()).collect()
}
