//! Finds the text of the line that a message names.

use std::path::Path;

use clforge_compiler::{Source, read_text};

/// The line number and the file name of a `#line` directive.
fn directive(line: &str) -> Option<(usize, Option<&str>)> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start();
    let number = rest.strip_prefix("line").unwrap_or(rest).split_whitespace().next()?;
    Some((number.parse().ok()?, rest.split('"').nth(1)))
}

/// Clang ends a line at a lone carriage return too.
fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// The text of the line at `place`, which is `FILE:LINE:COLUMN`. A program that is made of several files often names them
/// in `#line` directives, so `source` is searched before the file itself.
pub fn source_line(source: &Source, place: &str) -> Option<String> {
    let mut parts = place.rsplitn(3, ':').skip(1);
    let (wanted, file) = (parts.next()?.parse::<usize>().ok()?, parts.next()?);
    let (text, own_name) = (with_line_feeds(&source.opencl_c()?.0), source.name());
    let (mut name, mut number) = (own_name.as_str(), 0);
    let found = text.lines().find(|line| {
        if let Some((next, named)) = directive(line) {
            (name, number) = (named.unwrap_or(name), next.wrapping_sub(1));
            return false;
        }
        number = number.wrapping_add(1);
        (name, number) == (file, wanted)
    });
    let line = match found {
        Some(line) => line.into(),
        None => with_line_feeds(&read_text(Path::new(file)).ok()?)
            .lines()
            .nth(wanted.checked_sub(1)?)?
            .to_owned(),
    };
    // Generated source may have lines of any length.
    Some(line.trim().chars().take(200).collect())
}
