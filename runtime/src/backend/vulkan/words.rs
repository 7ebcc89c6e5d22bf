//! Reads a SPIR-V module as words, so that a copy without some instructions keeps every other word.

use rspirv::spirv::Op;

/// The words of a module that come before its first instruction.
pub(super) const HEADER_WORDS: usize = 5;

/// Splits a module's body into instructions. The first word of each has its length in the upper half.
pub(super) fn instructions(mut words: &[u32]) -> impl Iterator<Item = &[u32]> {
    std::iter::from_fn(move || words.split_off(..(*words.first()? >> 16).max(1) as usize))
}

/// Whether the first word of an instruction has this opcode.
pub(super) fn is(first: u32, opcode: Op) -> bool {
    first & 0xffff == opcode as u32
}
