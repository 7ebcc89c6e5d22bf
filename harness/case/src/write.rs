//! Writes images and samplers as case files have them.

use clforge_catalog::Width;
use clforge_catalog::image::{Addressing, ChannelOrder, ChannelType, Filter, Layout, Sampler};
use clforge_trace::faults::name_of;

/// The text of an image argument whose pixels are `data`. `None` if no type holds one of its pixels.
pub fn image_text(layout: &Layout, data: &str) -> Option<String> {
    let Layout { shape, format, width, height, depth, layers, .. } = *layout;
    let storage = format.channel_type.storage();
    let mut sizes = format!("image_width {width} image_height {height}");
    sizes.extend(
        [("image_depth", depth), ("image_array_size", layers)]
            .iter()
            .filter(|(_, count)| *count > 1)
            .map(|(key, count)| format!(" {key} {count}")),
    );
    Some(format!(
        "image {} {data} \\\n  image_type {} {sizes} image_channel_order {} image_channel_data_type {}",
        storage.by(Width::of(format.size() / storage.size())?),
        &shape.name()["image".len()..],
        name_of(format.order, &ChannelOrder::NAMED),
        name_of(format.channel_type, &ChannelType::NAMED),
    ))
}

/// The text of a sampler argument.
pub fn sampler_text(sampler: Sampler) -> String {
    let (addressing, filter) =
        (name_of(sampler.addressing, &Addressing::NAMED), name_of(sampler.filter, &Filter::NAMED));
    format!(
        "sampler normalized_coords {} addressing_mode {addressing} filter_mode {filter}",
        u8::from(sampler.normalized)
    )
}
