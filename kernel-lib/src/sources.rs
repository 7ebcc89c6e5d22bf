//! The embedded sources.

use std::collections::BTreeMap;

use clforge_catalog::abi;
use include_dir::{Dir, include_dir};

static SOURCES: Dir = include_dir!("$CARGO_MANIFEST_DIR/cl");

fn text(path: &str) -> Option<&'static str> {
    if path == "clforge.h" { Some(abi::HEADER) } else { SOURCES.get_file(path)?.contents_utf8() }
}

/// `root` and all that it can include: each source whose path stands in quotes in a directive.
pub(crate) fn closure(root: &'static str) -> BTreeMap<&'static str, &'static str> {
    let mut found = BTreeMap::new();
    let mut pending = vec![root];
    while let Some(path) = pending.pop() {
        if let Some(text) = text(path)
            && found.insert(path, text).is_none()
        {
            pending.extend(
                text.lines()
                    .filter(|line| line.starts_with('#'))
                    .filter_map(|line| line.split('"').nth(1)),
            );
        }
    }
    found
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
        ]);
        let used: Vec<_> = units.flat_map(|unit| closure(unit.file).into_keys()).collect();
        let mut folders = vec![&SOURCES];
        while let Some(folder) = folders.pop() {
            folders.extend(folder.dirs());
            for path in folder.files().map(|file| file.path().to_str().unwrap()) {
                assert!(used.contains(&path), "nothing compiles {path}");
            }
        }
    }

    #[test]
    fn a_unit_depends_on_its_own_headers_only() {
        let sources = closure("math/log.cl");
        assert!(
            sources.contains_key("fitted/log.h") && sources.contains_key("primitive/fma_double.h")
        );
        assert!(!sources.contains_key("fitted/trig.h"));
    }
}
