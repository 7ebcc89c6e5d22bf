//! Builds vectors, arrays and structs, and takes them apart.

use rspirv::spirv::Op;

use super::emit::list;
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

impl Reader<'_> {
    pub(super) fn composite(
        &mut self,
        &Operation { op, ref ty, operands, .. }: &Operation,
    ) -> Translated {
        Ok(Some(match (op, operands) {
            (Op::VectorExtractDynamic, &[vector, index]) => {
                let (vector, index) = (self.value(vector)?, self.value(index)?);
                self.emit(ty, format_args!("extractelement {vector}, {index}"))
            }
            (Op::VectorInsertDynamic, &[_, _, _]) => {
                let operands = list(self.values(operands)?);
                self.emit(ty, format_args!("insertelement {operands}"))
            }
            (Op::VectorShuffle, &[first, second, ref indices @ ..]) => {
                let (first, second) = (self.value(first)?, self.value(second)?);
                self.shuffle(ty, &first, &second, indices)
            }
            (Op::CompositeConstruct, parts) => {
                let parts = self.values(parts)?;
                if let Ty::Vector(..) = ty {
                    let lanes = Vec::from_iter(parts.iter().flat_map(|part| self.lanes(part)));
                    self.vector(ty, &lanes)
                } else {
                    self.aggregate(ty, &parts)
                }
            }
            (Op::CompositeExtract, &[whole, ref indices @ ..]) => {
                let whole = self.value(whole)?;
                indices.iter().try_fold(whole, |part, &index| self.member(&part, index))?
            }
            (Op::CompositeInsert, &[part, whole, ref indices @ ..]) => {
                let (part, whole) = (self.value(part)?, self.value(whole)?);
                self.with_member(&whole, indices, &part)?
            }
            (Op::CopyLogical, &[value]) => {
                let value = self.value(value)?;
                self.copy_logically(&value, ty)?
            }
            _ => return Ok(None),
        }))
    }

    /// Builds an array or a struct.
    pub(super) fn aggregate(&mut self, ty: &Ty, members: &[Value]) -> Value {
        members.iter().enumerate().fold(ty.value("undef"), |whole, (index, member)| {
            self.emit(ty, format_args!("insertvalue {whole}, {member}, {index}"))
        })
    }

    fn member(&mut self, whole: &Value, index: u32) -> Outcome<Value> {
        let ty = whole.ty.member(index.into())?;
        Ok(match whole.ty {
            Ty::Vector(..) => self.emit(&ty, format_args!("extractelement {whole}, i32 {index}")),
            _ => self.emit(&ty, format_args!("extractvalue {whole}, {index}")),
        })
    }

    fn with_member(&mut self, whole: &Value, indices: &[u32], part: &Value) -> Outcome<Value> {
        let (index, member) = match *indices {
            [] => return Ok(part.clone()),
            [index] => (index, part.clone()),
            [index, ref rest @ ..] => {
                let old = self.member(whole, index)?;
                (index, self.with_member(&old, rest, part)?)
            }
        };
        Ok(match whole.ty {
            Ty::Vector(..) => {
                self.emit(&whole.ty, format_args!("insertelement {whole}, {member}, i32 {index}"))
            }
            _ => self.emit(&whole.ty, format_args!("insertvalue {whole}, {member}, {index}")),
        })
    }

    /// LLVM's own shuffle takes only two vectors of one length.
    fn shuffle(&mut self, ty: &Ty, first: &Value, second: &Value, indices: &[u32]) -> Value {
        if first.ty == second.ty {
            let index =
                |&it: &u32| if it == u32::MAX { "i32 poison".into() } else { format!("i32 {it}") };
            let mask = format!("<{} x i32> <{}>", indices.len(), list(indices.iter().map(index)));
            return self.emit(ty, format_args!("shufflevector {first}, {second}, {mask}"));
        }
        let both = [self.lanes(first), self.lanes(second)].concat();
        let lane =
            |&index: &u32| both.get(index as usize).cloned().unwrap_or_else(|| ty.element().zero());
        self.vector(ty, &Vec::from_iter(indices.iter().map(lane)))
    }

    /// Copies a value to a type that has the same members, and perhaps another layout.
    fn copy_logically(&mut self, value: &Value, to: &Ty) -> Outcome<Value> {
        /// Each member takes two instructions, so a larger value is refused.
        const MAX_BYTES: u64 = 1 << 16;
        let count = match to {
            _ if value.ty == *to => return Ok(value.clone()),
            _ if to.layout().size > MAX_BYTES => {
                return Err("the value is over the limit of 64 KiB".into());
            }
            Ty::Array(_, length) => (*length).min(MAX_BYTES) as u32,
            Ty::Struct(it) => it.fields.len() as u32,
            _ => return Err(format!("{} and {to} do not match", value.ty)),
        };
        let copy = |index| {
            let member = self.member(value, index)?;
            self.copy_logically(&member, &to.member(index.into())?)
        };
        let members = (0..count).map(copy).collect::<Outcome<Vec<_>>>()?;
        Ok(self.aggregate(to, &members))
    }
}
