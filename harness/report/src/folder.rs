//! Writes a folder of reports, with its JUnit file and its page.

use std::path::{Path, PathBuf};

use clforge_check::Report;
use clforge_harness::Error;
use clforge_toolchain::LockedFolder;
use serde::Serialize;

use crate::contents::Contents;
use crate::{junit, page, plot};

impl Contents {
    /// Writes `junit.xml` and `index.html`.
    pub fn render(&self, folder: &Path) -> Result<(), Error> {
        Ok(LockedFolder::open(folder)?.replace(&self.views()?)?)
    }

    fn views(&self) -> Result<[(&'static str, Vec<u8>); 2], Error> {
        Ok([("junit.xml", junit::of(self)?.into()), ("index.html", page::of(self).into())])
    }

    /// An SVG plot of the errors of a test, such as `sin float`.
    pub fn plot(&self, test: &str) -> Result<String, Error> {
        let check = self
            .check
            .as_ref()
            .filter(|check| check.profiles.iter().any(|profile| profile.test == test));
        let check = check.ok_or_else(|| {
            Error::Input(format!(
                "the report has no errors of `{test}`: name a builtin and a type, as in `sin float`"
            ))
        })?;
        Ok(plot::of(check, test).into_string() + "\n")
    }
}

/// A folder of reports, prepared to receive one more.
pub struct Folder {
    path: PathBuf,
    file: &'static str,
}

impl Folder {
    /// Creates the folder and reads its reports, except the `file` that will be replaced. This finds any error before a
    /// long run, and not after it.
    pub fn prepare(path: &Path, file: &'static str) -> Result<Self, Error> {
        Report::prepare(path)?;
        Contents::of_folder(path, file)?;
        Ok(Self { path: path.into(), file })
    }

    /// Adds a check report to the folder.
    pub fn add_check(self, report: &Report) -> Result<(), Error> {
        self.add(report, |contents, _| {
            contents.check = Some(report.clone());
            Ok(())
        })
    }

    /// Adds the report of a diff or a benchmark to the folder.
    pub fn add_other(self, report: &impl Serialize) -> Result<(), Error> {
        let path = self.path.join(self.file);
        self.add(report, |contents, json| contents.add_text(&path, json))
    }

    /// Writes a report and regenerates the views. The folder is read again under a lock, as another process may have
    /// added a report since it was prepared.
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
