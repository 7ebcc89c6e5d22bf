//! Finds the words of a table that a load can reach. For example, `table[3 * row + 1]` in a table of floats reaches
//! every third word, starting at the second.

use clforge_ir::Opcode::{LLVMAnd, LLVMCall, LLVMGetElementPtr, LLVMMul, LLVMShl, LLVMZExt};
use clforge_ir::{Kind, Layout, Value};

use super::regions::Region;

/// The words whose index is `first` modulo `step`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Column {
    first: u32,
    pub(super) step: u32,
}

impl Column {
    pub(super) const EVERY_WORD: Self = Self { first: 0, step: 1 };

    /// The column that holds the byte at `pointer + byte`.
    pub(super) fn at<'c>(layout: Layout<'_, 'c>, pointer: Value<'c>, byte: u32) -> Self {
        let rows = congruence(layout, pointer)
            .and_then(|(offset, stride)| Some((offset, u32::try_from(stride).ok()?)));
        match rows {
            Some((offset, stride)) if stride > 0 && stride % 4 == 0 => {
                let within = (offset + i128::from(byte)).rem_euclid(stride.into()) as u32;
                Self { first: within / 4, step: stride / 4 }
            }
            _ => Self::EVERY_WORD,
        }
    }

    /// The column's words in a table.
    pub(super) fn of(self, table: &[u32]) -> impl Iterator<Item = u32> {
        table.iter().copied().skip(self.first as usize).step_by(self.step as usize)
    }
}

/// Returns an offset and a stride in bytes, such that the pointer is that offset plus a multiple of the stride from the
/// start of its region.
fn congruence<'c>(layout: Layout<'_, 'c>, pointer: Value<'c>) -> Option<(i128, u64)> {
    if !pointer.is(&[LLVMGetElementPtr]) {
        return Region::named_by(pointer).map(|_| (0, 0));
    }
    let (mut offset, mut stride) = congruence(layout, pointer.operand(0))?;
    let mut ty = pointer.indexed_type();
    for (depth, &index) in pointer.operands()[1..].iter().enumerate() {
        if depth > 0 && ty.kind() == Kind::LLVMStructTypeKind {
            let (field, start) = layout.part(ty, index.number()? as u32)?;
            (ty, offset) = (field, offset + i128::from(start));
            continue;
        }
        ty = if depth > 0 { ty.member() } else { ty };
        let (size, unused_bits) = (layout.size(ty), 64_u32.checked_sub(index.ty().bits()?)?);
        match index.number() {
            Some(number) => {
                let signed = (number << unused_bits) as i64 >> unused_bits;
                offset += i128::from(signed) * i128::from(size);
            }
            None => stride = gcd(stride, size.checked_mul(factor(index))?),
        }
    }
    Some((offset, stride))
}

/// A number that divides an integer, whether that is read as signed or as unsigned.
fn factor(x: Value) -> u64 {
    let constant = || x.operand(1).number();
    match x.opcode() {
        Some(LLVMZExt) => Some(factor(x.operand(0))),
        Some(LLVMShl) => constant().filter(|&bits| bits < 32).map(|bits| 1 << bits),
        // A product that wraps around is no longer a multiple of its factors.
        Some(LLVMMul) => constant().filter(|&constant| {
            let product = upper_bound(x.operand(0)).checked_mul(constant);
            product.is_some_and(|product| product <= largest_of_type(x) / 2)
        }),
        _ => None,
    }
    .unwrap_or(1)
}

/// A number that an unsigned integer does not exceed.
fn upper_bound(x: Value) -> u64 {
    let is_minimum = || x.callee().is_some_and(|callee| callee.starts_with("llvm.umin."));
    match x.opcode() {
        Some(LLVMZExt) => Some(upper_bound(x.operand(0))),
        Some(LLVMAnd) => x.operand(1).number(),
        Some(LLVMCall) if is_minimum() => x.operand(1).number(),
        _ => None,
    }
    .unwrap_or_else(|| largest_of_type(x))
}

fn largest_of_type(x: Value) -> u64 {
    u64::MAX >> 64_u32.saturating_sub(x.ty().bits().unwrap_or(64))
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
