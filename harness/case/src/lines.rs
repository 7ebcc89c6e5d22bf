//! Splits a configuration into sections of keys and values.

use std::sync::LazyLock;

use regex::Regex;

/// An error in a case file, with its line number.
#[derive(Debug, PartialEq)]
pub(crate) struct Malformed {
    pub(crate) line: usize,
    pub(crate) cause: String,
}

#[derive(Debug, PartialEq)]
pub(crate) struct Entry {
    pub(crate) line: usize,
    pub(crate) key: String,
    pub(crate) value: String,
}

#[derive(Debug, Default, PartialEq)]
pub(crate) struct Section {
    pub(crate) line: usize,
    pub(crate) name: String,
    pub(crate) entries: Vec<Entry>,
    /// The text of a `[program ...]` section.
    pub(crate) raw: String,
}

/// The configuration in a kernel file, and the number of its first line.
pub(crate) fn embedded(text: &str) -> Result<Option<(&str, usize)>, Malformed> {
    let Some((before, rest)) = text.split_once("/*!") else {
        // A `[config]` with no opening marker is an error, or the file would pass just by building.
        return match text.lines().position(|line| header(line) == Some("config")) {
            Some(index) => Err(Malformed {
                line: index + 1,
                cause: "no `/*!` opens this configuration".into(),
            }),
            None => Ok(None),
        };
    };
    let line = 1 + before.matches('\n').count();
    match rest.rsplit_once("!*/") {
        Some((configuration, _)) => Ok(Some((configuration, line))),
        None if rest.contains("[config]") => Err(Malformed {
            line,
            cause: "the configuration that opens here has no closing `!*/`".into(),
        }),
        // Doxygen comments open with the same marker, so this is not a configuration.
        None => Ok(None),
    }
}

fn without_comment(line: &str) -> &str {
    line.split('#').next().unwrap_or_default().trim()
}

fn header(line: &str) -> Option<&str> {
    static HEADER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^\[\s*([A-Za-z][\w ]*?)\s*\]$").expect("the pattern is valid")
    });
    Some(HEADER.captures(without_comment(line))?.get(1)?.as_str())
}

pub(crate) fn sections(text: &str, first_line: usize) -> Result<Vec<Section>, Malformed> {
    let mut sections = Vec::<Section>::new();
    let mut lines = (first_line..).zip(text.lines());
    while let Some((line, text)) = lines.next() {
        let malformed = |cause| Err(Malformed { line, cause });
        if let Some(name) = header(text) {
            sections.push(Section { line, name: name.into(), ..Section::default() });
            continue;
        }
        match (sections.last_mut(), without_comment(text).split_once(':')) {
            (Some(section), _) if section.name.starts_with("program ") => {
                section.raw.extend([text, "\n"])
            }
            _ if without_comment(text).is_empty() => {}
            (None, _) => return malformed("a configuration starts with [config]".into()),
            (_, None) => {
                return malformed(format!(
                    "`{}` is neither a [section] nor a `key: value`",
                    without_comment(text)
                ));
            }
            (Some(section), Some((key, value))) => {
                let mut value = value.to_owned();
                while value.ends_with('\\') {
                    value.pop();
                    value += lines
                        .next()
                        .and_then(|(_, next)| next.split('#').next())
                        .unwrap_or_default()
                        .trim_end();
                }
                if value.trim().is_empty() {
                    return malformed(format!("`{key}` has no value"));
                }
                section.entries.push(Entry {
                    line,
                    key: key.trim().into(),
                    value: value.trim().into(),
                });
            }
        }
    }
    Ok(sections)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_continuations_join() {
        let found = sections("[ config ] # why\r\nname: a: b\r\n\r\narg_in: 1 \\ # more\r\n\t2\\\r\n3 \\\r\n\r\nkey: 4", 10).unwrap();
        let entries: Vec<_> =
            found[0].entries.iter().map(|entry| (entry.line, &*entry.key, &*entry.value)).collect();
        assert_eq!(entries, [(11, "name", "a: b"), (13, "arg_in", "1 \t23"), (17, "key", "4")]);
    }

    #[test]
    fn a_program_section_keeps_its_text() {
        let found = sections("[program source]\n#define N 1 \\\nx[0]: y\n[test]", 1).unwrap();
        assert_eq!(found[0].raw, "#define N 1 \\\nx[0]: y\n");
        assert_eq!(found[1].name, "test");
    }

    #[test]
    fn the_configuration_runs_to_the_last_closer() {
        assert_eq!(embedded("\n/*! a !*/ b !*/ c"), Ok(Some((" a !*/ b ", 2))));
        assert_eq!(embedded("/*! A comment. */"), Ok(None));
        assert_eq!(embedded("/*\n[config]\n!*/").unwrap_err().line, 2);
        assert_eq!(embedded("\n\n/*!\n[config]\n*/").unwrap_err().line, 3);
    }
}
