//! Models of GPUs' intrinsics, written from the vendors' documents. They share no code with `lowering`.

mod genisa;

use clforge_catalog::{Arch, Extension, Target, abi};
use clforge_compiler::{Error, Source, SpirModule};
use clforge_oracle::two_over_pi;

/// The OpenCL C of a target's model.
pub fn source(target: &Target) -> Result<String, Error> {
    let grid = concat!(include_str!("grid.cl"), include_str!("elementary.cl"));
    let text = match target.arch {
        Arch::Nvptx => [grid, include_str!("nvptx.cl"), include_str!("nvptx_images.cl")].concat(),
        Arch::Amdgcn => {
            let generation = format!("#define GENERATION {}\n", target.amd_generation());
            let words: Vec<_> =
                two_over_pi(1200_usize.div_ceil(32)).iter().map(u32::to_string).collect();
            let constants = format!("{generation}#define TWO_OVER_PI {}\n", words.join(", "));
            let images = [include_str!("amd/descriptors.cl"), include_str!("amd/images.cl")];
            let images =
                if target.has(Extension::AmdImages) { images.concat() } else { String::new() };
            [
                &constants,
                grid,
                include_str!("amd/waves.cl"),
                include_str!("amd/numbers.cl"),
                &images,
            ]
            .concat()
        }
        Arch::GenIsa => genisa::source(),
        _ => return Err(Error::Unsupported(format!("{target} has no model"))),
    };
    Ok(abi::HEADER.to_owned() + &text)
}

pub(crate) fn of(target: &Target) -> Result<SpirModule, Error> {
    let source = Source::new(format!("the model of {target}"), source(target)?);
    Ok(source.to_spir(&["-cl-std=CL3.0".into()])?.module)
}
