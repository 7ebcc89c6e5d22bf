//! Lays out the shadows and the histories of one launch, as `shadow.h` describes them.

use std::ops::Range;

use bytemuck::Zeroable;
use clforge_catalog::image::{Access, ChannelOrder};
use clforge_catalog::{Space, abi};
use clforge_compiler::trace::control::*;
use clforge_compiler::trace::{Traced, Use};
use clforge_harness::worker::Failure;
use clforge_runtime::Argument;

use crate::tracer;
use crate::work::Work;

/// The most bytes of history that a launch may need.
const MAX_HISTORY: u64 = 16 << 30;
/// The most slots in each table of releases.
const MAX_RELEASE_SLOTS: u64 = 1 << 20;
/// The fewest bits of a work-group's clock.
const MIN_CLOCK_BITS: u64 = 6;

pub(super) struct Plan {
    control: trace_control,
    objects: Vec<trace_object>,
    history_size: u64,
    shadow_size: u64,
}

/// The lanes of a colour that an image of this order stores, as bits.
fn channels(order: ChannelOrder) -> u64 {
    match order {
        ChannelOrder::A => 0b1000,
        ChannelOrder::Ra => 0b1001,
        ChannelOrder::Rx | ChannelOrder::DepthStencil => 0b1,
        ChannelOrder::Rgx => 0b11,
        ChannelOrder::Rgbx | ChannelOrder::Srgbx => 0b111,
        _ => (1 << order.channels()) - 1,
    }
}

fn bits_for(count: u64) -> u64 {
    count.next_power_of_two().ilog2().into()
}

impl Plan {
    pub(super) fn new(traced: &Traced, work: &Work) -> Result<Self, Failure> {
        let (mut objects, count) = (tracer::objects(work, false).0, work.arguments.len());
        objects.extend(traced.variables.iter().map(|variable| trace_object {
            size: variable.size as u64,
            flags: match variable.space {
                space if space == Space::Local as u32 => TRACE_LOCAL.into(),
                space if space == Space::Constant as u32 => TRACE_READ_ONLY.into(),
                _ => 0,
            },
            ..trace_object::default()
        }));
        let use_of = |number| traced.use_of(&work.kernel.name, number);
        let mut uses = Vec::from_iter((0..count as u32).map(use_of));
        uses.extend((TRACE_FIRST_VARIABLE..).zip(&traced.variables).map(|(number, variable)| {
            let is_shared = [Space::Global as u32, Space::Local as u32].contains(&variable.space);
            if is_shared { use_of(number) } else { Use::NONE }
        }));
        for (index, (object, argument)) in objects.iter_mut().zip(&work.arguments).enumerate() {
            object.flags = match (argument, work.access[index]) {
                (Argument::Local(_), _) => TRACE_LOCAL.into(),
                (_, Access::ReadOnly) => TRACE_READ_ONLY.into(),
                (_, Access::WriteOnly) => TRACE_WRITE_ONLY.into(),
                _ => 0,
            };
            if let &Argument::Within { argument, offset, .. } = argument {
                let unit = uses[index].unit.min(1 << (offset | Use::NONE.unit).trailing_zeros());
                uses[argument] = uses[argument].and(Use { unit, ..uses[index] });
            }
        }

        let groups = work.groups().into_iter().fold(1, u64::saturating_mul).min(1 << 62);
        let items =
            work.range.local.into_iter().flatten().fold(1, u64::saturating_mul).min(1 << 32);
        // One more id stands for the asynchronous copies.
        let item_bits = bits_for(items + 1);
        let clock_bits =
            (64 - u64::from(TRACE_SITE_BITS) - item_bits).saturating_sub(bits_for(groups));
        if clock_bits < MIN_CLOCK_BITS {
            return Err(Failure::Skipped(
                "the launch has too many work-items to be sanitized".into(),
            ));
        }
        let has_atomics = uses.iter().any(|it| it.has_atomics);
        let slots = |bits: u64| if has_atomics { MAX_RELEASE_SLOTS.min(1 << bits) } else { 0 };
        let control = trace_control {
            objects: count as u64,
            variables: traced.variables.len() as u64,
            item_bits,
            clock_bits,
            item_slots: slots(bits_for(groups) + item_bits),
            group_slots: slots(bits_for(groups)),
            ..Zeroable::zeroed()
        };
        let tables = (control.item_slots + control.group_slots) * size_of::<trace_release>() as u64;
        // The offset 0 stands for no shadow.
        let mut plan = Self {
            control,
            objects,
            history_size: size_of::<trace_state>() as u64 + tables,
            shadow_size: 16,
        };
        for (index, usage) in uses.into_iter().enumerate() {
            plan.place(index, usage, work);
        }
        for (index, argument) in work.arguments.iter().enumerate() {
            if let &Argument::Within { argument, offset, .. } = argument {
                let (whole, own, start) =
                    (plan.objects[argument], plan.objects[index], offset as u64);
                let shadow = if whole.shadow == 0 { 0 } else { whole.shadow + start };
                plan.objects[index] =
                    trace_object { size: own.size, flags: own.flags, start, shadow, ..whole };
            }
        }
        if plan.history_size > MAX_HISTORY || plan.shadow_size > Argument::MAX_BYTES as u64 {
            let limits = "16 GiB of history or 1 GiB of shadows";
            return Err(Failure::Skipped(format!("the launch's buffers need more than {limits}")));
        }
        Ok(plan)
    }

    /// Gives an object the shadow and the history that it needs.
    fn place(&mut self, index: usize, usage: Use, work: &Work) {
        let object = &mut self.objects[index];
        let is_used = usage.reads || usage.writes;
        let is_local = object.flags & u64::from(TRACE_LOCAL) != 0;
        if is_local && is_used || work.unwritten.get(index).is_some_and(|ranges| !ranges.is_empty())
        {
            object.shadow = self.shadow_size;
            self.shadow_size += object.size.next_multiple_of(16);
        }
        let (cells, words) = match work.arguments.get(index) {
            Some(Argument::Image { layout, .. }) => {
                object.channels = channels(layout.format.order);
                (object.extent.iter().product(), TRACE_COLOR + 1)
            }
            Some(Argument::Within { .. }) => return,
            _ => {
                object.cell_shift = usage.unit.ilog2().into();
                let words = match usage {
                    Use { has_atomics: true, .. } => TRACE_CELL_WORDS,
                    Use { reads: true, .. } => TRACE_ATOMIC_WRITES,
                    _ => TRACE_READS,
                };
                // A misaligned access may reach into one more cell.
                (object.size / usage.unit as u64 + 2, words)
            }
        };
        if usage.writes {
            (object.history, object.cell_words) = (self.history_size, words.into());
            self.history_size += 8 * cells * object.cell_words;
        }
    }

    /// The buffers that follow the kernel's own arguments.
    pub(super) fn arguments(&self, traced: &Traced, work: &Work) -> Vec<Argument> {
        let flags = Vec::from_iter(traced.sites.iter().map(|site| u64::from(site.flags)));
        let unknown = trace_object::default();
        let control = [
            bytemuck::bytes_of(&self.control),
            bytemuck::cast_slice(&self.objects),
            bytemuck::bytes_of(&unknown),
            bytemuck::cast_slice(&flags),
        ];
        let mut shadows = vec![0; self.shadow_size as usize];
        for (object, ranges) in self.objects.iter().zip(&work.unwritten) {
            let own = &mut shadows[object.shadow as usize..];
            ranges.iter().for_each(|range| own[range.clone()].fill(0xff));
        }
        let kept =
            |bytes| Argument::Buffer { bytes, alignment: abi::MAX_ALIGNMENT, read_back: true };
        let mut all = vec![Argument::Null; 5];
        all[0] = kept(control.concat());
        all.extend([Argument::Zeros(self.history_size as usize), kept(shadows)]);
        all
    }

    /// For each argument, the bytes of its buffer that these shadows show to be unwritten.
    pub(super) fn unwritten(&self, shadows: &[u8]) -> Vec<Vec<Range<usize>>> {
        let of = |object: &trace_object| {
            let size = if object.shadow == 0 { 0 } else { object.size as usize };
            let runs = shadows[object.shadow as usize..][..size].chunk_by(|a, b| a == b);
            let placed = runs.scan(0, |end, run| {
                *end += run.len();
                Some((run[0], *end - run.len()..*end))
            });
            placed.filter(|&(byte, _)| byte != 0).map(|(_, range)| range).collect()
        };
        self.objects[..self.control.objects as usize].iter().map(of).collect()
    }
}
