//! Reads the reports in a folder.

use std::path::Path;

use clforge_check::{Report, format};
use clforge_diff::Findings;
use clforge_harness::Error;
use clforge_sanitize::Report as Sanitized;
use clforge_toolchain::read_text;

use crate::speeds::Speeds;

/// The reports that a folder holds.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Contents {
    pub check: Option<Report>,
    pub diff: Option<Findings>,
    pub sanitized: Option<Sanitized>,
    pub speeds: Option<Speeds>,
}

impl Contents {
    /// Reads a folder of reports, or a single report file.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut contents = Self::default();
        if path.is_dir() {
            contents = Self::of_folder(path, "")?;
        } else {
            contents.add(path)?;
        }
        if contents.is_empty() {
            return Err(Error::Input(format!(
                "{} has no {}, {}, {} or {}",
                path.display(),
                Report::FILE,
                Findings::FILE,
                Sanitized::FILE,
                Speeds::FILE
            )));
        }
        Ok(contents)
    }

    pub(crate) fn is_empty(&self) -> bool {
        matches!(self, Self { check: None, diff: None, sanitized: None, speeds: None })
    }

    pub(crate) fn of_folder(folder: &Path, but: &str) -> Result<Self, Error> {
        let mut contents = Self::default();
        let files = [Report::FILE, Findings::FILE, Sanitized::FILE, Speeds::FILE]
            .into_iter()
            .filter(|&name| name != but);
        files
            .map(|name| folder.join(name))
            .filter(|file| file.exists())
            .try_for_each(|file| contents.add(&file))?;
        Ok(contents)
    }

    fn add(&mut self, file: &Path) -> Result<(), Error> {
        self.add_text(file, &read_text(file)?)
    }

    pub(crate) fn add_text(&mut self, file: &Path, text: &str) -> Result<(), Error> {
        match format::of(file, text)?.as_str() {
            "clforge-diff" => self.diff = Some(Findings::parse(file, text)?),
            "clforge-sanitize" => self.sanitized = Some(Sanitized::parse(file, text)?),
            name @ ("clforge-bench" | "clforge-bench-gpu" | "clforge-bench-kernels") => {
                self.speeds = Some(Speeds::parse(file, text, name)?)
            }
            _ => self.check = Some(Report::parse(file, text)?),
        }
        Ok(())
    }
}
