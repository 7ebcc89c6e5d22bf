//! Finds the object that a pointer was derived from, which bounds what it may access.
//!
//! Most pointers have one root, an argument or a variable, which the compiler can name. The others choose among
//! several, or come from memory or an integer. For those the kernel carries the root's address, its origin, through
//! each `select` and `phi`, and looks that up in a table of all its objects.

use std::collections::{HashMap, HashSet};

use clforge_catalog::Space;
use clforge_ir::{by_value, byte_offset, instructions};
use inkwell::AddressSpace;
use inkwell::types::BasicTypeEnum;
use inkwell::values::InstructionOpcode::{Alloca, Phi, Select};
use inkwell::values::{GlobalValue, InstructionValue, IntValue, PhiValue, PointerValue};

use super::control::{TRACE_FIRST_VARIABLE, TRACE_UNKNOWN, TRACE_UNSHARED};
use super::emit::Emitter;
use super::{BUFFERS, Variable, callee_of, operand};
use crate::{Error, ffi};

/// An object's number, its address and its length in bytes, as in `struct bounds`.
pub(super) type Bounds<'c> = [IntValue<'c>; 3];

/// An argument or a variable.
#[derive(Clone, Copy)]
pub(super) struct Object<'c> {
    pub(super) number: u32,
    /// An argument that is a pointer has none.
    pub(super) ty: Option<BasicTypeEnum<'c>>,
}

/// What is known of one kernel's objects.
#[derive(Default)]
pub(super) struct Objects<'c> {
    known: HashMap<PointerValue<'c>, Object<'c>>,
    argument_lengths: HashMap<PointerValue<'c>, IntValue<'c>>,
    origins: HashMap<PointerValue<'c>, IntValue<'c>>,
    /// The address of the table, and the number of objects in it.
    table: Option<[IntValue<'c>; 2]>,
}

/// The arguments and variables that a pointer may come from, and whatever else it may.
pub(super) fn roots(pointer: PointerValue<'_>) -> Vec<PointerValue<'_>> {
    let (mut pending, mut seen, mut found) = (vec![pointer], HashSet::new(), Vec::new());
    while let Some(next) = pending.pop() {
        let sources = ffi::pointer_sources(next);
        if sources.is_empty() && !next.is_undef() {
            found.push(next);
        }
        pending.extend(sources.into_iter().filter(|&source| seen.insert(source)));
    }
    found
}

/// What a pointer is an offset or a cast of, through any number of those.
fn base_of(mut pointer: PointerValue<'_>) -> PointerValue<'_> {
    let is_phi = |at: PointerValue| at.as_instruction().is_some_and(|at| at.get_opcode() == Phi);
    while let (&[source], false) = (&ffi::pointer_sources(pointer)[..], is_phi(pointer)) {
        pointer = source;
    }
    pointer
}

fn is_in(pointer: PointerValue, space: Space) -> bool {
    pointer.get_type().get_address_space() == AddressSpace::from(space as u16)
}

/// Clang puts the name of the function before that of its variable.
fn name_of(global: GlobalValue) -> String {
    let symbol = global.get_name().to_string_lossy();
    match symbol.rsplit('.').find(|part| part.parse::<u32>().is_err()) {
        _ if symbol.starts_with(".str") => "a string".into(),
        Some(name) if !name.is_empty() => format!("the variable {name}"),
        _ => "a variable".into(),
    }
}

impl<'c> Emitter<'_, 'c> {
    /// Builds the length of each argument that is a pointer.
    pub(super) fn add_arguments(&mut self) -> Result<(), Error> {
        let parameters = self.kernel.get_params();
        for (index, parameter) in (0..).zip(&parameters[..parameters.len() - BUFFERS]) {
            let Ok(pointer) = PointerValue::try_from(*parameter) else { continue };
            let ty = by_value(self.kernel, index);
            let length = match ty {
                Some(ty) => self.number(self.machine.size_of(&ty)),
                None => self.call("size_of_argument", &[self.number(index as usize)])?,
            };
            let number = if ty.is_some() { index | TRACE_UNSHARED } else { index };
            self.objects.known.insert(pointer, Object { number, ty });
            self.objects.argument_lengths.insert(pointer, length);
        }
        Ok(())
    }

    /// The object that starts at a pointer, if that is an argument or a variable.
    fn object_at(&mut self, start: PointerValue<'c>) -> Option<Object<'c>> {
        if let Some(&object) = self.objects.known.get(&start) {
            return Some(object);
        }
        let is_local = is_in(start, Space::Local);
        let (ty, name) =
            match self.module.get_globals().find(|global| global.as_pointer_value() == start) {
                Some(global) => (global.get_value_type().try_into().ok()?, name_of(global)),
                None => (
                    start.as_instruction()?.get_allocated_type().ok()?,
                    "a private variable".into(),
                ),
            };
        let flag = if is_local || is_in(start, Space::Global) { 0 } else { TRACE_UNSHARED };
        let number = (TRACE_FIRST_VARIABLE + self.found.variables.len() as u32) | flag;
        self.found.variables.push(Variable { name, is_local });
        Some(*self.objects.known.entry(start).or_insert(Object { number, ty: Some(ty) }))
    }

    /// The one object that a pointer can come from, and its start.
    pub(super) fn only_object(
        &mut self,
        pointer: PointerValue<'c>,
    ) -> Option<(Object<'c>, PointerValue<'c>)> {
        let [root] = roots(pointer)[..] else { return None };
        Some((self.object_at(root)?, root))
    }

    fn bounds_of(&self, object: Object<'c>, start: PointerValue<'c>) -> Result<Bounds<'c>, Error> {
        let size = self.number(object.ty.map_or(0, |ty| self.machine.size_of(&ty)));
        let length = match (self.objects.argument_lengths.get(&start), start.as_instruction()) {
            (Some(&length), _) => length,
            (_, Some(alloca)) => {
                self.builder.build_int_mul(size, self.unsigned(operand(alloca, 0)?)?, "")?
            }
            _ => size,
        };
        Ok([self.number(object.number as usize), self.address(start)?, length])
    }

    /// Builds the bounds for an access of `address` through `pointer`, before `access`.
    pub(super) fn bounds(
        &mut self,
        access: InstructionValue<'c>,
        pointer: PointerValue<'c>,
        address: IntValue<'c>,
    ) -> Result<Bounds<'c>, Error> {
        if let Some((object, start)) = self.only_object(pointer) {
            // A pointer that was chosen in a loop may be used where its variable is not defined.
            if start.as_instruction().is_none_or(|alloca| alloca.get_parent() == Some(self.start))
                || base_of(pointer) == start
            {
                return self.bounds_of(object, start);
            }
        }
        let ([table, count], origin) = (self.table()?, self.origin(pointer)?);
        self.builder.position_before(&access);
        let entry = self.call("locate", &[table, count, origin, address])?;
        let entry = self.builder.build_int_to_ptr(entry, self.words.get_type(), "")?;
        let word = |index: usize| {
            let at = byte_offset(&self.builder, entry, self.number(8 * index));
            Ok::<_, Error>(self.builder.build_load(self.word, at, "")?.into_int_value())
        };
        Ok([word(0)?, word(1)?, word(2)?])
    }

    /// Has each work-item start by listing all objects.
    fn table(&mut self) -> Result<[IntValue<'c>; 2], Error> {
        if let Some(table) = self.objects.table {
            return Ok(table);
        }
        let (fixed, dynamic): (Vec<_>, Vec<_>) = instructions(self.kernel)
            .filter(|each| each.get_opcode() == Alloca)
            .partition(|alloca| alloca.get_parent() == Some(self.start));
        let globals = self.module.get_globals().filter(|global| {
            !global.is_declaration() && !global.get_name().to_bytes().starts_with(b"llvm.")
        });
        let starts: Vec<PointerValue> = (self.kernel.get_param_iter())
            .filter_map(|parameter| parameter.try_into().ok())
            .chain(globals.map(GlobalValue::as_pointer_value))
            .chain(fixed.into_iter().filter_map(|alloca| alloca.try_into().ok()))
            .filter(|&start| start != self.words)
            .collect();

        self.position_at_start();
        let mut entries = Vec::new();
        for start in starts {
            if let Some(object) = self.object_at(start) {
                entries.push(self.bounds_of(object, start)?);
            }
        }
        let count = self.number(entries.len());
        // What `alloca` gives at run time is not listed, so then any address may be valid.
        let length = if dynamic.is_empty() { 0 } else { usize::MAX };
        entries.push([TRACE_UNKNOWN as usize, 0, length].map(|number| self.number(number)));
        let table =
            self.builder.build_alloca(self.word.array_type(3 * entries.len() as u32), "")?;
        for (index, word) in entries.into_iter().flatten().enumerate() {
            let at = byte_offset(&self.builder, table, self.number(8 * index));
            self.builder.build_store(at, word)?;
        }
        Ok(*self.objects.table.insert([self.address(table)?, count]))
    }

    /// The table holds each variable's address from the start, so none may move or share its place.
    pub(super) fn keep_variables_alive(&self) {
        let is_marker = |each: &InstructionValue| {
            callee_of(*each).is_some_and(|callee| callee.starts_with("llvm.lifetime."))
        };
        if self.objects.table.is_some() {
            let markers: Vec<_> = instructions(self.kernel).filter(is_marker).collect();
            markers.into_iter().for_each(InstructionValue::erase_from_basic_block);
        }
    }

    /// Builds the address of a pointer's root, wherever the pointer is defined.
    fn origin(&mut self, pointer: PointerValue<'c>) -> Result<IntValue<'c>, Error> {
        let mut open_phis = Vec::new();
        let origin = self.origin_with(pointer, &mut open_phis)?;
        while let Some([old, new]) = open_phis.pop() {
            for (value, block) in old.get_incomings() {
                let origin = self.origin_with(value.into_pointer_value(), &mut open_phis)?;
                new.add_incoming(&[(&origin, block)]);
            }
        }
        Ok(origin)
    }

    /// A `phi` may lead back to itself, so each new one joins `open_phis` with no incoming values.
    fn origin_with(
        &mut self,
        pointer: PointerValue<'c>,
        open_phis: &mut Vec<[PhiValue<'c>; 2]>,
    ) -> Result<IntValue<'c>, Error> {
        let base = base_of(pointer);
        if let Some(&origin) = self.objects.origins.get(&base) {
            return Ok(origin);
        }
        let instruction = base.as_instruction();
        let origin = match instruction.map(|each| (each, each.get_opcode())) {
            Some((old, Phi)) => {
                self.builder.position_before(&old);
                let new = self.builder.build_phi(self.word, "")?;
                open_phis.extend(PhiValue::try_from(old).map(|old| [old, new]));
                new.as_basic_value().into_int_value()
            }
            Some((select, Select)) => {
                let mut arm = |index| {
                    self.origin_with(operand(select, index)?.into_pointer_value(), open_phis)
                };
                let (yes, no, condition) = (arm(1)?, arm(2)?, operand(select, 0)?.into_int_value());
                self.builder.position_before(&select);
                self.builder.build_select(condition, yes, no, "")?.into_int_value()
            }
            _ => {
                match instruction.and_then(InstructionValue::get_next_instruction) {
                    Some(next) => self.builder.position_before(&next),
                    None => self.position_at_start(),
                }
                self.address(base)?
            }
        };
        Ok(*self.objects.origins.entry(base).or_insert(origin))
    }
}
