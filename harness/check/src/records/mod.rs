//! Accuracy records: the worst errors and the digests that a deep check found for each builtin and type. A folder has a
//! file for each builtin, and docs/formats.md describes it.

mod page;

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use clforge_toolchain::{self as toolchain, LockedFolder};
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::format;
use crate::inputs::{DEFAULT_SAMPLES, DEFAULT_SEED};

const FORMAT: (&str, u32) = ("clforge-accuracy", 1);

/// The inputs that a digest covers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", tag = "kind")]
#[allow(missing_docs)]
pub enum Method {
    Exhaustive,
    Sampled { samples: usize, seed: u64 },
}

impl Method {
    /// The inputs of a check with no options.
    const DEFAULT: Self = Self::Sampled { samples: DEFAULT_SAMPLES.get(), seed: DEFAULT_SEED };
}

/// The largest error, and the input that gave it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Worst {
    /// The error in ULPs, or as a fraction of an absolute bound.
    pub error: f64,
    /// The arguments as readable text.
    pub input: String,
    /// The bits of the lanes of each argument in turn, in hexadecimal.
    pub bits: Vec<String>,
}

impl Worst {
    pub(crate) fn new(error: f64, input: String, call: &[u64]) -> Self {
        // JSON has no infinity.
        Self {
            error: error.min(f64::MAX),
            input,
            bits: call.iter().map(|bits| format!("{bits:x}")).collect(),
        }
    }

    pub(crate) fn call(&self) -> Option<Vec<u64>> {
        self.bits.iter().map(|text| u64::from_str_radix(text, 16).ok()).collect()
    }

    /// Replaces `worst` with `other` if that has a larger error. `worst` stays in a tie.
    pub(crate) fn raise(worst: &mut Option<Self>, other: Option<Self>) {
        if let Some(other) =
            other.filter(|other| worst.as_ref().is_none_or(|worst| other.error > worst.error))
        {
            *worst = Some(other);
        }
    }
}

/// The accuracy record of one builtin and type.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Record {
    /// The largest error among the results whose bound is in ULPs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_ulp: Option<Worst>,
    /// The largest error among the results whose bound is an absolute one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub worst_share: Option<Worst>,
    /// The inputs that were tried.
    pub method: Method,
    /// The number of results that a search added.
    pub searched: u64,
    /// The digest of the results for the inputs of `method`. A builtin that is exempt from the promise of the same bits
    /// has none.
    pub digest: Option<String>,
    /// The digest of the results of a check with the default seed and samples.
    pub default_digest: Option<String>,
}

impl Record {
    fn depth(&self) -> (usize, bool) {
        match self.method {
            Method::Exhaustive => (usize::MAX, true),
            Method::Sampled { samples, .. } => (samples, self.searched > 0),
        }
    }

    /// Replaces this record with a newer one. If that has fewer inputs and the same default digest, it only raises the
    /// worst errors.
    fn update(&mut self, newer: Self) {
        if newer.depth() < self.depth() && newer.default_digest == self.default_digest {
            Worst::raise(&mut self.worst_ulp, newer.worst_ulp);
            Worst::raise(&mut self.worst_share, newer.worst_share);
        } else {
            *self = newer;
        }
    }

    /// The digest that a check by `method` must give, if the record has it.
    pub(crate) fn digest_for(&self, method: Method) -> Option<&String> {
        if method == self.method {
            self.digest.as_ref()
        } else {
            self.default_digest.as_ref().filter(|_| method == Method::DEFAULT)
        }
    }
}

#[derive(Serialize, Deserialize)]
struct File {
    format: String,
    version: u32,
    builtin: String,
    types: BTreeMap<String, Record>,
}

/// The records of a folder, by builtin and then by type.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Records(pub(crate) BTreeMap<String, BTreeMap<String, Record>>);

impl Records {
    /// Reads each `.json` file in `folder`.
    pub fn read(folder: &Path) -> Result<Self, Error> {
        let mut records = Self::default();
        let cannot_list = toolchain::Error::io("list", folder);
        for entry in fs::read_dir(folder).map_err(&cannot_list)? {
            let path = entry.map_err(&cannot_list)?.path();
            if path.extension().is_some_and(|extension| extension == "json") {
                let file: File = format::read(&path, FORMAT)?;
                records.0.entry(file.builtin).or_default().extend(file.types);
            }
        }
        Ok(records)
    }

    /// Checks that records can be written to `folder`, before time is spent on a long check.
    pub fn prepare(folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(toolchain::Error::io("create", folder))?;
        tempfile::tempfile_in(folder).map_err(toolchain::Error::io("write to", folder))?;
        Self::read(folder).map(drop)
    }

    /// Whether there are no records.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The record of a test such as `exp float`.
    pub fn get(&self, test: &str) -> Option<&Record> {
        let (builtin, ty) = test.split_once(' ')?;
        self.0.get(builtin)?.get(ty)
    }

    /// Writes these records into `folder`. The records of other builtins and types are kept.
    pub fn write(self, folder: &Path) -> Result<(), Error> {
        // Shards that run at once may each have some types of one builtin.
        let _lock = LockedFolder::open(folder)?;
        for (builtin, newer) in self.0 {
            let path = folder.join(format!("{builtin}.json"));
            let mut types = if path.exists() {
                format::read::<File>(&path, FORMAT)?.types
            } else {
                BTreeMap::new()
            };
            for (ty, record) in newer {
                types.entry(ty).and_modify(|older| older.update(record.clone())).or_insert(record);
            }
            let file = File { format: FORMAT.0.into(), version: FORMAT.1, builtin, types };
            format::write(&path, &file)?;
        }
        Ok(())
    }
}
