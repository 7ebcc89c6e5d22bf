//! How the lanes of a load or a store lie in memory.

use clforge_ir::Opcode::LLVMStore;
use clforge_ir::{Layout, Type, Value};

use super::kind::is_aggregate;
use super::shape::Shapes;

/// The kind of metadata on an access to private memory at which every lane has an element of its own, running or not.
pub(super) const PRIVATE: &str = "clforge.private";
/// The greatest stride, in elements, at which loading all that lies between the lanes beats loading each by itself.
const MAX_STRIDE_WITH_GAPS: i64 = 4;

/// A pattern holds if the address is really linear, which may take a test at run time.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pattern {
    /// All lanes have one address.
    Same,
    /// Each lane is one element after the lane before.
    Consecutive,
    /// Each lane is one element before the lane before.
    Reversed,
    /// Each lane is this many elements after the lane before, and they do not overlap. Only a load may leave gaps.
    Interleaved(u32),
    Scattered,
}

/// The size of an element, if the type is a scalar or a short vector whose elements lie in memory as an array's do.
pub(super) fn element_size<'c>(ty: Type<'c>, layout: Layout<'_, 'c>) -> Option<u32> {
    let bits = (!is_aggregate(ty)).then(|| layout.bits(ty.element()))?;
    [8, 16, 32, 64].contains(&bits).then_some(bits / 8)
}

pub(super) fn of<'c>(access: Value<'c>, shapes: &Shapes<'_, 'c>) -> Pattern {
    let (pointer, ty) = access.accessed();
    let (Some(stride), Some(size)) =
        (shapes.get(pointer).stride(), element_size(ty, shapes.layout))
    else {
        return Pattern::Scattered;
    };
    let (size, count) = (i64::from(size), i64::from(ty.lanes().unwrap_or(1)));
    let may_skip = !access.is(&[LLVMStore]) && !access.is_volatile();
    match stride / size {
        _ if stride % size != 0 => Pattern::Scattered,
        0 => Pattern::Same,
        1 => Pattern::Consecutive,
        -1 => Pattern::Reversed,
        step if step == count || may_skip && (count..=MAX_STRIDE_WITH_GAPS).contains(&step) => {
            Pattern::Interleaved(step as u32)
        }
        _ => Pattern::Scattered,
    }
}
