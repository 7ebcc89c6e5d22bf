//! The signatures of functions, and calls of them.

use rspirv::spirv::{Decoration, FunctionParameterAttribute as Attribute, Op};

use super::emit::{Body, list};
use super::{Operation, Outcome, Reader, Translated, Ty, Value, located};
use crate::spirv_words::Instruction;

impl<'m> Reader<'m> {
    pub(super) fn has_attribute(&self, id: u32, attribute: Attribute) -> bool {
        self.index
            .decorations(id, Decoration::FuncParamAttr)
            .any(|words| words == [attribute as u32])
    }

    /// LLVM's attributes for a parameter, or for the result of a function. A call repeats them.
    fn attributes(&self, id: u32, ty: &Ty) -> Outcome<String> {
        let has = |attribute| self.has_attribute(id, attribute);
        Ok(match ty {
            Ty::Integer(..32) if has(Attribute::Zext) => "zeroext".into(),
            Ty::Integer(..32) if has(Attribute::Sext) => "signext".into(),
            Ty::Pointer(_) if has(Attribute::ByVal) || has(Attribute::Sret) => {
                let (kind, pointee) =
                    (if has(Attribute::ByVal) { "byval" } else { "sret" }, self.pointee(id)?);
                format!(
                    "{kind}({pointee}) align {}",
                    self.alignment(id).max(pointee.layout().alignment)
                )
            }
            Ty::Pointer(_) if has(Attribute::NoAlias) => "noalias".into(),
            _ => String::new(),
        })
    }

    /// The result type of a function.
    pub(super) fn result_of(&self, function: u32) -> Outcome<Ty> {
        match self.index.definition(function) {
            Some((Op::Function, &[result, ..])) => self.ty(result),
            _ => Err(format!("%{function} is no function")),
        }
    }

    /// The parameters of a function, as registers.
    pub(super) fn parameters(&self, function: u32) -> Outcome<Vec<Value>> {
        let parameter =
            |&id: &u32| Ok(self.ty(self.index.type_of(id)?)?.value(format_args!("%p{id}")));
        self.index.parameters(function).iter().map(parameter).collect()
    }

    /// A list of parameters or arguments for a function, with their attributes.
    pub(super) fn operand_list(&self, function: u32, values: &[Value]) -> Outcome<String> {
        let ids = self.index.parameters(function);
        let types = self.parameters(function)?.into_iter().map(|it| it.ty);
        if !types.eq(values.iter().map(|it| it.ty.clone())) {
            return Err(format!(
                "the arguments do not have the types of the parameters of %{function}"
            ));
        }
        let operand = |(&id, Value { ty, text }): (&u32, &Value)| {
            Ok(format!("{ty} {} {text}", self.attributes(id, ty)?))
        };
        Ok(list(ids.iter().zip(values).map(operand).collect::<Outcome<Vec<_>>>()?))
    }

    /// What follows `define`, `declare` or `call`.
    pub(super) fn head(&self, function: u32, values: &[Value]) -> Outcome<String> {
        let (result, (_, symbol)) = (self.result_of(function)?, self.index.symbol(function));
        let attributes = if let Ty::Integer(_) = result {
            self.attributes(function, &result)?
        } else {
            String::new()
        };
        Ok(format!(
            "spir_func {attributes} {result} {symbol}({})",
            self.operand_list(function, values)?
        ))
    }

    /// Reads the instructions from an `OpFunction` to its `OpFunctionEnd`.
    pub(super) fn function(&mut self, instructions: &'m [Instruction]) -> Outcome<()> {
        let Some(start) = instructions.iter().find(|it| it.op == Op::Function) else {
            return Ok(());
        };
        let id = start.words[1];
        let parameters = self.parameters(id).map_err(|cause| located(start, &cause))?;
        let head = self.head(id, &parameters).map_err(|cause| located(start, &cause))?;
        let Some(first_block) = instructions.iter().position(|it| it.op == Op::Label) else {
            self.out += &format!("declare {head} convergent nounwind\n");
            return Ok(());
        };
        self.body = Body::default();
        self.body.values.extend(self.index.parameters(id).iter().copied().zip(parameters));
        let subprogram = self.start_subprogram(id, instructions);
        self.blocks(&instructions[first_block..])?;
        let Body { prologue, code, .. } = std::mem::take(&mut self.body);
        // The kernel that wraps an entry point only passes its arguments on.
        let inlining = if self.index.is_entry_point(id) { "alwaysinline" } else { "" };
        let (linkage, lines) = (self.index.symbol(id).0, [prologue, code].concat().join("\n"));
        self.out += &format!(
            "define {linkage} {head} {inlining} convergent nounwind {subprogram} {{\n{lines}\n}}\n"
        );
        Ok(())
    }

    pub(super) fn call(
        &mut self,
        &Operation { op, ref ty, operands, .. }: &Operation,
    ) -> Translated {
        Ok(Some(match (op, operands) {
            (Op::FunctionCall, &[function, ref arguments @ ..]) => {
                let arguments = self.values(arguments)?;
                let head = self.head(function, &arguments)?;
                self.emit(ty, format_args!("call {head}"))
            }
            (Op::FunctionPointerCallINTEL, &[pointer, ref arguments @ ..]) => {
                self.call_indirectly(ty, pointer, arguments)?
            }
            _ => return Ok(None),
        }))
    }
}
