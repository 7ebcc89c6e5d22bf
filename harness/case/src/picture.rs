//! Reads and writes images as PNG files. The samples of a pixel lie side by side. Slices and layers lie below each
//! other, and then mip levels, flush left.

use std::io::Cursor;
use std::path::{Path, PathBuf};

use clforge_catalog::image::{ChannelOrder, Layout, PixelFormat};
use clforge_compiler::read_bytes;
use clforge_oracle::image::{decode, encode, units};
use clforge_toolchain::write_atomically;
use png::{BitDepth, ColorType, Decoder, Encoder, Reader, Transformations};

use crate::value::{Spec, Value};

const MAX_PIXELS: u64 = 1 << 25;

fn within_limit(path: &Path, (width, height): (u64, u64)) -> Result<(u32, u32), String> {
    if width.saturating_mul(height) > MAX_PIXELS {
        let path = path.display();
        return Err(format!("{path} has {width} x {height} pixels, more than the limit of 2^25"));
    }
    Ok((width as u32, height as u32))
}

/// The width and the height of an image's picture.
fn picture_size(layout: &Layout) -> (u64, u64) {
    let rows =
        layout.each_level().map(|level| u64::from(level.extent[1]) * u64::from(level.extent[2]));
    (u64::from(layout.width) * u64::from(layout.samples), rows.sum())
}

/// Where each of [`Layout::offsets`] lies among the pixels of the picture.
fn positions(layout: &Layout) -> impl Iterator<Item = usize> {
    let rows = layout.each_level().flat_map(|level| {
        let [width, height, slices, samples] = level.extent.map(|count| count as usize);
        std::iter::repeat_n(width * samples, height * slices)
    });
    let pitch = picture_size(layout).0 as usize;
    rows.enumerate().flat_map(move |(row, length)| row * pitch..row * pitch + length)
}

/// The format with which a pixel converts to and from a PNG colour. sRGB values need no conversion, as PNG files hold
/// sRGB already, and a depth is drawn as grey.
fn as_drawn(format: PixelFormat) -> PixelFormat {
    let order = match format.order {
        ChannelOrder::Srgb => ChannelOrder::Rgb,
        ChannelOrder::Srgbx => ChannelOrder::Rgbx,
        ChannelOrder::Srgba => ChannelOrder::Rgba,
        ChannelOrder::Sbgra => ChannelOrder::Bgra,
        order => order,
    };
    PixelFormat { order, ..format }
}

/// Replaces the characters of `name` that are not safe in a file name.
pub fn in_a_file_name(name: &str) -> String {
    name.replace(|letter| letter != '-' && !char::is_alphanumeric(letter), "_")
}

/// A PNG file whose header has been read.
pub struct Picture {
    path: PathBuf,
    reader: Reader<Cursor<Vec<u8>>>,
}

fn damaged(path: &Path, cause: png::DecodingError) -> String {
    format!("{} is not a whole PNG file: {cause}", path.display())
}

impl Picture {
    /// Reads the header of a file.
    pub fn open(path: &Path) -> Result<Self, String> {
        let bytes = read_bytes(path).map_err(|error| error.to_string())?;
        let mut decoder = Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(Transformations::EXPAND);
        let (width, height) =
            decoder.read_header_info().map_err(|cause| damaged(path, cause))?.size();
        within_limit(path, (width.into(), height.into()))?;
        Ok(Self {
            path: path.into(),
            reader: decoder.read_info().map_err(|cause| damaged(path, cause))?,
        })
    }

    /// The width and the height.
    pub fn size(&self) -> (u32, u32) {
        self.reader.info().size()
    }

    /// Decodes the image's pixels, `stride` bytes apart and with no row or slice padding. Integer channels take the
    /// file's values unchanged. Other channels take them divided by the largest possible value.
    pub fn pixels(mut self, layout: &Layout, stride: usize) -> Result<Vec<u8>, String> {
        let ((width, height), needed) = (self.size(), picture_size(layout));
        if needed != (width.into(), height.into()) {
            return Err(format!(
                "{} has {width} x {height} pixels, and {layout} takes {} x {}",
                self.path.display(),
                needed.0,
                needed.1
            ));
        }
        let mut data = vec![0; self.reader.output_buffer_size().unwrap_or_default()];
        let frame =
            self.reader.next_frame(&mut data).map_err(|cause| damaged(&self.path, cause))?;
        if (frame.width, frame.height) != (width, height) {
            return Err(format!("the first frame of {} does not fill it", self.path.display()));
        }
        let (bytes, channels) = (frame.bit_depth as usize / 8, frame.color_type.samples());
        let (format, largest) = (as_drawn(layout.format), (1 << (8 * bytes)) - 1);

        let mut pixels = vec![0; layout.pixels() * stride];
        for (position, pixel) in positions(layout).zip(pixels.chunks_mut(stride)) {
            let value = |channel: usize| {
                let digits = &data[(position * channels + channel) * bytes..][..bytes];
                digits.iter().fold(0, |value, &digit| value << 8 | u64::from(digit))
            };
            let [red, green, blue] = if channels > 2 { [0, 1, 2] } else { [0; 3] }.map(value);
            let alpha = if channels % 2 == 0 { value(channels - 1) } else { largest };
            let mut color = [red, green, blue, alpha];
            if format.channel_type.color().is_float() {
                color = color.map(|value| (value as f32 / largest as f32).to_bits().into());
            }
            encode(format, color, &mut pixel[..format.size()]);
        }
        Ok(pixels)
    }
}

/// Encodes an image as an RGBA PNG file, with 8 bits a channel if those are enough and else with 16. `path` is only for
/// error messages.
pub fn encoded(path: &Path, layout: &Layout, memory: &[u8]) -> Result<Vec<u8>, String> {
    let ((width, height), format) =
        (within_limit(path, picture_size(layout))?, as_drawn(layout.format));
    let is_narrow = format.channel_type.storage().size() == 1
        || units(format)[0].is_some_and(|unit| unit <= u8::MAX.into());
    let (depth, largest) =
        if is_narrow { (BitDepth::Eight, 255.0) } else { (BitDepth::Sixteen, 65535.0) };
    let scale = if format.channel_type.color().is_float() { largest } else { 1.0 };
    let has_alpha = decode(format, &[0; 16][..format.size()])[3] == 0.0;

    let bytes = depth as usize / 8;
    let mut data = vec![0; width as usize * height as usize * 4 * bytes];
    for (position, offset) in positions(layout).zip(layout.offsets()) {
        let mut color =
            decode(format, &memory[offset..][..format.size()]).map(|value| value * scale);
        if format.order.is_depth() {
            color = [color[0]; 4];
        }
        if !has_alpha {
            color[3] = largest;
        }
        for (digits, value) in data[position * 4 * bytes..].chunks_mut(bytes).zip(color) {
            digits.copy_from_slice(
                &(value.clamp(0.0, largest).round() as u16).to_be_bytes()[2 - bytes..],
            );
        }
    }

    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, width, height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_depth(depth);
    let written = encoder.write_header().and_then(|mut writer| {
        writer.write_image_data(&data)?;
        writer.finish()
    });
    written.map_err(|cause| format!("cannot encode {}: {cause}", path.display()))?;
    Ok(file)
}

/// Writes each image among the `specs` that has `results` as a PNG file. `file` gives the path for an argument's index.
pub(crate) fn write_all(
    specs: &[Spec],
    results: &[Vec<u8>],
    file: impl Fn(usize) -> PathBuf,
) -> Result<Vec<PathBuf>, String> {
    let mut files = Vec::new();
    for spec in specs {
        if let (Value::Image(_, layout), Some(memory)) = (&spec.value, results.get(spec.index)) {
            let path = file(spec.index);
            write_atomically(&path, &encoded(&path, layout, memory)?)
                .map_err(|error| error.to_string())?;
            files.push(path);
        }
    }
    Ok(files)
}
