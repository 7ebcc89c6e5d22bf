//! Lists the folders of reports that a folder holds, on one page.

use std::path::Path;
use std::{fmt, fs};

use clforge_check::table;
use clforge_harness::Error;
use clforge_toolchain::{self as toolchain, write_atomically};
use serde::Serialize;

use crate::contents::Contents;
use crate::page;

/// The folders of reports in one folder, in the order of their names.
#[derive(Serialize)]
pub struct Index {
    /// One for each folder.
    pub reports: Vec<IndexEntry>,
}

/// One folder of reports.
#[derive(Serialize)]
pub struct IndexEntry {
    /// The folder's name.
    pub name: String,
    /// Whether every run that it reports passed.
    pub passed: bool,
    /// A line for each report in it.
    pub summaries: Vec<String>,
}

impl Index {
    /// Reads each folder in `parent` that has reports, and writes `index.html`, which links to their pages. A folder that
    /// lacks its page gets one.
    pub fn write(parent: &Path, has_passed: impl Fn(&Contents) -> bool) -> Result<Self, Error> {
        if !Contents::of_folder(parent, "")?.is_empty() {
            return Err(Error::Input(format!(
                "{} has a report of its own, whose page the index would replace",
                parent.display()
            )));
        }
        let mut folders = fs::read_dir(parent)
            .and_then(|entries| {
                entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>, _>>()
            })
            .map_err(toolchain::Error::io("read", parent))?;
        folders.sort();
        let mut reports = Vec::new();
        for folder in folders {
            let contents = Contents::of_folder(&folder, "")?;
            if contents.is_empty() {
                continue;
            }
            if !folder.join("index.html").exists() {
                contents.render(&folder)?;
            }
            reports.push(IndexEntry {
                name: folder.file_name().unwrap_or_default().to_string_lossy().into(),
                passed: has_passed(&contents),
                summaries: summaries(&contents),
            });
        }
        if reports.is_empty() {
            return Err(Error::Input(format!("{} has no folder of reports", parent.display())));
        }
        let index = Self { reports };
        write_atomically(&parent.join("index.html"), page::of_index(&index).as_bytes())?;
        Ok(index)
    }
}

fn summaries(Contents { check, diff, sanitized, speeds }: &Contents) -> Vec<String> {
    let last_line = |text: String| text.lines().last().unwrap_or_default().to_owned();
    let lines = [
        check.as_ref().map(|report| last_line(report.to_string())),
        diff.as_ref().map(|findings| format!("a diff of {}", findings.file)),
        sanitized.as_ref().map(|report| format!("{} errors in {}", report.errors(), report.input)),
        speeds
            .as_ref()
            .map(|speeds| format!("{} timings on {}", speeds.comparisons().count(), speeds.device)),
    ];
    lines.into_iter().flatten().collect()
}

impl IndexEntry {
    pub(crate) fn verdict(&self) -> &'static str {
        if self.passed { "pass" } else { "fail" }
    }
}

impl fmt::Display for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self
            .reports
            .iter()
            .map(|each| [each.name.clone(), each.verdict().into(), each.summaries.join("; ")]);
        f.write_str(&table(["report", "verdict", "summary"], rows))
    }
}
