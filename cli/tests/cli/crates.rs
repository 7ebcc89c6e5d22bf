//! The crates depend on each other as docs/development.md says, and the tests change no crate's features.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use crate::support::{Folder, repository};

#[test]
fn each_crate_uses_what_the_manual_says() {
    let manual = fs::read_to_string(repository().join("docs/development.md")).unwrap();
    let rows = manual.lines().skip_while(|line| !line.starts_with("| Folder |")).skip(2);
    let quoted =
        |cell: &str| BTreeSet::from_iter(cell.split('`').skip(1).step_by(2).map(String::from));
    let stated = BTreeMap::from_iter(rows.take_while(|line| !line.is_empty()).map(|row| {
        let cells = Vec::from_iter(row.split('|'));
        (quoted(cells[1]).pop_first().unwrap(), quoted(cells[3]))
    }));

    let command = format!(
        "cd \"$REPOSITORY\"; '{}' metadata --no-deps --offline --format-version 1",
        env!("CARGO")
    );
    let metadata = Folder::new().run(&command).exits(0).json();
    let root = metadata["workspace_root"].as_str().unwrap();
    let found =
        BTreeMap::from_iter(metadata["packages"].as_array().unwrap().iter().map(|package| {
            let folder = |path: &Path| Some(path.strip_prefix(root).ok()?.to_str()?.to_owned());
            let manifest = Path::new(package["manifest_path"].as_str().unwrap());
            let linked = package["dependencies"]
                .as_array()
                .unwrap()
                .iter()
                .filter(|each| each["kind"] != "dev");
            (
                folder(manifest.parent().unwrap()).unwrap(),
                BTreeSet::from_iter(
                    linked.filter_map(|each| folder(Path::new(each["path"].as_str()?))),
                ),
            )
        }));
    assert_eq!(found, stated);
}

/// Cargo builds a crate again for each set of features, and with it every crate that depends on it.
#[test]
fn the_tests_reuse_the_build_of_make() {
    let crates = |selection: &str| {
        let command = format!(
            "cd \"$REPOSITORY\"; '{}' tree --offline --prefix none --format '{{p}} {{f}}' {selection}",
            env!("CARGO")
        );
        let listed = Folder::new().run(&command).exits(0).stdout;
        BTreeSet::from_iter(listed.lines().map(|line| line.trim_end_matches(" (*)").to_owned()))
    };
    let made = crates("--edges no-dev -p clforge -p clforge-icd -p clforge-layer");
    assert!(made.len() > 100);
    assert_eq!(Vec::from_iter(made.difference(&crates("--workspace"))), [""; 0]);
}
