//! The sources: those that this program was built with, or a folder of them.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::{env, fs};

use clforge_catalog::{Target, abi};
use clforge_toolchain::Error;
use include_dir::{Dir, include_dir};

static EMBEDDED: Dir = include_dir!("$CARGO_MANIFEST_DIR/cl");

/// The embedded files by path. `EMBEDDED` itself would search for each.
static TEXTS: LazyLock<HashMap<&Path, &str>> = LazyLock::new(|| {
    let (mut texts, mut folders) = (HashMap::new(), vec![&EMBEDDED]);
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        texts.extend(folder.files().filter_map(|file| Some((file.path(), file.contents_utf8()?))));
    }
    texts
});

/// Where the library's sources come from.
#[derive(Clone, Debug)]
pub enum Sources {
    /// The sources that this program was built with.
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

    fn has(&self, path: &str) -> bool {
        match self {
            Self::Embedded => TEXTS.contains_key(Path::new(path)),
            Self::Folder(folder) => folder.join(path).exists(),
        }
    }

    /// The file that a name stands for. A target's folder has the files that replace the common ones of the same
    /// name, and those stay within reach under `common/`.
    fn resolve(&self, name: &str, target: &Target) -> String {
        let own = target.overlays.iter().map(|folder| format!("targets/{folder}/{name}"));
        own.into_iter()
            .find(|path| self.has(path))
            .unwrap_or_else(|| name.strip_prefix("common/").unwrap_or(name).into())
    }

    /// Whether `target` has a file of this name.
    pub(crate) fn provides(&self, name: &str, target: &Target) -> bool {
        self.has(&self.resolve(name, target))
    }

    fn text(&self, path: &str) -> Result<Option<Cow<'static, str>>, Error> {
        let mut headers = abi::KERNEL_HEADERS.into_iter().chain([("clforge.h", abi::HEADER)]);
        Ok(match (headers.find(|&(name, _)| name == path), self) {
            (Some((_, text)), _) => Some(text.into()),
            (_, Self::Embedded) => TEXTS.get(Path::new(path)).map(|&text| text.into()),
            (_, Self::Folder(folder)) => {
                let path = folder.join(path);
                Some(fs::read_to_string(&path).map_err(Error::io("read", &path))?.into())
            }
        })
    }

    /// `root` and all that it can include: each source whose path stands in quotes in a directive.
    pub(crate) fn closure(
        &self,
        root: &str,
        target: &Target,
    ) -> Result<BTreeMap<String, Cow<'static, str>>, Error> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![root.to_owned()]);
        while let Some(path) = pending.pop() {
            if !found.contains_key(&path)
                && let Some(text) = self.text(&self.resolve(&path, target))?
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
    use std::collections::BTreeSet;

    use super::*;
    use crate::Unit;

    #[test]
    fn every_source_belongs_to_a_unit() {
        let units = Unit::all().into_iter().chain([
            Unit::GROUP_LOOPS,
            Unit::REGION_LOOPS,
            Unit::BARRIER_SCHEDULER,
            Unit::STOCK_LOOPS,
            Unit::ADDRESSES,
            Unit::PRINT,
            Unit::STOCK_PRINT,
            Unit::LIBM[0],
            Unit::INT128,
            Unit::SOFT_FLOAT,
            Unit::VENDOR,
        ]);
        let files: BTreeSet<_> = units.map(|unit| unit.file).collect();
        let mut used = BTreeSet::new();
        for target in Target::all() {
            let sources = Sources::Embedded;
            let names = files.iter().flat_map(|file| sources.closure(file, target).unwrap());
            used.extend(names.map(|(name, _)| sources.resolve(&name, target)));
        }
        for path in TEXTS.keys().map(|path| path.to_str().unwrap()) {
            assert!(used.contains(path), "nothing compiles {path}");
        }
    }

    #[test]
    fn a_unit_depends_on_its_own_headers_only() {
        let sources = Sources::Embedded.closure("math/log.cl", &Target::all()[0]).unwrap();
        assert!(
            sources.contains_key("fitted/log.h") && sources.contains_key("primitive/fma_double.h")
        );
        assert!(!sources.contains_key("fitted/trig.h"));
    }
}
