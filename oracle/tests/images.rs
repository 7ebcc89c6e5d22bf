//! Checks the image oracle against answers that can be worked out on paper.

use clforge_catalog::image::Addressing::{self, Clamp, ClampToEdge, MirroredRepeat, Repeat};
use clforge_catalog::image::Filter::{Linear, Nearest};
use clforge_catalog::image::{ChannelOrder, ChannelType, Layout, PixelFormat, Sampler, Shape};
use clforge_oracle::image::{Image, cube_face, decode, encode, nearest_layer};

const RED: PixelFormat = PixelFormat { order: ChannelOrder::R, channel_type: ChannelType::Float };

fn floats(values: &[f32]) -> Vec<u8> {
    values.iter().flat_map(|value| value.to_le_bytes()).collect()
}

fn named(name: &str) -> PixelFormat {
    PixelFormat::all().find(|format| format.to_string() == name).unwrap()
}

#[test]
fn the_sampler_follows_the_specifications_equations() {
    let layout = &Layout { width: 4, ..Layout::new(Shape::D2, RED) };
    let bytes = &floats(&[10.0, 20.0, 30.0, 40.0]);
    for (normalized, addressing, filter, s, red) in [
        (false, Addressing::None, Nearest, 2.99, Some(30.0)),
        (false, Addressing::None, Nearest, 4.0, None),
        (false, ClampToEdge, Nearest, -7.0, Some(10.0)),
        (false, Clamp, Nearest, 4.0, Some(0.0)),
        (false, Clamp, Linear, 0.0, Some(5.0)),
        (false, ClampToEdge, Linear, 1.75, Some(22.5)),
        (true, Repeat, Nearest, -0.1, Some(40.0)),
        (true, Repeat, Linear, 1.0, Some(25.0)),
        (true, MirroredRepeat, Nearest, 1.3, Some(30.0)),
        (true, MirroredRepeat, Linear, 1.0, Some(40.0)),
        (true, Repeat, Nearest, f32::NAN, None),
    ] {
        let sampler = Sampler::new(normalized, addressing, filter);
        let color = Image { layout, bytes }.sample(sampler, [s, 0.5, 0.0], 0, None);
        assert_eq!(color.map(|color| color.values[0]), red, "{sampler} at {s}");
    }
    assert_eq!([-3.0, 0.5, 1.5, 1e30].map(|w| nearest_layer(w, 4).unwrap()), [0, 0, 2, 3]);
}

#[test]
fn a_volume_is_filtered_within_and_between_levels() {
    let layout =
        &Layout { width: 2, height: 2, depth: 2, levels: 2, ..Layout::new(Shape::D3, RED) };
    let image = Image { layout, bytes: &floats(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 100.0]) };
    let sampler = Sampler { mip_filter: Linear, ..Sampler::new(true, ClampToEdge, Linear) };
    let red = |sampler, lod| image.sample(sampler, [0.375, 0.5, 0.75], 0, lod).unwrap().values[0];
    assert_eq!(red(sampler, None), 0.25 + 0.5 * 2.0 + 4.0);
    assert_eq!(red(sampler, Some(0.25)), 0.75 * 5.25 + 25.0);
    assert_eq!(red(sampler, Some(9.0)), 100.0);
    assert_eq!(red(Sampler { lod_range: [0, 0], ..sampler }, Some(9.0)), 5.25);
    assert_eq!(image.lod(sampler, [[0.0, 2.0, 0.0], [0.5, 0.5, 0.5]]), Some(2.0));
}

#[test]
fn a_direction_picks_a_face() {
    assert_eq!(cube_face([2.0, 1.0, -1.0]), Some((0, [0.75, 0.25])));
    assert_eq!(cube_face([1.0, -4.0, 2.0]), Some((3, [0.625, 0.25])));
    assert_eq!(cube_face([1.0, 1.0, -1.0]), Some((5, [0.0, 0.0])));
    assert_eq!(cube_face([0.0; 3]), None);
}

#[test]
fn pixels_have_the_specifications_bits() {
    for (format, pixel, color) in [
        ("BGRA UNORM_INT8", &[0, 51, 255, 102][..], [1.0, 0.2, 0.0, 0.4]),
        ("RA SNORM_INT16", &[0x01, 0x80, 0xff, 0x7f], [-1.0, 0.0, 0.0, 1.0]),
        ("RGB UNORM_SHORT_565", &[0xa0, 0xfa], [1.0, 1.0 / 3.0, 0.0, 1.0]),
        ("RGBx UNORM_SHORT_555", &[0x1f, 0x7c], [1.0, 0.0, 1.0, 1.0]),
        ("RGB UNORM_INT_101010", &[0, 0xfc, 0x0f, 0], [0.0, 1.0, 0.0, 1.0]),
        ("RGBA UNORM_INT_101010_2", &[1, 0, 0xc0, 0xff], [1.0, 0.0, 0.0, 1.0 / 3.0]),
        ("LUMINANCE HALF_FLOAT", &[0, 0xc0], [-2.0, -2.0, -2.0, 1.0]),
        ("sRGBA UNORM_INT8", &[255, 10, 0, 51], [1.0, 10.0 / 255.0 / 12.92, 0.0, 0.2]),
    ] {
        assert_eq!(decode(named(format), pixel), color, "{format}");
        let mut written = vec![0xff; pixel.len()];
        encode(named(format), color.map(|value| (value as f32).to_bits().into()), &mut written);
        assert_eq!(written, pixel, "{format}");
    }
    let color = [0.5, 2.0, -1.0, f32::NAN].map(|value| value.to_bits().into());
    for (format, stored) in
        [("RGBA UNORM_INT8", [128, 255, 0, 0]), ("sRGBA UNORM_INT8", [188, 255, 0, 0])]
    {
        let mut written = [1; 4];
        encode(named(format), color, &mut written);
        assert_eq!(written, stored, "{format}");
    }
}
