//! A folder of reports. Each command adds its JSON, and the JUnit file and the page show all that is there.

mod junit;
mod page;
mod plot;
mod regressions;
mod speeds;

use std::path::{Path, PathBuf};

use clforge_suite::format;
use clforge_toolchain::write_atomically;
use serde::Serialize;

pub use regressions::{Area, Regression, Regressions};
pub use speeds::Speeds;

use crate::Error;
use crate::check::Report;
use crate::diff::Findings;

/// What a folder holds.
#[derive(Default)]
#[allow(missing_docs)]
pub struct Contents {
    pub check: Option<Report>,
    pub diff: Option<Findings>,
    pub speeds: Option<Speeds>,
}

impl Contents {
    /// Reads a folder, or one file of a report.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let mut contents = Self::default();
        if path.is_dir() {
            contents = Self::of_folder(path, "")?;
        } else {
            contents.add(path)?;
        }
        match contents {
            Self { check: None, diff: None, speeds: None } => Err(Error::Input(format!(
                "{} has no {}, {} or {}",
                path.display(),
                Report::FILE,
                Findings::FILE,
                Speeds::FILE
            ))),
            contents => Ok(contents),
        }
    }

    fn of_folder(folder: &Path, but: &str) -> Result<Self, Error> {
        let mut contents = Self::default();
        let files =
            [Report::FILE, Findings::FILE, Speeds::FILE].into_iter().filter(|&name| name != but);
        files
            .map(|name| folder.join(name))
            .filter(|file| file.exists())
            .try_for_each(|file| contents.add(&file))?;
        Ok(contents)
    }

    fn add(&mut self, file: &Path) -> Result<(), Error> {
        match format::of(file)?.as_str() {
            "clforge-diff" => self.diff = Some(Findings::read(file)?),
            name @ ("clforge-bench" | "clforge-bench-gpu") => {
                self.speeds = Some(Speeds::read(file, name)?)
            }
            _ => self.check = Some(Report::read(file)?),
        }
        Ok(())
    }

    /// Writes `junit.xml` and `index.html`.
    pub fn render(&self, folder: &Path) -> Result<(), Error> {
        write_atomically(&folder.join("junit.xml"), junit::of(self)?.as_bytes())?;
        Ok(write_atomically(&folder.join("index.html"), page::of(self).as_bytes())?)
    }

    /// An SVG file of the errors of a subject, such as `sin float`.
    pub fn plot(&self, subject: &str) -> Result<String, Error> {
        let check = self
            .check
            .as_ref()
            .filter(|check| check.profiles.iter().any(|profile| profile.subject == subject));
        let check = check.ok_or_else(|| Error::Input(format!("the report has no errors of `{subject}`: name a builtin and a type, as in `sin float`")))?;
        Ok(plot::of(check, subject).into_string() + "\n")
    }
}

/// A folder that is to get one more report.
pub struct Folder {
    path: PathBuf,
    file: &'static str,
    contents: Contents,
}

impl Folder {
    /// Makes it, and reads all there but the `file` that will be replaced. A fault should not cost a long run.
    pub fn prepare(path: &Path, file: &'static str) -> Result<Self, Error> {
        Report::prepare(path)?;
        Ok(Self { path: path.into(), file, contents: Contents::of_folder(path, file)? })
    }

    /// Adds a check.
    pub fn add_check(mut self, report: &Report) -> Result<(), Error> {
        report.write(&self.path)?;
        self.contents.check = Some(report.clone());
        self.contents.render(&self.path)
    }

    /// Adds a diff or a benchmark.
    pub fn add_other(mut self, report: &impl Serialize) -> Result<(), Error> {
        let (file, json) = (self.path.join(self.file), serde_json::to_vec(report));
        write_atomically(&file, &json.map_err(|error| Error::Input(error.to_string()))?)?;
        self.contents.add(&file)?;
        self.contents.render(&self.path)
    }
}
