//! Atomic instructions, barriers and fences.

use clforge_catalog::Space;
use rspirv::spirv::{MemorySemantics, Op, Scope};

use super::builtins::Sign::{self, Either, Signed, Unsigned};
use super::types::{BOOL, INT};
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

/// The builtin that updates an atomic object with one value, without its `atomic_` and `_explicit`.
fn update(op: Op) -> Option<(&'static str, Sign)> {
    use Op::*;
    Some(match op {
        AtomicStore => ("store", Either),
        AtomicExchange => ("exchange", Either),
        AtomicIAdd | AtomicIIncrement | AtomicFAddEXT => ("fetch_add", Either),
        AtomicISub | AtomicIDecrement => ("fetch_sub", Either),
        AtomicSMin | AtomicFMinEXT => ("fetch_min", Signed),
        AtomicUMin => ("fetch_min", Unsigned),
        AtomicSMax | AtomicFMaxEXT => ("fetch_max", Signed),
        AtomicUMax => ("fetch_max", Unsigned),
        AtomicAnd => ("fetch_and", Either),
        AtomicOr => ("fetch_or", Either),
        AtomicXor => ("fetch_xor", Either),
        _ => return None,
    })
}

impl Reader<'_> {
    /// The memory semantics of an operand. If it is no constant, the strongest stand in for it.
    fn semantics(&self, id: u32) -> MemorySemantics {
        self.index
            .number(id)
            .map_or(MemorySemantics::all(), |bits| MemorySemantics::from_bits_retain(bits as u32))
    }

    /// OpenCL C's `memory_order`.
    fn order(&self, semantics: u32) -> Value {
        let orders = [
            (MemorySemantics::SEQUENTIALLY_CONSISTENT, 5),
            (MemorySemantics::ACQUIRE_RELEASE, 4),
            (MemorySemantics::RELEASE, 3),
            (MemorySemantics::ACQUIRE, 2),
        ];
        INT.value(
            orders
                .iter()
                .find(|(bit, _)| self.semantics(semantics).contains(*bit))
                .map_or(0, |it| it.1),
        )
    }

    /// OpenCL C's `cl_mem_fence_flags`.
    fn fence_flags(&self, semantics: u32) -> Value {
        let flags = [
            (MemorySemantics::WORKGROUP_MEMORY, 1),
            (MemorySemantics::CROSS_WORKGROUP_MEMORY, 2),
            (MemorySemantics::IMAGE_MEMORY, 4),
        ];
        INT.value(
            flags
                .iter()
                .filter(|(bit, _)| self.semantics(semantics).contains(*bit))
                .map(|it| it.1)
                .sum::<u32>(),
        )
    }

    pub(super) fn scope(&self, id: u32) -> Option<Scope> {
        Scope::from_u32(self.index.number(id)? as u32)
    }

    /// OpenCL C's `memory_scope`. If the operand is no constant, the widest stands in for it.
    fn memory_scope(&self, id: u32) -> Value {
        INT.value(match self.scope(id) {
            Some(Scope::Invocation) => 0,
            Some(Scope::Workgroup) => 1,
            Some(Scope::Device) => 2,
            Some(Scope::Subgroup) => 4,
            _ => 3,
        })
    }

    /// The address of an atomic object. OpenCL C has no atomic function on a private pointer.
    fn object(&mut self, id: u32) -> Outcome<Value> {
        let pointer = self.value(id)?;
        Ok(if pointer.ty == Ty::Pointer(Space::Private) {
            self.in_space(&pointer, Space::Generic)
        } else {
            pointer
        })
    }

    pub(super) fn atomic(
        &mut self,
        &Operation { op, ref ty, operands, .. }: &Operation,
    ) -> Translated {
        use Op::*;
        let (name, sign, values) = match (op, operands, update(op)) {
            (ControlBarrier, &[execution, memory, semantics], _) => {
                let name = format!("{}_barrier", self.group_prefix(execution)?);
                return self
                    .builtin(
                        &name,
                        Either,
                        &[self.fence_flags(semantics), self.memory_scope(memory)],
                    )
                    .map(Some);
            }
            (MemoryBarrier, &[memory, semantics], _) => {
                let arguments =
                    [self.fence_flags(semantics), self.order(semantics), self.memory_scope(memory)];
                return self.builtin("atomic_work_item_fence", Either, &arguments).map(Some);
            }
            (
                AtomicCompareExchange | AtomicCompareExchangeWeak,
                &[object, scope, equal, unequal, new, expected],
                _,
            ) => {
                let rest = [
                    self.value(new)?,
                    self.order(equal),
                    self.order(unequal),
                    self.memory_scope(scope),
                ];
                return self.compare_exchange(object, expected, rest).map(Some);
            }
            (AtomicLoad, [_, _, _], _) => ("load", Either, vec![]),
            (AtomicFlagTestAndSet, [_, _, _], _) => ("flag_test_and_set", Either, vec![]),
            (AtomicFlagClear, [_, _, _], _) => ("flag_clear", Either, vec![]),
            (AtomicIIncrement | AtomicIDecrement, [_, _, _], Some((name, sign))) => {
                (name, sign, vec![ty.value(1)])
            }
            (_, &[_, _, _, value], Some((name, sign))) => (name, sign, vec![self.value(value)?]),
            _ => return Ok(None),
        };
        let ordering = vec![self.order(operands[2]), self.memory_scope(operands[1])];
        let arguments = [vec![self.object(operands[0])?], values, ordering].concat();
        self.builtin_of(ty, &format!("atomic_{name}_explicit"), sign, &arguments).map(Some)
    }

    /// SPIR-V gives the object's old value, which OpenCL C leaves in the variable with the expected one.
    fn compare_exchange(&mut self, object: u32, expected: u32, rest: [Value; 4]) -> Outcome<Value> {
        let (object, expected) = (self.object(object)?, self.value(expected)?);
        let variable = self.variable(&expected.ty, 1);
        self.store(&expected, &variable);
        let is_generic = object.ty == Ty::Pointer(Space::Generic);
        let pointer =
            self.in_space(&variable, if is_generic { Space::Generic } else { Space::Private });
        let arguments = [&[object, pointer][..], &rest].concat();
        self.builtin_of(&BOOL, "atomic_compare_exchange_strong_explicit", Either, &arguments)?;
        Ok(self.emit(&expected.ty, format_args!("load {}, {variable}", expected.ty)))
    }
}
