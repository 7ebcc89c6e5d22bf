//! The builtins of AMD's and Intel's extensions.

use super::groups::collectives;
use super::{Declarations, declare};
use crate::Qualifier::{Const, Plain};
use crate::Scalar::{Char, Double, Float, Half, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::Space::Global;
use crate::Type::{Image, Void};
use crate::image::Access::{ReadOnly, ReadWrite, WriteOnly};
use crate::image::Shape;
use crate::{Numeric, Width};

/// `cl_amd_media_ops` and `cl_amd_media_ops2`.
pub(super) fn media(d: &mut Declarations) {
    const OF_WORDS: &str =
        "amd_bitalign amd_bytealign amd_lerp amd_msad amd_sad amd_sadd amd_sadhi amd_sadw";
    declare!(d, "amd_pack": Float.by(Width::Four) => UInt);
    declare!(d, "amd_sad4": UInt.by(Width::Four), UInt.by(Width::Four), UInt => UInt);
    for word in Numeric::all(&[UInt]) {
        let long = word.with(ULong);
        declare!(d, OF_WORDS: word, word, word => word);
        declare!(d, "amd_unpack0 amd_unpack1 amd_unpack2 amd_unpack3": word => word.with(Float));
        declare!(d, "amd_qsad amd_mqsad": long, word, long => long);
        declare!(d, "amd_bfm": word, word => word);
        for t in [word, word.with(Int)] {
            declare!(d, "amd_bfe": t, word, word => t);
        }
        for t in [word, word.with(Int), word.with(Float)] {
            declare!(d, "amd_min3 amd_median3 amd_max3": t, t, t => t);
        }
    }
}

/// `cl_intel_subgroups`, and its extensions for char, short and long.
pub(super) fn sub_group(d: &mut Declarations) {
    let narrow = [Char, UChar, Short, UShort];
    let scalars = [Long, ULong, Half, Double].map(Numeric::from);
    for t in Numeric::all(&narrow).chain(Numeric::all(&[Int, UInt, Float])).chain(scalars) {
        declare!(d, "intel_sub_group_shuffle intel_sub_group_shuffle_xor": t, UInt => t);
        declare!(d, "intel_sub_group_shuffle_down intel_sub_group_shuffle_up": t, t, UInt => t);
    }
    for t in Numeric::all(&narrow).filter(|t| t.width != Width::Sixteen) {
        declare!(d, "intel_sub_group_broadcast": t, UInt => t);
    }
    for t in narrow {
        declare!(d, (collectives("intel_sub_group", "add min max")): t => t);
    }
    for (suffix, scalar) in
        [("", UInt), ("_ui", UInt), ("_uc", UChar), ("_us", UShort), ("_ul", ULong)]
    {
        for t in Numeric::all(&[scalar]).filter(|t| t.width != Width::Three) {
            block_accesses(d, suffix, t);
        }
    }
}

fn block_accesses(d: &mut Declarations, suffix: &str, t: Numeric) {
    let [read, write] =
        ["read", "write"].map(|verb| format!("intel_sub_group_block_{verb}{suffix}{}", t.width));
    let (coord, is_short) = (Int.by(Width::Two), t.width < Width::Sixteen);
    if is_short || t.scalar.size() < 4 {
        declare!(d, read: Global.pointer(Const, t.scalar) => t);
        declare!(d, write: Global.pointer(Plain, t.scalar), t => Void);
    }
    if is_short || t.scalar != UInt {
        for (readable, writable) in [(ReadOnly, WriteOnly), (ReadWrite, ReadWrite)] {
            declare!(d, read: Image(Shape::D2, readable), coord => t);
            declare!(d, write: Image(Shape::D2, writable), coord, t => Void);
        }
    }
}
