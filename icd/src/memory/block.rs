//! Three-dimensional regions of bytes, on which every read, write, copy and fill works.

use crate::cl::*;
use crate::command::Command;
use crate::error::{OrFail, Result, ensure};
use crate::ffi::{Bytes, Host};

/// The position and the size of a region within some memory. The three axes count bytes, rows and slices.
#[derive(Clone, Copy)]
pub(super) struct Place {
    pub(super) origin: [usize; 3],
    pub(super) size: [usize; 3],
    /// The row pitch and the slice pitch, in bytes.
    pub(super) pitches: [usize; 2],
}

impl Place {
    /// Describes a non-empty region. A pitch of 0 means that there is no padding.
    pub(super) fn new(origin: [usize; 3], size: [usize; 3], pitches: [usize; 2]) -> Result<Self> {
        ensure(!size.contains(&0), CL_INVALID_VALUE, "the region is empty")?;
        let pitch = |given: usize, least: usize| {
            ensure(given == 0 || given >= least, CL_INVALID_VALUE, "a pitch is too small")?;
            Ok(given.max(least))
        };
        let row = pitch(pitches[0], size[0])?;
        Ok(Self { origin, size, pitches: [row, pitch(pitches[1], row.saturating_mul(size[1]))?] })
    }

    /// Describes a contiguous range of bytes, which unlike other regions may be empty.
    pub(super) fn linear(offset: usize, size: usize) -> Self {
        Self { origin: [offset, 0, 0], size: [size, 1, 1], pitches: [size; 2] }
    }

    fn offset(&self, [x, y, z]: [usize; 3]) -> Option<usize> {
        x.checked_add(y.checked_mul(self.pitches[0])?)?.checked_add(z.checked_mul(self.pitches[1])?)
    }

    /// The offset of the region's first byte, and the length from there to the end of its last row.
    fn span(&self) -> Result<(usize, usize)> {
        let [bytes, rows, slices] = self.size;
        let span = self.offset(self.origin).zip(self.offset([bytes, rows - 1, slices - 1]));
        span.or_fail(CL_INVALID_VALUE, "the region is out of bounds")
    }

    pub(super) fn within(self, bytes: &Bytes) -> Result<Block> {
        let (start, length) = self.span()?;
        Ok(Block { bytes: bytes.part(start, length)?, place: self })
    }

    pub(super) fn at(self, host: Host) -> Result<Block> {
        let (start, length) = self.span()?;
        self.within(&host.bytes(start.saturating_add(length))?)
    }
}

pub(super) struct Block {
    /// The memory from the region's first byte to its last.
    bytes: Bytes,
    pub(super) place: Place,
}

impl Block {
    pub(super) fn start(&self) -> Host {
        Host(self.bytes.address())
    }

    /// The offset of each row from the region's start, in increasing order.
    fn rows(&self) -> impl Iterator<Item = usize> + use<> {
        let Place { size: [_, rows, slices], pitches: [row, slice], .. } = self.place;
        (0..slices).flat_map(move |z| (0..rows).map(move |y| z * slice + y * row))
    }

    /// Copies `source`, which must have the same size, into this region.
    pub(super) fn copy_from(&self, source: &Self) {
        for (to, from) in self.rows().zip(source.rows()) {
            self.bytes.copy(to, &source.bytes, from, self.place.size[0]);
        }
    }

    /// Fills the region with a pattern, whose length must divide that of a row.
    pub(super) fn fill(&self, pattern: &[u8]) {
        let (length, run) = (self.place.size[0], pattern.repeat(4096 / pattern.len()));
        for row in self.rows() {
            for start in (0..length).step_by(run.len()) {
                self.bytes.write(row + start, &run[..run.len().min(length - start)]);
            }
        }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let length = self.place.size[0];
        let mut theirs = other.rows().map(|row| other.bytes.address() + row).peekable();
        self.rows().map(|row| self.bytes.address() + row).any(|own| {
            while theirs.next_if(|their| their + length <= own).is_some() {}
            theirs.peek().is_some_and(|&their| their < own + length)
        })
    }

    /// A command that copies with no check for overlap, as host memory may be the memory object's own storage.
    pub(super) fn transfer(kind: u32, source: Self, target: Self) -> Command {
        Command::new(kind, move || {
            target.copy_from(&source);
            Ok(())
        })
    }

    /// A command that copies between memory objects. Fails if the two regions overlap.
    pub(super) fn copy(kind: u32, source: Self, target: Self) -> Result<Command> {
        ensure(!source.overlaps(&target), CL_MEM_COPY_OVERLAP, "the two regions overlap")?;
        Ok(Self::transfer(kind, source, target))
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn boxes_overlap_just_if_they_share_a_byte() {
        let bytes = Bytes::new(256).unwrap();
        let block = |start, pitches| {
            Place::new([start, 0, 0], [3, 2, 2], pitches).unwrap().within(&bytes).unwrap()
        };
        let each_byte = |block: &Block| {
            let rows = block.rows().map(|row| block.start().0 + row);
            BTreeSet::from_iter(rows.flat_map(|row| row..row + 3))
        };
        let fixed = block(40, [7, 21]);
        for (start, pitches) in (0..90).flat_map(|start| [(start, [7, 21]), (start, [3, 20])]) {
            let moved = block(start, pitches);
            let shares = !each_byte(&fixed).is_disjoint(&each_byte(&moved));
            assert_eq!([fixed.overlaps(&moved), moved.overlaps(&fixed)], [shares; 2], "{start}");
        }
    }
}
