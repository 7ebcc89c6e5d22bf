//! The values of `arg_in` and `arg_out`.

use std::iter::Peekable;
use std::str::SplitWhitespace;

use clforge_catalog::Numeric;
use clforge_catalog::image::{Addressing, ChannelOrder, ChannelType, Filter, Layout, Sampler};
use clforge_runtime::Argument;

use super::compare::Tolerance;
use super::number;
use crate::inputs::Inputs;

/// The channel orders and types that piglit knows and the library lacks.
const OTHER_FORMATS: &str = "R Rx A INTENSITY LUMINANCE RG RGx RA RGB RGBx ARGB BGRA SNORM_INT8 SNORM_INT16 \
    UNORM_INT16 UNORM_SHORT_565 UNORM_SHORT_555 UNORM_INT_101010 HALF_FLOAT";

#[derive(Debug, PartialEq)]
pub(super) enum Data {
    /// Repeated as often as it takes.
    Lanes(Vec<u64>),
    Random,
    Null,
}

/// `count` elements of `ty`.
#[derive(Debug, PartialEq)]
pub(super) struct Array {
    pub(super) ty: Numeric,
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
            Data::Null => vec![0; length],
        }
    }
}

#[derive(Debug, PartialEq)]
pub(super) enum Value {
    Plain(Array),
    Buffer(Array),
    Image(Array, Layout),
    /// An image in the named format, which the library lacks.
    OtherImage(String),
    Sampler(Sampler),
}

/// One `arg_in` or `arg_out`.
#[derive(Debug, PartialEq)]
pub(super) struct Spec {
    pub(super) index: usize,
    pub(super) value: Value,
    pub(super) tolerance: Tolerance,
}

struct Tokens<'a>(Peekable<SplitWhitespace<'a>>);

impl<'a> Tokens<'a> {
    fn next(&mut self, what: &str) -> Result<&'a str, String> {
        self.0.next().ok_or_else(|| format!("{what} is missing"))
    }

    fn take(&mut self, word: &str) -> bool {
        self.0.next_if(|token| token.eq_ignore_ascii_case(word)).is_some()
    }

    /// The token after `key`.
    fn after(&mut self, key: &str) -> Result<&'a str, String> {
        match self.next(&format!("`{key}`"))? {
            token if token.eq_ignore_ascii_case(key) => self.next(&format!("the value of `{key}`")),
            token => Err(format!("expected `{key}` and found `{token}`")),
        }
    }

    fn data(&mut self, ty: Numeric) -> Result<(Data, bool), String> {
        if self.take("NULL") {
            return Ok((Data::Null, true));
        } else if self.take("random") {
            return Ok((Data::Random, true));
        }
        let repeats = self.take("repeat");
        let numbers = std::iter::from_fn(|| {
            self.0.next_if(|token| {
                !["tolerance", "image_type"].contains(&&*token.to_ascii_lowercase())
            })
        });
        let lanes =
            numbers.map(|text| number::bits(ty.scalar, text)).collect::<Result<Vec<_>, _>>()?;
        let fills = repeats && !lanes.is_empty();
        Ok((Data::Lanes(lanes), fills))
    }
}

fn type_named(name: &str) -> Result<Numeric, String> {
    Numeric::named(name).ok_or_else(|| format!("`{name}` is not a scalar or vector type"))
}

fn choice<T: Copy>(name: &str, choices: &[(&str, T)]) -> Result<T, String> {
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

fn array(ty: Numeric, count: u64, (data, fills): (Data, bool)) -> Result<Array, String> {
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

fn image(tokens: &mut Tokens) -> Result<Value, String> {
    let ty = type_named(tokens.next("the type")?)?;
    let data = tokens.data(ty)?;
    choice(tokens.after("image_type")?, &[("2d", ())])?;
    let mut extent = |key| {
        let extent = u32::try_from(number::unsigned(tokens.after(key)?)?)
            .ok()
            .filter(|extent| (1..=Layout::MAX_EXTENT).contains(extent));
        extent.ok_or_else(|| format!("{key} is not between 1 and {}", Layout::MAX_EXTENT))
    };
    let (width, height) = (extent("image_width")?, extent("image_height")?);
    let (order, channel_type) =
        (tokens.after("image_channel_order")?, tokens.after("image_channel_data_type")?);
    if OTHER_FORMATS
        .split(' ')
        .any(|other| other.eq_ignore_ascii_case(order) || other.eq_ignore_ascii_case(channel_type))
    {
        return Ok(Value::OtherImage(format!("{order} {channel_type}")));
    }
    let layout = Layout {
        width,
        height,
        order: choice(order, &ChannelOrder::NAMED)?,
        channel_type: choice(channel_type, &ChannelType::NAMED)?,
    };
    if layout.pixel_size() != ty.size() {
        return Err(format!(
            "a pixel of this format takes {} bytes, and a {ty} takes {}",
            layout.pixel_size(),
            ty.size()
        ));
    } else if data.0 == Data::Null {
        return Err("an image cannot be NULL".into());
    }
    Ok(Value::Image(array(ty, layout.pixels() as u64, data)?, layout))
}

pub(super) fn parse(text: &str, is_output: bool) -> Result<Spec, String> {
    let mut tokens = Tokens(text.split_whitespace().peekable());
    let index = number::unsigned(tokens.next("the argument's index")?)? as usize;
    let value = if tokens.take("buffer") {
        let declaration = tokens.next("the type")?;
        let parts = declaration.strip_suffix(']').and_then(|rest| rest.split_once('['));
        let (name, count) =
            parts.ok_or_else(|| format!("expected TYPE[N] and found `{declaration}`"))?;
        let ty = type_named(name)?;
        Value::Buffer(array(ty, number::unsigned(count)?, tokens.data(ty)?)?)
    } else if tokens.take("image") {
        image(&mut tokens)?
    } else if tokens.take("sampler") {
        Value::Sampler(Sampler {
            normalized: boolean(tokens.after("normalized_coords")?)?,
            addressing: choice(tokens.after("addressing_mode")?, &Addressing::NAMED)?,
            filter: choice(tokens.after("filter_mode")?, &Filter::NAMED)?,
        })
    } else {
        let ty = type_named(tokens.next("the type")?)?;
        Value::Plain(array(ty, 1, tokens.data(ty)?)?)
    };

    let tolerance = match &value {
        _ if !is_output => Tolerance::Ulps(0.0),
        Value::Buffer(Array { ty, data: Data::Lanes(_), .. })
        | Value::Image(Array { ty, data: Data::Lanes(_), .. }, _) => tolerance(&mut tokens, *ty)?,
        Value::OtherImage(_) => return Ok(Spec { index, value, tolerance: Tolerance::Ulps(0.0) }),
        _ => return Err("an output is a buffer or an image, with numbers".into()),
    };
    match tokens.0.next() {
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
