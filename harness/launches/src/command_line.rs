//! Builds a launch from kernel arguments that are given on the command line. docs/diff.md gives their forms.

use std::path::Path;

use clforge_case::picture::Picture;
use clforge_case::{choice, number};
use clforge_catalog::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Layout, PixelFormat, Sampler, Shape,
};
use clforge_catalog::{Numeric, ParameterKind, Scalar, abi};
use clforge_check::inputs::Inputs;
use clforge_check::values::pack;
use clforge_compiler::Interface;
use clforge_oracle::float::Format;
use clforge_oracle::image::encode;
use clforge_oracle::integer_value;
use clforge_runtime::{Argument, Launch, NdRange};
use clforge_trace::{View, Work, axes, label};

use crate::npy;

/// A launch as the command line describes it.
#[derive(Clone, Debug, Default)]
pub struct CommandLineLaunch {
    /// The kernel's name, which may be omitted if the program has only one kernel.
    pub kernel: Option<String>,
    /// The text of each argument, one for each of the kernel's parameters.
    pub arguments: Vec<String>,
    /// The global size, in one to three dimensions. If it is empty, the size of the first output is used.
    pub global: Vec<u64>,
    /// The local size, with as many dimensions as the global size. It may be empty.
    pub local: Vec<u64>,
    /// The seed of the random arguments.
    pub seed: u64,
}

impl CommandLineLaunch {
    /// Builds the launch of one of these kernels, with its range and its arguments.
    pub fn launch(&self, interfaces: &[Interface]) -> Result<Launch, String> {
        self.work(interfaces)
            .map(|Work { kernel, range, arguments, .. }| Launch::new(kernel.name, range, arguments))
    }

    pub(crate) fn work(&self, interfaces: &[Interface]) -> Result<Work, String> {
        let names = || {
            interfaces.iter().map(|each| each.kernel.name.as_str()).collect::<Vec<_>>().join(", ")
        };
        let interface = match (&self.kernel, interfaces) {
            (_, []) => return Err("it has no kernel".into()),
            (None, [only]) => only,
            (None, _) => return Err(format!("--kernel must name one of its kernels: {}", names())),
            (Some(name), _) => interfaces
                .iter()
                .find(|each| each.kernel.name == *name)
                .ok_or_else(|| format!("it has no kernel `{name}`, but {}", names()))?,
        };
        let (name, parameters) = (&interface.kernel.name, &interface.kernel.parameters);
        if parameters.len() != self.arguments.len() {
            let declared =
                parameters.iter().zip(&interface.declared).map(|(parameter, declared)| {
                    format!(
                        "{} {}",
                        parameter.type_name,
                        declared.name.as_deref().unwrap_or_default()
                    )
                });
            let declared = declared.collect::<Vec<_>>().join(", ");
            return Err(format!(
                "{name}({declared}) needs an --arg for each of its {} parameters, and has {}",
                parameters.len(),
                self.arguments.len()
            ));
        }
        let (mut arguments, mut views) = (Vec::new(), Vec::new());
        for (index, text) in self.arguments.iter().enumerate() {
            let (argument, view) = self.argument(interface, index, text).map_err(|cause| {
                format!(
                    "{} has the type {}, and `{text}` does not suit it: {cause}",
                    label(interface, index),
                    parameters[index].type_name
                )
            })?;
            arguments.push(argument);
            views.extend(view);
        }
        Ok(Work::new(name.clone(), interface, self.range(&arguments, &views)?, arguments, views))
    }

    fn range(&self, arguments: &[Argument], views: &[View]) -> Result<NdRange, String> {
        let output = views.iter().find(|view| view.is_unset).or(views.first());
        let global =
            match output.map(|view| (view, &arguments[view.index])) {
                _ if !self.global.is_empty() => self.global.clone(),
                Some((view, Argument::Buffer { bytes, .. })) => {
                    vec![(bytes.len() / view.ty.size()) as u64]
                }
                Some((_, Argument::Image { layout, .. })) => {
                    axes(layout.shape).map(|axis| layout.level(0).extent[axis].into()).collect()
                }
                _ => return Err(
                    "with no buffer or output image, --global must give the number of work-items"
                        .into(),
                ),
            };
        if global.len() > 3 || ![0, global.len()].contains(&self.local.len()) {
            return Err(format!(
                "the global size {global:?} must have 1 to 3 numbers, and --local as many"
            ));
        }
        let padded = |sizes: &[u64]| std::array::from_fn(|d| sizes.get(d).copied().unwrap_or(1));
        let local = (!self.local.is_empty()).then(|| padded(&self.local));
        Ok(NdRange { dimensions: global.len(), offset: [0; 3], global: padded(&global), local })
    }

    fn argument(
        &self,
        interface: &Interface,
        index: usize,
        text: &str,
    ) -> Result<(Argument, Option<View>), String> {
        let given =
            text.split_once('=').and_then(|(name, rest)| Some((Numeric::named(name)?, rest)));
        let declared = interface.declared[index].element.as_deref().and_then(Numeric::named);
        let (ty, text) = given.unwrap_or((declared.unwrap_or(Scalar::UChar.into()), text));
        let inputs = |scalar| Inputs::new(self.seed, "diff", index as u64, scalar);
        let words: Vec<_> = text.split(':').collect();
        Ok(match (interface.kernel.parameters[index].kind, &words[..]) {
            (ParameterKind::Value(size), _) => {
                let mut lanes = numbers(ty.scalar, text)?;
                if lanes.len() == 1 {
                    lanes = lanes.repeat(ty.width.lanes());
                }
                let bytes = pack(ty, &lanes);
                if bytes.len() != size || !lanes.len().is_multiple_of(ty.width.lanes()) {
                    return Err(format!(
                        "it takes {size} bytes, and these are {} values of {}",
                        lanes.len(),
                        ty.scalar
                    ));
                }
                (Argument::Value(bytes), None)
            }
            (ParameterKind::Local, ["local", count]) => {
                (Argument::Local(elements(ty, count)? * ty.size()), None)
            }
            (ParameterKind::Local, _) => return Err("local memory is `local:N`".into()),
            (ParameterKind::Sampler, ["sampler", modes]) => {
                (Argument::Sampler(sampler(modes)?), None)
            }
            (ParameterKind::Sampler, _) => {
                return Err("a sampler is like `sampler:normalized,repeat,linear`".into());
            }
            (ParameterKind::Buffer, ["null"]) => (Argument::Null, None),
            (ParameterKind::Buffer, _) => {
                let bytes = buffer(ty, text, &words, inputs(ty.scalar))?;
                let view = View { index, ty, layout: None, is_unset: words[0] == "out" };
                (
                    Argument::Buffer { bytes, alignment: abi::MAX_ALIGNMENT, read_back: true },
                    Some(view),
                )
            }
            (ParameterKind::Image(shape), _) => {
                let (layout, pixels) = image(shape, text, inputs)?;
                let read_back = interface.declared[index].is_writable();
                (
                    Argument::Image { layout, pixels, read_back },
                    read_back.then(|| View::image(index, layout, words[0] == "out")),
                )
            }
        })
    }
}

/// Parses a list of numbers with commas. An integer that does not fit its type is an error here, whereas a case file
/// truncates it as piglit does.
fn numbers(scalar: Scalar, text: &str) -> Result<Vec<u64>, String> {
    let one = |text: &str| match scalar {
        Scalar::Half => Ok(Format::of(scalar).nearest(number::real(text)?)),
        _ if scalar.is_float() => number::bits(scalar, text),
        _ => {
            let (bits, magnitude) =
                (number::bits(scalar, text)?, number::unsigned(text.trim_start_matches('-'))?);
            let fits = if text.starts_with('-') {
                integer_value(scalar, bits) == -i128::from(magnitude)
            } else {
                bits == magnitude
            };
            if fits { Ok(bits) } else { Err(format!("{text} is beyond the range of {scalar}")) }
        }
    };
    text.split(',').map(|text| one(text.trim())).collect()
}

fn elements(ty: Numeric, text: &str) -> Result<usize, String> {
    match number::unsigned(text)? as usize {
        count @ 1.. if count <= Argument::MAX_BYTES / ty.size() => Ok(count),
        count => {
            Err(format!("{count} elements of {ty} are not between 1 byte and the limit of 1 GiB"))
        }
    }
}

fn buffer(ty: Numeric, text: &str, words: &[&str], mut inputs: Inputs) -> Result<Vec<u8>, String> {
    let scalar = ty.scalar;
    let lanes = match *words {
        _ if text.to_ascii_lowercase().ends_with(".npy") => npy::read(Path::new(text), scalar)?,
        ["out", count] => return Ok(vec![Argument::UNSET; elements(ty, count)? * ty.size()]),
        ["zeros", count] => return Ok(vec![0; elements(ty, count)? * ty.size()]),
        ["random", count, ref limits @ ..] => {
            let count = elements(ty, count)? * ty.width.lanes();
            match (limits, scalar.is_float()) {
                ([], false) => (0..count).map(|_| inputs.bits()).collect(),
                ([], true) => (0..count).map(|_| inputs.uniform(0.0, 1.0)).collect(),
                ([low, high], true) => match (number::real(low)?, number::real(high)?) {
                    (low, high) if low < high && (high - low).is_finite() => (0..count).map(|_| inputs.uniform(low, high)).collect(),
                    _ => return Err("the limits must be finite, and the lower must come first".into()),
                },
                ([low, high], false) => {
                    let [low, high] = [numbers(scalar, low)?[0], numbers(scalar, high)?[0]].map(|bits| integer_value(scalar, bits));
                    if low > high {
                        return Err("the lower limit must come first".into());
                    }
                    let share = |bits: u64| (u128::from(bits) * (high - low + 1) as u128) >> scalar.bits();
                    (0..count).map(|_| (low + share(inputs.bits()) as i128) as u64 & scalar.mask()).collect()
                }
                _ => return Err("random values are `random:N` or `random:N:LOW:HIGH`".into()),
            }
        }
        _ => numbers(scalar, text).map_err(|cause| format!("{cause}; a buffer is out:N, zeros:N, random:N[:LOW:HIGH], FILE.npy, null, or numbers with commas"))?,
    };
    if lanes.is_empty() || !lanes.len().is_multiple_of(ty.width.lanes()) {
        return Err(format!("{} values do not make whole elements of {ty}", lanes.len()));
    }
    Ok(pack(ty, &lanes))
}

fn sampler(modes: &str) -> Result<Sampler, String> {
    let mut sampler = Sampler::new(false, Addressing::ClampToEdge, Filter::Nearest);
    for mode in modes.split(',') {
        match (choice(mode, &Addressing::NAMED), choice(mode, &Filter::NAMED)) {
            _ if mode.eq_ignore_ascii_case("normalized") => sampler.normalized = true,
            (Ok(addressing), _) => sampler.addressing = addressing,
            (_, Ok(filter)) => sampler.filter = filter,
            (Err(cause), _) => return Err(format!("{cause}, NEAREST, LINEAR, NORMALIZED")),
        }
    }
    let is_possible = Sampler::all().any(|possible| possible == sampler);
    if is_possible { Ok(sampler) } else { Err("a sampler that repeats must be normalized".into()) }
}

/// A layout of one level with these columns, rows, and slices or layers.
pub fn layout(shape: Shape, format: PixelFormat, [width, height, slices]: [u32; 3]) -> Layout {
    let (depth, layers) = if shape.is_array() { (1, slices) } else { (slices, 1) };
    Layout { width, height, depth, layers, ..Layout::new(shape, format) }
}

fn image(
    shape: Shape,
    text: &str,
    inputs: impl Fn(Scalar) -> Inputs,
) -> Result<(Layout, Vec<u8>), String> {
    let words: Vec<_> = text.rsplitn(3, ':').collect();
    let (text, format) = match words[..] {
        [channel_type, order, rest] if !text.to_ascii_lowercase().ends_with(".png") => (
            rest,
            PixelFormat {
                order: choice(order, &ChannelOrder::NAMED)?,
                channel_type: choice(channel_type, &ChannelType::NAMED)?,
            },
        ),
        _ if shape.is_depth() => {
            (text, PixelFormat { order: ChannelOrder::Depth, channel_type: ChannelType::Float })
        }
        _ => {
            (text, PixelFormat { order: ChannelOrder::Rgba, channel_type: ChannelType::UnormInt8 })
        }
    };
    let checked = |extent| {
        let layout = layout(shape, format, extent);
        layout.validate()?;
        if layout.size() > Argument::MAX_BYTES {
            Err(format!("{layout} is larger than the limit of 1 GiB"))
        } else {
            Ok(layout)
        }
    };
    if text.to_ascii_lowercase().ends_with(".png") {
        let picture = Picture::open(Path::new(text))?;
        let (width, height) = picture.size();
        let layout =
            checked(if shape == Shape::D1Array { [width, 1, height] } else { [width, height, 1] })?;
        return Ok((layout, picture.pixels(&layout, format.size())?));
    }
    let Some((kind @ ("out" | "zeros" | "random"), sizes)) = text.split_once(':') else {
        return Err("an image is FILE.png, out:WxH, zeros:WxH or random:WxH, and then :ORDER:TYPE if it is not RGBA:UNORM_INT8".into());
    };
    let sizes =
        sizes.split('x').map(str::parse).collect::<Result<Vec<u32>, _>>().unwrap_or_default();
    if sizes.len() != axes(shape).count() {
        return Err(format!("it has {} sizes, with `x` between them", axes(shape).count()));
    }
    let mut extent = [1; 3];
    axes(shape).zip(sizes).for_each(|(axis, size)| extent[axis] = size);
    let layout = checked(extent)?;
    let mut pixels = vec![if kind == "out" { Argument::UNSET } else { 0 }; layout.size()];
    if kind == "random" {
        let (color, storage) = (format.channel_type.color(), format.channel_type.storage());
        let mut inputs = inputs(if color.is_float() { color } else { storage });
        let mut channel = || {
            if color.is_float() {
                inputs.uniform(0.0, 1.0)
            } else {
                integer_value(storage, inputs.bits()) as u64 & color.mask()
            }
        };
        pixels
            .chunks_mut(format.size())
            .for_each(|pixel| encode(format, std::array::from_fn(|_| channel()), pixel));
    }
    Ok((layout, pixels))
}
