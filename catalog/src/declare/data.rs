//! Functions that convert, rearrange or move data.

use super::{Declarations, SIZE_T, declare};
use crate::Qualifier::{Const, Plain};
use crate::Scalar::{Double, Float, Half, Int};
use crate::Space::{Generic, Global, Local};
use crate::{Numeric, Pointee, Rounding, Scalar, Space, Type, Width};

fn rounding_suffixes() -> impl Iterator<Item = &'static str> {
    std::iter::once("").chain(Rounding::ALL.map(Rounding::suffix))
}

pub(super) fn convert(d: &mut Declarations) {
    for from in Numeric::all(&Scalar::ALL) {
        for to in Scalar::ALL.map(|scalar| from.with(scalar)) {
            for rounding in rounding_suffixes() {
                declare!(d, (format!("convert_{to}{rounding}")): from => to);
                if !to.scalar.is_float() {
                    declare!(d, (format!("convert_{to}_sat{rounding}")): from => to);
                }
            }
        }
    }
}

pub(super) fn shuffle(d: &mut Declarations) {
    const WIDTHS: [Width; 4] = [Width::Two, Width::Four, Width::Eight, Width::Sixteen];
    for scalar in Scalar::ALL {
        for source in WIDTHS.map(|width| scalar.by(width)) {
            for mask in WIDTHS.map(|width| scalar.unsigned().by(width)) {
                declare!(d, "shuffle": source, mask => mask.with(scalar));
                declare!(d, "shuffle2": source, source, mask => mask.with(scalar));
            }
        }
    }
}

pub(super) fn load_store(d: &mut Declarations) {
    for t in Numeric::all(&Scalar::ALL).filter(|t| t.width != Width::One) {
        for space in Space::ALL {
            declare!(d, (format!("vload{}", t.width)): SIZE_T, space.pointer(Const, t.scalar) => t);
        }
        for space in Space::WRITABLE {
            declare!(d, (format!("vstore{}", t.width)): t, SIZE_T, space.pointer(Plain, t.scalar) => Type::Void);
        }
    }
    let unaligned = Width::ALL.map(|width| ("", width));
    let aligned = Width::VECTORS.map(|width| ("a", width));
    for (a, width) in unaligned.into_iter().chain(aligned) {
        for space in Space::ALL {
            declare!(d, (format!("vload{a}_half{width}")): SIZE_T, space.pointer(Const, Half) => Float.by(width));
        }
        for rounding in rounding_suffixes() {
            let name = format!("vstore{a}_half{width}{rounding}");
            for space in Space::WRITABLE {
                declare!(d, name: Float.by(width), SIZE_T, space.pointer(Plain, Half) => Type::Void);
                declare!(d, name: Double.by(width), SIZE_T, space.pointer(Plain, Half) => Type::Void);
            }
        }
    }
}

pub(super) fn async_copy(d: &mut Declarations) {
    for t in Numeric::all(&Scalar::ALL) {
        for (to, from) in [(Local, Global), (Global, Local)] {
            let (to, from) = (to.pointer(Plain, t), from.pointer(Const, t));
            declare!(d, "async_work_group_copy": to, from, SIZE_T, Type::Event => Type::Event);
            declare!(d, "async_work_group_strided_copy": to, from, SIZE_T, SIZE_T, Type::Event => Type::Event);
        }
        declare!(d, "prefetch": Global.pointer(Const, t), SIZE_T => Type::Void);
    }
    for (to, from) in [(Local, Global), (Global, Local)] {
        let (to, from) = (to.pointer(Plain, Pointee::Void), from.pointer(Const, Pointee::Void));
        for (name, sizes) in [("async_work_group_copy_2D2D", 6), ("async_work_group_copy_3D3D", 9)]
        {
            let parameters =
                [&[to, SIZE_T.into(), from][..], &vec![SIZE_T.into(); sizes], &[Type::Event]];
            d.add(name, Type::Event, &parameters.concat());
        }
    }
    // Only OpenCL C 1 declares the private form.
    for space in [Generic, Space::Private] {
        declare!(d, "wait_group_events": Int, space.pointer(Plain, Pointee::Event) => Type::Void);
    }
}
