//! Models of GPUs' intrinsics, written from the vendors' documents. They share no code with `lowering`.

use clforge_catalog::abi;
use clforge_compiler::{Error, Source, SpirModule};

/// The model for NVIDIA's GPUs.
pub(crate) fn nvptx() -> Result<SpirModule, Error> {
    let text = [abi::HEADER, include_str!("nvptx.cl"), include_str!("nvptx_images.cl")].concat();
    Ok(Source::new("the model of nvptx64", text).to_spir(&["-cl-std=CL3.0".into()])?.module)
}
