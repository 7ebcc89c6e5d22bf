//! Lays out the memory of a launch in one span of address space, in the same way for every device.
//!
//! Each buffer and each thread's local memory is a segment of whole pages, with a wide inaccessible
//! gap on both sides. The contents lie at the segment's end, and known bytes fill the rest.

use std::ops::Range;
use std::sync::OnceLock;

use clforge_catalog::relative_pointer::Places;
use clforge_catalog::{Kernel, abi};

use super::argument::Argument;
use super::block::{self, Addresses, Handles, LocalMemory, Slot};
use super::request::{Launch, Outputs};
use crate::error::Error;

/// The size of the inaccessible gap between segments on a CPU. A GPU can access its whole span, so there a gap would
/// only hide stray writes.
pub(crate) const GAP: usize = 1 << 20;

/// The pages that hold one piece of memory, as offsets from the start of the span.
#[derive(Clone)]
pub(crate) struct Segment {
    pub(crate) pages: Range<usize>,
    contents: Range<usize>,
}

pub(crate) struct Plan<'a> {
    launch: &'a Launch,
    pub(crate) range: abi::Range,
    gap: usize,
    pub(crate) groups: u64,
    /// The size of the span in bytes.
    pub(crate) size: usize,
    /// Every segment, in order: the argument block, each thread's local memory, and the buffers.
    pub(crate) segments: Vec<Segment>,
    /// For each argument: the index of its segment, or its offset in local memory.
    places: Vec<usize>,
    /// Where the buffers have been filled, if the launch holds pointers to them.
    pointees: OnceLock<Places>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        kernel: &Kernel,
        launch: &'a Launch,
        threads: usize,
        gap: usize,
    ) -> Result<Self, Error> {
        let (range, groups) = launch.range.resolve(kernel)?;
        let mut local = LocalMemory::of(kernel);
        let mut buffers = Vec::new();
        let place = |argument: &Argument| match *argument {
            Argument::Local(size) => local.add(size),
            _ => argument.extent().map_or(0, |extent| {
                buffers.push(extent);
                threads + buffers.len()
            }),
        };
        let places = launch.arguments.iter().map(place).collect();
        let local_size = local.size()?;

        let range = abi::Range { local_memory_size: local_size as u64, ..range };
        let mut plan = Self {
            launch,
            range,
            gap,
            groups,
            size: gap,
            segments: Vec::new(),
            places,
            pointees: OnceLock::new(),
        };
        plan.add_segment(block::size(&plan.slots(|_| 0)), 8);
        (0..threads).for_each(|_| plan.add_segment(local_size, abi::MAX_ALIGNMENT));
        buffers.into_iter().for_each(|(size, alignment)| plan.add_segment(size, alignment));
        Ok(plan)
    }

    fn add_segment(&mut self, size: usize, alignment: usize) {
        let end = self.size + size.max(1).next_multiple_of(rustix::param::page_size());
        let start = end - size.next_multiple_of(alignment);
        self.segments.push(Segment { pages: self.size..end, contents: start..start + size });
        self.size = end + self.gap;
    }

    fn address(&self, base: u64, segment: usize) -> u64 {
        base + self.segments[segment].contents.start as u64
    }

    pub(crate) fn addresses(&self, base: u64) -> Addresses {
        Addresses::of(self.address(base, 0))
    }

    pub(crate) fn local_memory(&self, base: u64, thread: usize) -> u64 {
        self.address(base, 1 + thread)
    }

    /// The segment of a buffer or an image.
    pub(crate) fn segment_of(&self, argument: usize) -> &Segment {
        &self.segments[self.places[argument]]
    }

    /// Where an argument's memory starts in its segment's pages, or in local memory.
    pub(crate) fn offset_of(&self, argument: usize) -> usize {
        let (place, extent) = (self.places[argument], self.launch.arguments[argument].extent());
        extent.map_or(place, |_| self.contents(place).start)
    }

    /// Splits a span that has no gaps into the pages of each segment.
    pub(crate) fn pages<'m>(&self, mut span: &'m mut [u8]) -> Vec<&'m mut [u8]> {
        self.segments
            .iter()
            .filter_map(|segment| span.split_off_mut(..segment.pages.len()))
            .collect()
    }

    /// How each argument is stored. `address` gives the address of a segment's contents.
    fn slots(&self, address: impl Fn(usize) -> u64) -> Vec<Slot<'a>> {
        let slot = |(argument, &place): (&'a Argument, &usize)| {
            let place = match *argument {
                Argument::Within { argument, offset, .. } => {
                    address(self.places[argument]) + offset as u64
                }
                _ => argument.extent().map_or(place as u64, |_| address(place)),
            };
            Slot::of(argument, place)
        };
        self.launch.arguments.iter().zip(&self.places).map(slot).collect()
    }

    fn block(&self, base: u64, handles: Handles) -> Vec<u8> {
        let address = |segment| self.address(base, segment);
        let printed =
            self.buffers().find(|(.., argument)| matches!(argument, Argument::PrintBuffer(_)));
        let print_buffer = printed.map_or(0, |(_, segment, _)| address(segment));
        let range = abi::Range { print_buffer, ..self.range };
        block::bytes(address(0), &range, &self.slots(address), handles)
    }

    /// The index, the segment and the value of each buffer or image argument.
    fn buffers(&self) -> impl Iterator<Item = (usize, usize, &Argument)> {
        let arguments = self.launch.arguments.iter().zip(&self.places).enumerate();
        arguments.filter_map(|(index, (argument, &segment))| {
            argument.extent().map(|_| (index, segment, argument))
        })
    }

    /// The index and the segment of each buffer that may hold a pointer or be pointed to.
    fn pointer_holders(&self) -> impl Iterator<Item = (usize, usize)> {
        self.buffers().filter_map(|(index, segment, argument)| {
            matches!(argument, Argument::Buffer { .. }).then_some((index, segment))
        })
    }

    fn pointees_at(&self, base: u64) -> Places {
        let place = |(index, segment)| {
            let start = self.address(base, segment);
            (start..start + self.contents(segment).len() as u64, index)
        };
        Places::new(self.pointer_holders().map(place).collect())
    }

    /// Where a segment's contents lie within its pages.
    fn contents(&self, segment: usize) -> Range<usize> {
        let Segment { pages, contents } = &self.segments[segment];
        contents.start - pages.start..contents.end - pages.start
    }

    /// The guards, which are padding that no kernel may change. Each is given as the index of the argument beside it,
    /// its segment, and its byte range in that segment's pages.
    fn guards(&self) -> impl Iterator<Item = (usize, usize, Range<usize>)> {
        let of_buffers = self.buffers().flat_map(|(index, segment, _)| {
            let (contents, end) = (self.contents(segment), self.segments[segment].pages.len());
            [0..contents.start, contents.end..end].map(|guard| (index, segment, guard))
        });
        let arguments = self.launch.arguments.iter().zip(&self.places).enumerate();
        let of_locals = arguments.filter_map(|(index, (argument, &offset))| match *argument {
            Argument::Local(size) => Some((index, offset + size)),
            _ => None,
        });
        let threads = self.segments.len() - 1 - self.buffers().count();
        of_buffers.chain(of_locals.flat_map(move |(index, end)| {
            (1..=threads).map(move |segment| {
                let start = self.contents(segment).start;
                (index, segment, start + end..start + end.next_multiple_of(abi::MAX_ALIGNMENT))
            })
        }))
    }

    /// The expected contents of a guard. They vary with the position, so a stray copy from another guard is detected.
    fn guard_bytes(segment: usize, guard: Range<usize>) -> impl Iterator<Item = u8> {
        guard.map(move |at| (((segment << 16 ^ at) as u32).wrapping_mul(0x9e37_79b1) >> 24) as u8)
    }

    /// Fills the pages of each segment, for a span that starts at `base`.
    pub(crate) fn fill(&self, base: u64, handles: Handles, pages: &mut [impl AsMut<[u8]>]) {
        let first_buffer = pages.len() - self.buffers().count();
        pages[..first_buffer].iter_mut().for_each(|pages| pages.as_mut().fill(Argument::UNSET));
        pages[0].as_mut()[self.contents(0)].copy_from_slice(&self.block(base, handles));
        for (_, segment, argument) in self.buffers() {
            argument.write_to(&mut pages[segment].as_mut()[self.contents(segment)]);
        }
        if self.launch.has_pointers {
            let pointees = self.pointees.get_or_init(|| self.pointees_at(base));
            // The block holds each value at its own alignment.
            for segment in self.pointer_holders().map(|(_, segment)| segment).chain([0]) {
                pointees.make_absolute(&mut pages[segment].as_mut()[self.contents(segment)]);
            }
        }
        for (_, segment, guard) in self.guards() {
            let bytes = pages[segment].as_mut()[guard.clone()].iter_mut();
            bytes.zip(Self::guard_bytes(segment, guard)).for_each(|(byte, value)| *byte = value);
        }
    }

    /// Reads the outputs of a finished launch. Fails if the kernel changed a guard.
    pub(crate) fn results(&self, pages: &[impl AsRef<[u8]>]) -> Result<Outputs, Error> {
        for (index, segment, guard) in self.guards() {
            let bytes = pages[segment].as_ref()[guard.clone()].iter();
            let pairs = bytes.zip(Self::guard_bytes(segment, guard));
            if pairs.fold(0, |changes, (byte, value)| changes | (byte ^ value)) != 0 {
                return Err(Error::Overrun(index));
            }
        }
        let mut results = vec![Vec::new(); self.launch.arguments.len()];
        for (index, segment, argument) in
            self.buffers().filter(|(.., argument)| argument.is_read_back())
        {
            let contents = &pages[segment].as_ref()[self.contents(segment)];
            results[index] = contents[..argument.tile_size().unwrap_or(contents.len())].to_vec();
        }
        if let Some(pointees) = self.pointees.get() {
            self.pointer_holders()
                .for_each(|(index, _)| _ = pointees.make_relative(&mut results[index]));
        }
        Ok(results)
    }
}
