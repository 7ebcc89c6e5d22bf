//! A folder of reports. Each command adds its JSON, and the JUnit file and the page show all that is there.

mod checks;
mod digests;
mod junit;
mod page;
mod plot;
mod regressions;
mod speeds;

use std::path::{Path, PathBuf};

use clforge_suite::format;
use clforge_toolchain::{LockedFolder, read_text};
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
        self.add_text(file, &read_text(file)?)
    }

    fn add_text(&mut self, file: &Path, text: &str) -> Result<(), Error> {
        match format::of(file, text)?.as_str() {
            "clforge-diff" => self.diff = Some(Findings::parse(file, text)?),
            name @ ("clforge-bench" | "clforge-bench-gpu") => {
                self.speeds = Some(Speeds::parse(file, text, name)?)
            }
            _ => self.check = Some(Report::parse(file, text)?),
        }
        Ok(())
    }

    /// Writes `junit.xml` and `index.html`.
    pub fn render(&self, folder: &Path) -> Result<(), Error> {
        Ok(LockedFolder::open(folder)?.replace(&self.views()?)?)
    }

    fn views(&self) -> Result<[(&'static str, Vec<u8>); 2], Error> {
        Ok([("junit.xml", junit::of(self)?.into()), ("index.html", page::of(self).into())])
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
}

impl Folder {
    /// Makes it, and reads all there but the `file` that will be replaced. A fault should not cost a long run.
    pub fn prepare(path: &Path, file: &'static str) -> Result<Self, Error> {
        Report::prepare(path)?;
        Contents::of_folder(path, file)?;
        Ok(Self { path: path.into(), file })
    }

    /// Adds a check.
    pub fn add_check(self, report: &Report) -> Result<(), Error> {
        self.add(report, |contents, _| {
            contents.check = Some(report.clone());
            Ok(())
        })
    }

    /// Adds a diff or a benchmark.
    pub fn add_other(self, report: &impl Serialize) -> Result<(), Error> {
        let path = self.path.join(self.file);
        self.add(report, |contents, json| contents.add_text(&path, json))
    }

    /// Another process may have added its own report since the folder was prepared.
    fn add(
        self,
        report: &impl Serialize,
        put: impl FnOnce(&mut Contents, &str) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let json =
            serde_json::to_string(report).map_err(|error| Error::Input(error.to_string()))?;
        let folder = LockedFolder::open(&self.path)?;
        let mut contents = Contents::of_folder(&self.path, self.file)?;
        put(&mut contents, &json)?;
        let [junit, page] = contents.views()?;
        Ok(folder.replace(&[(self.file, json.into()), junit, page])?)
    }
}
