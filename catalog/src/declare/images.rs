//! Image reads, writes and queries.

use super::{Declarations, SIZE_T, declare};
use crate::Scalar::{Float, Half, Int, UInt};
use crate::Type::{Sampler, Void};
use crate::image::{Access, Shape};
use crate::{Type, Width};

/// The vector that holds this many coordinates.
fn holding(coordinates: usize) -> Width {
    [Width::One, Width::Two, Width::Four][coordinates - 1]
}

pub(super) fn images(d: &mut Declarations) {
    for shape in Shape::ALL {
        for access in Access::ALL {
            pixels(d, shape, access);
            queries(d, shape, Type::Image(shape, access));
        }
    }
}

fn pixels(d: &mut Declarations, shape: Shape, access: Access) {
    let image = Type::Image(shape, access);
    let width = holding(shape.dimensions() + usize::from(shape.is_array()));
    let (index, position) = (Int.by(width), Float.by(width));
    let gradient = Float.by(holding(shape.dimensions()));
    for (suffix, scalar) in [("f", Float), ("i", Int), ("ui", UInt), ("h", Half)] {
        if (shape.is_depth() && scalar != Float) || (shape.is_multisample() && scalar == Half) {
            continue;
        }
        let color = scalar.by(if shape.is_depth() { Width::One } else { Width::Four });
        let by_level = shape.has_levels() && scalar != Half;
        let (read, write) = (format!("read_image{suffix}"), format!("write_image{suffix}"));
        if access != Access::WriteOnly {
            if shape.is_multisample() {
                declare!(d, read: image, index, Int => color);
            } else {
                declare!(d, read: image, index => color);
            }
            if access == Access::ReadOnly && shape.has_levels() {
                declare!(d, read: image, Sampler, index => color);
                declare!(d, read: image, Sampler, position => color);
            }
            if by_level {
                declare!(d, read: image, Sampler, position, Float => color);
                declare!(d, read: image, Sampler, position, gradient, gradient => color);
            }
        }
        if access != Access::ReadOnly && !shape.is_multisample() {
            declare!(d, write: image, index, color => Void);
            if by_level {
                declare!(d, write: image, index, Int, color => Void);
            }
        }
    }
}

fn queries(d: &mut Declarations, shape: Shape, image: Type) {
    declare!(d, "get_image_width get_image_channel_order get_image_channel_data_type": image => Int);
    if shape.dimensions() >= 2 {
        declare!(d, "get_image_height": image => Int);
        declare!(d, "get_image_dim": image => Int.by(holding(shape.dimensions())));
    }
    if shape.dimensions() == 3 {
        declare!(d, "get_image_depth": image => Int);
    }
    if shape.is_array() {
        declare!(d, "get_image_array_size": image => SIZE_T);
    }
    if shape.is_multisample() {
        declare!(d, "get_image_num_samples": image => Int);
    }
    if shape.has_levels() {
        declare!(d, "get_image_num_mip_levels": image => Int);
    }
}

/// What `include/clforge_images.h` declares.
pub(super) fn extensions(d: &mut Declarations) {
    let (float4, flat) = (Float.by(Width::Four), Type::Image(Shape::D2, Access::ReadOnly));
    for channel in ["r", "g", "b", "a"] {
        let gather = format!("clforge_gather4{channel}");
        declare!(d, gather: flat, Sampler, Float.by(Width::Two) => float4);
    }
    for access in Access::ALL {
        let image = Type::Image(Shape::D2Array, access);
        declare!(d, "clforge_get_cube_array_size": image => SIZE_T);
        for (kind, index) in [("cube", Int.by(Width::Two)), ("cube_array", Int.by(Width::Four))] {
            for (suffix, color) in [("f", float4), ("h", Half.by(Width::Four))] {
                let [read, write] =
                    ["read", "write"].map(|verb| format!("clforge_{verb}_{kind}{suffix}"));
                if access == Access::ReadOnly {
                    declare!(d, read: image, Sampler, float4 => color);
                    declare!(d, read: image, Sampler, float4, Float => color);
                }
                if access != Access::WriteOnly {
                    declare!(d, read: image, index, Int => color);
                    declare!(d, read: image, index, Int, Int => color);
                }
                if access != Access::ReadOnly {
                    declare!(d, write: image, index, Int, color => Void);
                    declare!(d, write: image, index, Int, Int, color => Void);
                }
            }
        }
    }
}
