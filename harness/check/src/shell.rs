//! Formats commands that a user can paste into a shell.

/// The words as a shell command, each quoted so that it stays one word of plain text.
pub fn command_line(words: &[String]) -> String {
    // Quoting fails only on a zero byte, which is allowed here.
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}
