//! OpenCL's build options: how their text splits into words, and which of those are options.

use std::ffi::{OsStr, OsString};
use std::mem;
use std::os::unix::ffi::OsStringExt;
use std::sync::LazyLock;

use regex::bytes::Regex;

use crate::{CORRECTLY_ROUNDED_MATH, Error};

/// OpenCL's options for both the compiler and the linker. They only permit optimisations, so a link may ignore them.
pub const LINK_OPTIONS: [&str; 6] = [
    "-cl-denorms-are-zero",
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-no-signed-zeros",
    "-cl-no-subgroup-ifp",
    "-cl-unsafe-math-optimizations",
];

const OF_THE_COMPILER: [&str; 14] = [
    CORRECTLY_ROUNDED_MATH,
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-kernel-arg-info",
    "-cl-mad-enable",
    "-cl-opt-disable",
    "-cl-single-precision-constant",
    "-cl-std=CL1.0",
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-cl-std=CL3.1",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
];

/// Whether an option is one of the `-cl-` options of OpenCL or of clforge, and not some other vendor's.
pub fn is_portable_option(option: &str) -> bool {
    LINK_OPTIONS.contains(&option) || OF_THE_COMPILER.contains(&option)
}

/// Splits the options at blanks, as other drivers do. `None` if a double quote is not closed.
///
/// Quotes and backslashes work as in a shell, except where they are C's. A character constant in a macro's value keeps
/// its quotes, as in `-DZERO='0'`, and a backslash stays before a letter or a digit, as in `-DEND=\"\n\"`. A single
/// quote within a name, as in `-I /home/o'neil`, is an ordinary character.
pub fn split_build_options(mut text: &[u8]) -> Option<Vec<OsString>> {
    static CHARACTER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?s-u)^'(?:[^'\\]|\\.[[:xdigit:]]*)'").expect("the pattern is valid")
    });
    let (mut words, mut word, mut is_quoted) = (Vec::new(), Vec::new(), false);
    // A word that is only a pair of quotes counts, as in `-I ""`.
    let mut has_quotes = false;
    while let [byte, rest @ ..] = text {
        has_quotes |= matches!(byte, b'"' | b'\'');
        // What the word gets, and how much of the text that takes.
        let (kept, taken) = match (byte, rest) {
            (b'\\', [b'\n', ..]) => (&text[..0], 2),
            (b'\\', [b'"' | b'\\' | b'$' | b'`', ..]) => (&rest[..1], 2),
            (b'\\', [next, ..]) if !is_quoted && !next.is_ascii_alphanumeric() => (&rest[..1], 2),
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
                words.push((mem::take(&mut word), mem::take(&mut has_quotes)));
                (&text[..0], 1)
            }
            _ => (&text[..1], 1),
        };
        word.extend(kept);
        text = &text[taken..];
    }
    words.push((word, has_quotes));
    words.retain(|(word, has_quotes)| *has_quotes || !word.is_empty());
    (!is_quoted).then(|| words.into_iter().map(|(word, _)| OsString::from_vec(word)).collect())
}

/// What stands in `rest` before the closing quote, if a single quote after `word` cannot be C's or part of a path.
fn in_shell_quotes<'a>(word: &[u8], rest: &'a [u8]) -> Option<&'a [u8]> {
    let run = &rest[..rest.iter().position(|&byte| byte == b'\'')?];
    let opens = match word {
        b"" | b"-I" | b"-D" => true,
        _ if word.contains(&b'=') => word.ends_with(b"=") && !is_character_constant(run),
        _ => word.ends_with(b"/"),
    };
    opens.then_some(run)
}

/// Whether text in single quotes is meant as a constant of several characters, such as `'RGBA'` or `'\r\n'`. C would also
/// take `'64'`, `'a+b'` and `'int'` for one, but whoever writes those means the number, the sum and the type.
fn is_character_constant(text: &[u8]) -> bool {
    static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)^(?:[A-Za-z]\w{1,3}|(?:\w*\\.)+\w*)$").expect("the pattern is valid")
    });
    const TYPES: &str = "bool char half int int2 int3 int4 int8 long uint void";
    CONSTANT.is_match(text) && !TYPES.split(' ').any(|name| name.as_bytes() == text)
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

    #[test]
    fn a_shells_quoting_holds_where_it_cannot_be_cs() {
        for (text, words) in [
            ("-DT='int' -DN='64' -DF='1.5f'", &["-DT=int", "-DN=64", "-DF=1.5f"][..]),
            (r#"-I "" -I '' -w"#, &["-I", "", "-I", "", "-w"]),
            ("-DA='a+b' -DB='<<' -DC=''", &["-DA=a+b", "-DB=<<", "-DC="]),
            (r"-DA=\'0\' -DB=\'\\n\' -DC=\(1\)", &["-DA='0'", r"-DB='\n'", "-DC=(1)"]),
            (r#"-DA=\"a\\n\" -DB="\"a\\n\"""#, &[r#"-DA="a\n""#, r#"-DB="a\n""#]),
            ("-I/home/'my dir' \\\n -w", &["-I/home/my dir", "-w"]),
            (r#"-DA='\r\n' -DB="'\''""#, &[r"-DA='\r\n'", r"-DB='\''"]),
        ] {
            assert_eq!(split_build_options(text.as_bytes()).unwrap(), words, "{text}");
        }
    }
}
