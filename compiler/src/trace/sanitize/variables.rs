//! Keeps it known that a private variable has no value, once the variable is in registers.
//!
//! `mem2reg` would make such a value `undef`, and merge that with any other. So each variable first gets the result of a
//! call that LLVM knows nothing of:
//!
//! ```llvm
//! call void @llvm.lifetime.start.p0(ptr %sum)
//! %none = call float @__clforge_uninitialized.f32(i32 0)
//! store float %none, ptr %sum
//! ```

use clforge_ir::Opcode::LLVMAlloca;
use clforge_ir::{Builder, Function, Value, instructions};

const MARKER: &str = "__clforge_uninitialized.";

/// What messages call each variable that has a marker, and where it is declared.
#[derive(Default)]
pub(in crate::trace) struct Declarations(Vec<(String, Option<String>)>);

/// What messages call a private variable. Inlining adds suffixes to its name.
pub(in crate::trace) fn name_of(variable: Value) -> String {
    match variable.name().split('.').next() {
        Some("retval") => "the result of a function".into(),
        Some(name) if !name.is_empty() => format!("the variable {name}"),
        _ => "a private variable".into(),
    }
}

/// The instructions after which a variable has no value.
pub(super) fn births(variable: Value<'_>) -> Vec<Value<'_>> {
    let is_start =
        |user: &Value| user.callee().is_some_and(|it| it.starts_with("llvm.lifetime.start"));
    variable.users().into_iter().filter(is_start).collect()
}

pub(super) fn is_marker(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.starts_with(MARKER))
}

impl Declarations {
    /// Stores a marker in each variable that `mem2reg` might take.
    pub(in crate::trace) fn mark(&mut self, kernel: Function) {
        for variable in instructions(kernel).into_iter().filter(|each| each.is(&[LLVMAlloca])) {
            let (ty, births) = (variable.allocated_type(), births(variable));
            if ty.bits().is_none() && !ty.is_pointer() || variable.operand(0).number() != Some(1) {
                continue;
            }
            let number = ty.types().integer(32).constant(self.0.len() as u64);
            self.0.push((name_of(variable), births.first().and_then(|it| it.source_location())));
            let places = if births.is_empty() { vec![variable] } else { births };
            for next in places.into_iter().filter_map(Value::next_instruction) {
                let build = Builder::before(next);
                let marker = build.call(&format!("{MARKER}{}", ty.suffix()), ty, &[number]);
                build.store(marker, variable).aligned(1);
            }
        }
    }

    pub(super) fn of(&self, marker: Value) -> &(String, Option<String>) {
        &self.0[marker.operand(0).number().unwrap_or_default() as usize]
    }
}
