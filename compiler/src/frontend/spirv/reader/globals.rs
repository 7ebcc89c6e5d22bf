//! Reads what stands before the functions: types, constants and global variables.

use clforge_catalog::Space;
use rspirv::spirv::{Decoration, LinkageType, Op};

use super::emit::list;
use super::{Outcome, Reader, Ty, Value};
use crate::spirv_words::Instruction;

/// The limit on the text of all constants. A composite repeats the text of its parts, so a few nested ones could
/// otherwise take any amount.
const MAX_CONSTANT_BYTES: usize = 1 << 29;

impl Reader<'_> {
    pub(super) fn global(&mut self, instruction: &Instruction) -> Outcome<()> {
        let (op, words) = (instruction.op, &instruction.words[..]);
        match (instruction.result_type(), words) {
            (None, &[id, ref operands @ ..])
                if instruction.id().is_some() || op == Op::TypeForwardPointer =>
            {
                // A type that is not supported is an error only where something needs it.
                if let Some(ty) = self.declare_type(op, id, operands)? {
                    self.types.insert(id, ty);
                }
            }
            (Some(ty), &[_, id, ref operands @ ..]) if self.types.contains_key(&ty) => {
                if let Some(value) = self.constant(op, id, self.ty(ty)?, operands)? {
                    self.constant_bytes += value.text.len();
                    self.constants.insert(id, value);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn known(&self, id: u32) -> Outcome<&Value> {
        self.constants.get(&id).ok_or_else(|| format!("%{id} is no constant that is supported"))
    }

    /// The constants with these ids, as a list of operands.
    fn known_list(&self, ids: &[u32]) -> Outcome<String> {
        let parts = ids.iter().map(|&id| self.known(id)).collect::<Outcome<Vec<_>>>()?;
        self.make_room(parts.iter().map(|it| it.text.len()).sum())?;
        Ok(list(parts))
    }

    fn make_room(&self, bytes: usize) -> Outcome<()> {
        let fits = self.constant_bytes + bytes <= MAX_CONSTANT_BYTES;
        fits.then_some(()).ok_or_else(|| "the module's constants are too large".into())
    }

    /// Reads a constant or a variable. Gives `None` for any other instruction, or if the value needs instructions.
    fn constant(&mut self, op: Op, id: u32, ty: Ty, operands: &[u32]) -> Outcome<Option<Value>> {
        Ok(Some(match (op, operands) {
            (Op::ConstantTrue | Op::SpecConstantTrue, _) => ty.value("true"),
            (Op::ConstantFalse | Op::SpecConstantFalse, _) => ty.value("false"),
            (Op::ConstantNull, _) => ty.zero(),
            (Op::Undef, _) => ty.value("undef"),
            (Op::Constant | Op::SpecConstant, words) if ty.bits() > 0 => {
                let (bits, words) = (ty.bits(), words.iter().take(4));
                let number = words.rfold(0, |high, &low| high << 32 | u128::from(low))
                    & u128::MAX >> (128 - bits);
                match ty {
                    Ty::Float(_) => ty.value(format_args!("bitcast (i{bits} {number} to {ty})")),
                    _ => ty.value(number),
                }
            }
            (Op::ConstantComposite | Op::SpecConstantComposite, parts) => {
                let [open, close] = match &ty {
                    Ty::Vector(..) => ["<", ">"],
                    Ty::Struct(it) if it.is_packed => ["<{", "}>"],
                    Ty::Struct(_) => ["{", "}"],
                    _ => ["[", "]"],
                };
                ty.value(format_args!("{open}{}{close}", self.known_list(parts)?))
            }
            (Op::ConstantFunctionPointerINTEL, &[function]) => {
                Self::function_address(&ty, function)
            }
            (Op::SpecConstantOp, &[op, base, ref rest @ ..]) if !self.is_input(base) => {
                self.address_expression(Op::from_u32(op).unwrap_or(Op::Nop), &ty, base, rest)?
            }
            (Op::Variable, [_, initializer @ ..]) if !self.is_input(id) => {
                self.global_variable(id, &ty, &self.pointee(id)?, initializer)?
            }
            (Op::UntypedVariableKHR, &[_, content, ref initializer @ ..]) if !self.is_input(id) => {
                self.global_variable(id, &ty, &self.ty(content)?, initializer)?
            }
            _ => return Ok(None),
        }))
    }

    /// An `OpSpecConstantOp` on an address. Those on numbers have been folded.
    fn address_expression(&self, op: Op, ty: &Ty, base: u32, rest: &[u32]) -> Outcome<Value> {
        let (value, operand) = (self.known(base)?, self.known_list(&[base])?);
        let cast = |opcode| ty.value(format_args!("{opcode} ({operand} to {ty})"));
        Ok(match (op, &value.ty, ty) {
            (Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr, from, to) if from == to => {
                value.clone()
            }
            (
                Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr,
                Ty::Pointer(_),
                Ty::Pointer(_),
            ) => cast("addrspacecast"),
            (Op::Bitcast | Op::ConvertPtrToU, Ty::Pointer(_), _) => cast("ptrtoint"),
            (Op::Bitcast | Op::ConvertUToPtr, _, Ty::Pointer(_)) => cast("inttoptr"),
            (Op::Bitcast, ..) => cast("bitcast"),
            (Op::IAdd | Op::ISub, ..) => {
                let opcode = if op == Op::IAdd { "add" } else { "sub" };
                ty.value(format_args!("{opcode} ({operand}, {})", self.known_list(rest)?))
            }
            (
                Op::AccessChain
                | Op::InBoundsAccessChain
                | Op::PtrAccessChain
                | Op::InBoundsPtrAccessChain,
                ..,
            ) => {
                let pointee = self.pointee(base)?;
                let indices = rest.iter().map(|&id| Ok((id, self.known(id)?.clone())));
                let indices = self.chain(op, &pointee, indices.collect::<Outcome<_>>()?)?;
                value.ty.value(format_args!("getelementptr ({pointee}, {operand}, {indices})"))
            }
            _ => return Err(format!("the operation Op{op:?} is not supported on these constants")),
        })
    }

    fn global_variable(
        &mut self,
        id: u32,
        ty: &Ty,
        content: &Ty,
        initializer: &[u32],
    ) -> Outcome<Value> {
        let &Ty::Pointer(space @ (Space::Global | Space::Constant | Space::Local)) = ty else {
            return Err("a variable outside a function cannot have this storage class".into());
        };
        let (linkage, symbol) = self.index.symbol(id);
        let (linkage, initializer) = match (self.index.linkage(id), initializer) {
            _ if space == Space::Local => ("internal", content.value("undef")),
            (Some((_, LinkageType::Import)), _) => ("external", content.value("")),
            (_, &[initializer, ..]) => (linkage, self.known(initializer)?.clone()),
            _ => (linkage, content.zero()),
        };
        let is_constant = space == Space::Constant
            || space == Space::Global && self.index.has(id, Decoration::Constant);
        let kind = if is_constant { "constant" } else { "global" };
        let (space, alignment) = (space as u32, self.alignment(id).max(content.layout().alignment));
        self.make_room(initializer.text.len())?;
        self.constant_bytes += initializer.text.len();
        self.out += &format!(
            "{symbol} = {linkage} addrspace({space}) {kind} {initializer}, align {alignment}\n"
        );
        Ok(ty.value(symbol))
    }

    /// The alignment that a decoration gives a variable or a pointer, or else 1.
    pub(super) fn alignment(&self, id: u32) -> u64 {
        let by_id = || self.index.number(self.index.decoration(id, Decoration::AlignmentId)?);
        self.index.decoration(id, Decoration::Alignment).map(u64::from).or_else(by_id).unwrap_or(1)
    }
}
