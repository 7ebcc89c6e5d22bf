//! Variables, loads, stores, copies and the arithmetic of pointers.

use clforge_catalog::Space;
use rspirv::spirv::{MemoryAccess, Op};

use super::builtins::Sign;
use super::emit::list;
use super::types::{BOOL, INT, LONG};
use super::{Operation, Outcome, Reader, Translated, Ty, Value};

/// Whether an access is volatile, and the alignment that its memory operands give.
fn memory_operands(operands: &[u32]) -> (bool, Option<u32>) {
    let mask = MemoryAccess::from_bits_retain(*operands.first().unwrap_or(&0));
    let alignment =
        operands.get(1).copied().filter(|&it| mask.contains(MemoryAccess::ALIGNED) && it != 0);
    (mask.contains(MemoryAccess::VOLATILE), alignment)
}

/// The words around the operands of a load or a store.
fn access_words(operands: &[u32]) -> (&'static str, String) {
    let (is_volatile, alignment) = memory_operands(operands);
    let alignment = alignment.map(|bytes| format!(", align {bytes}"));
    (if is_volatile { "volatile" } else { "" }, alignment.unwrap_or_default())
}

impl Reader<'_> {
    pub(super) fn memory(
        &mut self,
        &Operation { op, id, ref ty, operands }: &Operation,
    ) -> Translated {
        use Op::*;
        Ok(Some(match (op, operands) {
            (Variable, [_, initializer @ ..]) => {
                self.private_variable(id, &self.pointee(id)?, initializer)?
            }
            (UntypedVariableKHR, &[_, content, ref initializer @ ..]) => {
                self.private_variable(id, &self.ty(content)?, initializer)?
            }
            (VariableLengthArrayINTEL, &[length]) => {
                let (element, length) = (self.pointee(id)?, self.value(length)?);
                let alignment = self.alignment(id).max(element.layout().alignment);
                self.emit(ty, format_args!("alloca {element}, {length}, align {alignment}"))
            }
            (SaveMemoryINTEL, []) => self.intrinsic("stacksave", ty, &[]),
            (RestoreMemoryINTEL, &[state]) => {
                let state = self.value(state)?;
                self.intrinsic("stackrestore", ty, &[&state])
            }
            (Load, &[pointer, ref rest @ ..]) => {
                let (pointer, (volatile, alignment)) = (self.value(pointer)?, access_words(rest));
                self.emit(ty, format_args!("load {volatile} {ty}, {pointer}{alignment}"))
            }
            (Store, &[pointer, value, ref rest @ ..]) => {
                let (pointer, value) = (self.value(pointer)?, self.value(value)?);
                let (volatile, alignment) = access_words(rest);
                self.emit(ty, format_args!("store {volatile} {value}, {pointer}{alignment}"))
            }
            (CopyMemory, &[to, from, ref rest @ ..]) => {
                let size = self.pointee(to).or_else(|_| self.pointee(from))?.layout().size;
                self.copy(to, from, &LONG.value(size), rest)?
            }
            (CopyMemorySized, &[to, from, size, ref rest @ ..]) => {
                let size = self.value(size)?;
                let size = self.resize(&size, 64, false);
                self.copy(to, from, &size, rest)?
            }
            (
                AccessChain | InBoundsAccessChain | PtrAccessChain | InBoundsPtrAccessChain,
                &[base, ref indices @ ..],
            ) => self.access_chain(op, &self.pointee(base)?, base, indices)?,
            (
                UntypedAccessChainKHR
                | UntypedInBoundsAccessChainKHR
                | UntypedPtrAccessChainKHR
                | UntypedInBoundsPtrAccessChainKHR,
                &[pointee, base, ref indices @ ..],
            ) => self.access_chain(op, &self.ty(pointee)?, base, indices)?,
            (PtrEqual | PtrNotEqual, &[a, b]) => {
                let (a, b) = (self.value(a)?, self.value(b)?);
                self.compare(if op == PtrEqual { "icmp eq" } else { "icmp ne" }, &a, &b)
            }
            (PtrDiff, &[a, b]) => {
                let size = self.pointee(a).map_or(1, |pointee| pointee.layout().size);
                let (a, b) = (self.value(a)?, self.value(b)?);
                let [a, b] = [a, b].map(|pointer| self.cast("ptrtoint", &pointer, &LONG));
                let bytes = self.binary("sub", &a, &b);
                let elements = self.binary("sdiv", &bytes, &LONG.value(size));
                self.resize(&elements, ty.bits(), true)
            }
            (SizeOf, &[pointer]) => ty.value(self.pointee(pointer)?.layout().size),
            (GenericPtrMemSemantics, &[pointer]) => {
                let pointer = self.value(pointer)?;
                // The two flags of a fence are in the order of these bits of the memory semantics.
                let flags = self.builtin("get_fence", Sign::Either, &[pointer])?;
                self.binary("shl", &flags, &INT.value(8))
            }
            (UntypedPrefetchKHR, _) => Value::none(),
            _ => return Ok(None),
        }))
    }

    fn private_variable(&mut self, id: u32, content: &Ty, initializer: &[u32]) -> Outcome<Value> {
        let variable = self.variable(content, self.alignment(id));
        self.values(initializer)?.iter().for_each(|value| self.store(value, &variable));
        Ok(variable)
    }

    fn copy(&mut self, to: u32, from: u32, size: &Value, operands: &[u32]) -> Outcome<Value> {
        let (to, from) = (self.value(to)?, self.value(from)?);
        // From SPIR-V 1.4 on, the source may have memory operands of its own.
        let target = memory_operands(operands);
        let source = match operands.get(1 + usize::from(target.1.is_some())..) {
            Some(own @ [_, ..]) if operands[0] < 8 => memory_operands(own),
            _ => target,
        };
        let aligned = |pointer: Value, alignment: Option<u32>| {
            pointer.ty.value(format_args!("align {} {}", alignment.unwrap_or(1), pointer.text))
        };
        let operands = [
            &aligned(to, target.1),
            &aligned(from, source.1),
            size,
            &BOOL.value(target.0 || source.0),
        ];
        Ok(self.intrinsic("memcpy", &Ty::Void, &operands))
    }

    fn access_chain(&mut self, op: Op, pointee: &Ty, base: u32, indices: &[u32]) -> Outcome<Value> {
        let (base, values) = (self.value(base)?, self.values(indices)?);
        let indices = self.chain(op, pointee, indices.iter().copied().zip(values).collect())?;
        let bounds = if format!("{op:?}").contains("InBounds") { "inbounds" } else { "" };
        Ok(self.emit(&base.ty, format_args!("getelementptr {bounds} {pointee}, {base}, {indices}")))
    }

    /// The indices of a `getelementptr`, given the id and the value of each index of an access chain.
    pub(super) fn chain(
        &self,
        op: Op,
        pointee: &Ty,
        mut indices: Vec<(u32, Value)>,
    ) -> Outcome<String> {
        if !format!("{op:?}").contains("PtrAccess") {
            indices.insert(0, (0, INT.value(0)));
        }
        let mut ty = pointee.clone();
        for (id, index) in indices.iter_mut().skip(1) {
            // LLVM takes only an i32 for the member of a struct.
            let member =
                if let Ty::Struct(_) = ty { Some(self.index.required_number(*id)?) } else { None };
            *index = member.map_or(index.clone(), |member| INT.value(member));
            ty = ty.member(member.unwrap_or(0))?;
        }
        Ok(list(indices.iter().map(|(_, index)| index)))
    }

    /// Casts a pointer to another address space. The copy of a built-in variable is private whatever its type says, so a
    /// private pointer can only become generic.
    pub(super) fn cast_pointer(&mut self, pointer: &Value, to: &Ty) -> Value {
        match (&pointer.ty, to) {
            (Ty::Pointer(Space::Private), &Ty::Pointer(space)) if space != Space::Generic => {
                pointer.clone()
            }
            _ => self.cast("addrspacecast", pointer, to),
        }
    }
}
