//! A folder of reports. Each command adds its JSON, and the JUnit file and the page show all that is there.

mod checks;
mod compare;
mod contents;
mod digests;
mod folder;
mod junit;
mod page;
mod plot;
mod regressions;
mod speeds;

pub use contents::Contents;
pub use folder::Folder;
pub use regressions::{Area, Regression, Regressions};
pub use speeds::Speeds;
