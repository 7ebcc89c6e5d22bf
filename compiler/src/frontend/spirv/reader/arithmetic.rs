//! Arithmetic, comparisons, and operations on bits and Booleans.

use rspirv::spirv::{Decoration, Op};

use super::builtins::Sign::{self, Either, Signed, Unsigned};
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

/// LLVM's binary operator for an instruction.
fn operator(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        IAdd => "add",
        ISub => "sub",
        IMul => "mul",
        UDiv => "udiv",
        SDiv => "sdiv",
        UMod => "urem",
        SRem => "srem",
        FAdd => "fadd",
        FSub => "fsub",
        FMul => "fmul",
        FDiv => "fdiv",
        BitwiseAnd | LogicalAnd => "and",
        BitwiseOr | LogicalOr => "or",
        BitwiseXor | LogicalNotEqual => "xor",
        ShiftLeftLogical => "shl",
        ShiftRightLogical => "lshr",
        ShiftRightArithmetic => "ashr",
        _ => return None,
    })
}

fn comparison(op: Op) -> Option<&'static str> {
    use Op::*;
    Some(match op {
        IEqual | LogicalEqual => "icmp eq",
        INotEqual => "icmp ne",
        UGreaterThan => "icmp ugt",
        SGreaterThan => "icmp sgt",
        UGreaterThanEqual => "icmp uge",
        SGreaterThanEqual => "icmp sge",
        ULessThan => "icmp ult",
        SLessThan => "icmp slt",
        ULessThanEqual => "icmp ule",
        SLessThanEqual => "icmp sle",
        FOrdEqual => "fcmp oeq",
        FUnordEqual => "fcmp ueq",
        FOrdNotEqual | LessOrGreater => "fcmp one",
        FUnordNotEqual => "fcmp une",
        FOrdLessThan => "fcmp olt",
        FUnordLessThan => "fcmp ult",
        FOrdGreaterThan => "fcmp ogt",
        FUnordGreaterThan => "fcmp ugt",
        FOrdLessThanEqual => "fcmp ole",
        FUnordLessThanEqual => "fcmp ule",
        FOrdGreaterThanEqual => "fcmp oge",
        FUnordGreaterThanEqual => "fcmp uge",
        Ordered => "fcmp ord",
        Unordered => "fcmp uno",
        _ => return None,
    })
}

/// The builtin that takes an instruction's operands as they are.
fn builtin_for(op: Op) -> Option<(&'static str, Sign)> {
    use Op::*;
    Some(match op {
        FRem => ("fmod", Either),
        FmaKHR => ("fma", Either),
        BitReverse => ("bit_reverse", Either),
        IsNan => ("isnan", Either),
        IsInf => ("isinf", Either),
        IsFinite => ("isfinite", Either),
        IsNormal => ("isnormal", Either),
        SignBitSet => ("signbit", Either),
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn arithmetic(
        &mut self,
        &Operation { op, id, ref ty, operands }: &Operation,
    ) -> Translated {
        use Op::*;
        if let (Some(opcode), &[a, b]) = (operator(op), operands) {
            let (a, b) = (self.value(a)?, self.value(b)?);
            // The count of a shift may have another width.
            let b = if ty.is_float() { b } else { self.resize(&b, a.ty.bits(), false) };
            return Ok(Some(self.binary(&self.with_wrap_flags(opcode, id), &a, &b)));
        }
        if let (Some(opcode), &[a, b]) = (comparison(op), operands) {
            let (a, b) = (self.value(a)?, self.value(b)?);
            return Ok(Some(self.compare(opcode, &a, &b)));
        }
        if let Some((name, sign)) = builtin_for(op) {
            let arguments = self.values(operands)?;
            let result = self.builtin(name, sign, &arguments)?;
            return Ok(Some(if ty.bits() == 1 { self.is_nonzero(&result) } else { result }));
        }
        let operands = match op {
            // A further operand says that a scalar holds four bytes, which is the only choice.
            SDot | UDot | SUDot => operands.get(..2).unwrap_or(operands),
            SDotAccSat | UDotAccSat | SUDotAccSat => operands.get(..3).unwrap_or(operands),
            SNegate | FNegate | Not | LogicalNot | SMod | FMod | VectorTimesScalar | Dot | Any
            | All | Select | BitCount | BitFieldInsert | BitFieldSExtract | BitFieldUExtract
            | IAddCarry | ISubBorrow | UMulExtended | SMulExtended => operands,
            _ => return Ok(None),
        };
        Ok(Some(match (op, &self.values(operands)?[..]) {
            (SNegate, [a]) => self.binary(&self.with_wrap_flags("sub", id), &ty.zero(), a),
            (FNegate, [a]) => self.emit(ty, format_args!("fneg {a}")),
            (Not | LogicalNot, [a]) => self.binary("xor", a, &ty.splat(-1)),
            (SMod, [a, b]) => self.integer_modulus(a, b),
            (FMod, [a, b]) => self.real_modulus(a, b)?,
            (VectorTimesScalar, [a, b]) => {
                let b = self.vector(ty, &vec![b.clone(); ty.lanes() as usize]);
                self.binary("fmul", a, &b)
            }
            (Dot, both @ [a, _]) if a.ty.lanes() <= 4 => self.builtin("dot", Either, both)?,
            (Dot, [a, b]) => {
                let products = self.binary("fmul", a, b);
                self.reduce("fadd", &products)
            }
            (Any, [a]) => self.reduce("or", a),
            (All, [a]) => self.reduce("and", a),
            (Select, [condition, yes, no]) => self.select(condition, yes, no),
            (BitCount, [a]) => {
                let count = self.intrinsic("ctpop", &a.ty, &[a]);
                self.resize(&count, ty.bits(), false)
            }
            (
                BitFieldInsert | BitFieldSExtract | BitFieldUExtract,
                [values @ .., offset, count],
            ) => {
                let name = match op {
                    BitFieldInsert => "bitfield_insert",
                    BitFieldSExtract => "bitfield_extract_signed",
                    _ => "bitfield_extract_unsigned",
                };
                let field = [offset, count].map(|it| self.resize(it, 32, false));
                self.builtin(name, Either, &[values, &field].concat())?
            }
            (IAddCarry | ISubBorrow | UMulExtended | SMulExtended, [a, b]) => {
                self.with_high_part(op, ty, a, b)?
            }
            (SDot | UDot | SUDot, [a, b]) => self.integer_dot(op, ty, a, b),
            (SDotAccSat | UDotAccSat | SUDotAccSat, [a, b, sum]) => {
                let dot = self.integer_dot(op, ty, a, b);
                self.intrinsic(
                    if op == UDotAccSat { "uadd.sat" } else { "sadd.sat" },
                    ty,
                    &[&dot, sum],
                )
            }
            _ => return Ok(None),
        }))
    }

    fn with_wrap_flags(&self, opcode: &str, id: u32) -> String {
        let may_wrap = ["add", "sub", "mul", "shl"].contains(&opcode);
        let flag = |kind, text| if may_wrap && self.index.has(id, kind) { text } else { "" };
        format!(
            "{opcode}{}{}",
            flag(Decoration::NoUnsignedWrap, " nuw"),
            flag(Decoration::NoSignedWrap, " nsw")
        )
    }

    /// The remainder that has the sign of the divisor.
    fn integer_modulus(&mut self, a: &Value, b: &Value) -> Value {
        let remainder = self.binary("srem", a, b);
        let signs = self.binary("xor", &remainder, b);
        let (differ, is_inexact) =
            (self.compare("icmp slt", &signs, &a.ty.zero()), self.is_nonzero(&remainder));
        let (is_off, moved) =
            (self.binary("and", &differ, &is_inexact), self.binary("add", &remainder, b));
        self.select(&is_off, &moved, &remainder)
    }

    /// The remainder that has the sign of the divisor.
    fn real_modulus(&mut self, a: &Value, b: &Value) -> Outcome<Value> {
        let remainder = self.builtin("fmod", Either, &[a.clone(), b.clone()])?;
        let signed = self.intrinsic("copysign", &a.ty, &[&remainder, b]);
        let (is_off, moved) =
            (self.compare("fcmp one", &signed, &remainder), self.binary("fadd", &remainder, b));
        Ok(self.select(&is_off, &moved, &signed))
    }

    /// A struct of the low part of a sum, a difference or a product, and the carry, the borrow or the high part.
    fn with_high_part(&mut self, op: Op, ty: &Ty, a: &Value, b: &Value) -> Outcome<Value> {
        let (low, high) = match op {
            Op::IAddCarry => {
                let sum = self.binary("add", a, b);
                (sum.clone(), self.compare("icmp ult", &sum, a))
            }
            Op::ISubBorrow => (self.binary("sub", a, b), self.compare("icmp ult", a, b)),
            _ => {
                let sign = if op == Op::SMulExtended { Signed } else { Unsigned };
                (self.binary("mul", a, b), self.builtin("mul_hi", sign, &[a.clone(), b.clone()])?)
            }
        };
        let high = self.resize(&high, low.ty.bits(), false);
        Ok(self.aggregate(ty, &[low, high]))
    }

    fn integer_dot(&mut self, op: Op, ty: &Ty, a: &Value, b: &Value) -> Value {
        let signs =
            [!matches!(op, Op::UDot | Op::UDotAccSat), matches!(op, Op::SDot | Op::SDotAccSat)];
        let [a, b] = [(a, signs[0]), (b, signs[1])].map(|(value, is_signed)| {
            let lanes = if value.ty.lanes() == 1 { Ty::Integer(8).by(4) } else { value.ty.clone() };
            let lanes = self.cast("bitcast", value, &lanes);
            self.resize(&lanes, ty.bits(), is_signed)
        });
        let products = self.binary("mul", &a, &b);
        self.reduce("add", &products)
    }
}
