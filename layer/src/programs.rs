//! Gathers what a build depends on: its code, its options, and the headers that it may include.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::{env, fs};

use clforge_capture::{Error, Hash, Origin, Program, ProgramFiles, Recorder};
use regex::bytes::Regex;

/// The folders of a program for the headers that were files, below which they keep their paths, and for those that were not.
const FILES: &str = "files";
const EMBEDDED: &str = "embedded";

/// What a program object was created from.
#[derive(Clone)]
pub(crate) enum Code {
    Source(Vec<u8>),
    Spirv(Vec<u8>, Vec<(u32, u64)>),
    Binary(Vec<u8>),
}

/// A program that has been built, compiled or linked.
pub(crate) struct Built {
    pub(crate) hash: Hash,
    files: ProgramFiles,
    parts: Vec<Arc<Built>>,
}

/// The path below `folder` of a file whose own path is `path`. No `..` leaves the folder.
fn below(folder: &str, path: &Path) -> PathBuf {
    let mut inner = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => inner.push(name),
            Component::ParentDir => _ = inner.pop(),
            _ => {}
        }
    }
    Path::new(folder).join(inner)
}

/// The folders of the `-I` options, and then the working folder.
fn search_path(options: &str) -> Vec<PathBuf> {
    let (mut words, mut folders) = (shlex::Shlex::new(options), Vec::new());
    while let Some(word) = words.next() {
        folders.extend(
            word.strip_prefix("-I")
                .and_then(|it| if it.is_empty() { words.next() } else { Some(it.into()) }),
        );
    }
    let here = env::current_dir().unwrap_or_default();
    folders.iter().map(|folder| here.join(folder)).chain([here.clone()]).collect()
}

/// Every file that the texts may include, however their conditions turn out.
fn included(texts: Vec<Vec<u8>>, folders: &[PathBuf]) -> BTreeMap<PathBuf, Vec<u8>> {
    static INCLUDE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"(?-u)#[ \t]*include[ \t]*["<]([^">\n]+)"#).expect("the pattern is valid")
    });
    let (mut found, mut pending) =
        (BTreeMap::new(), Vec::from_iter(texts.into_iter().map(|text| (None, text))));
    while let Some((own_folder, text)) = pending.pop() {
        for name in INCLUDE.captures_iter(&text) {
            let paths = own_folder
                .iter()
                .chain(folders)
                .map(|folder: &PathBuf| folder.join(OsStr::from_bytes(&name[1])));
            for path in paths.filter(|path| path.is_file()) {
                let stored = below(FILES, &path);
                if let Some(bytes) =
                    (!found.contains_key(&stored)).then(|| fs::read(&path).ok()).flatten()
                {
                    pending.push((path.parent().map(PathBuf::from), bytes.clone()));
                    found.insert(stored, bytes);
                }
            }
        }
    }
    found
}

impl Built {
    fn new(
        origin: Origin,
        options: String,
        files: Vec<(PathBuf, Vec<u8>)>,
        parts: Vec<Arc<Self>>,
    ) -> Arc<Self> {
        let files = ProgramFiles { program: Program { origin, options }, files };
        Arc::new(Self { hash: files.hash(), files, parts })
    }

    /// A build or a compilation, with the name and the text of each embedded header.
    pub(crate) fn of(code: Code, options: String, headers: Vec<(PathBuf, Vec<u8>)>) -> Arc<Self> {
        let mut files = Vec::new();
        let (origin, bytes) = match code {
            Code::Source(text) => {
                let path = search_path(&options);
                files.extend(included(
                    headers.iter().map(|(_, text)| text).chain([&text]).cloned().collect(),
                    &path,
                ));
                files
                    .extend(headers.into_iter().map(|(name, text)| (below(EMBEDDED, &name), text)));
                let folders =
                    [EMBEDDED.into()].into_iter().chain(path.iter().map(|it| below(FILES, it)));
                // A program with no headers is the same wherever it is built.
                (Origin::Source { folders: folders.filter(|_| !files.is_empty()).collect() }, text)
            }
            Code::Spirv(bytes, constants) => (Origin::Spirv { constants }, bytes),
            Code::Binary(bytes) => (Origin::Binary, bytes),
        };
        files.push((origin.file().into(), bytes));
        Self::new(origin, options, files, Vec::new())
    }

    pub(crate) fn linked(parts: Vec<Arc<Self>>, options: String) -> Arc<Self> {
        Self::new(
            Origin::Link(parts.iter().map(|part| part.hash).collect()),
            options,
            Vec::new(),
            parts,
        )
    }

    pub(crate) fn store(&self, recorder: &Recorder) -> Result<(), Error> {
        self.parts.iter().try_for_each(|part| part.store(recorder))?;
        recorder.add_program(self.hash, &self.files)
    }
}
