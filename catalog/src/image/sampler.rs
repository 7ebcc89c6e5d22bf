//! Samplers.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::abi;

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
    /// The filter between mip levels.
    pub mip_filter: Filter,
    /// The least and the greatest level of detail, in units of [`Self::LOD_STEP`].
    pub lod_range: [u16; 2],
}

impl Sampler {
    /// The precision of the limits on the level of detail.
    pub const LOD_STEP: f64 = 1.0 / abi::LOD_STEPS as f64;

    /// A sampler with the defaults for mip levels, as all those in a program's source are.
    pub const fn new(normalized: bool, addressing: Addressing, filter: Filter) -> Self {
        let (mip_filter, lod_range) = (Filter::Nearest, [0, u16::MAX]);
        Self { normalized, addressing, filter, mip_filter, lod_range }
    }

    /// Every sampler that a program can define: the repeating modes need normalised coordinates.
    pub fn all() -> impl Iterator<Item = Self> {
        let modes = Addressing::NAMED
            .into_iter()
            .flat_map(|(_, addressing)| Filter::NAMED.map(|(_, filter)| (addressing, filter)));
        modes
            .flat_map(|(addressing, filter)| {
                [false, true].map(|normalized| Self::new(normalized, addressing, filter))
            })
            .filter(|sampler| {
                sampler.normalized
                    || !matches!(
                        sampler.addressing,
                        Addressing::Repeat | Addressing::MirroredRepeat
                    )
            })
    }

    /// The value of a sampler argument, as `clforge.h` describes it.
    pub fn bits(self) -> u64 {
        let mip = if self.mip_filter == Filter::Linear { abi::MIP_FILTER_LINEAR } else { 0 };
        (self.normalized as u64 | self.addressing as u64 | self.filter as u64 | u64::from(mip))
            | u64::from(self.lod_range[0]) << abi::LOD_MIN_SHIFT
            | u64::from(!self.lod_range[1]) << abi::LOD_MAX_SHIFT
    }
}

impl fmt::Display for Sampler {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let coordinates = if self.normalized { "Normalized" } else { "Unnormalized" };
        write!(f, "{coordinates}|{:?}|{:?}", self.addressing, self.filter)?;
        if *self != Self::new(self.normalized, self.addressing, self.filter) {
            let [min, max] = self.lod_range.map(|steps| f64::from(steps) * Self::LOD_STEP);
            write!(f, " with {:?} levels from {min} to {max}", self.mip_filter)?;
        }
        Ok(())
    }
}
