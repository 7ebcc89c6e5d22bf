//! Converts a fill colour to a pixel. A kernel does this, so that a fill rounds exactly as `write_image` does.

use std::sync::OnceLock;

use clforge_catalog::Target;
use clforge_catalog::image::{ChannelOrder, Layout, PixelFormat, Shape};
use clforge_runtime::{Argument, Launch, NdRange};

use crate::cl::*;
use crate::error::{Error, Result};
use crate::program::executable::Executable;

pub(super) fn to_pixel(
    target: &'static Target,
    mut format: PixelFormat,
    mut color: Vec<u8>,
) -> Result<Vec<u8>> {
    static WRITERS: OnceLock<Executable> = OnceLock::new();
    let writers = match WRITERS.get() {
        Some(writers) => writers,
        None => {
            let built = Executable::of_own_source(target, include_str!("color.cl"))?;
            WRITERS.get_or_init(|| built)
        }
    };
    if format.order.is_depth() {
        format.order = ChannelOrder::R;
        color.resize(16, 0);
    }
    let layout = Layout::new(Shape::D1, format);
    let pixel = Argument::Image { layout, pixels: vec![0; format.size()], read_back: true };
    let launch = Launch::new(
        format!("of_{}", format.channel_type.color().name()),
        NdRange::linear(1),
        vec![pixel, Argument::Value(color)],
    );
    let mut outputs = writers.program.run(&launch).map_err(Error::with(CL_OUT_OF_RESOURCES))?;
    Ok(outputs.swap_remove(0))
}
