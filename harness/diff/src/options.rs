//! The options of a diff.

use std::path::PathBuf;
use std::time::Duration;

use clforge_check::LibraryChoice;
use clforge_runtime::Device;

use crate::command_line::CommandLineLaunch;
use crate::tolerance::Tolerance;

/// What to compare, and how.
#[derive(Clone, Debug)]
pub struct Diff {
    /// A case file, or with `launch` any kernel file.
    pub file: PathBuf,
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
    /// Whether to go on following the differences of a large launch once its verdict is known.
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
