//! Gives each value that may be uninitialised a shadow, and reports such a value when a branch or an address uses it.
//!
//! As in LLVM's MemorySanitizer, a shadow has a bit for each bit of its value, so that copying a value is no error.
//!
//! ```llvm
//! %sum = fadd float %a, %b   ; gets
//! %any = or i32 %a.shadow, %b.shadow
//! %is_set = icmp ne i32 %any, 0
//! %sum.shadow = sext i1 %is_set to i32
//! ```

use std::collections::{HashMap, HashSet};

use clforge_catalog::Family;
use clforge_ir::Opcode::*;
use clforge_ir::Predicate::LLVMIntNE;
use clforge_ir::{Type, Value};

use super::synchronization::is_copy;
use super::variables::{Declarations, is_marker};
use crate::trace::control::{TRACE_FIRST_VARIABLE, TRACE_OFFSET_BITS, TRACE_SITE_BITS};
use crate::trace::emit::Emitter;
use crate::trace::{Consumer, Step, Variable, accesses, builtin_of, flow, images};

/// Which bits of a value are uninitialised, and where one of those was read.
#[derive(Clone, Copy)]
pub(super) struct Shadow<'c> {
    pub(super) bits: Value<'c>,
    /// An origin as in `shadow.h`. It is 0 if no operand was uninitialised.
    pub(super) origin: Value<'c>,
}

pub(in crate::trace) struct Sanitizer<'e, 'a, 'c> {
    pub(super) emitter: &'e mut Emitter<'a, 'c>,
    /// A value that has no entry is initialised.
    pub(super) shadows: HashMap<Value<'c>, Shadow<'c>>,
    declarations: &'e Declarations,
    /// What replaces each marker and each event in the end.
    replacements: Vec<[Value<'c>; 2]>,
}

/// The type of a value's shadow. A struct or an array has none, and counts as initialised.
pub(super) fn shadow_type(ty: Type<'_>) -> Option<Type<'_>> {
    Some(ty.with_bits(if ty.is_pointer() { 64 } else { ty.bits()? }))
}

/// The instructions whose results may be uninitialised.
fn suspects<'c>(body: &[(Value<'c>, String)]) -> HashSet<Value<'c>> {
    let has_memory =
        |it: Value| it.is(&[LLVMCall]) && it.arguments().iter().any(|it| it.ty().is_pointer());
    let is_source =
        |&it: &Value| it.is(&[LLVMLoad, LLVMAtomicRMW]) || is_marker(it) || has_memory(it);
    let mut pending = Vec::from_iter(body.iter().map(|&(it, _)| it).filter(is_source));
    let mut found = HashSet::new();
    while let Some(next) = pending.pop() {
        if found.insert(next) {
            pending.extend(next.users());
        }
    }
    found
}

impl<'e, 'a, 'c> Sanitizer<'e, 'a, 'c> {
    /// Adds all checks to the instructions of a kernel, which are [in order](super::in_order) and have their places.
    pub(in crate::trace) fn run(
        emitter: &'e mut Emitter<'a, 'c>,
        body: &[(Value<'c>, String)],
        declarations: &'e Declarations,
    ) {
        let mut this =
            Self { emitter, shadows: HashMap::new(), declarations, replacements: Vec::new() };
        let suspects = suspects(body);
        let all = || body.iter().map(|&(instruction, _)| instruction);
        let phis = all().filter(|it| it.is(&[LLVMPHI]) && suspects.contains(it));
        let phis = Vec::from_iter(phis.filter_map(|phi| Some((phi, shadow_type(phi.ty())?))));
        for &(phi, ty) in &phis {
            let build = &this.emitter.build;
            build.move_before(phi);
            this.shadows
                .insert(phi, Shadow { bits: build.phi(ty), origin: build.phi(this.emitter.word) });
        }
        this.forget_variables();
        let has_copies = all().filter_map(builtin_of).any(is_copy);
        for (instruction, place) in body {
            this.visit(*instruction, place);
            if has_copies && instruction.is(&[LLVMRet]) {
                this.emitter.build.move_before(*instruction);
                this.emitter.call_for_item("end_item", &[]);
            }
        }
        for (phi, _) in phis {
            for (value, block) in phi.incoming() {
                let (to, from) = (this.shadows[&phi], this.or_clean(value));
                to.bits.add_edge(from.bits, block);
                to.origin.add_edge(from.origin, block);
            }
        }
        for [old, new] in this.replacements {
            if is_marker(old) { old.erase(Some(new)) } else { old.replace(new) }
        }
    }

    fn visit(&mut self, instruction: Value<'c>, place: &str) {
        let (operands, overload) = (instruction.operands(), builtin_of(instruction));
        self.emitter.build.move_before(instruction);
        let Some(next) = instruction.next_instruction() else {
            let is_conditional = instruction.is(&[LLVMBr, LLVMSwitch]) && operands.len() > 1;
            return self.require_all(&operands[..is_conditional.into()], Consumer::Branch, place);
        };
        if is_marker(instruction) {
            return self.declare(instruction, place);
        }
        if let Some(overload) = overload.filter(|overload| overload.family == Family::Image) {
            let pixel = images::check(self.emitter, instruction, overload, place);
            return self.access_image(instruction, overload, pixel, place);
        }
        let accesses = accesses::of(self.emitter, instruction);
        let indices = accesses.iter().flat_map(accesses::Access::address_operands);
        self.require_all(&Vec::from_iter(indices.map(|at| operands[at])), Consumer::Address, place);
        if overload.is_some_and(is_copy) {
            self.require_all(&operands[operands.len() - 2..][..1], Consumer::Address, place);
            let event = self.start_copy(instruction, place);
            self.replacements.push([instruction, event]);
        }
        let checked = accesses::check(self.emitter, instruction, &accesses, place);
        flow::check_wait(self.emitter, instruction, place);
        overload.inspect(|overload| self.synchronize(instruction, next, overload, place));
        self.emitter.build.move_before(next);
        let shadow = match &checked[..] {
            [] => self.operate(instruction, &operands, place),
            checked => self.access(instruction, &operands, checked, place),
        };
        self.shadows.extend(shadow.map(|shadow| (instruction, shadow)));
    }

    /// Gives the marker of a variable a shadow with every bit set.
    fn declare(&mut self, marker: Value<'c>, place: &str) {
        self.replacements.push([marker, marker.ty().zero()]);
        let Some(ty) = shadow_type(marker.ty()).filter(|_| marker.is_used()) else { return };
        let (name, declared) = self.declarations.of(marker);
        let found = &mut *self.emitter.found;
        let object = TRACE_FIRST_VARIABLE as usize + found.variables.len();
        found.variables.push(Variable { name: name.clone(), space: 0, size: 0 });
        let origin = ((found.sites.len() + 1) << TRACE_SITE_BITS | object) << TRACE_OFFSET_BITS;
        self.emitter.mark_plain(declared.as_deref().unwrap_or(place), Step::Declare);
        self.shadows
            .insert(marker, Shadow { bits: ty.ones(), origin: self.emitter.number(origin) });
    }

    pub(super) fn of(&self, value: Value<'c>) -> Option<Shadow<'c>> {
        self.shadows.get(&value).copied()
    }

    /// The shadow of a value whose type has one.
    pub(super) fn or_clean(&self, value: Value<'c>) -> Shadow<'c> {
        let bits = shadow_type(value.ty()).unwrap_or(self.emitter.word).zero();
        self.of(value).unwrap_or(Shadow { bits, origin: self.emitter.number(0) })
    }

    /// Builds whether each lane of a shadow has a bit set.
    pub(super) fn by_lane(&self, bits: Value<'c>) -> Value<'c> {
        self.emitter.build.compare(LLVMIntNE, bits, bits.ty().zero())
    }

    /// Builds an integer with a bit for each lane of a shadow, which is set if the lane has one.
    pub(super) fn lane_mask(&self, bits: Value<'c>) -> Value<'c> {
        let build = &self.emitter.build;
        build.cast(
            LLVMBitCast,
            self.by_lane(bits),
            build.types().integer(bits.ty().lanes().unwrap_or(1)),
        )
    }

    /// Builds whether a shadow has any bit set.
    pub(super) fn any(&self, bits: Value<'c>) -> Value<'c> {
        self.by_lane(self.lane_mask(bits))
    }

    /// Builds the origin of a value that is computed from these. It is that of any one that has an origin.
    pub(super) fn origin_among(&self, shadows: &[Shadow<'c>]) -> Value<'c> {
        let emitter = &*self.emitter;
        let greater = |a, b| emitter.build.call("llvm.umax.i64", emitter.word, &[a, b]);
        shadows.iter().map(|it| it.origin).reduce(greater).unwrap_or(emitter.number(0))
    }

    /// Builds the shadow of a result of the type `ty`, with a whole lane set where that lane of an operand has a bit. An
    /// operand with another number of lanes counts for every lane.
    pub(super) fn combine(&self, ty: Type<'c>, shadows: &[Shadow<'c>]) -> Option<Shadow<'c>> {
        let (build, ty) = (&self.emitter.build, shadow_type(ty)?);
        let spread = |it: &Shadow<'c>| {
            let is_set = if it.bits.ty().lanes() == ty.lanes() {
                self.by_lane(it.bits)
            } else {
                self.any(it.bits)
            };
            build.select(is_set, ty.ones(), ty.zero())
        };
        let bits = shadows.iter().map(spread).reduce(|a, b| build.binary(LLVMOr, a, b))?;
        Some(Shadow { bits, origin: self.origin_among(shadows) })
    }

    /// Builds a report for when `is_set`, which is an integer, is not 0.
    pub(super) fn require(
        &mut self,
        is_set: Value<'c>,
        origin: Value<'c>,
        by: Consumer,
        place: &str,
    ) {
        let mark = self.emitter.mark_plain(place, Step::Use(by));
        self.emitter.call("require", &[mark, self.emitter.unsigned(is_set), origin]);
    }

    /// Builds a report for when any of the values is uninitialised.
    pub(super) fn require_all(&mut self, values: &[Value<'c>], by: Consumer, place: &str) {
        let shadows = Vec::from_iter(values.iter().filter_map(|&value| self.of(value)));
        if let Some(all) = self.combine(self.emitter.build.types().integer(1), &shadows) {
            self.require(all.bits, all.origin, by, place);
        }
    }
}
