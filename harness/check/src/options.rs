//! The options of a check.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::time::Duration;

use clforge_catalog::{Inlining, Target, Width};
use clforge_worker::DEFAULT_TIME_LIMIT;

use crate::error::Error;
use crate::inputs::{DEFAULT_SAMPLES, DEFAULT_SEED};
use crate::library::LibraryChoice;
use crate::records::{Method, Records};
use crate::shard::CheckShard;

/// What to check, and how.
#[derive(Clone, Debug)]
pub struct Check {
    /// The builtins to check: names, families or signatures, with `*` and `?`. An empty list means the whole library.
    pub patterns: Vec<String>,
    /// The targets to run on. If this and `platforms` are empty, the check takes every target that the library suits,
    /// and skips those that cannot run here.
    pub targets: Vec<&'static Target>,
    /// More devices, each `spirv64:TEXT` or `opencl:TEXT`.
    pub platforms: Vec<String>,
    /// The library under test.
    pub library: LibraryChoice,
    /// Keeps one overload of each builtin and type: the first with this width. A geometric builtin is a different
    /// function at each width, so it keeps all its widths.
    pub width: Option<Width>,
    /// Each overload runs once in each of these modes.
    pub inlining: Vec<Inlining>,
    /// The seed of the random inputs.
    pub seed: u64,
    /// The number of inputs for each math builtin, beyond its special values. A conversion gets an eighth as many.
    pub samples: NonZeroUsize,
    /// Whether a builtin whose arguments have at most 32 bits together gets every input.
    pub exhaustive: bool,
    /// Whether a search for the worst error follows the samples.
    pub search: bool,
    /// The accuracy records to compare the results with.
    pub against: Option<Against>,
    /// Whether to run only one in sixteen of each family's tests.
    pub quick: bool,
    /// Whether the CPU flushes subnormal floats and doubles to zero, as arguments and as results.
    pub flush_to_zero: bool,
    /// Whether every builtin of the family `math` must be correctly rounded.
    pub correctly_rounded: bool,
    /// The part of the work to do.
    pub shard: CheckShard,
    /// The time limit of each launch.
    pub time_limit: Duration,
}

/// Accuracy records to compare a check's results with. The errors must be no larger, and the digests the same.
#[derive(Clone, Debug)]
pub struct Against {
    pub(crate) folder: PathBuf,
    pub(crate) records: Records,
    pub(crate) digest_only: bool,
}

impl Against {
    /// Reads the records in `folder`. With `digest_only`, the oracle is not asked at all.
    pub fn read(folder: PathBuf, digest_only: bool) -> Result<Self, Error> {
        let records = Records::read(&folder)?;
        if records.is_empty() {
            return Err(Error::Input(format!("{} has no accuracy records", folder.display())));
        }
        Ok(Self { folder, records, digest_only })
    }
}

impl Default for Check {
    fn default() -> Self {
        Self {
            patterns: Vec::new(),
            targets: Vec::new(),
            platforms: Vec::new(),
            library: LibraryChoice::Own,
            inlining: vec![Inlining::On, Inlining::Off],
            width: None,
            seed: DEFAULT_SEED,
            samples: DEFAULT_SAMPLES,
            exhaustive: false,
            search: false,
            against: None,
            quick: false,
            flush_to_zero: false,
            correctly_rounded: false,
            shard: CheckShard::WHOLE,
            time_limit: DEFAULT_TIME_LIMIT,
        }
    }
}

impl Check {
    /// The inputs that the check's digest covers, for a test that is `exhaustive` or not.
    pub(crate) fn method(&self, exhaustive: bool) -> Method {
        match exhaustive {
            true => Method::Exhaustive,
            false => Method::Sampled { samples: self.samples.get(), seed: self.seed },
        }
    }

    /// The command-line options that give a builtin the same inputs and library again.
    pub(crate) fn options(&self) -> Vec<String> {
        let mut words = vec!["--seed".into(), self.seed.to_string()];
        if self.samples != Self::default().samples {
            words.extend(["--samples".into(), self.samples.to_string()]);
        }
        words.extend(self.exhaustive.then(|| "--exhaustive".into()));
        words.extend(self.search.then(|| "--search".into()));
        words.extend(self.flush_to_zero.then(|| "--flush-to-zero".into()));
        words.extend(self.correctly_rounded.then(|| "--correctly-rounded".into()));
        if let Some(against) = &self.against {
            words.extend(["--against".into(), against.folder.display().to_string()]);
        }
        words.extend(self.is_digest_only().then(|| "--digest-only".into()));
        if self.time_limit != DEFAULT_TIME_LIMIT {
            words.extend(["--timeout".into(), self.time_limit.as_secs_f64().to_string()]);
        }
        [words, self.library.flags()].concat()
    }

    /// Whether only digests are compared, and the oracle is not used.
    pub fn is_digest_only(&self) -> bool {
        self.against.as_ref().is_some_and(|against| against.digest_only)
    }
}
