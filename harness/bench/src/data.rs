//! Describes the arguments of a benchmark's launch, and generates their contents when the launch is needed.

use clforge_catalog::Scalar;
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Shape};
use clforge_check::inputs::Inputs;
use clforge_check::values::pack;
use clforge_runtime::Argument;

/// One argument of a launch. A buffer's `usize` is its number of elements.
#[derive(Clone, Copy)]
pub(crate) enum Data {
    /// A buffer that the kernel fills.
    Out(Scalar, usize),
    /// A buffer of zeros that the kernel may update.
    Zeros(Scalar, usize),
    /// Floating-point numbers that are uniform between two bounds.
    Reals(Scalar, usize, f64, f64),
    /// Elements with random bits.
    Bits(Scalar, usize),
    /// Random `int`s from zero up to, but not including, a limit.
    Below(usize, usize),
    /// `int`s that start at zero, and rise by random steps that are less than a limit.
    Ascending(usize, usize),
    /// An `int` that is passed by value.
    Number(usize),
    /// This many bytes of local memory.
    Local(usize),
    /// A square image of random pixels, with the length of its side.
    Picture(ChannelOrder, ChannelType, usize),
    /// A square image that the kernel fills, with the length of its side.
    Canvas(ChannelOrder, ChannelType, usize),
}

impl Data {
    /// The type of a buffer's elements, of a value, or of an image's channels.
    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::Out(scalar, _)
            | Self::Zeros(scalar, _)
            | Self::Reals(scalar, ..)
            | Self::Bits(scalar, _) => scalar,
            Self::Below(..) | Self::Ascending(..) | Self::Number(_) => Scalar::Int,
            Self::Local(_) => Scalar::UChar,
            Self::Picture(_, channels, _) | Self::Canvas(_, channels, _) => match channels {
                ChannelType::Float => Scalar::Float,
                ChannelType::UnsignedInt16 => Scalar::UShort,
                _ => Scalar::UChar,
            },
        }
    }

    /// Generates the argument. The same seed gives the same contents.
    pub(crate) fn argument(self, seed: u64) -> Argument {
        let scalar = self.scalar();
        let mut random = Inputs::new(seed, "bench", 0, scalar);
        let mut buffer = |count, next: &mut dyn FnMut(&mut Inputs) -> u64| {
            pack(scalar.into(), &Vec::from_iter((0..count).map(|_| next(&mut random))))
        };
        match self {
            Self::Out(_, count) => Argument::Output(count * scalar.size()),
            Self::Zeros(_, count) => Argument::Tiled { bytes: buffer(count, &mut |_| 0), times: 1 },
            Self::Reals(_, count, low, high) => {
                Argument::input(buffer(count, &mut |random| random.uniform(low, high)))
            }
            Self::Bits(_, count) => Argument::input(buffer(count, &mut Inputs::bits)),
            Self::Below(count, limit) => {
                Argument::input(buffer(count, &mut |random| random.bits() % limit as u64))
            }
            Self::Ascending(count, limit) => {
                let mut sum = 0;
                Argument::input(buffer(count, &mut |random| {
                    let next = sum + random.bits() % limit as u64;
                    std::mem::replace(&mut sum, next)
                }))
            }
            Self::Number(value) => Argument::Value((value as i32).to_le_bytes().into()),
            Self::Local(bytes) => Argument::Local(bytes),
            Self::Picture(order, channel_type, side) | Self::Canvas(order, channel_type, side) => {
                let plain = Layout::new(Shape::D2, PixelFormat { order, channel_type });
                let layout = Layout { width: side as u32, height: side as u32, ..plain };
                let pixels = buffer(layout.size() / scalar.size(), &mut |random| {
                    if scalar.is_float() { random.uniform(0.0, 1.0) } else { random.bits() }
                });
                Argument::Image { layout, pixels, read_back: matches!(self, Self::Canvas(..)) }
            }
        }
    }
}
