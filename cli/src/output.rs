//! Prints results as text or JSON, and shows progress bars.

use std::io::{self, ErrorKind, Write};
use std::path::Path;

use anyhow::{Result, anyhow, ensure};
pub use clforge_check::table;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
    pub is_silent: bool,
}

impl Output {
    /// Prints a command's result in the form that was asked for.
    pub fn print(self, value: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        let text = if self.json { serde_json::to_string_pretty(value)? } else { text() };
        if text.is_empty() || self.is_silent {
            return Ok(());
        }
        match writeln!(io::stdout(), "{}", text.trim_end()) {
            // A broken pipe is no error, as a reader such as `head` may stop early. The exit status still holds.
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(anyhow!("cannot write the output: {error}"))
            }
            _ => Ok(()),
        }
    }
}

/// Refuses an output that would replace its own input.
pub fn refuse_to_overwrite(input: &Path, out: &Path) -> Result<()> {
    let is_input =
        out.canonicalize().is_ok_and(|out| input.canonicalize().is_ok_and(|input| input == out));
    ensure!(!is_input, "{} is the input, and will not be overwritten", out.display());
    Ok(())
}

/// A progress bar on standard error, if that is a terminal. It clears itself when dropped.
pub fn progress(what: String, length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}% {eta:>4}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    ProgressBar::new(length)
        .with_style(style)
        .with_message(what)
        .with_finish(ProgressFinish::AndClear)
}

/// Shows that `done` of `all` steps are done.
pub fn advance(bar: &ProgressBar, done: usize, all: usize) {
    bar.set_length(all as u64);
    bar.set_position(done as u64);
}
