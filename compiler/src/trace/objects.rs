//! Finds the object that a pointer was derived from, which bounds what it may access.
//!
//! Most pointers have one root, an argument or a variable, which the compiler can name. The others choose among
//! several, or come from memory or an integer. For those the kernel carries the root's address, its origin, through
//! each `select` and `phi`, and looks that up in a table of all its objects.

use std::collections::{BTreeMap, HashMap, HashSet};

use clforge_catalog::Space;
use clforge_ir::Opcode::*;
use clforge_ir::{
    Global, Type, Value, by_value, calls, instructions, parameters, value_of, value_type,
};

use super::control::{TRACE_FIRST_VARIABLE, TRACE_UNKNOWN, TRACE_UNSHARED};
use super::emit::Emitter;
use super::{BUFFERS, Use, Variable, sanitize};

/// An object's number, its address, its length in bytes and the address of its shadow, as in `struct bounds`.
pub(super) type Bounds<'c> = [Value<'c>; 4];

/// An argument or a variable.
#[derive(Clone, Copy)]
pub(super) struct Object<'c> {
    pub(super) number: u32,
    /// The object's type. An argument that is a pointer has none.
    pub(super) ty: Option<Type<'c>>,
}

/// What is known of one kernel's objects.
#[derive(Default)]
pub(super) struct Objects<'c> {
    known: HashMap<Value<'c>, Object<'c>>,
    argument_lengths: HashMap<Value<'c>, Value<'c>>,
    origins: HashMap<Value<'c>, Value<'c>>,
    /// The address of the table, and the number of objects in it.
    table: Option<[Value<'c>; 2]>,
    /// In a sanitized kernel: each private variable of a fixed size, and its shadow.
    pub(super) shadows: Vec<(Value<'c>, Value<'c>)>,
    pub(super) uses: BTreeMap<u32, Use>,
}

/// The pointers that an instruction or a constant expression offsets, casts or chooses among. Any other value has none.
fn sources(pointer: Value<'_>) -> Vec<Value<'_>> {
    match pointer.expression().or_else(|| Some((pointer.opcode()?, pointer.operands()))) {
        Some((LLVMGetElementPtr | LLVMBitCast | LLVMAddrSpaceCast, operands)) => {
            operands[..1].into()
        }
        Some((LLVMSelect, operands)) => operands[1..].into(),
        Some((LLVMPHI, operands)) => operands,
        _ => Vec::new(),
    }
}

/// The arguments and variables that a pointer may come from, and whatever else it may.
pub(super) fn roots(pointer: Value<'_>) -> Vec<Value<'_>> {
    let (mut pending, mut seen, mut found) = (vec![pointer], HashSet::new(), Vec::new());
    while let Some(next) = pending.pop() {
        let sources = sources(next);
        if sources.is_empty() && !next.is_undefined() {
            found.push(next);
        }
        pending.extend(sources.into_iter().filter(|&source| seen.insert(source)));
    }
    found
}

/// What a pointer is an offset or a cast of, through any number of those.
fn base_of(mut pointer: Value<'_>) -> Value<'_> {
    while let (&[source], false) = (&sources(pointer)[..], pointer.is(&[LLVMPHI])) {
        pointer = source;
    }
    pointer
}

fn is_in(pointer: Value, space: Space) -> bool {
    pointer.ty().points_into(space as u32)
}

/// What messages call a global variable. Clang puts the name of the function before that of its variable.
fn name_of(global: Global) -> String {
    let symbol = global.get_name().to_string_lossy();
    match symbol.rsplit('.').find(|part| part.parse::<u32>().is_err()) {
        _ if symbol.starts_with(".str") => "a string".into(),
        Some(name) if !name.is_empty() => format!("the variable {name}"),
        _ => "a variable".into(),
    }
}

impl<'c> Emitter<'_, 'c> {
    /// Builds the length of each argument that is a pointer.
    pub(super) fn add_arguments(&mut self) {
        let all = parameters(self.kernel);
        for (index, &pointer) in
            all[..all.len() - BUFFERS].iter().enumerate().filter(|(_, each)| each.ty().is_pointer())
        {
            let ty = by_value(self.kernel, index);
            let length = match ty {
                Some(ty) => self.number(self.machine.size_of(ty)),
                None => self.call("size_of_argument", &[self.number(index)]),
            };
            let number = index as u32 | if ty.is_some() { TRACE_UNSHARED } else { 0 };
            self.objects.known.insert(pointer, Object { number, ty });
            self.objects.argument_lengths.insert(pointer, length);
        }
    }

    /// Whether a private variable is the kernel's own, and not one that tracing has added.
    fn is_kernels(&self, variable: Value<'c>) -> bool {
        variable != self.words
            && self.state.is_none_or(|[_, item]| variable != item)
            && self.objects.shadows.iter().all(|&(_, shadow)| variable != shadow)
    }

    /// Gives each private variable of a fixed size a shadow.
    pub(super) fn add_shadows(&mut self) {
        let variables = self
            .start
            .instructions()
            .into_iter()
            .filter(|&it| it.is(&[LLVMAlloca]) && self.is_kernels(it));
        let with_shadow = |variable: Value<'c>| {
            let count = variable.operand(0).number().unwrap_or(1) as usize;
            let size = count * self.machine.size_of(variable.allocated_type());
            (variable, self.build.variable(self.word.types().integer(8).array(size)).aligned(16))
        };
        self.objects.shadows = variables.map(with_shadow).collect();
    }

    /// The shadow of a private variable.
    pub(super) fn shadow_of(&self, start: Value<'c>) -> Option<Value<'c>> {
        Some(self.objects.shadows.iter().find(|&&(variable, _)| variable == start)?.1)
    }

    /// Records an access for each object that a pointer may come from.
    pub(super) fn note_use(&mut self, pointer: Value<'c>, access: Use) {
        for root in roots(pointer).into_iter().filter(|root| !root.is_zero_or_undefined()) {
            let number =
                self.object_at(root).map_or(TRACE_UNKNOWN, |it| it.number & !TRACE_UNSHARED);
            self.objects
                .uses
                .entry(number)
                .and_modify(|all| *all = all.and(access))
                .or_insert(access);
        }
    }

    /// The object that starts at a pointer, if that is an argument or a variable.
    fn object_at(&mut self, start: Value<'c>) -> Option<Object<'c>> {
        if let Some(&object) = self.objects.known.get(&start) {
            return Some(object);
        }
        let (ty, name) = match self.module.get_globals().find(|&global| value_of(global) == start) {
            Some(global) => (value_type(global), name_of(global)),
            None => {
                (start.is(&[LLVMAlloca]).then(|| start.allocated_type())?, sanitize::name_of(start))
            }
        };
        let is_shared = is_in(start, Space::Local) || is_in(start, Space::Global);
        let flag = if is_shared { 0 } else { TRACE_UNSHARED };
        let number = (TRACE_FIRST_VARIABLE + self.found.variables.len() as u32) | flag;
        self.found.variables.push(Variable {
            name,
            space: start.ty().address_space(),
            size: self.machine.size_of(ty),
        });
        Some(*self.objects.known.entry(start).or_insert(Object { number, ty: Some(ty) }))
    }

    /// The one object that a pointer can come from, and its start.
    pub(super) fn only_object(&mut self, pointer: Value<'c>) -> Option<(Object<'c>, Value<'c>)> {
        let [root] = roots(pointer)[..] else { return None };
        Some((self.object_at(root)?, root))
    }

    fn bounds_of(&self, object: Object<'c>, start: Value<'c>) -> Bounds<'c> {
        let size = self.number(object.ty.map_or(0, |ty| self.machine.size_of(ty)));
        let length = match self.objects.argument_lengths.get(&start) {
            Some(&length) => length,
            None if start.is(&[LLVMAlloca]) => {
                self.build.binary(LLVMMul, size, self.unsigned(start.operand(0)))
            }
            None => size,
        };
        let shadow = self.shadow_of(start).map_or(self.number(0), |it| self.build.address(it));
        [self.number(object.number as usize), self.build.address(start), length, shadow]
    }

    /// Builds the bounds for an access of `address` through `pointer`, before `access`.
    pub(super) fn bounds(
        &mut self,
        access: Value<'c>,
        pointer: Value<'c>,
        address: Value<'c>,
    ) -> Bounds<'c> {
        if let Some((object, start)) = self.only_object(pointer) {
            // A pointer that was chosen in a loop may be used where its variable is not defined.
            if start.opcode().is_none() || start.block() == self.start || base_of(pointer) == start
            {
                return self.bounds_of(object, start);
            }
        }
        let ([table, count], origin) = (self.table(), self.origin(pointer));
        self.build.move_before(access);
        let entry = self.build.cast(
            LLVMIntToPtr,
            self.call("locate", &[table, count, origin, address]),
            self.words.ty(),
        );
        [0, 1, 2, 3].map(|index| self.build.load(self.word, self.build.offset(entry, 8 * index)))
    }

    /// Has each work-item start by listing all objects. Returns the address of that table, and their number.
    fn table(&mut self) -> [Value<'c>; 2] {
        if let Some(table) = self.objects.table {
            return table;
        }
        let variables = instructions(self.kernel).into_iter().filter(|each| each.is(&[LLVMAlloca]));
        let (fixed, dynamic): (Vec<_>, Vec<_>) =
            variables.partition(|variable| variable.block() == self.start);
        let globals =
            self.module.get_globals().filter(|global| !global.is_declaration()).map(value_of);
        let starts = parameters(self.kernel)
            .into_iter()
            .chain(globals.filter(|global| !global.name().starts_with("llvm.")))
            .chain(fixed);
        let starts = Vec::from_iter(starts.filter(|&start| self.is_kernels(start)));

        self.move_to_start();
        let mut entries = Vec::new();
        for start in starts {
            if let Some(object) = self.object_at(start) {
                entries.push(self.bounds_of(object, start));
            }
        }
        let count = self.number(entries.len());
        // What `alloca` gives at run time is not listed, so then any address may be valid.
        let length = if dynamic.is_empty() { 0 } else { usize::MAX };
        entries.push([TRACE_UNKNOWN as usize, 0, length, 0].map(|number| self.number(number)));
        let table = self.build.variable(self.word.array(4 * entries.len()));
        for (index, word) in entries.into_iter().flatten().enumerate() {
            self.build.store(word, self.build.offset(table, 8 * index));
        }
        *self.objects.table.insert([self.build.address(table), count])
    }

    /// Removes the lifetime markers if there is a table. That holds each variable's address from the start, so none may
    /// move or share its place.
    pub(super) fn keep_variables_alive(&self) {
        let is_marker =
            |call: &Value| call.callee().is_some_and(|callee| callee.starts_with("llvm.lifetime."));
        if self.objects.table.is_some() {
            calls(self.kernel).into_iter().filter(is_marker).for_each(|marker| marker.erase(None));
        }
    }

    /// Builds the address of a pointer's root, wherever the pointer is defined.
    fn origin(&mut self, pointer: Value<'c>) -> Value<'c> {
        let mut open_phis = Vec::new();
        let origin = self.origin_with(pointer, &mut open_phis);
        while let Some([old, new]) = open_phis.pop() {
            for (value, block) in old.incoming() {
                new.add_edge(self.origin_with(value, &mut open_phis), block);
            }
        }
        origin
    }

    /// Builds one origin. A `phi` may lead back to itself, so each new one joins `open_phis` with no incoming values.
    fn origin_with(
        &mut self,
        pointer: Value<'c>,
        open_phis: &mut Vec<[Value<'c>; 2]>,
    ) -> Value<'c> {
        let base = base_of(pointer);
        if let Some(&origin) = self.objects.origins.get(&base) {
            return origin;
        }
        let origin = match base.opcode() {
            Some(LLVMPHI) => {
                self.build.move_before(base);
                let new = self.build.phi(self.word);
                open_phis.push([base, new]);
                new
            }
            Some(LLVMSelect) => {
                let [yes, no] =
                    [1, 2].map(|index| self.origin_with(base.operand(index), open_phis));
                self.build.move_before(base);
                self.build.select(base.operand(0), yes, no)
            }
            opcode => {
                match opcode.and_then(|_| base.next_instruction()) {
                    Some(next) => self.build.move_before(next),
                    None => self.move_to_start(),
                }
                self.build.address(base)
            }
        };
        *self.objects.origins.entry(base).or_insert(origin)
    }
}
