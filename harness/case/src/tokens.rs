//! Splits the value of an `arg_in` or an `arg_out` into tokens, and parses its common parts.

use clforge_catalog::Numeric;
use clforge_runtime::Argument;

use crate::number;
use crate::value::{Array, Data};

/// The part of a value's text that has not been read yet.
pub(crate) struct Tokens<'a>(pub(crate) &'a str);

impl<'a> Tokens<'a> {
    pub(crate) fn next_if(&mut self, accept: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let text = self.0.trim_start();
        let (token, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        (!token.is_empty() && accept(token)).then(|| {
            self.0 = rest;
            token
        })
    }

    /// Reads the text up to the next token that is `key`, which may include spaces. If `key` does not follow, it reads
    /// one token.
    pub(crate) fn until(&mut self, key: &str, what: &str) -> Result<&'a str, String> {
        let text = self.0.trim_start();
        let (first, after_first) = (self.next(what)?, self.0);
        while self.next_if(|token| !token.eq_ignore_ascii_case(key)).is_some() {}
        if self.0.trim().is_empty() {
            self.0 = after_first;
            return Ok(first);
        }
        Ok(&text[..text.len() - self.0.len()])
    }

    pub(crate) fn next(&mut self, what: &str) -> Result<&'a str, String> {
        self.next_if(|_| true).ok_or_else(|| format!("{what} is missing"))
    }

    pub(crate) fn take(&mut self, word: &str) -> bool {
        self.next_if(|token| token.eq_ignore_ascii_case(word)).is_some()
    }

    /// Reads `key`, which must come next, and returns the token after it.
    pub(crate) fn after(&mut self, key: &str) -> Result<&'a str, String> {
        match self.next(&format!("`{key}`"))? {
            token if token.eq_ignore_ascii_case(key) => self.next(&format!("the value of `{key}`")),
            token => Err(format!("expected `{key}` and found `{token}`")),
        }
    }

    /// Reads `key` if it comes next, and returns the token after it.
    pub(crate) fn optional(&mut self, key: &str) -> Result<Option<&'a str>, String> {
        self.take(key).then(|| self.next(&format!("the value of `{key}`"))).transpose()
    }

    /// Reads an argument's data. The flag says whether the data can fill any number of elements.
    pub(crate) fn data(&mut self, ty: Numeric) -> Result<(Data, bool), String> {
        if self.take("NULL") {
            return Ok((Data::Null, true));
        } else if self.take("random") {
            return Ok((Data::Random, true));
        }
        let repeats = self.take("repeat");
        let numbers = std::iter::from_fn(|| {
            self.next_if(|token| {
                !["tolerance", "image_type"].contains(&&*token.to_ascii_lowercase())
            })
        });
        let lanes =
            numbers.map(|text| number::bits(ty.scalar, text)).collect::<Result<Vec<_>, _>>()?;
        let fills = repeats && !lanes.is_empty();
        Ok((Data::Lanes(lanes), fills))
    }
}

pub(crate) fn type_named(name: &str) -> Result<Numeric, String> {
    Numeric::named(name).ok_or_else(|| format!("`{name}` is not a scalar or vector type"))
}

/// Looks up a name in a table, ignoring case. The error lists the valid names.
pub fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|&(_, value)| value)
        .ok_or_else(|| {
            format!(
                "`{name}` is none of {}",
                choices.iter().map(|&(known, _)| known).collect::<Vec<_>>().join(", ")
            )
        })
}

pub(crate) fn boolean(text: &str) -> Result<bool, String> {
    choice(text, &[("0", false), ("1", true), ("false", false), ("true", true)])
}

pub(crate) fn array(ty: Numeric, count: u64, (data, fills): (Data, bool)) -> Result<Array, String> {
    if count == 0 || count > (Argument::MAX_BYTES / ty.size()) as u64 {
        return Err(format!(
            "{count} elements of {ty} are not between 1 byte and the limit of 1 GiB"
        ));
    }
    let needed = count as usize * ty.width.lanes();
    match data {
        Data::Lanes(lanes) if !fills && lanes.len() != needed => {
            Err(format!("expected {needed} numbers and found {}", lanes.len()))
        }
        data => Ok(Array { ty, count: count as usize, data }),
    }
}
