//! Image types, pixel formats and samplers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Scalar;

/// The kind of an image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Shape {
    D1,
    D1Array,
    D1Buffer,
    D2,
    D2Array,
    D2Depth,
    D2ArrayDepth,
    D2Msaa,
    D2ArrayMsaa,
    D2MsaaDepth,
    D2ArrayMsaaDepth,
    D3,
}

use Shape::*;

impl Shape {
    /// Every kind.
    pub const ALL: [Self; 12] = [
        D1,
        D1Array,
        D1Buffer,
        D2,
        D2Array,
        D2Depth,
        D2ArrayDepth,
        D2Msaa,
        D2ArrayMsaa,
        D2MsaaDepth,
        D2ArrayMsaaDepth,
        D3,
    ];

    /// The OpenCL C type's name, without `_t`.
    pub const fn name(self) -> &'static str {
        match self {
            D1 => "image1d",
            D1Array => "image1d_array",
            D1Buffer => "image1d_buffer",
            D2 => "image2d",
            D2Array => "image2d_array",
            D2Depth => "image2d_depth",
            D2ArrayDepth => "image2d_array_depth",
            D2Msaa => "image2d_msaa",
            D2ArrayMsaa => "image2d_array_msaa",
            D2MsaaDepth => "image2d_msaa_depth",
            D2ArrayMsaaDepth => "image2d_array_msaa_depth",
            D3 => "image3d",
        }
    }

    /// The number of dimensions, without the array index.
    pub const fn dimensions(self) -> usize {
        match self {
            D1 | D1Array | D1Buffer => 1,
            D3 => 3,
            _ => 2,
        }
    }

    /// Whether the image has layers.
    pub const fn is_array(self) -> bool {
        matches!(self, D1Array | D2Array | D2ArrayDepth | D2ArrayMsaa | D2ArrayMsaaDepth)
    }

    /// Whether a pixel is one depth value.
    pub const fn is_depth(self) -> bool {
        matches!(self, D2Depth | D2ArrayDepth | D2MsaaDepth | D2ArrayMsaaDepth)
    }

    /// Whether a pixel has several samples.
    pub const fn is_multisample(self) -> bool {
        matches!(self, D2Msaa | D2ArrayMsaa | D2MsaaDepth | D2ArrayMsaaDepth)
    }
}

/// The access qualifier of an image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Access {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}

impl Access {
    /// Every qualifier.
    pub const ALL: [Self; 3] = [Self::ReadOnly, Self::WriteOnly, Self::ReadWrite];

    /// The OpenCL C keyword.
    pub const fn name(self) -> &'static str {
        match self {
            Self::ReadOnly => "read_only",
            Self::WriteOnly => "write_only",
            Self::ReadWrite => "read_write",
        }
    }
}

/// The channel orders that the library handles. The discriminant is the `cl_channel_order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ChannelOrder {
    Rgba = 0x10B5,
}

impl ChannelOrder {
    /// Every order, with OpenCL's name for it less `CL_`.
    pub const NAMED: [(&str, Self); 1] = [("RGBA", Self::Rgba)];

    /// The number of channels that a pixel stores.
    pub const fn channels(self) -> usize {
        match self {
            Self::Rgba => 4,
        }
    }
}

/// The channel types that the library handles. The discriminant is the `cl_channel_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ChannelType {
    UnormInt8 = 0x10D2,
    SignedInt8 = 0x10D7,
    SignedInt16 = 0x10D8,
    SignedInt32 = 0x10D9,
    UnsignedInt8 = 0x10DA,
    UnsignedInt16 = 0x10DB,
    UnsignedInt32 = 0x10DC,
    Float = 0x10DE,
}

impl ChannelType {
    /// Every type, with OpenCL's name for it less `CL_`.
    pub const NAMED: [(&str, Self); 8] = [
        ("UNORM_INT8", Self::UnormInt8),
        ("SIGNED_INT8", Self::SignedInt8),
        ("SIGNED_INT16", Self::SignedInt16),
        ("SIGNED_INT32", Self::SignedInt32),
        ("UNSIGNED_INT8", Self::UnsignedInt8),
        ("UNSIGNED_INT16", Self::UnsignedInt16),
        ("UNSIGNED_INT32", Self::UnsignedInt32),
        ("FLOAT", Self::Float),
    ];

    /// How a channel is stored.
    pub const fn storage(self) -> Scalar {
        match self {
            Self::UnormInt8 | Self::UnsignedInt8 => Scalar::UChar,
            Self::SignedInt8 => Scalar::Char,
            Self::SignedInt16 => Scalar::Short,
            Self::SignedInt32 => Scalar::Int,
            Self::UnsignedInt16 => Scalar::UShort,
            Self::UnsignedInt32 => Scalar::UInt,
            Self::Float => Scalar::Float,
        }
    }

    /// The element type of the colours that kernels read and write.
    pub const fn color(self) -> Scalar {
        match self {
            Self::UnormInt8 | Self::Float => Scalar::Float,
            Self::SignedInt8 | Self::SignedInt16 | Self::SignedInt32 => Scalar::Int,
            Self::UnsignedInt8 | Self::UnsignedInt16 | Self::UnsignedInt32 => Scalar::UInt,
        }
    }
}

/// The size and pixel format of a 2D image whose rows have no padding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Layout {
    pub width: u32,
    pub height: u32,
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
}

impl Layout {
    /// The largest width and height. Up to here, floats hold the centre of every pixel exactly.
    pub const MAX_EXTENT: u32 = 1 << 22;

    /// The bytes in a pixel.
    pub const fn pixel_size(self) -> usize {
        self.order.channels() * self.channel_type.storage().size()
    }

    /// The number of pixels.
    pub const fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }
}

/// What happens to coordinates outside the image. The discriminant is the `CLK_ADDRESS_` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Addressing {
    None = 0,
    ClampToEdge = 2,
    Clamp = 4,
    Repeat = 6,
    MirroredRepeat = 8,
}

impl Addressing {
    /// Every mode, with OpenCL's name for it less `CL_ADDRESS_`.
    pub const NAMED: [(&str, Self); 5] = [
        ("NONE", Self::None),
        ("CLAMP_TO_EDGE", Self::ClampToEdge),
        ("CLAMP", Self::Clamp),
        ("REPEAT", Self::Repeat),
        ("MIRRORED_REPEAT", Self::MirroredRepeat),
    ];
}

/// A filter. The discriminant is the `CLK_FILTER_` value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Filter {
    Nearest = 0x10,
    Linear = 0x20,
}

impl Filter {
    /// Every filter, with OpenCL's name for it less `CL_FILTER_`.
    pub const NAMED: [(&str, Self); 2] = [("NEAREST", Self::Nearest), ("LINEAR", Self::Linear)];
}

/// A sampler.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Sampler {
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

impl Sampler {
    /// Every sampler that the specification defines: the repeating modes need normalised coordinates.
    pub fn all() -> impl Iterator<Item = Self> {
        let modes = Addressing::NAMED
            .into_iter()
            .flat_map(|(_, addressing)| Filter::NAMED.map(|(_, filter)| (addressing, filter)));
        modes
            .flat_map(|(addressing, filter)| {
                [false, true].map(|normalized| Self { normalized, addressing, filter })
            })
            .filter(|sampler| {
                sampler.normalized
                    || !matches!(
                        sampler.addressing,
                        Addressing::Repeat | Addressing::MirroredRepeat
                    )
            })
    }

    /// The value of the sampler's initialiser in OpenCL C.
    pub const fn bits(self) -> u64 {
        self.normalized as u64 | self.addressing as u64 | self.filter as u64
    }
}

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let coordinates = if self.normalized { "Normalized" } else { "Unnormalized" };
        write!(f, "{coordinates}|{:?}|{:?}", self.addressing, self.filter)
    }
}
