//! Pixel formats.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::Scalar;

/// A channel order. The discriminant is the `cl_channel_order`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ChannelOrder {
    R = 0x10B0,
    A = 0x10B1,
    Rg = 0x10B2,
    Ra = 0x10B3,
    Rgb = 0x10B4,
    Rgba = 0x10B5,
    Bgra = 0x10B6,
    Argb = 0x10B7,
    Intensity = 0x10B8,
    Luminance = 0x10B9,
    Rx = 0x10BA,
    Rgx = 0x10BB,
    Rgbx = 0x10BC,
    Depth = 0x10BD,
    DepthStencil = 0x10BE,
    Srgb = 0x10BF,
    Srgbx = 0x10C0,
    Srgba = 0x10C1,
    Sbgra = 0x10C2,
    Abgr = 0x10C3,
}

impl ChannelOrder {
    /// Every order, with OpenCL's name for it less `CL_`.
    pub const NAMED: [(&str, Self); 20] = [
        ("R", Self::R),
        ("A", Self::A),
        ("RG", Self::Rg),
        ("RA", Self::Ra),
        ("RGB", Self::Rgb),
        ("RGBA", Self::Rgba),
        ("BGRA", Self::Bgra),
        ("ARGB", Self::Argb),
        ("INTENSITY", Self::Intensity),
        ("LUMINANCE", Self::Luminance),
        ("Rx", Self::Rx),
        ("RGx", Self::Rgx),
        ("RGBx", Self::Rgbx),
        ("DEPTH", Self::Depth),
        ("DEPTH_STENCIL", Self::DepthStencil),
        ("sRGB", Self::Srgb),
        ("sRGBx", Self::Srgbx),
        ("sRGBA", Self::Srgba),
        ("sBGRA", Self::Sbgra),
        ("ABGR", Self::Abgr),
    ];

    /// The number of channels that a pixel stores, an ignored one included.
    pub const fn channels(self) -> usize {
        use ChannelOrder::*;
        match self {
            R | A | Intensity | Luminance | Depth => 1,
            Rg | Ra | Rx | DepthStencil => 2,
            Rgb | Rgx | Srgb => 3,
            Rgba | Bgra | Argb | Abgr | Rgbx | Srgbx | Srgba | Sbgra => 4,
        }
    }

    /// Whether red, green and blue are stored with the sRGB curve.
    pub const fn is_srgb(self) -> bool {
        matches!(self, Self::Srgb | Self::Srgbx | Self::Srgba | Self::Sbgra)
    }

    /// Whether it is an order of the depth images.
    pub const fn is_depth(self) -> bool {
        matches!(self, Self::Depth | Self::DepthStencil)
    }
}

/// A channel type. The discriminant is the `cl_channel_type`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum ChannelType {
    SnormInt8 = 0x10D0,
    SnormInt16 = 0x10D1,
    UnormInt8 = 0x10D2,
    UnormInt16 = 0x10D3,
    UnormShort565 = 0x10D4,
    UnormShort555 = 0x10D5,
    UnormInt101010 = 0x10D6,
    SignedInt8 = 0x10D7,
    SignedInt16 = 0x10D8,
    SignedInt32 = 0x10D9,
    UnsignedInt8 = 0x10DA,
    UnsignedInt16 = 0x10DB,
    UnsignedInt32 = 0x10DC,
    HalfFloat = 0x10DD,
    Float = 0x10DE,
    UnormInt24 = 0x10DF,
    UnormInt1010102 = 0x10E0,
}

use ChannelType::*;

impl ChannelType {
    /// Every type, with OpenCL's name for it less `CL_`.
    pub const NAMED: [(&str, Self); 17] = [
        ("SNORM_INT8", Self::SnormInt8),
        ("SNORM_INT16", Self::SnormInt16),
        ("UNORM_INT8", Self::UnormInt8),
        ("UNORM_INT16", Self::UnormInt16),
        ("UNORM_SHORT_565", Self::UnormShort565),
        ("UNORM_SHORT_555", Self::UnormShort555),
        ("UNORM_INT_101010", Self::UnormInt101010),
        ("SIGNED_INT8", Self::SignedInt8),
        ("SIGNED_INT16", Self::SignedInt16),
        ("SIGNED_INT32", Self::SignedInt32),
        ("UNSIGNED_INT8", Self::UnsignedInt8),
        ("UNSIGNED_INT16", Self::UnsignedInt16),
        ("UNSIGNED_INT32", Self::UnsignedInt32),
        ("HALF_FLOAT", Self::HalfFloat),
        ("FLOAT", Self::Float),
        ("UNORM_INT24", Self::UnormInt24),
        ("UNORM_INT_101010_2", Self::UnormInt1010102),
    ];

    /// Whether all the channels of a pixel share one word.
    pub const fn is_packed(self) -> bool {
        matches!(
            self,
            UnormShort565 | UnormShort555 | UnormInt101010 | UnormInt1010102 | UnormInt24
        )
    }

    /// How a channel is stored, or a packed pixel.
    pub const fn storage(self) -> Scalar {
        match self {
            UnormInt8 | UnsignedInt8 => Scalar::UChar,
            SnormInt8 | SignedInt8 => Scalar::Char,
            SnormInt16 | SignedInt16 => Scalar::Short,
            UnormInt16 | UnsignedInt16 | UnormShort565 | UnormShort555 => Scalar::UShort,
            SignedInt32 => Scalar::Int,
            UnsignedInt32 | UnormInt101010 | UnormInt1010102 | UnormInt24 => Scalar::UInt,
            HalfFloat => Scalar::Half,
            Float => Scalar::Float,
        }
    }

    /// The element type of the colours that kernels read and write. Half serves where float does.
    pub const fn color(self) -> Scalar {
        match self {
            SignedInt8 | SignedInt16 | SignedInt32 => Scalar::Int,
            UnsignedInt8 | UnsignedInt16 | UnsignedInt32 => Scalar::UInt,
            _ => Scalar::Float,
        }
    }
}

/// An order and a type. It displays as `RGBA UNORM_INT8`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct PixelFormat {
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
}

impl PixelFormat {
    /// Every valid format.
    pub fn all() -> impl Iterator<Item = Self> {
        let pairs = ChannelType::NAMED.into_iter().flat_map(|(_, channel_type)| {
            ChannelOrder::NAMED.map(|(_, order)| Self { order, channel_type })
        });
        pairs.filter(|format| format.is_valid())
    }

    /// Whether the specification lets the two go together.
    pub const fn is_valid(self) -> bool {
        use ChannelOrder::{Depth, DepthStencil, Rgb, Rgba, Rgbx};
        match (self.order, self.channel_type) {
            (Depth, ty) => matches!(ty, UnormInt16 | Float),
            (DepthStencil, ty) => matches!(ty, UnormInt24 | Float),
            (order, ty) if order.is_srgb() => matches!(ty, UnormInt8),
            (order, UnormShort565 | UnormShort555 | UnormInt101010) => matches!(order, Rgb | Rgbx),
            (order, UnormInt1010102) => matches!(order, Rgba),
            (_, ty) => !ty.is_packed(),
        }
    }

    /// The bytes in a pixel.
    pub const fn size(self) -> usize {
        let words = if self.channel_type.is_packed() { 1 } else { self.order.channels() };
        words * self.channel_type.storage().size()
    }
}

impl fmt::Display for PixelFormat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let order = ChannelOrder::NAMED[self.order as usize - ChannelOrder::R as usize].0;
        let ty = ChannelType::NAMED[self.channel_type as usize - SnormInt8 as usize].0;
        write!(f, "{order} {ty}")
    }
}
