//! OpenCL's build options: how their text splits into words, and which of those are options.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::Error;

/// Splits the options at blanks, as other drivers do. `None` if a double quote is not closed.
///
/// Double quotes join words and are dropped. A backslash takes the meaning from a double quote or a blank, and is
/// otherwise an ordinary character. So is a single quote, as `-DZERO='0'` is to define a character, unless the
/// quotes can only be a shell's: `'-DA=1'`, `-I'dir'`, `-DSUM='a + b'`.
pub fn split_build_options(mut text: &[u8]) -> Option<Vec<OsString>> {
    static CHARACTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s-u)^'(?:[^'\\]|\\.[[:xdigit:]]*)'").expect("the pattern is valid")
    });
    let (mut words, mut word, mut is_quoted) = (Vec::new(), Vec::new(), false);
    while let [byte, rest @ ..] = text {
        // What the word gets, and how much of the text that takes.
        let (kept, taken) = match (byte, rest) {
            (b'\\', [b'"', ..]) => (&rest[..1], 2),
            (b'\\', [b' ', ..]) if !is_quoted => (&rest[..1], 2),
            (b'\\', [b'\\', ..]) => (&text[..2], 2),
            (b'"', _) => {
                is_quoted = !is_quoted;
                (&text[..0], 1)
            }
            (b'\'', _) if !is_quoted => {
                match CHARACTER.find(text).filter(|_| word.contains(&b'=')) {
                    Some(found) => (found.as_bytes(), found.len()),
                    None => in_shell_quotes(&word, rest)
                        .map_or((&text[..1], 1), |run| (run, run.len() + 2)),
                }
            }
            _ if byte.is_ascii_whitespace() && !is_quoted => {
                words.push(std::mem::take(&mut word));
                (&text[..0], 1)
            }
            _ => (&text[..1], 1),
        };
        word.extend(kept);
        text = &text[taken..];
    }
    let words = words.into_iter().chain([word]).filter(|word| !word.is_empty());
    (!is_quoted).then(|| words.map(OsString::from_vec).collect())
}

/// What stands in `rest` before the closing quote, if a single quote after `word` cannot be C's or part of a path.
fn in_shell_quotes<'a>(word: &[u8], rest: &'a [u8]) -> Option<&'a [u8]> {
    let run = &rest[..rest.iter().position(|&byte| byte == b'\'')?];
    // A character constant holds at most the four bytes of an int.
    let is_long = run.len() > 4 && !run.contains(&b'\\');
    let is_no_constant =
        is_long || run.iter().any(|byte| byte.is_ascii_whitespace() || b"\"(".contains(byte));
    (matches!(word, b"" | b"-I" | b"-D") || word.ends_with(b"=") && is_no_constant).then_some(run)
}

/// Refuses all but OpenCL's options. They can come from a case file, so none may make clang write a file or load a
/// plug-in.
pub fn check_build_options(options: &[impl AsRef<OsStr>]) -> Result<(), Error> {
    let mut options = options.iter().map(|option| option.as_ref().to_string_lossy());
    while let Some(option) = options.next() {
        let valid = match &*option {
            "-D" | "-U" | "-I" => {
                options.next().is_some_and(|value| !value.starts_with(['-', '@']))
            }
            "-w" | "-g" | "-g0" | "-O0" | "-O1" | "-O2" | "-O3" => true,
            _ if option.starts_with("-W") => !option.contains(','),
            _ => ["-D", "-U", "-I", "-cl-"].iter().any(|prefix| option.starts_with(prefix)),
        };
        if !valid {
            return Err(Error::BuildOption(option.into()));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_split_as_programs_mean_them() {
        for (text, words) in [
            (" -w\t-DA=1\r\n-D B ", &["-w", "-DA=1", "-D", "B"][..]),
            (r"-DA='0' -DB='\n' -DC='RGBA'", &[r"-DA='0'", r"-DB='\n'", "-DC='RGBA'"]),
            (r#"-DA=' ' -DB='"' -DC='\''"#, &["-DA=' '", r#"-DB='"'"#, r"-DC='\''"]),
            (r"-DA='\\' -DB=('a'+'b')", &[r"-DA='\\'", "-DB=('a'+'b')"]),
            (r#"-DA="a b" -I "my dir" -D "C='0'""#, &["-DA=a b", "-I", "my dir", "-D", "C='0'"]),
            (r#"-DA=\"a\n\" -DB="\"a b\"""#, &[r#"-DA="a\n""#, r#"-DB="a b""#]),
            (r"-I my\ dir -Ia\b -I #1 -DA=$B", &["-I", "my dir", r"-Ia\b", "-I", "#1", "-DA=$B"]),
            ("-I /o'neil/a -I /o'neil/b", &["-I", "/o'neil/a", "-I", "/o'neil/b"]),
            (
                "'-DA=1' -DT='float' -I'.' -I 'my dir'",
                &["-DA=1", "-DT=float", "-I.", "-I", "my dir"],
            ),
            (r#"-DA='a + b' -DB='"text"'"#, &["-DA=a + b", r#"-DB="text""#]),
        ] {
            assert_eq!(split_build_options(text.as_bytes()).unwrap(), words, "{text}");
        }
        assert_eq!(split_build_options(b"-DA=\"a"), None);
    }
}
