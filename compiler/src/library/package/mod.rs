//! The files that a library is shipped as, in a folder or an archive. They depend on no time, path or user.

use std::io;
use std::path::Path;

use clforge_catalog::abi;
use clforge_kernel_lib::LICENSE;
use clforge_toolchain::{self as toolchain, LockedFolder, write_atomically};
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::{Distribution, Manifest};
use crate::Error;

/// The files for pkg-config and CMake: the end of each file's name, and its text.
const TEMPLATES: [(&str, &str); 3] = [
    (".pc", include_str!("pkg-config.in")),
    ("-config.cmake", include_str!("config.cmake.in")),
    ("-config-version.cmake", include_str!("version.cmake.in")),
];

/// The start of 2000, for every file of an archive. Some tools take 0 for no time at all.
const MODIFIED: u64 = 946_684_800;

impl Distribution {
    /// The name and the contents of each file. The checksums come last, and cover the rest.
    fn files(&self) -> Vec<(String, Vec<u8>)> {
        let Manifest { target, clforge, llvm, triple, cpu, features, .. } = &self.manifest;
        let values = [
            ("TARGET", target),
            ("VERSION", clforge),
            ("LLVM", llvm),
            ("TRIPLE", triple),
            ("CPU", cpu),
            ("FEATURES", features),
        ];
        let filled = TEMPLATES.map(|(end, text)| {
            let fill = |text: String, &(name, value): &(&str, &String)| {
                text.replace(&format!("@{name}@"), value)
            };
            (format!("clforge-{target}{end}"), values.iter().fold(text.into(), fill).into_bytes())
        });
        let manifest =
            serde_json::to_string_pretty(&self.manifest).expect("it is plain data") + "\n";
        let bitcode = [("spir.bc", &self.spir[..]), ("builtins.bc", &self.builtins)];
        let texts = [("clforge.h", abi::HEADER), ("LICENSE", LICENSE)]
            .into_iter()
            .chain(abi::KERNEL_HEADERS);
        let fixed = bitcode.into_iter().chain(texts.map(|(name, text)| (name, text.as_bytes())));

        let mut files = Vec::from_iter(
            fixed.map(|(name, bytes)| (name.to_owned(), bytes.to_vec())).chain(filled),
        );
        files.push(("manifest.json".into(), manifest.into()));
        let line = |(name, bytes): &(String, Vec<u8>)| {
            format!("{}  {name}\n", hex::encode(Sha256::digest(bytes)))
        };
        let sums = String::from_iter(files.iter().map(line));
        files.push(("SHA256SUMS".into(), sums.into()));
        files
    }

    /// Writes the files into `folder`.
    pub fn write(&self, folder: &Path) -> Result<(), Error> {
        Ok(LockedFolder::open(folder)?.replace(&self.files())?)
    }

    /// Writes the files as `clforge-VERSION-TARGET.tar.gz` in `folder`, which must exist, and gives that name.
    pub fn write_archive(&self, folder: &Path) -> Result<String, Error> {
        let stem = format!("clforge-{}-{}", self.manifest.clforge, self.manifest.target);
        let pack = || -> io::Result<_> {
            let mut archive = tar::Builder::new(GzEncoder::new(Vec::new(), Compression::default()));
            for (name, bytes) in self.files() {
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
