//! Makes the launches that `clforge diff` and `clforge sanitize` work on, from the command line or from a capture. It also
//! writes a captured launch as a case file.

mod case_file;
mod command_line;
mod file;
mod npy;
mod programs;
mod replay;
mod source_lines;

pub use clforge_capture::{Hash, Launch, Recorded, Selection};
pub use command_line::{CommandLineLaunch, layout};
pub use file::FileLaunches;
pub use programs::Program;
pub use replay::{Replay, name_of};
pub use source_lines::source_line;
