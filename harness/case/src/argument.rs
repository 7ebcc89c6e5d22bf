//! Reads an `arg_in` or an `arg_out`.

use std::path::Path;

use clforge_catalog::Numeric;

use crate::tokens::{Tokens, array, type_named};
use crate::value::{Array, Data, Spec, Tolerance, Value};
use crate::{image, number};

fn declaration(tokens: &mut Tokens) -> Result<(Numeric, u64), String> {
    let text = tokens.next("the type")?;
    let parts = text.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let (name, count) = parts.ok_or_else(|| format!("expected TYPE[N] and found `{text}`"))?;
    Ok((type_named(name)?, number::unsigned(count)?))
}

/// Parses the value of an `arg_in` or an `arg_out`. The path of a PNG file is relative to `file`, the case file.
pub(crate) fn parse(text: &str, is_output: bool, file: &Path) -> Result<Spec, String> {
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
    } else if tokens.take("within") {
        let argument = number::unsigned(tokens.next("the other argument's index")?)? as usize;
        let offset = number::unsigned(tokens.after("offset")?)? as usize;
        Value::Within { argument, offset, size: number::unsigned(tokens.after("size")?)? as usize }
    } else {
        let text = tokens.next("the type")?;
        let (ty, count) = if text.ends_with(']') {
            declaration(&mut Tokens(text))?
        } else {
            (type_named(text)?, 1)
        };
        Value::Plain(array(ty, count, tokens.data(ty)?)?)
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
