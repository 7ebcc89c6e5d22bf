//! The sources: those that this program was built with, or a folder of them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{env, fs};

use clforge_catalog::abi;
use clforge_toolchain::Error;
use include_dir::{Dir, include_dir};

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/cl");

/// Where the library's sources come from.
#[derive(Clone, Debug)]
pub enum Sources {
    /// This program.
    Embedded,
    /// A folder like `kernel-lib/cl`, so that an edit needs no run of cargo.
    Folder(PathBuf),
}

impl Sources {
    /// The folder in `$CLFORGE_SOURCES`, or else the embedded ones.
    pub fn chosen() -> Self {
        env::var_os("CLFORGE_SOURCES")
            .filter(|folder| !folder.is_empty())
            .map_or(Self::Embedded, |folder| Self::Folder(folder.into()))
    }

    /// Writes the embedded ones into a folder that exists.
    pub fn extract(folder: &Path) -> Result<Self, Error> {
        EMBEDDED.extract(folder).map_err(Error::io("write into", folder))?;
        Ok(Self::Folder(folder.into()))
    }

    fn text(&self, path: &str) -> Result<Option<Cow<'static, str>>, Error> {
        Ok(match self {
            _ if path == "clforge.h" => Some(abi::HEADER.into()),
            Self::Embedded => {
                EMBEDDED.get_file(path).and_then(|file| file.contents_utf8()).map(Into::into)
            }
            Self::Folder(folder) => {
                let path = folder.join(path);
                Some(fs::read_to_string(&path).map_err(Error::io("read", &path))?.into())
            }
        })
    }

    /// `root` and all that it can include: each source whose path stands in quotes in a directive.
    pub(crate) fn closure(&self, root: &str) -> Result<BTreeMap<String, Cow<'static, str>>, Error> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
        while let Some(path) = pending.pop() {
            if !found.contains_key(&path)
                && let Some(text) = self.text(&path)?
            {
                let quoted = text
                    .lines()
                    .filter(|line| line.starts_with('#'))
                    .filter_map(|line| line.split('"').nth(1));
                let is_source = |path: &&str| {
                    [".h", ".inc", ".cl"].iter().any(|end| path.ends_with(end))
                        && !path.contains("..")
                        && !path.starts_with('/')
                };
                pending.extend(quoted.filter(is_source).map(String::from));
                found.insert(path, text);
            }
        }
        Ok(found)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Unit;

    #[test]
    fn every_source_belongs_to_a_unit() {
        let units = Unit::all().into_iter().chain([
            Unit::GROUP_LOOPS,
            Unit::MEETING_LOOPS,
            Unit::ADDRESSES,
            Unit::PRINT,
            Unit::LIBM[0],
        ]);
        let used: Vec<_> = units
            .flat_map(|unit| Sources::Embedded.closure(unit.file).unwrap().into_keys())
            .collect();
        let mut folders = vec![&EMBEDDED];
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            for path in folder.files().map(|file| file.path().to_str().unwrap()) {
                assert!(used.iter().any(|used| used == path), "nothing compiles {path}");
            }
        }
    }

    #[test]
    fn a_unit_depends_on_its_own_headers_only() {
        let sources = Sources::Embedded.closure("math/log.cl").unwrap();
        assert!(
            sources.contains_key("fitted/log.h") && sources.contains_key("primitive/fma_double.h")
        );
        assert!(!sources.contains_key("fitted/trig.h"));
    }
}
