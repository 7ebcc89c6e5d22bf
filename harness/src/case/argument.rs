//! The values of `arg_in` and `arg_out`.

use std::path::Path;

use clforge_catalog::Numeric;
use clforge_catalog::image::{Layout, Sampler};
use clforge_runtime::Argument;

use super::compare::Tolerance;
use super::{image, number};
use crate::inputs::Inputs;

#[derive(Debug, PartialEq)]
pub(super) enum Data {
    /// Repeated as often as it takes.
    Lanes(Vec<u64>),
    Random,
    Null,
    /// An output image that is not compared.
    Any,
}

/// `count` elements of `ty`.
#[derive(Debug, PartialEq)]
pub(crate) struct Array {
    pub(crate) ty: Numeric,
    pub(super) count: usize,
    pub(super) data: Data,
}

impl Array {
    pub(super) fn size(&self) -> usize {
        self.count * self.ty.size()
    }

    pub(super) fn lanes(&self) -> Vec<u64> {
        let length = self.count * self.ty.width.lanes();
        match &self.data {
            Data::Lanes(lanes) => lanes.iter().copied().cycle().take(length).collect(),
            Data::Random => {
                let mut inputs = Inputs::new(0, "case file", 0, self.ty.scalar);
                (0..length).map(|_| inputs.bits()).collect()
            }
            Data::Null | Data::Any => vec![0; length],
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Value {
    Plain(Array),
    Buffer(Array),
    /// So many bytes of local memory.
    Local(usize),
    Image(Array, Layout),
    Sampler(Sampler),
}

/// One `arg_in` or `arg_out`.
#[derive(Debug, PartialEq)]
pub(crate) struct Spec {
    pub(crate) index: usize,
    pub(crate) value: Value,
    pub(super) tolerance: Tolerance,
}

/// What is left of a value.
pub(super) struct Tokens<'a>(&'a str);

impl<'a> Tokens<'a> {
    fn next_if(&mut self, accept: impl FnOnce(&str) -> bool) -> Option<&'a str> {
        let text = self.0.trim_start();
        let (token, rest) = text.split_at(text.find(char::is_whitespace).unwrap_or(text.len()));
        (!token.is_empty() && accept(token)).then(|| {
            self.0 = rest;
            token
        })
    }

    /// The text up to the next token that is `key`, or else one token. It may have blanks within it.
    pub(super) fn until(&mut self, key: &str, what: &str) -> Result<&'a str, String> {
        let text = self.0.trim_start();
        let (first, after_first) = (self.next(what)?, self.0);
        while self.next_if(|token| !token.eq_ignore_ascii_case(key)).is_some() {}
        if self.0.trim().is_empty() {
            self.0 = after_first;
            return Ok(first);
        }
        Ok(&text[..text.len() - self.0.len()])
    }

    pub(super) fn next(&mut self, what: &str) -> Result<&'a str, String> {
        self.next_if(|_| true).ok_or_else(|| format!("{what} is missing"))
    }

    pub(super) fn take(&mut self, word: &str) -> bool {
        self.next_if(|token| token.eq_ignore_ascii_case(word)).is_some()
    }

    /// The token after `key`.
    pub(super) fn after(&mut self, key: &str) -> Result<&'a str, String> {
        match self.next(&format!("`{key}`"))? {
            token if token.eq_ignore_ascii_case(key) => self.next(&format!("the value of `{key}`")),
            token => Err(format!("expected `{key}` and found `{token}`")),
        }
    }

    /// The token after `key`, if that comes next.
    pub(super) fn optional(&mut self, key: &str) -> Result<Option<&'a str>, String> {
        self.take(key).then(|| self.next(&format!("the value of `{key}`"))).transpose()
    }

    /// The data, and whether it fills any number of elements.
    pub(super) fn data(&mut self, ty: Numeric) -> Result<(Data, bool), String> {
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

pub(super) fn type_named(name: &str) -> Result<Numeric, String> {
    Numeric::named(name).ok_or_else(|| format!("`{name}` is not a scalar or vector type"))
}

pub(crate) fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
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

pub(super) fn boolean(text: &str) -> Result<bool, String> {
    choice(text, &[("0", false), ("1", true), ("false", false), ("true", true)])
}

pub(super) fn array(ty: Numeric, count: u64, (data, fills): (Data, bool)) -> Result<Array, String> {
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

fn declaration(tokens: &mut Tokens) -> Result<(Numeric, u64), String> {
    let text = tokens.next("the type")?;
    let parts = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let (name, count) = parts.ok_or_else(|| format!("expected TYPE[N] and found `{text}`"))?;
    Ok((type_named(name)?, number::unsigned(count)?))
}

/// `file` is the case file, beside which pictures are looked for.
pub(super) fn parse(text: &str, is_output: bool, file: &Path) -> Result<Spec, String> {
    let mut tokens = Tokens(text);
    let index = number::unsigned(tokens.next("the argument's index")?)? as usize;
    let value = if tokens.take("buffer") {
        let (ty, count) = declaration(&mut tokens)?;
        Value::Buffer(array(ty, count, tokens.data(ty)?)?)
    } else if tokens.take("local") {
        let (ty, count) = declaration(&mut tokens)?;
        Value::Local(array(ty, count, (Data::Null, true))?.size())
    } else if tokens.take("image") {
        image::parse(&mut tokens, file)?
    } else if tokens.take("sampler") {
        Value::Sampler(image::sampler(&mut tokens)?)
    } else {
        let ty = type_named(tokens.next("the type")?)?;
        Value::Plain(array(ty, 1, tokens.data(ty)?)?)
    };

    let tolerance = match &value {
        Value::Image(Array { data: Data::Any, .. }, _) if is_output => Tolerance::Ulps(0.0),
        Value::Image(Array { data: Data::Any, .. }, _) => {
            return Err("only an output can be `any`".into());
        }
        _ if !is_output => Tolerance::Ulps(0.0),
        Value::Buffer(Array { ty, data: Data::Lanes(_), .. })
        | Value::Image(Array { ty, data: Data::Lanes(_), .. }, _) => tolerance(&mut tokens, *ty)?,
        _ => return Err("an output is a buffer or an image, with numbers".into()),
    };
    match tokens.next_if(|_| true) {
        Some(extra) => Err(format!("`{extra}` does not belong here")),
        None => Ok(Spec { index, value, tolerance }),
    }
}

fn tolerance(tokens: &mut Tokens, ty: Numeric) -> Result<Tolerance, String> {
    let text = if tokens.take("tolerance") { tokens.next("the tolerance")? } else { "0" };
    match (ty.scalar.is_float(), tokens.take("ulp")) {
        (false, false) => Ok(Tolerance::Steps(number::unsigned(text)?)),
        (false, true) => Err(format!("{ty} has no ULPs: give a plain tolerance")),
        (true, in_ulps) => match number::real(text)? {
            amount if amount.is_nan() || amount < 0.0 => {
                Err(format!("`{text}` is not a possible tolerance"))
            }
            amount => {
                Ok(if in_ulps { Tolerance::Ulps(amount) } else { Tolerance::Absolute(amount) })
            }
        },
    }
}
