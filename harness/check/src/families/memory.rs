//! Tests the vload and vstore builtins.
//!
//! Each work-item has a window of elements, and accesses the end of it through a pointer with no more than an element's
//! alignment. The last window of a buffer, and every window in local memory, ends at an unreadable page. The test also
//! checks the memory that a store must leave unchanged.

use clforge_catalog::{MemoryAccess, Overload, Scalar, Space, abi};
use clforge_runtime::{Argument, NdRange};

use super::expected::{Expected, Fixed};
use crate::claims::Claims;
use crate::families::test::{Batch, Test};
use crate::inputs::Inputs;
use crate::values::{pack, quieted, show};

/// The offset that every call passes.
const OFFSET: usize = 2;
/// The number of lanes that a batch loads or stores.
const LANES: usize = 768;
/// The size of the local memory, which holds the largest window.
const SCRATCH_BYTES: usize = 4 * abi::MAX_ALIGNMENT;

pub(super) struct Memory {
    overload: &'static Overload,
    access: MemoryAccess,
    /// The type in memory.
    stored: Scalar,
    /// The elements of a window before the pointer.
    lead: usize,
    /// The elements of a window after those that the call may touch.
    trail: usize,
    seed: u64,
    claims: Claims,
}

impl Memory {
    /// Only clforge promises that the aligned forms need no alignment, and leave the fourth element of a 3-vector
    /// untouched.
    pub(super) fn new(overload: &'static Overload, seed: u64, claims: &Claims) -> Option<Self> {
        let access = overload.memory_access()?;
        let stored = if access.store { access.conversion.to } else { access.conversion.from };
        let (lead, trail) = match access.space {
            _ if access.aligned && !claims.own => (0, access.stride() - access.value.width.lanes()),
            // Private memory has no guard page, so an extra element after the access must keep its value.
            Space::Private => (1, 1),
            _ => (1, 0),
        };
        // Halves in memory are never flushed.
        let flushes =
            claims.flushes.iter().copied().filter(|&scalar| scalar != Scalar::Half).collect();
        let claims = Claims { flushes, ..*claims };
        Some(Self { overload, access, stored, lead, trail, seed, claims })
    }

    /// The first element of a window that the call touches.
    fn first(&self) -> usize {
        self.lead + OFFSET * self.access.stride()
    }

    fn window(&self) -> usize {
        self.first() + self.access.value.width.lanes() + self.trail
    }
}

impl Test for Memory {
    fn name(&self) -> String {
        self.overload.to_string()
    }

    fn kernel(&self, _: &Overload, builtin: &str) -> String {
        let MemoryAccess { store, value, space, .. } = self.access;
        let (stored, raw, window) = (self.stored, self.stored.unsigned(), self.window());
        let buffer_space = if space == Space::Constant { "constant" } else { "global" };
        let memory = format!("{buffer_space} {raw} *memory");
        let buffers = if store {
            format!("{memory}, global {value} *values")
        } else {
            format!("global {value} *values, {memory}")
        };

        // Another library may rely on type-based alias analysis, and only bytes may alias any type.
        let (unit, count) =
            if self.claims.own { (raw, window) } else { (Scalar::UChar, window * raw.size()) };
        let [near, far] = [(space.name(), "p"), (buffer_space, "window")]
            .map(|(space, name)| format!("(({space} {unit} *){name})[j]"));
        let copy =
            |to: &str, from: &str| format!("for (int j = 0; j < {count}; j++) {to} = {from};");
        let (set_up, copied) = match space {
            Space::Private => (format!("{raw} p[{window}] __attribute__((aligned(32)));"), true),
            Space::Local => (
                format!("local {raw} *p = scratch + {};", SCRATCH_BYTES / stored.size() - window),
                true,
            ),
            _ => (format!("{buffer_space} {raw} *p = window;"), false),
        };
        let pointer = format!("({} {stored} *)(p + {})", space.name(), self.lead);
        let call = if store {
            format!("{builtin}(values[i], offset, {pointer});")
        } else {
            format!("values[i] = {builtin}(offset, {pointer});")
        };
        format!(
            "({buffers}, ulong offset, local {raw} *scratch) {{
               size_t i = get_global_id(0);
               {buffer_space} {raw} *window = memory + i * {window};
               {set_up} {} {call} {}
             }}",
            if copied { copy(&near, &far) } else { String::new() },
            if copied && store { copy(&far, &near) } else { String::new() },
        )
    }

    fn batches(&self) -> u64 {
        1
    }

    fn batch(&self, index: u64) -> Box<dyn Batch + '_> {
        let MemoryAccess { store, value, conversion, space, .. } = self.access;
        let (lanes, first, window) = (value.width.lanes(), self.first(), self.window());
        let (items, copies) = (LANES / lanes, conversion.from == conversion.to);
        let mut inputs = Inputs::new(self.seed, &self.name(), index, conversion.from);
        let mut moved = inputs.edges().to_vec();
        moved.extend(inputs.for_conversion(LANES - moved.len()));
        let converted = |bits| match copies {
            true => Expected::Bits(quieted(value.scalar, bits)),
            false => Expected::converted(conversion, bits, &self.claims),
        };
        let place = |lane: usize| lane / lanes * window + first + lane % lanes;

        // The initial contents are never NaN, so that they read back unchanged.
        let mut memory: Vec<_> =
            (0..items * window).map(|_| inputs.below(100) as u64 + 1).collect();
        let buffer = |memory: &[u64]| {
            let alignment =
                if self.lead == 0 { self.access.stride() } else { 1 } * self.stored.size();
            Argument::Buffer {
                bytes: pack(self.stored.into(), memory),
                alignment,
                read_back: store,
            }
        };
        let (mut arguments, ty, expected) = if store {
            let mut expected: Vec<_> = memory.iter().map(|&bits| Expected::Bits(bits)).collect();
            moved
                .iter()
                .enumerate()
                .for_each(|(lane, &bits)| expected[place(lane)] = converted(bits));
            // Another library's `vstorea_half3` may store a whole half4.
            if self.lead == 0 && self.trail > 0 {
                expected
                    .chunks_mut(window)
                    .for_each(|window| window[first + lanes] = Expected::Any);
            }
            (
                vec![buffer(&memory), Argument::input(pack(value, &moved))],
                self.stored.into(),
                expected,
            )
        } else {
            moved.iter().enumerate().for_each(|(lane, &bits)| memory[place(lane)] = bits);
            (
                vec![Argument::Output(items * value.size()), buffer(&memory)],
                value,
                moved.iter().map(|&bits| converted(bits)).collect(),
            )
        };
        arguments.extend([
            Argument::Value(pack(Scalar::ULong.into(), &[OFFSET as u64])),
            Argument::Local(SCRATCH_BYTES),
        ]);

        let describe = move |index: usize| {
            let (item, lane) = if store {
                (index / window, (index % window) as isize - first as isize)
            } else {
                (index / lanes, (index % lanes) as isize)
            };
            match usize::try_from(lane).ok().filter(|&lane| lane < lanes) {
                Some(lane) => format!(
                    "{}, in lane {lane} of work-item {item}",
                    show(conversion.from, moved[item * lanes + lane])
                ),
                None => format!(
                    "element {lane} from where work-item {item} stores, which must keep its value"
                ),
            }
        };
        // Work-items in one group would share a window of local memory, so each gets its own group.
        let range = NdRange {
            local: (space == Space::Local).then_some([1; 3]),
            ..NdRange::linear(items as u64)
        };
        Box::new(Fixed { range, arguments, ty, copies, expected, describe: Box::new(describe) })
    }
}
