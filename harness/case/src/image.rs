//! The images and samplers of a case file.

use std::path::Path;

use clforge_catalog::Numeric;
use clforge_catalog::image::{
    Addressing, ChannelOrder, ChannelType, Filter, Layout, PixelFormat, Sampler, Shape,
};
use clforge_check::values::unpack;
use clforge_runtime::Argument;

use crate::number;
use crate::picture::Picture;
use crate::tokens::{Tokens, array, boolean, choice, type_named};
use crate::value::{Data, Value};

/// The keys that may follow `image_type`, in any order.
const KEYS: [&str; 8] = [
    "image_width",
    "image_height",
    "image_depth",
    "image_array_size",
    "image_mip_levels",
    "image_samples",
    "image_row_pitch",
    "image_slice_pitch",
];

/// Parses an image's layout. For an image with one mip level, `picture` supplies an omitted width or height.
fn layout(tokens: &mut Tokens, picture: Option<&Picture>) -> Result<Layout, String> {
    let shapes = Shape::ALL.map(|shape| (&shape.name()["image".len()..], shape));
    let shape = choice(tokens.after("image_type")?, &shapes)?;
    let mut counts = [None; KEYS.len()];
    while let Some(index) = KEYS.iter().position(|key| tokens.take(key)) {
        let key = KEYS[index];
        let count = number::unsigned(tokens.next(&format!("the value of `{key}`"))?)?;
        let count =
            u32::try_from(count).map_err(|_| format!("{count} is too large for `{key}`"))?;
        if counts[index].replace(count).is_some() {
            return Err(format!("`{key}` is given twice"));
        }
    }
    let format = PixelFormat {
        order: choice(tokens.after("image_channel_order")?, &ChannelOrder::NAMED)?,
        channel_type: choice(tokens.after("image_channel_data_type")?, &ChannelType::NAMED)?,
    };

    let [width, height, depth, layers, levels, samples, row_pitch, slice_pitch] = counts;
    let [depth, layers, levels, samples] =
        [depth, layers, levels, samples].map(|count| count.unwrap_or(1));
    let drawn = picture.filter(|_| levels == 1).map(Picture::size);
    let part = |whole: u32, parts: u32| (whole / parts.max(1)).max(1);
    let width = width.or(drawn.map(|(across, _)| part(across, samples)));
    let height = height
        .or((shape.dimensions() == 1).then_some(1))
        .or(drawn.map(|(_, down)| part(down, depth.saturating_mul(layers))));
    let layout = Layout {
        shape,
        format,
        width: width.ok_or("`image_width` is missing")?,
        height: height.ok_or("`image_height` is missing")?,
        depth,
        layers,
        levels,
        samples,
        row_pitch: row_pitch.unwrap_or(0),
        slice_pitch: slice_pitch.unwrap_or(0),
    };
    layout.validate()?;
    if layout.size() > Argument::MAX_BYTES {
        return Err(format!("{layout} is larger than the limit of 1 GiB"));
    }
    Ok(layout)
}

/// Opens the file named after the word `png`. The path runs up to `image_type`, so it may contain spaces. It may also
/// be quoted as in a shell.
fn picture(tokens: &mut Tokens, file: &Path) -> Result<Picture, String> {
    let text = tokens.until("image_type", "the value of `png`")?;
    let literal = file.with_file_name(text);
    match shlex::split(text).as_deref() {
        // A quotation mark or a backslash may be part of a file's name.
        Some([unquoted]) if !literal.exists() => Picture::open(&file.with_file_name(unquoted)),
        _ => Picture::open(&literal),
    }
}

/// Parses the tokens after the word `image`.
pub(crate) fn parse(tokens: &mut Tokens, file: &Path) -> Result<Value, String> {
    let ty = type_named(tokens.next("the type")?)?;
    let picture = tokens.take("png").then(|| picture(tokens, file));
    let picture = picture.transpose()?;
    let mut data = if picture.is_some() || tokens.take("any") {
        (Data::Any, true)
    } else {
        tokens.data(ty)?
    };
    let layout = layout(tokens, picture.as_ref())?;
    // A 3-vector is three channels, or as in piglit four with its padding.
    let (size, lanes) = (layout.format.size(), ty.scalar.size() * ty.width.lanes());
    if size != lanes && size != ty.size() {
        return Err(format!("a pixel of this format takes {size} bytes, and a {ty} takes {lanes}"));
    } else if data.0 == Data::Null {
        return Err("an image cannot be NULL".into());
    } else if let Some(picture) = picture {
        if size != lanes {
            return Err(format!("a {ty} would lose the last channel of the picture"));
        }
        data = (Data::Lanes(unpack(ty, &picture.pixels(&layout, ty.size())?)), false);
    }
    Ok(Value::Image(array(ty, layout.pixels() as u64, data)?, layout))
}

/// Parses the tokens after the word `sampler`.
pub(crate) fn sampler(tokens: &mut Tokens) -> Result<Sampler, String> {
    let mut sampler = Sampler::new(
        boolean(tokens.after("normalized_coords")?)?,
        choice(tokens.after("addressing_mode")?, &Addressing::NAMED)?,
        choice(tokens.after("filter_mode")?, &Filter::NAMED)?,
    );
    if let Some(name) = tokens.optional("mip_filter_mode")? {
        sampler.mip_filter = choice(name, &Filter::NAMED)?;
    }
    for (key, limit) in ["lod_min", "lod_max"].into_iter().zip(&mut sampler.lod_range) {
        match tokens.optional(key)?.map(number::real).transpose()? {
            Some(lod @ 0.0..) => *limit = (lod / Sampler::LOD_STEP).round() as u16,
            Some(lod) => return Err(format!("{key} is 0 or more, not {lod}")),
            None => {}
        }
    }
    if !sampler.lod_range.is_sorted() {
        return Err("lod_min is above lod_max".into());
    }
    Ok(sampler)
}

/// The memory of an image whose pixels are this array of `ty`.
pub(crate) fn spread(layout: &Layout, ty: Numeric, array: &[u8]) -> Vec<u8> {
    let (size, mut memory) = (layout.format.size(), vec![Argument::UNSET; layout.size()]);
    for (offset, element) in layout.offsets().zip(array.chunks(ty.size())) {
        memory[offset..][..size].copy_from_slice(&element[..size]);
    }
    memory
}

/// The reverse of [`spread`].
pub(crate) fn collect(layout: &Layout, ty: Numeric, memory: &[u8]) -> Vec<u8> {
    let (size, mut array) = (layout.format.size(), vec![0; layout.pixels() * ty.size()]);
    for (offset, element) in layout.offsets().zip(array.chunks_mut(ty.size())) {
        element[..size].copy_from_slice(&memory[offset..][..size]);
    }
    array
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::argument;

    #[test]
    fn a_fault_names_its_cause() {
        const IMAGE: &str = "0 image uchar4 1 2 3 4 image_type 2d image_width 1 image_height 1 \
            image_channel_order RGBA image_channel_data_type UNORM_INT8";
        let cause = |text: &str| argument::parse(text, false, Path::new("case.cl")).unwrap_err();
        for (from, to, words) in [
            ("UNORM_INT8", "UNORM_SHORT_565", "RGBA UNORM_SHORT_565 is not a format"),
            ("2d", "2d_depth", "cannot have the format RGBA"),
            ("2d", "4d", "`4d` is none of 1d, 1d_array"),
            ("image_height 1", "", "`image_height` is missing"),
            ("height 1", "height 0", "from 1 to 4194304, not 0"),
            ("height 1", "height 1 image_depth 2", "depth of this image2d_t must be 1"),
            ("height 1", "height 1 image_mip_levels 2", "mip levels"),
            ("height 1", "height 1 image_row_pitch 6", "multiple of 4"),
            ("height 1", "height 1 image_height 1", "`image_height` is given twice"),
            ("height 1", "height 2 image_row_pitch 0x40000000", "1 GiB"),
            (
                "2d image_width 1 image_height 1",
                "3d image_width 0x400000 image_height 0x400000 image_depth 0x400000",
                "1 GiB",
            ),
            ("1 2 3 4", "any", "only an output"),
        ] {
            let cause = cause(&IMAGE.replace(from, to));
            assert!(cause.contains(words), "{to}: {cause}");
        }
        let sampler = "0 sampler normalized_coords 1 addressing_mode NONE filter_mode LINEAR";
        assert!(cause(&format!("{sampler} lod_min 2 lod_max 1")).contains("above lod_max"));
        assert!(cause(&format!("{sampler} lod_max nan")).contains("0 or more"));
    }
}
