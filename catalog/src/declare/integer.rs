//! Integer and relational functions.

use super::{Declarations, declare};
use crate::Scalar::{Char, Int, Long, Short, UChar, UInt, ULong, UShort};
use crate::{Numeric, Scalar, Width};

pub(super) fn integer(d: &mut Declarations) {
    for t in Numeric::all(&Scalar::INTEGERS) {
        let unsigned = t.with(t.scalar.unsigned());
        declare!(d, "bit_reverse clz ctz popcount": t => t);
        declare!(d, "abs": t => unsigned);
        declare!(d, "add_sat hadd max min mul_hi rhadd rotate sub_sat": t, t => t);
        declare!(d, "abs_diff": t, t => unsigned);
        declare!(d, "clamp mad_hi mad_sat": t, t, t => t);
        declare!(d, "bitfield_insert": t, t, UInt, UInt => t);
        declare!(d, "bitfield_extract_signed": t, UInt, UInt => t.with(t.scalar.signed()));
        declare!(d, "bitfield_extract_unsigned": t, UInt, UInt => unsigned);
        if t.width != Width::One {
            declare!(d, "max min": t, t.scalar => t);
            declare!(d, "clamp": t, t.scalar, t.scalar => t);
        }
    }
    for t in Numeric::all(&[Int, UInt]) {
        declare!(d, "mul24": t, t => t);
        declare!(d, "mad24": t, t, t => t);
    }
    for (high, wide) in
        [(Char, Short), (UChar, UShort), (Short, Int), (UShort, UInt), (Int, Long), (UInt, ULong)]
    {
        for width in Width::ALL {
            declare!(d, "upsample": high.by(width), high.unsigned().by(width) => wide.by(width));
        }
    }
    for (signs, a, b, sum) in [
        ("uu", UChar, UChar, UInt),
        ("ss", Char, Char, Int),
        ("us", UChar, Char, Int),
        ("su", Char, UChar, Int),
    ] {
        let (a, b) = (a.by(Width::Four), b.by(Width::Four));
        declare!(d, "dot": a, b => sum);
        declare!(d, "dot_acc_sat": a, b, sum => sum);
        declare!(d, (format!("dot_4x8packed_{signs}_{sum}")): UInt, UInt => sum);
        declare!(d, (format!("dot_acc_sat_4x8packed_{signs}_{sum}")): UInt, UInt, sum => sum);
    }
}

pub(super) fn relational(d: &mut Declarations) {
    const COMPARISONS: &str = "isequal isgreater isgreaterequal isless islessequal islessgreater isnotequal isordered isunordered";
    for t in Numeric::all(&Scalar::FLOATS) {
        let truth = t.with(if t.width == Width::One { Int } else { t.scalar.signed() });
        declare!(d, "isfinite isinf isnan isnormal signbit": t => truth);
        declare!(d, COMPARISONS: t, t => truth);
    }
    for t in Numeric::all(&[Char, Short, Int, Long]) {
        declare!(d, "all any": t => Int);
    }
    for t in Numeric::all(&Scalar::ALL) {
        declare!(d, "bitselect": t, t, t => t);
        declare!(d, "select": t, t, t.with(t.scalar.signed()) => t);
        declare!(d, "select": t, t, t.with(t.scalar.unsigned()) => t);
    }
}
