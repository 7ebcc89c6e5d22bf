//! Widens loads and stores. A lane that is not running touches none of the kernel's memory.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE};
use clforge_ir::{Type, Value};

use super::lanes::{Mask, Packing};
use super::shuffles;
use super::values::Values;
use crate::backend::cpu::vectorize::pattern::{self, Pattern};
use crate::backend::cpu::{VectorUnit, masked_loads};

/// The most bytes that one lane of a scattered access moves at once.
pub(super) const PIECE: u32 = 16;

/// One load or store in all the lanes of a mask. Each method that builds it returns the parts that a load gives.
pub(super) struct Access<'a, 'c> {
    pub(super) values: &'a Values<'a, 'c>,
    pub(super) unit: VectorUnit,
    pub(super) old: Value<'c>,
    pub(super) mask: Mask<'c>,
    /// [`PIECE`] bytes, which the lanes that are not running access.
    pub(super) scratch: Value<'c>,
}

impl<'c> Access<'_, 'c> {
    pub(super) fn build(&self) -> Vec<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let (lanes, (pointer, ty)) = (values.lanes, old.accessed());
        let pattern = pattern::of(old, values.shapes);
        let is_by_work_item = ty.lanes().is_some() && lanes.packing == Packing::ByWorkItem;
        let has_elements = pattern::element_size(ty, values.shapes.layout).is_some();
        if is_by_work_item && pattern != Pattern::Same {
            return lanes
                .either(lanes.is_full(mask), &|| values.unrolled(old), &|| self.in_a_loop());
        }
        if !has_elements || old.is_volatile() && pattern != Pattern::Consecutive {
            return self.in_a_loop();
        }
        let (is_linear, is_full) = (|| values.is_linear(pointer), || lanes.is_full(mask));
        let irregular = || self.irregular();
        let has_gaps = matches!(pattern, Pattern::Interleaved(step) if Some(step) != ty.lanes());
        let is_private = !old.metadata_operands(pattern::PRIVATE).is_empty();
        match pattern {
            Pattern::Scattered => self.scattered(),
            Pattern::Same => {
                lanes.either(is_linear(), &|| self.at_one_address(), &|| self.in_a_loop())
            }
            Pattern::Consecutive
                if is_private
                    && pointer.is(&[LLVMGetElementPtr])
                    && values.shapes.is_uniform(pointer.operand(0)) =>
            {
                self.in_private_memory()
            }
            _ if mask.is_none() || has_gaps || !self.can_mask() => lanes.either(
                lanes.both(is_full(), is_linear()),
                &|| self.regular(pattern, None),
                &irregular,
            ),
            _ => {
                let masked = || self.regular(pattern, mask);
                // AMD's CPUs are slow at a masked store, and no CPU forwards one to a load.
                let linear = || match self.stores() {
                    true => lanes.either(is_full(), &|| self.regular(pattern, None), &masked),
                    false => masked(),
                };
                let is_clamped = pattern == Pattern::Consecutive
                    && self.can_gather()
                    && values.shapes.is_clamped(pointer);
                let other = || if is_clamped { self.linear_where_running() } else { irregular() };
                lanes.either(is_linear(), &linear, &other)
            }
        }
    }

    fn stores(&self) -> bool {
        self.old.is(&[LLVMStore])
    }

    fn element(&self) -> (Type<'c>, u32) {
        let element = self.old.accessed().1.element();
        (element, self.values.shapes.layout.bits(element) / 8)
    }

    fn components(&self) -> u32 {
        self.old.accessed().1.lanes().unwrap_or(1)
    }

    fn can_mask(&self) -> bool {
        self.unit.can_mask(self.word_bits().unwrap_or(8 * self.element().1))
    }

    /// The size of a short vector of narrow elements that moves as one integer, where the lanes lie side by side. Shifts
    /// take that apart, with no shuffle.
    fn word_bits(&self) -> Option<u32> {
        let (size, count) = (self.element().1, self.components());
        let is_dense = pattern::of(self.old, self.values.shapes) == Pattern::Interleaved(count);
        Some(8 * size * count).filter(|bits| is_dense && size < 4 && [16, 32, 64].contains(bits))
    }

    fn in_a_loop(&self) -> Vec<Value<'c>> {
        self.values.serially(self.old, self.mask)
    }

    /// The access where its pattern does not hold, or cannot be masked. It is short code, for what seldom happens.
    fn irregular(&self) -> Vec<Value<'c>> {
        if self.can_gather() { self.gather() } else { self.in_a_loop() }
    }

    /// A load whose index is clamped, perhaps only in lanes that are not running, as at the rim of a tile.
    fn linear_where_running(&self) -> Vec<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let (build, lanes, (element, size)) = (values.build, values.lanes, self.element());
        let (running, addresses) = (lanes.bits(mask), build.freeze(values.all(old.operand(0))));
        let first = lanes.lowest(running);
        let back =
            build.binary(LLVMMul, first, first.ty().constant(u64::from(size).wrapping_neg()));
        let start = build.advance(build.lane_at(addresses, first), back);
        let apart = build.compare(LLVMIntNE, addresses, lanes.ramp(start, size.into()));
        let apart = build.binary(LLVMAnd, lanes.bits(Some(apart)), running);
        let is_linear = build.compare(LLVMIntEQ, apart, apart.ty().zero());
        let load = || Vec::from_iter(self.transfer(element.vector(lanes.width), start, None, mask));
        lanes.either(is_linear, &load, &|| self.gather())
    }

    /// Stores a value if there is one, and otherwise loads one.
    fn transfer(
        &self,
        ty: Type<'c>,
        pointer: Value<'c>,
        stored: Option<Value<'c>>,
        mask: Mask<'c>,
    ) -> Option<Value<'c>> {
        let build = self.values.build;
        let suffix = || format!("{}.p0", ty.suffix());
        let access = match (stored, mask) {
            (None, None) => build.load(ty, pointer),
            (Some(x), None) => build.store(x, pointer),
            (None, Some(mask)) => return Some(masked_loads::build(build, ty, pointer, mask)),
            (Some(x), Some(mask)) => {
                build.call(
                    &format!("llvm.masked.store.{}", suffix()),
                    self.old.ty(),
                    &[x, pointer, mask],
                );
                return None;
            }
        };
        access
            .aligned(self.old.alignment().min(self.element().1))
            .with_volatile(self.old.is_volatile());
        stored.is_none().then_some(access)
    }

    /// A load gives all lanes one value. Of the lanes of a store, the last one counts.
    fn at_one_address(&self) -> Vec<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let (build, lanes, address) = (values.build, values.lanes, values.first(old.accessed().0));
        if !self.stores() {
            return lanes.spread(build.copy(old, &[address]));
        }
        let last = lanes.last(mask);
        build.copy(old, &[values.picker(old.operand(0))(last), address]);
        Vec::new()
    }

    /// No other thread sees private memory, and every lane has its element. So the access needs no masked instruction.
    fn in_private_memory(&self) -> Vec<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let (ty, address) =
            (self.element().0.vector(values.lanes.width), values.first(old.accessed().0));
        let loaded = self.transfer(ty, address, None, None);
        if !self.stores() {
            return Vec::from_iter(loaded);
        }
        let new = values.all(old.operand(0));
        let blended =
            mask.zip(loaded).map_or(new, |(mask, kept)| values.build.select(mask, new, kept));
        Vec::from_iter(self.transfer(ty, address, Some(blended), None))
    }

    /// Builds the access as vectors of neighbouring elements.
    fn regular(&self, pattern: Pattern, mask: Mask<'c>) -> Vec<Value<'c>> {
        let Self { values, old, .. } = *self;
        let (build, lanes, (element, size)) = (values.build, values.lanes, self.element());
        let (pointer, width, count) = (old.accessed().0, lanes.width, self.components());
        let stored = self.stores().then(|| values.varying(old.operand(0)));
        let Pattern::Interleaved(step) = pattern else {
            let is_reversed = pattern == Pattern::Reversed;
            let order =
                |x| if is_reversed { shuffles::select(build, x, (0..width).rev()) } else { x };
            let start =
                values.linear_at(pointer, lanes.index(if is_reversed { width - 1 } else { 0 }));
            let component = |index: u32| {
                let address = build.offset(start, (index * size) as usize);
                let stored = stored.as_ref().map(|parts| order(parts[index as usize]));
                self.transfer(element.vector(width), address, stored, mask.map(order)).map(order)
            };
            return (0..count).filter_map(component).collect();
        };

        let start = values.first(pointer);
        if let Some(bits) = self.word_bits() {
            let word = build.types().integer(bits);
            let stored = stored.map(|parts| shuffles::reinterpret(build, &parts, word)[0]);
            let loaded = self.transfer(word.vector(width), start, stored, mask);
            return loaded
                .map_or(Vec::new(), |words| shuffles::reinterpret(build, &[words], element));
        }
        if step == count
            && mask.is_none()
            && size == 4
            && count % 4 == 0
            && !self.unit.has_full_shuffles
        {
            return self.in_pieces(&|lane| values.linear_at(pointer, lanes.index(lane)), None);
        }
        let mask =
            mask.map(|mask| shuffles::select(build, mask, (0..width * step).map(|at| at / step)));
        let (whole, gap) = (element.vector(width * step), step - count);
        let stored = stored.map(|parts| shuffles::interleave(build, &parts));
        let loaded = match gap {
            0 => self.transfer(whole, start, stored, mask),
            // The gap after the last lane may be past the end of a buffer, so the second half starts that much earlier.
            _ => {
                let half = element.vector(width * step / 2);
                let load = |at: u32| {
                    self.transfer(half, build.offset(start, (at * size) as usize), None, None)
                };
                let halves = [0, width * step / 2 - gap].into_iter().filter_map(load);
                Some(shuffles::join(build, halves.collect()))
            }
        };
        let place = |lane: u32| lane * step + if lane < width / 2 { 0 } else { gap };
        let component =
            |all, index| shuffles::select(build, all, (0..width).map(|lane| place(lane) + index));
        loaded.map_or(Vec::new(), |all| (0..count).map(|index| component(all, index)).collect())
    }

    fn can_gather(&self) -> bool {
        self.unit.has_gathers
            && self.element().1 >= 4
            && self.components() == 1
            && !self.stores()
            && !self.old.is_volatile()
    }

    fn gather(&self) -> Vec<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let (addresses, ty) = (values.all(old.operand(0)), old.ty().vector(values.lanes.width));
        let symbol = format!("llvm.masked.gather.{}.{}", ty.suffix(), addresses.ty().suffix());
        let mask = mask.unwrap_or(values.lanes.mask_of(values.lanes.bits(None), self.unit));
        let call = values.build.call(&symbol, ty, &[addresses, mask, ty.zero()]);
        clforge_ir::parameter_attributes(call, 0).set_number("align", old.alignment().into());
        vec![call]
    }

    fn scattered(&self) -> Vec<Value<'c>> {
        let Self { values, old, mask, .. } = *self;
        let pointer = old.accessed().0;
        // With no mask, a gather is no quicker than a load for each lane.
        if self.can_gather() && mask.is_some() {
            return self.gather();
        }
        let address = values.picker(pointer);
        self.in_pieces(&|lane| address(values.lanes.index(lane)), mask)
    }

    /// Builds an access of each lane by itself, with no branch. The components of a short vector move together.
    fn in_pieces(&self, address: &dyn Fn(u32) -> Value<'c>, mask: Mask<'c>) -> Vec<Value<'c>> {
        let Self { values, old, scratch, .. } = *self;
        let (build, lanes, (element, size)) = (values.build, values.lanes, self.element());
        let (addresses, running) =
            (Vec::from_iter((0..lanes.width).map(address)), lanes.bits(mask));
        let stored = self.stores().then(|| values.varying(old.operand(0)));
        let (most, mut loaded) = ((PIECE / size).min(lanes.width), Vec::new());
        for first in (0..self.components()).step_by(most as usize) {
            let count = most.min(self.components() - first);
            let each = |ty: Type<'c>, stored: Option<Vec<Value<'c>>>| {
                let transfer = |lane: u32| {
                    let mut address =
                        build.offset(addresses[lane as usize], (first * size) as usize);
                    if mask.is_some() {
                        let bit = build.binary(LLVMAnd, running, running.ty().constant(1 << lane));
                        address = build.select(
                            build.compare(LLVMIntNE, bit, bit.ty().zero()),
                            address,
                            scratch,
                        );
                    }
                    self.transfer(ty, address, stored.as_ref().map(|all| all[lane as usize]), None)
                };
                Vec::from_iter((0..lanes.width).filter_map(transfer))
            };
            let stored = stored.as_ref().map(|parts| &parts[first as usize..][..count as usize]);
            loaded.extend(match count == 1 || count.is_power_of_two() && count * size <= 4 {
                true => self.as_words(element, count, stored, &each),
                false => self.as_rows(element, count, stored, &each),
            });
        }
        loaded
    }

    /// Moves `count` components of each lane as one scalar.
    fn as_words(
        &self,
        element: Type<'c>,
        count: u32,
        stored: Option<&[Value<'c>]>,
        each: Transfers<'_, 'c>,
    ) -> Vec<Value<'c>> {
        let (build, lanes) = (self.values.build, self.values.lanes);
        let word =
            if count == 1 { element } else { element.with_bits(8 * count * self.element().1) };
        let convert = |parts: &[Value<'c>], to| match count {
            1 => parts.to_vec(),
            _ => shuffles::reinterpret(build, parts, to),
        };
        let words = stored.map(|parts| convert(parts, word)[0]);
        let loaded = each(
            word,
            words.map(|all| (0..lanes.width).map(|lane| build.lane(all, lane)).collect()),
        );
        if loaded.is_empty() { loaded } else { convert(&lanes.collect(loaded), element) }
    }

    /// Moves `count` components of each lane as a short vector, and transposes those.
    fn as_rows(
        &self,
        element: Type<'c>,
        count: u32,
        stored: Option<&[Value<'c>]>,
        each: Transfers<'_, 'c>,
    ) -> Vec<Value<'c>> {
        let (build, width, n) =
            (self.values.build, self.values.lanes.width, count.next_power_of_two());
        let pieces = stored.map(|parts| {
            let padded = parts.iter().copied().cycle().take(n as usize);
            let rows = shuffles::transpose(build, padded.collect());
            let piece = |lane: u32| {
                shuffles::select(
                    build,
                    rows[(lane % n) as usize],
                    (0..count).map(|at| lane / n * n + at),
                )
            };
            (0..width).map(piece).collect()
        });
        let loaded = each(element.vector(count), pieces);
        if loaded.is_empty() {
            return loaded;
        }
        let row = |first: usize| {
            let pieces = loaded[first..].iter().step_by(n as usize);
            shuffles::join(
                build,
                pieces.map(|&piece| shuffles::select(build, piece, 0..n)).collect(),
            )
        };
        let mut components = shuffles::transpose(build, (0..n as usize).map(row).collect());
        components.truncate(count as usize);
        components
    }
}

/// Builds an access of one type in each lane, which is a store if there are values. Returns what the loads give.
type Transfers<'a, 'c> = &'a dyn Fn(Type<'c>, Option<Vec<Value<'c>>>) -> Vec<Value<'c>>;
