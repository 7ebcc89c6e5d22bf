//! Pointers that memory or a value holds, in a form that does not depend on where the memory of a launch lies.
//!
//! A relative pointer is a 64-bit word with a tag in its top 16 bits, the index of an argument in the next 16, and an offset
//! into that argument's buffer in the rest. Nothing says which words are pointers, so each aligned word that has a pointer's
//! value counts as one.

use std::ops::Range;

/// With this in its top bits, a word is no address, and is a signalling NaN as a `double`.
const TAG: u64 = 0x7ff5;

/// The addresses of the buffer of each argument that has one.
pub struct Places(Vec<(Range<u64>, usize)>);

/// The aligned words of some memory.
pub fn words(bytes: &[u8]) -> impl Iterator<Item = u64> {
    bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word))
}

/// The argument and the offset of a word that has the form of a relative pointer.
pub fn parts(word: u64) -> Option<(usize, u64)> {
    (word >> 48 == TAG).then_some((usize::from((word >> 32) as u16), word & 0xffff_ffff))
}

fn rewrite(bytes: &mut [u8], new: impl Fn(u64) -> Option<u64>) -> bool {
    let mut has_changed = false;
    for word in bytes.as_chunks_mut().0 {
        if let Some(new) = new(u64::from_le_bytes(*word)) {
            (*word, has_changed) = (new.to_le_bytes(), true);
        }
    }
    has_changed
}

impl Places {
    /// The places of buffers that do not overlap, each with the index of its argument.
    pub fn new(mut buffers: Vec<(Range<u64>, usize)>) -> Self {
        buffers.sort_by_key(|(addresses, _)| addresses.start);
        Self(buffers)
    }

    /// Makes each address in or at the end of a buffer relative. Returns whether there was one.
    pub fn make_relative(&self, bytes: &mut [u8]) -> bool {
        !self.0.is_empty()
            && rewrite(bytes, |address| {
                let (addresses, argument) =
                    self.0[..self.0.partition_point(|(it, _)| it.start <= address)].last()?;
                (address <= addresses.end)
                    .then(|| TAG << 48 | (*argument as u64) << 32 | (address - addresses.start))
            })
    }

    /// Makes each relative pointer an address.
    pub fn make_absolute(&self, bytes: &mut [u8]) {
        let buffers = std::collections::HashMap::<_, _>::from_iter(
            self.0.iter().map(|(addresses, argument)| (*argument, addresses)),
        );
        rewrite(bytes, |word| {
            let (argument, offset) = parts(word)?;
            let addresses = buffers.get(&argument)?;
            Some(addresses.start + offset).filter(|&address| address <= addresses.end)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pointers_move_with_their_buffers_and_other_words_stay() {
        let bytes = |words: [u64; 6]| words.map(u64::to_le_bytes).concat();
        let stray = TAG << 48 | 3 << 32 | 65;
        let mut memory = bytes([0x1000, 0x1040, 0x1041, 0x2008, 0xfff, stray]);
        assert!(
            Places::new(vec![(0x2000..0x2010, 0), (0x1000..0x1040, 3)]).make_relative(&mut memory)
        );
        Places::new(vec![(0x5000..0x5010, 0), (0x9000..0x9040, 3)]).make_absolute(&mut memory);
        assert_eq!(memory, bytes([0x9000, 0x9040, 0x1041, 0x5008, 0xfff, stray]));
    }
}
