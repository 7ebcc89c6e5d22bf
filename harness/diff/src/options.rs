//! The options of a diff.

use std::path::PathBuf;
use std::time::Duration;

use clforge_check::LibraryChoice;
use clforge_launches::{CommandLineLaunch, Selection};
use clforge_runtime::Device;

use crate::tolerance::Tolerance;

/// What to compare, and how.
#[derive(Clone, Debug)]
pub struct Diff {
    /// A capture, a case file, or with `launch` any kernel file.
    pub file: PathBuf,
    /// A second capture, to compare with the first.
    pub other: Option<PathBuf>,
    /// The launches of a capture to compare.
    pub selection: Selection,
    /// The launch, if the file does not give it.
    pub launch: Option<CommandLineLaunch>,
    /// Build options, which follow a case file's own.
    pub build_options: Vec<String>,
    /// The devices to compare. Each is compared with the first that runs.
    pub devices: Vec<Device>,
    /// The library for the devices that it suits. The others keep clforge's.
    pub library: LibraryChoice,
    /// Differences within this tolerance need no explanation.
    pub tolerance: Tolerance,
    /// See [`clforge_compiler::SpirModule::reproducible`].
    pub reproducible: bool,
    /// Whether to go on following the differences of a large launch once its verdict is known, and to explain
    /// every launch of a capture that differs.
    pub follows_all: bool,
    /// Whether the findings have pictures.
    pub draws: bool,
    /// The folder for the small case files that reproduce wrong results.
    pub cases: PathBuf,
    /// The time limit of each launch.
    pub time_limit: Duration,
    /// The command line that repeats this diff.
    pub replay: String,
}
