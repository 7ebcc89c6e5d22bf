//! The extended instructions of `OpenCL.std`. Most have the name and the operands of a builtin.

use clforge_catalog::Space;
use rspirv::spirv::{Op, OpenclStd100Op as Std};

use super::builtins::Sign;
use super::conversions::rounding_suffix;
use super::emit::list;
use super::{Operation, Outcome, Reader, Translated, Ty, Value};
use crate::spirv_words::text;

impl Reader<'_> {
    pub(super) fn extended(
        &mut self,
        &Operation { op, ref ty, operands, .. }: &Operation,
    ) -> Translated {
        let (Op::ExtInst | Op::ExtInstWithForwardRefsKHR, &[set, number, ref operands @ ..]) =
            (op, operands)
        else {
            return Ok(None);
        };
        let Some((Op::ExtInstImport, [_, set @ ..])) = self.index.definition(set) else {
            return Ok(None);
        };
        match &text(set)[..] {
            "OpenCL.std" => {
                let op = Std::from_u32(number)
                    .ok_or(format!("OpenCL.std has no instruction {number}"))?;
                self.standard(op, ty, operands).map(Some)
            }
            "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => Ok(Some(Value::none())),
            name if name.starts_with("NonSemantic.") => Ok(Some(Value::none())),
            name => Err(format!("the instruction set `{name}` is not supported")),
        }
    }

    fn standard(&mut self, op: Std, ty: &Ty, operands: &[u32]) -> Outcome<Value> {
        let name = format!("{op:?}");
        match op {
            Std::prefetch => return Ok(Value::none()),
            Std::printf => return self.print(ty, operands),
            _ if name.starts_with('v') => return self.load_or_store(&name, ty, operands),
            _ => {}
        }
        let (name, sign) = match (op, name.split_at_checked(2)) {
            (Std::fclamp, _) => ("clamp", Sign::Either),
            (Std::fmax_common, _) => ("max", Sign::Either),
            (Std::fmin_common, _) => ("min", Sign::Either),
            (_, Some(("s_", name))) => (name, Sign::Signed),
            (_, Some(("u_", name))) => (name, Sign::Unsigned),
            _ => (&name[..], Sign::Either),
        };
        let arguments = self.values(operands)?;
        // OpenCL C has the `native_` forms only for float.
        let plain = name.strip_prefix("native_").filter(|_| ty.bits() != 32);
        match (plain, &arguments[..]) {
            (Some("divide"), [a, b]) => Ok(self.binary("fdiv", a, b)),
            (Some("recip"), [a]) => Ok(self.binary("fdiv", &ty.splat("1.0"), a)),
            _ => self.builtin_of(ty, plain.unwrap_or(name), sign, &arguments),
        }
    }

    /// An instruction such as `vloadn` or `vstorea_halfn_r`. An `n` stands for the width, and `_r` for a rounding mode.
    fn load_or_store(&mut self, name: &str, ty: &Ty, operands: &[u32]) -> Outcome<Value> {
        let is_load = name.starts_with("vload");
        let (ids, literals) = operands
            .split_at_checked(if is_load { 2 } else { 3 })
            .ok_or("an operand is missing")?;
        let arguments = self.values(ids)?;
        let rounding = match (name.ends_with("_r"), literals) {
            (true, &[mode]) => rounding_suffix(mode)?,
            _ => "",
        };
        let width = if is_load { ty } else { &arguments[0].ty }.width_suffix();
        let stem = name.trim_end_matches("_r").trim_end_matches('n');
        // A scalar has no aligned form of its own.
        let stem = if width.is_empty() { &stem.replace("a_half", "_half") } else { stem };
        self.builtin_of(ty, &format!("{stem}{width}{rounding}"), Sign::Either, &arguments)
    }

    fn print(&mut self, ty: &Ty, operands: &[u32]) -> Outcome<Value> {
        let mut arguments = self.values(operands)?;
        let format = arguments.first_mut().ok_or("the format is missing")?;
        // `SPV_EXT_relaxed_printf_string_address_space` allows a format anywhere. The pass that packs the arguments makes
        // it a generic pointer again.
        *format = self.in_space(format, Space::Constant);
        let format_type = format.ty.clone();
        self.helpers
            .insert("printf".into(), format!("declare spir_func i32 @printf({format_type}, ...)"));
        Ok(self.emit(
            ty,
            format_args!("call spir_func i32 ({format_type}, ...) @printf({})", list(&arguments)),
        ))
    }
}
