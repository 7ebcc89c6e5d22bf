//! Writes, reads and compares folders of reports. Each command adds its JSON file, and the JUnit file and the HTML page
//! show all the reports in the folder.

mod checks;
mod compare;
mod contents;
mod digests;
mod folder;
mod index;
mod junit;
mod page;
mod plot;
mod regressions;
mod speeds;

pub use contents::Contents;
pub use folder::Folder;
pub use index::{Index, IndexEntry};
pub use regressions::{Area, Regression, Regressions};
pub use speeds::Speeds;
