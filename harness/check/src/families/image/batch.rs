//! One batch of calls of an image builtin: its launch, and the judging of its results.

use std::collections::HashMap;

use clforge_catalog::image::{Filter, Layout, Sampler};
use clforge_catalog::{ImageUnit, Numeric, Overload, Scalar};
use clforge_oracle::float::Format;
use clforge_oracle::image::{Image, encode, has_component, may_store};
use clforge_runtime::{Argument, NdRange};

use super::super::expected::describe_arguments;
use super::answer::{self, Answer};
use super::draw::Draw;
use super::signature::{Call, Operation, Signature};
use super::unit::filters;
use crate::families::judgement::{Judgement, Miss};
use crate::families::test::Batch;
use crate::values::{pack, unpack_canonical};
use crate::verdict::{Kind, Promise};

/// The number of kernel arguments before the images: one buffer for the results and one for the numeric operands.
const BUFFERS: usize = 2;
/// The bytes that each numeric operand takes in its buffer.
const SLOT: usize = 16;

/// A batch of calls of an image builtin. The results of reads and queries are the lanes that they return. The results
/// of writes are the whole memory of each image, in words of its storage type.
pub(super) struct Calls<'a> {
    signature: &'a Signature,
    images: Vec<(Layout, Vec<u8>)>,
    samplers: Vec<Sampler>,
    items: usize,
    /// The calls, ordered by work-item, then by image, then by sampler.
    calls: Vec<Call>,
    numbers: Vec<u8>,
}

fn words(layout: &Layout, memory: &[u8]) -> Vec<u64> {
    unpack_canonical(layout.format.channel_type.storage().into(), memory)
}

impl<'a> Calls<'a> {
    pub(super) fn new(
        signature: &'a Signature,
        images: Vec<(Layout, Vec<u8>)>,
        samplers: Vec<Sampler>,
        items: usize,
        draw: &mut Draw,
    ) -> Self {
        let mut columns = Vec::new();
        for (layout, bytes) in &images {
            for index in 0..samplers.len().max(1) {
                columns.push(
                    draw.calls(Image { layout, bytes }, samplers.get(index).copied(), items)
                        .into_iter(),
                );
            }
        }
        let mut calls = Vec::new();
        (0..items).for_each(|_| calls.extend(columns.iter_mut().filter_map(Iterator::next)));
        let mut numbers = vec![0; SLOT * calls.len() * signature.operands.len()];
        let operands = calls.iter().flat_map(|call| call.iter().zip(&signature.operands));
        for (slot, (lanes, (_, ty))) in numbers.chunks_mut(SLOT).zip(operands) {
            for (bytes, lane) in slot.chunks_mut(ty.scalar.size()).zip(lanes) {
                bytes.copy_from_slice(&lane.to_le_bytes()[..bytes.len()]);
            }
        }
        Self { signature, images, samplers, items, calls, numbers }
    }

    fn writes(&self) -> bool {
        self.signature.operation == Operation::Write
    }

    /// The image and the sampler of a call.
    fn pair(&self, call: usize) -> (Image<'_>, Option<Sampler>) {
        let pairs = self.samplers.len().max(1);
        let (layout, bytes) = &self.images[call / pairs % self.images.len()];
        (Image { layout, bytes }, self.samplers.get(call % pairs).copied())
    }

    /// For a batch of writes: the image that holds result `index`, and the byte offset in that image.
    fn holder(&self, mut index: usize) -> (usize, usize) {
        for (image, (layout, _)) in self.images.iter().enumerate() {
            let word = layout.format.channel_type.storage().size();
            match index.checked_sub(layout.size() / word) {
                Some(rest) => index = rest,
                None => return (image, index * word),
            }
        }
        unreachable!("each result is a word of an image")
    }

    fn calls_on(&self, image: usize) -> impl Iterator<Item = &Call> {
        self.calls.iter().skip(image).step_by(self.images.len())
    }

    fn show(&self, call: &Call) -> String {
        let types: Vec<_> = self.signature.operands.iter().map(|&(_, ty)| ty).collect();
        describe_arguments(&types, &Vec::from_iter(call.iter().map(Vec::from)), 0)
    }

    fn judge_all(&self, results: &[u64], unit: Option<ImageUnit>) -> Judgement {
        let (mut judgement, lanes) = (Judgement::default(), self.signature.value.width.lanes());
        if self.writes() {
            self.judge_writes(results, &mut judgement);
            return judgement;
        }
        for (index, call) in self.calls.iter().enumerate() {
            let (image, sampler) = self.pair(index);
            let answers = answer::read(
                self.signature,
                image,
                sampler,
                call,
                unit.filter(|&unit| self.is_filtered_by(unit, index)),
            )
            .into_iter()
            .flatten();
            // A driver that does all the sampling applies the sampler's minimum level of detail even to a read that
            // names no level.
            let is_raised = call.len() == 1
                && !matches!(self.signature.operation, Operation::Gather(_))
                && sampler.is_some_and(|sampler| sampler.lod_range[0] > 0);
            let answers = answers.map(|answer| match unit {
                Some(ImageUnit::Driver) if is_raised => {
                    Answer { promised: f64::INFINITY, specified: f64::INFINITY, ..answer }
                }
                Some(ImageUnit::Driver) => Answer { promised: f64::INFINITY, ..answer },
                _ => answer,
            });
            for (at, answer) in (index * lanes..(index + 1) * lanes).zip(answers) {
                self.judge_lane(answer, at, results[at], &mut judgement);
            }
        }
        judgement
    }

    fn is_filtered_by(&self, unit: ImageUnit, call: usize) -> bool {
        let (image, sampler) = self.pair(call);
        let is_linear = sampler.is_some_and(|sampler| sampler.filter == Filter::Linear);
        is_linear
            && !matches!(self.signature.operation, Operation::Gather(_))
            && filters(unit, image.layout)
    }

    fn judge_writes(&self, results: &[u64], judgement: &mut Judgement) {
        let mut first = 0;
        for (image, (layout, before)) in self.images.iter().enumerate() {
            let (format, storage) = (layout.format, layout.format.channel_type.storage());
            let (mut memory, mut colors) = (before.clone(), HashMap::new());
            for call in self.calls_on(image) {
                let offset = answer::place(self.signature, layout, call).offset();
                if let (Some(color), Some(offset)) = (answer::color(self.signature, call), offset) {
                    encode(format, color, &mut memory[offset..][..format.size()]);
                    colors.extend(
                        (offset..offset + format.size()).map(|byte| (byte, (offset, color))),
                    );
                }
            }
            let right = words(layout, &memory);
            let got = &results[first..][..right.len()];
            for word in (0..right.len()).filter(|&word| got[word] != right[word]) {
                let written = colors.get(&(word * storage.size()));
                let is_allowed = written.is_some_and(|&(offset, color)| {
                    let pixel = pack(
                        storage.into(),
                        &got[offset / storage.size()..][..format.size() / storage.size()],
                    );
                    may_store(format, color, &memory[offset..][..format.size()], &pixel)
                });
                let has_nan = written.is_some_and(|(_, color)| {
                    format.channel_type.color().is_float()
                        && color.iter().any(|&bits| Format::of(Scalar::Float).is_nan(bits))
                });
                judgement.add(Miss {
                    promise: if is_allowed { Promise::Accuracy } else { Promise::Specification },
                    problem: "the image's memory is not what the writes must leave".into(),
                    ..Miss::inexact(
                        if has_nan { Kind::SpecialValue } else { Kind::Wrong },
                        first + word,
                        right[word],
                    )
                });
            }
            first += right.len();
        }
    }

    fn judge_lane(&self, answer: Answer, index: usize, bits: u64, judgement: &mut Judgement) {
        let Numeric { scalar, width } = self.signature.value;
        let bounds =
            [(Promise::Specification, answer.specified), (Promise::Accuracy, answer.promised)];
        let breach =
            |(promise, tolerance)| Some((promise, answer.breach(scalar, bits, tolerance)?));
        if let Some((promise, problem)) = bounds.into_iter().find_map(breach) {
            let format = self.pair(index / width.lanes()).0.layout.format;
            let is_lacking = self.signature.operation == Operation::Read
                && !has_component(format, index % width.lanes());
            let kind = if is_lacking { Kind::SpecialValue } else { Kind::Wrong };
            judgement.add(Miss {
                promise,
                problem,
                ..Miss::inexact(kind, index, answer.right(scalar))
            });
        }
    }
}

impl Batch for Calls<'_> {
    fn launch(&self, _: &Overload) -> (NdRange, Vec<Argument>) {
        let read_back = self.writes();
        let results = if read_back {
            Argument::Null
        } else {
            Argument::Output(self.calls.len() * self.signature.value.size())
        };
        let numbers = if self.numbers.is_empty() {
            Argument::Null
        } else {
            Argument::input(self.numbers.clone())
        };
        let images = self.images.iter().cloned().map(|(layout, pixels)| Argument::Image {
            layout,
            pixels,
            read_back,
        });
        let samplers = self.samplers.iter().copied().map(Argument::Sampler);
        (
            NdRange::linear(self.items as u64),
            [results, numbers].into_iter().chain(images).chain(samplers).collect(),
        )
    }

    fn scalar(&self, index: usize) -> Scalar {
        if self.writes() {
            self.images[self.holder(index).0].0.format.channel_type.storage()
        } else {
            self.signature.value.scalar
        }
    }

    /// Results that the specification leaves open are kept, as clforge gives them the same bits everywhere too.
    fn results(&self, _: &Overload, outputs: &[Vec<u8>]) -> Vec<u64> {
        if !self.writes() {
            return unpack_canonical(self.signature.value, &outputs[0]);
        }
        let images = self.images.iter().zip(&outputs[BUFFERS..]);
        images.flat_map(|((layout, _), memory)| words(layout, memory)).collect()
    }

    fn judge(&self, results: &[u64]) -> Judgement {
        self.judge_all(results, None)
    }

    fn uses(&self, unit: ImageUnit) -> bool {
        let mut pairs = 0..self.images.len() * self.samplers.len();
        unit == ImageUnit::Driver || pairs.any(|call| self.is_filtered_by(unit, call))
    }

    fn may_come_from(&self, unit: ImageUnit, index: usize) -> bool {
        unit == ImageUnit::Driver
            || self.is_filtered_by(unit, index / self.signature.value.width.lanes())
    }

    fn judge_with(&self, unit: ImageUnit, results: &[u64]) -> Judgement {
        self.judge_all(results, Some(unit))
    }

    fn arguments(&self, _: &Overload, index: usize) -> String {
        if self.writes() {
            let (image, offset) = self.holder(index);
            let layout = &self.images[image].0;
            let pixel = offset - offset % layout.format.size();
            let writer = self
                .calls_on(image)
                .find(|call| answer::place(self.signature, layout, call).offset() == Some(pixel));
            let cause = writer
                .map_or("which no call names".into(), |call| format!("after {}", self.show(call)));
            return format!("byte {offset} of {layout}, {cause}");
        }
        let lanes = self.signature.value.width.lanes();
        let ((image, sampler), call) = (self.pair(index / lanes), &self.calls[index / lanes]);
        let sampler = sampler.map(|sampler| format!(", sampled {sampler}")).unwrap_or_default();
        let at = if call.is_empty() { String::new() } else { format!(", at {}", self.show(call)) };
        format!("lane {} for {}{sampler}{at}", index % lanes, image.layout)
    }
}
