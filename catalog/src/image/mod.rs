//! Image types, pixel formats and samplers.

mod format;
mod layout;
mod sampler;

use serde::{Deserialize, Serialize};

pub use format::{ChannelOrder, ChannelType, PixelFormat};
pub use layout::{Layout, Level};
pub use sampler::{Addressing, Filter, Sampler};

/// The name of the header that declares clforge's own image builtins.
pub const HEADER_NAME: &str = "clforge_images.h";
/// The text of the header that declares the builtins on images beyond OpenCL C's.
pub const HEADER: &str = include_str!("../../include/clforge_images.h");

/// The kind of an image type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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

    /// Whether the image can have mip levels. Only such an image can be read with a sampler.
    pub const fn has_levels(self) -> bool {
        !matches!(self, D1Buffer) && !self.is_multisample()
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
