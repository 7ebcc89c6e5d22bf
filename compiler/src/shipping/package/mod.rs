//! The files that a library is shipped as, in a folder or an archive. They depend on no time, path or user.

use std::path::Path;
use std::{fs, io};

use clforge_kernel_lib::LICENSE;
use clforge_toolchain::{self as toolchain, LockedFolder, write_atomically};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use crate::Error;

/// The path of a file within a package, and its contents.
pub(super) type File = (String, Vec<u8>);

pub(super) const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The file with which CMake accepts a package's version.
pub(super) const CMAKE_VERSION: &str = include_str!("version.cmake.in");
/// The files of a target for pkg-config and CMake: the end of each file's name, and its text.
pub(super) const TARGET_TEMPLATES: [(&str, &str); 3] = [
    (".pc", include_str!("pkg-config.in")),
    ("-config.cmake", include_str!("config.cmake.in")),
    ("-config-version.cmake", CMAKE_VERSION),
];

/// A kernel for `opencl.bc`, and what it takes to run it on a CPU.
pub(super) const EXAMPLES: [(&str, &str); 3] = [
    ("examples/cpu.sed", include_str!("cpu.sed")),
    ("examples/groups.cl", include_str!("groups.cl")),
    ("examples/runtime.c", include_str!("runtime.c")),
];

/// The start of 2000, for every file of an archive. Some tools take 0 for no time at all.
const MODIFIED: u64 = 946_684_800;

/// Replaces `@VERSION@` by clforge's version, and each `@NAME@` of `values` by its text.
pub(super) fn fill(template: &str, values: &[(&str, &str)]) -> Vec<u8> {
    let replace =
        |text: String, (name, value): &(&str, &str)| text.replace(&format!("@{name}@"), value);
    values.iter().chain(&[("VERSION", VERSION)]).fold(template.into(), replace).into_bytes()
}

/// The files of one library.
pub struct Package {
    name: String,
    files: Vec<File>,
}

impl Package {
    /// Adds the licence and the checksums, with `prefix` before their names. The checksums come last, and cover the rest.
    pub(super) fn new(name: String, mut files: Vec<File>, prefix: &str) -> Self {
        files.push((format!("{prefix}LICENSE"), LICENSE.into()));
        let line =
            |(name, bytes): &File| format!("{}  {name}\n", hex::encode(Sha256::digest(bytes)));
        let sums = String::from_iter(files.iter().map(line));
        files.push((format!("{prefix}SHA256SUMS"), sums.into()));
        Self { name, files }
    }

    /// Writes the files into `folder`.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        let locked = LockedFolder::open(folder)?;
        for inner in self.files.iter().filter_map(|(name, _)| Path::new(name).parent()) {
            let path = folder.join(inner);
            fs::create_dir_all(&path).map_err(toolchain::Error::io("create", &path))?;
        }
        Ok(locked.replace(&self.files)?)
    }

    /// Writes the files as `clforge-VERSION-NAME.tar.gz` in `folder`, which must exist, and gives that name.
    pub fn write_archive(&self, folder: &Path) -> Result<String, Error> {
        let stem = format!("clforge-{VERSION}-{}", self.name);
        let pack = || -> io::Result<_> {
            let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
            for (name, bytes) in &self.files {
                let mut header = tar::Header::new_ustar();
                header.set_size(bytes.len() as u64);
                header.set_mode(0o644);
                header.set_uid(0);
                header.set_gid(0);
                header.set_mtime(MODIFIED);
                archive.append_data(&mut header, format!("{stem}/{name}"), &bytes[..])?;
            }
            archive.into_inner()?.finish()
        };
        let name = format!("{stem}.tar.gz");
        let path = folder.join(&name);
        write_atomically(&path, &pack().map_err(toolchain::Error::io("write", &path))?)?;
        Ok(name)
    }
}
