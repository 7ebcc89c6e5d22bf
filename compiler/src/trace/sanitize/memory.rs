//! Moves shadows between values and memory, and reports an uninitialised value that reaches an output.

use clforge_catalog::{Overload, Type as Parameter};
use clforge_ir::Opcode::*;
use clforge_ir::{Metadata, Type, Value};

use super::synchronization::{flags_of, is_copy};
use super::values::{Sanitizer, Shadow, shadow_type};
use super::variables::births;
use crate::trace::accesses::Checked;
use crate::trace::images::Pixel;
use crate::trace::{Consumer, Step, builtin_of};

/// The offset and the size of each scalar member of the struct that a `memcpy` copies. Clang gives arrays, vectors and
/// unions the type `char`, and those may hold padding.
fn members(copy: Value) -> Vec<[usize; 2]> {
    let scalar = |&[offset, size, tag]: &[Metadata; 3]| {
        let name = tag.operands().first()?.operands().first()?.text()?;
        let [offset, size] = [offset.number()? as usize, size.number()? as usize];
        (size == 1 || name != "omnipotent char").then_some([offset, size])
    };
    copy.metadata_operands("tbaa.struct").as_chunks().0.iter().filter_map(scalar).collect()
}

impl<'c> Sanitizer<'_, '_, 'c> {
    /// Sets the shadow of each private variable where its life starts. The variable itself is cleared, so that LLVM finds
    /// no undefined behaviour in the kernel.
    pub(super) fn forget_variables(&mut self) {
        for (variable, shadow) in self.emitter.objects.shadows.clone() {
            let emitter = &*self.emitter;
            let size = emitter.number(emitter.machine.size_of(shadow.allocated_type()));
            let mut places =
                Vec::from_iter(births(variable).into_iter().filter_map(Value::next_instruction));
            places.extend(emitter.start.terminator());
            for place in places {
                emitter.build.move_before(place);
                for (memory, byte) in [(variable, 0), (shadow, 0xff)] {
                    let operands =
                        [memory, emitter.build.integer(8, byte), size, emitter.build.integer(1, 0)];
                    emitter.build.call(
                        "llvm.memset.p0.i64",
                        emitter.build.types().void(),
                        &operands,
                    );
                }
            }
        }
    }

    fn shadow_pointer(&self, of: &Checked<'c>) -> Value<'c> {
        let build = &self.emitter.build;
        build.cast(LLVMIntToPtr, of.shadow, build.types().pointer(0))
    }

    fn load(&self, from: &Checked<'c>, ty: Type<'c>) -> Shadow<'c> {
        let build = &self.emitter.build;
        let bits = build.load(ty, self.shadow_pointer(from)).aligned(1);
        Shadow { bits, origin: build.select(self.any(bits), from.origin, self.emitter.number(0)) }
    }

    /// Stores a shadow. In global memory an uninitialised value is reported, and from then on counts as initialised.
    fn store(&mut self, to: &Checked<'c>, ty: Type<'c>, shadow: Option<Shadow<'c>>, place: &str) {
        let mut bits = shadow.map_or(ty.zero(), |shadow| shadow.bits);
        if let Some(shadow) = shadow.filter(|_| to.may_be_output) {
            let build = &self.emitter.build;
            let is_output = self.emitter.is_set(to.is_output);
            let is_wrong = build.binary(LLVMAnd, is_output, self.any(bits));
            bits = build.select(is_output, ty.zero(), bits);
            self.require(is_wrong, shadow.origin, Consumer::Output, place);
        }
        self.emitter.build.store(bits, self.shadow_pointer(to)).aligned(1);
    }

    /// Says that `size` bytes have a value.
    fn clear(&self, to: &Checked<'c>, size: Value<'c>) {
        let (emitter, clean) = (&*self.emitter, self.emitter.call_with_state("clean_shadow", &[]));
        emitter.call_with_state(
            "copy_shadow",
            &[to.shadow, clean, emitter.unsigned(size), to.is_output],
        );
    }

    /// Builds what follows an instruction that has made these accesses, and the shadow of its result.
    pub(super) fn access(
        &mut self,
        instruction: Value<'c>,
        operands: &[Value<'c>],
        checked: &[Checked<'c>],
        place: &str,
    ) -> Option<Shadow<'c>> {
        if checked.iter().any(|it| it.access.is_write && !it.access.is_atomic && it.may_race) {
            self.emitter.call_with_state("written", &[]);
        }
        let (first, overload) = (&checked[0], builtin_of(instruction));
        if first.access.is_atomic {
            let how = flags_of(instruction, &first.access.step(instruction));
            self.emitter.call_for_item("atomic", &[first.mark, self.emitter.number(how as usize)]);
        }
        match (instruction.opcode()?, overload, checked) {
            (LLVMLoad, ..) => return Some(self.load(first, shadow_type(instruction.ty())?)),
            (LLVMStore, ..) => match shadow_type(operands[0].ty()) {
                Some(ty) => self.store(first, ty, self.of(operands[0]), place),
                None => self.clear(first, self.emitter.number(first.access.size)),
            },
            (_, Some(overload), [to, from]) if is_copy(overload) => {
                self.copy_elements(instruction, overload, [to, from], place)
            }
            (_, Some(overload), _) if overload.name == "wait_group_events" => {}
            _ if first.access.is_atomic => {
                return self.update(instruction, operands, checked, place);
            }
            (_, Some(overload), _) => {
                return self.call_with_pointer(instruction, overload, operands, first, place);
            }
            (.., [from, to]) => self.copy_bytes(instruction, [to, from], place),
            _ => self.clear(first, instruction.operand(2)),
        }
        None
    }

    /// An atomic operation, of which a compare-exchange of C11's has a second access.
    fn update(
        &mut self,
        call: Value<'c>,
        operands: &[Value<'c>],
        checked: &[Checked<'c>],
        place: &str,
    ) -> Option<Shadow<'c>> {
        let (own, name) = (&checked[0], builtin_of(call).map_or("", |overload| &overload.name));
        let ty = self.emitter.build.types().integer(8 * own.access.size as u32);
        let old = self.load(own, ty);
        let mut shadows = Vec::from_iter(operands[1..].iter().filter_map(|&it| self.of(it)));
        let replaces =
            ["_store", "_clear", "_xchg", "atomic_exchange"].iter().any(|it| name.contains(it));
        shadows.extend((!replaces).then_some(old));
        if own.access.is_write {
            self.store(own, ty, self.combine(ty, &shadows), place);
        }
        self.combine(call.ty(), &[old])
    }

    /// A `vload`, a `vstore`, or a builtin that stores a second result.
    fn call_with_pointer(
        &mut self,
        call: Value<'c>,
        overload: &Overload,
        operands: &[Value<'c>],
        through: &Checked<'c>,
        place: &str,
    ) -> Option<Shadow<'c>> {
        let (types, element) =
            (self.emitter.build.types(), overload.parameters[through.access.pointer].element()?);
        let access = overload.memory_access();
        let in_memory = shadow_type(
            types.numeric(element.scalar.by(access.map_or(element, |it| it.value).width)),
        )?;
        if !through.access.is_write {
            let loaded = self.load(through, in_memory);
            let is_exact = shadow_type(call.ty()) == Some(in_memory);
            return if is_exact { Some(loaded) } else { self.combine(call.ty(), &[loaded]) };
        }
        let values = &operands[..if access.is_some() { 1 } else { overload.parameters.len() }];
        let shadows = Vec::from_iter(values.iter().filter_map(|&it| self.of(it)));
        self.store(through, in_memory, self.combine(in_memory, &shadows), place);
        self.combine(call.ty(), &shadows)
    }

    fn copy_bytes(&mut self, copy: Value<'c>, [to, from]: [&Checked<'c>; 2], place: &str) {
        if to.may_be_output {
            let emitter = &*self.emitter;
            let is_unset = |[offset, size]: [usize; 2]| {
                let operands = [from.shadow, emitter.number(offset), emitter.number(size)];
                emitter.is_set(emitter.call_with_state("any_unset", &operands))
            };
            let each = members(copy).into_iter().map(|member| (member[0], is_unset(member)));
            for (offset, is_unset) in Vec::from_iter(each) {
                let (emitter, build) = (&*self.emitter, &self.emitter.build);
                let is_wrong = build.binary(LLVMAnd, is_unset, emitter.is_set(to.is_output));
                let origin = build.binary(LLVMAdd, from.origin, emitter.number(offset));
                self.require(is_wrong, origin, Consumer::Output, place);
            }
        }
        let size = self.emitter.unsigned(copy.operand(2));
        self.emitter.call_with_state("copy_shadow", &[to.shadow, from.shadow, size, to.is_output]);
    }

    fn copy_elements(
        &mut self,
        call: Value<'c>,
        overload: &Overload,
        [to, from]: [&Checked<'c>; 2],
        place: &str,
    ) {
        let (emitter, build) = (&*self.emitter, &self.emitter.build);
        let [to_step, from_step] = [to, from].map(|Checked { access, .. }| {
            let stride =
                access.stride.map_or(emitter.number(1), |at| emitter.unsigned(call.operand(at)));
            build.binary(LLVMMul, stride, emitter.number(access.size))
        });
        let size =
            overload.parameters[0].element().map_or(0, |ty| ty.scalar.size() * ty.width.lanes());
        let (size, count) = (emitter.number(size), emitter.unsigned(call.operand(2)));
        let operands = [to.shadow, from.shadow, size, count, to_step, from_step, to.is_output];
        let found = emitter.call_for_item("copy_elements", &operands);
        let origin =
            build.binary(LLVMAdd, from.origin, build.binary(LLVMSub, found, emitter.number(1)));
        self.require(found, origin, Consumer::Output, place);
    }

    /// Builds the checks before a call of an image builtin. `pixel` is what it accesses without a sampler.
    pub(super) fn access_image(
        &mut self,
        call: Value<'c>,
        overload: &Overload,
        pixel: Option<Pixel<'c>>,
        place: &str,
    ) {
        let (mut arguments, is_write) = (call.arguments(), overload.result == Parameter::Void);
        let color = arguments.pop_if(|_| is_write);
        // The fourth lane of the coordinates of a volume or an array means nothing.
        let has_padding = |it: &Value| it.ty().lanes() == Some(4);
        let padded = Vec::from_iter(
            arguments.extract_if(.., |it| has_padding(it)).filter_map(|it| self.of(it)),
        );
        self.require_all(&arguments, Consumer::Address, place);
        for Shadow { bits, origin } in padded {
            self.require(
                self.any(self.emitter.build.slice(bits, 0, 3)),
                origin,
                Consumer::Address,
                place,
            );
        }
        let Some(Pixel { mark, image, place: index }) = pixel else { return };
        if let Some(Shadow { bits, origin }) = color.and_then(|color| self.of(color)) {
            let emitter = &*self.emitter;
            let (lanes, stored) =
                (emitter.unsigned(self.lane_mask(bits)), emitter.call("channels", &[image]));
            self.require(
                emitter.build.binary(LLVMAnd, lanes, stored),
                origin,
                Consumer::Output,
                place,
            );
        }
        let build = &self.emitter.build;
        let bits = color
            .and_then(|it| Some(build.cast(LLVMBitCast, build.freeze(it), shadow_type(it.ty())?)));
        let lanes = bits
            .into_iter()
            .flat_map(|it| (0..it.ty().lanes().unwrap_or(1)).map(move |at| build.lane(it, at)));
        let how = flags_of(call, if is_write { &Step::Write } else { &Step::Read });
        let operands = [mark, image, index, self.emitter.number(how as usize), self.hash(lanes)];
        self.emitter.call_for_item("touch_pixel", &operands);
    }
}
