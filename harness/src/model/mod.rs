//! Models of GPUs' intrinsics, written from the vendors' documents. They share no code with `lowering`.

mod genisa;

use clforge_catalog::{Arch, Target, abi};
use clforge_compiler::{Error, Source, SpirModule};

pub(crate) fn of(target: &Target) -> Result<SpirModule, Error> {
    let text = match target.arch {
        Arch::Nvptx => [include_str!("nvptx.cl"), include_str!("nvptx_images.cl")].concat(),
        Arch::GenIsa => genisa::source(),
        _ => return Err(Error::Unsupported(format!("{target} has no model"))),
    };
    let source = Source::new(format!("the model of {target}"), abi::HEADER.to_owned() + &text);
    Ok(source.to_spir(&["-cl-std=CL3.0".into()])?.module)
}
