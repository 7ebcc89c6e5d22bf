//! The model of AMD's GPUs.

use clforge_catalog::{Extension, Target};
use clforge_oracle::two_over_pi;

use crate::GRID;

pub(crate) fn source(target: &Target) -> String {
    let generation = format!("#define GENERATION {}\n", target.amd_generation());
    let words: Vec<_> = two_over_pi(1200_usize.div_ceil(32)).iter().map(u32::to_string).collect();
    let constants = format!("{generation}#define TWO_OVER_PI {}\n", words.join(", "));
    let images = concat!(include_str!("descriptors.cl"), include_str!("images.cl"));
    let images = if target.has(Extension::AmdImages) { images } else { "" };
    [&constants, GRID, include_str!("waves.cl"), include_str!("arithmetic.cl"), images].concat()
}
