//! Values, and the writing of LLVM's instructions into the function that is being read.

use std::collections::HashMap;
use std::fmt::{self, Display};
use std::rc::Rc;

use clforge_catalog::Space;
use rspirv::spirv::Op;

use super::types::{BOOL, Ty};
use super::{Outcome, Reader};

/// A register or a constant. It displays as an operand with its type, such as `i32 %v7`.
#[derive(Clone)]
pub(super) struct Value {
    pub(super) ty: Ty,
    pub(super) text: Rc<str>,
}

impl Value {
    /// The value of an instruction that has no result.
    pub(super) fn none() -> Self {
        Ty::Void.value("")
    }
}

impl Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

/// Joins items with commas.
pub(super) fn list(items: impl IntoIterator<Item = impl Display>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

#[derive(Default)]
pub(super) struct Body {
    pub(super) values: HashMap<u32, Value>,
    /// The sampler of each sampled image.
    pub(super) samplers: HashMap<u32, Value>,
    /// The instructions of a first block, which has the variables and so dominates their uses.
    pub(super) prologue: Vec<String>,
    pub(super) code: Vec<String>,
    /// The debug location that follows each instruction, or nothing.
    pub(super) location: String,
    registers: u32,
}

impl Reader<'_> {
    pub(super) fn value(&mut self, id: u32) -> Outcome<Value> {
        if let Some(value) = self.body.values.get(&id).or_else(|| self.constants.get(&id)) {
            return Ok(value.clone());
        }
        // These global ids need instructions, so each function that uses one has a copy.
        let value = match self.index.definition(id) {
            Some((Op::ConstantSampler, &[_, _, addressing, normalized, filter])) => {
                self.in_prologue(|r| r.constant_sampler(addressing, normalized, filter))
            }
            Some((Op::Variable | Op::UntypedVariableKHR, _)) => {
                self.in_prologue(|r| r.input(id))?
            }
            Some((Op::SpecConstantOp, &[_, _, _, base, ..])) if self.is_input(base) => {
                self.cast_input(id, base)?
            }
            _ => return Err(format!("%{id} has no value here")),
        };
        self.body.values.insert(id, value.clone());
        Ok(value)
    }

    pub(super) fn values(&mut self, ids: &[u32]) -> Outcome<Vec<Value>> {
        ids.iter().map(|&id| self.value(id)).collect()
    }

    /// Writes an instruction, and gives its result.
    pub(super) fn emit(&mut self, ty: &Ty, instruction: impl Display) -> Value {
        let Body { code, location, registers, .. } = &mut self.body;
        if *ty == Ty::Void {
            code.push(format!("  {instruction}{location}"));
            return Value::none();
        }
        *registers += 1;
        code.push(format!("  %t{registers} = {instruction}{location}"));
        ty.value(format_args!("%t{registers}"))
    }

    pub(super) fn in_prologue<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let start = self.body.code.len();
        let result = write(self);
        let Body { prologue, code, .. } = &mut self.body;
        prologue.extend(code.drain(start..));
        result
    }

    /// Makes a private variable, and gives its address.
    pub(super) fn variable(&mut self, ty: &Ty, alignment: u64) -> Value {
        let alignment = alignment.max(ty.layout().alignment);
        self.in_prologue(|r| {
            r.emit(&Ty::Pointer(Space::Private), format_args!("alloca {ty}, align {alignment}"))
        })
    }

    pub(super) fn store(&mut self, value: &Value, pointer: &Value) {
        self.emit(&Ty::Void, format_args!("store {value}, {pointer}"));
    }

    pub(super) fn binary(&mut self, opcode: &str, a: &Value, b: &Value) -> Value {
        self.emit(&a.ty, format_args!("{opcode} {a}, {}", b.text))
    }

    /// A comparison, such as `icmp eq`.
    pub(super) fn compare(&mut self, opcode: &str, a: &Value, b: &Value) -> Value {
        self.emit(&BOOL.by(a.ty.lanes()), format_args!("{opcode} {a}, {}", b.text))
    }

    pub(super) fn is_nonzero(&mut self, value: &Value) -> Value {
        self.compare("icmp ne", value, &value.ty.zero())
    }

    pub(super) fn select(&mut self, condition: &Value, yes: &Value, no: &Value) -> Value {
        self.emit(&yes.ty, format_args!("select {condition}, {yes}, {no}"))
    }

    /// A cast, or the value itself if it has that type.
    pub(super) fn cast(&mut self, opcode: &str, value: &Value, to: &Ty) -> Value {
        if value.ty == *to {
            value.clone()
        } else {
            self.emit(to, format_args!("{opcode} {value} to {to}"))
        }
    }

    pub(super) fn in_space(&mut self, pointer: &Value, space: Space) -> Value {
        self.cast("addrspacecast", pointer, &Ty::Pointer(space))
    }

    /// Extends or truncates each integer lane.
    pub(super) fn resize(&mut self, value: &Value, bits: u32, is_signed: bool) -> Value {
        let extension = if is_signed { "sext" } else { "zext" };
        let opcode = if bits < value.ty.bits() { "trunc" } else { extension };
        self.cast(opcode, value, &Ty::Integer(bits).by(value.ty.lanes()))
    }

    /// Calls one of LLVM's intrinsics. The parser declares it, and completes its name from the operands' types.
    pub(super) fn intrinsic(&mut self, name: &str, ty: &Ty, operands: &[&Value]) -> Value {
        self.emit(ty, format_args!("call {ty} @llvm.{name}({})", list(operands)))
    }

    /// The lanes of a vector, or a scalar alone.
    pub(super) fn lanes(&mut self, value: &Value) -> Vec<Value> {
        let Ty::Vector(element, lanes) = &value.ty else { return vec![value.clone()] };
        (0..*lanes)
            .map(|lane| self.emit(element, format_args!("extractelement {value}, i32 {lane}")))
            .collect()
    }

    /// Builds a scalar or a vector from its first lanes. Any further ones are zero.
    pub(super) fn vector(&mut self, ty: &Ty, lanes: &[Value]) -> Value {
        if ty.lanes() == 1 {
            return lanes.first().cloned().unwrap_or_else(|| ty.zero());
        }
        (0..ty.lanes()).zip(lanes).fold(ty.zero(), |vector, (index, lane)| {
            self.emit(ty, format_args!("insertelement {vector}, {lane}, i32 {index}"))
        })
    }

    /// Combines the lanes of a value with a binary operator, from the first to the last.
    pub(super) fn reduce(&mut self, opcode: &str, value: &Value) -> Value {
        let lanes = self.lanes(value);
        lanes[1..].iter().fold(lanes[0].clone(), |sum, lane| self.binary(opcode, &sum, lane))
    }

    /// Applies a scalar operation to each lane.
    pub(super) fn each_lane(
        &mut self,
        value: &Value,
        mut apply: impl FnMut(&mut Self, usize, Value) -> Outcome<Value>,
    ) -> Outcome<Value> {
        let lanes = self.lanes(value).into_iter().enumerate();
        let lanes =
            lanes.map(|(index, lane)| apply(self, index, lane)).collect::<Outcome<Vec<_>>>()?;
        Ok(self.vector(&lanes[0].ty.by(value.ty.lanes()), &lanes))
    }
}
