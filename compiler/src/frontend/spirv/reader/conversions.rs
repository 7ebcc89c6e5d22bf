//! Conversions of numbers, and casts of pointers.

use clforge_catalog::{Catalog, Rounding, Space};
use rspirv::spirv::{Decoration, Op};

use super::builtins::Sign::{Signed, Unsigned};
use super::types::{LONG, space_of};
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

/// The suffix of a builtin for an operand of the kind FP Rounding Mode.
pub(super) fn rounding_suffix(mode: u32) -> Outcome<&'static str> {
    let rounding =
        Rounding::ALL.get(mode as usize).ok_or(format!("there is no rounding mode {mode}"))?;
    Ok(rounding.suffix())
}

impl Reader<'_> {
    pub(super) fn conversion(
        &mut self,
        &Operation { op, id, ref ty, operands }: &Operation,
    ) -> Translated {
        use Op::*;
        let &[from, ref rest @ ..] = operands else { return Ok(None) };
        // LLVM's cast, whether the operand is signed, and whether the result is.
        let (opcode, is_signed, gives_signed) = match op {
            ConvertFToU => ("fptoui", true, false),
            ConvertFToS => ("fptosi", true, true),
            ConvertSToF => ("sitofp", true, true),
            ConvertUToF => ("uitofp", false, true),
            UConvert => ("zext", false, false),
            SConvert => ("sext", true, true),
            FConvert => ("fpext", true, true),
            SatConvertSToU => ("", true, false),
            SatConvertUToS => ("", false, true),
            _ => return self.other_cast(op, ty, from, rest),
        };
        let (value, mode) =
            (self.value(from)?, self.index.decoration(id, Decoration::FPRoundingMode));
        let saturates = !ty.is_float()
            && (opcode.is_empty() || self.index.has(id, Decoration::SaturatedConversion));
        if saturates || mode.is_some() {
            let to = ty.c_name(!gives_signed).ok_or(format!("OpenCL C has no type {ty}"))?;
            let (saturation, rounding) =
                (if saturates { "_sat" } else { "" }, mode.map_or(Ok(""), rounding_suffix)?);
            let sign = if is_signed { Signed } else { Unsigned };
            return self
                .builtin(&format!("convert_{to}{saturation}{rounding}"), sign, &[value])
                .map(Some);
        }
        let opcode = match op {
            UConvert | SConvert if ty.bits() < value.ty.bits() => "trunc",
            FConvert if ty.bits() < value.ty.bits() => "fptrunc",
            _ => opcode,
        };
        Ok(Some(self.cast(opcode, &value, ty)))
    }

    fn other_cast(&mut self, op: Op, ty: &Ty, from: u32, rest: &[u32]) -> Translated {
        use Op::*;
        Ok(Some(match (op, rest) {
            (
                Bitcast
                | ConvertPtrToU
                | ConvertUToPtr
                | PtrCastToGeneric
                | GenericCastToPtr
                | PtrCastToCrossWorkgroupALTERA
                | CrossWorkgroupCastToPtrALTERA,
                [],
            ) => {
                let value = self.value(from)?;
                self.reinterpret(&value, ty)
            }
            (GenericCastToPtrExplicit, &[class]) => {
                let (pointer, space) = (self.value(from)?, space_of(class)?);
                let cast = Catalog::casts()
                    .into_iter()
                    .find(|(_, it)| Ty::from(it.result) == Ty::Pointer(space));
                let pointer = self.in_space(&pointer, Space::Generic);
                self.unmangled(
                    ty,
                    cast.ok_or("no generic pointer has that storage class")?.0,
                    &pointer,
                )
            }
            (QuantizeToF16, []) => {
                let value = self.value(from)?;
                let half = self.cast("fptrunc", &value, &Ty::Float(16).by(ty.lanes()));
                let rounded = self.cast("fpext", &half, ty);
                let magnitude = self.intrinsic("fabs", ty, &[&rounded]);
                let is_subnormal =
                    self.compare("fcmp olt", &magnitude, &ty.splat("6.103515625e-05"));
                let zero = self.intrinsic("copysign", ty, &[&ty.zero(), &value]);
                self.select(&is_subnormal, &zero, &rounded)
            }
            _ => return Ok(None),
        }))
    }

    /// Gives the same bits, or the same address, another type.
    fn reinterpret(&mut self, value: &Value, to: &Ty) -> Value {
        match (&value.ty, to) {
            (Ty::Pointer(_), Ty::Pointer(_)) => self.cast_pointer(value, to),
            (Ty::Pointer(_), Ty::Integer(_)) => self.cast("ptrtoint", value, to),
            (Ty::Integer(_), Ty::Pointer(_)) => self.cast("inttoptr", value, to),
            (Ty::Pointer(_), _) | (_, Ty::Pointer(_)) => {
                let opcodes = if let Ty::Pointer(_) = to {
                    ["bitcast", "inttoptr"]
                } else {
                    ["ptrtoint", "bitcast"]
                };
                let address = self.cast(opcodes[0], value, &LONG);
                self.cast(opcodes[1], &address, to)
            }
            _ => self.cast("bitcast", value, to),
        }
    }
}
