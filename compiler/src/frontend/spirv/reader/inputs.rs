//! The built-in variables, such as `GlobalInvocationId`.
//!
//! A function that uses one gets a private copy, which it fills from the work-item functions. That serves every way of
//! reading the variable, and LLVM removes the copy and the lanes that are not read.

use rspirv::spirv::{BuiltIn, Decoration, Op};

use super::builtins::Sign;
use super::types::INT;
use super::{Outcome, Reader, Value};

/// The builtin that gives a variable's value, and whether it takes a dimension.
fn builtin_for(variable: BuiltIn) -> Option<(&'static str, bool)> {
    use BuiltIn::*;
    Some(match variable {
        GlobalInvocationId => ("get_global_id", true),
        GlobalSize => ("get_global_size", true),
        GlobalOffset => ("get_global_offset", true),
        LocalInvocationId => ("get_local_id", true),
        WorkgroupSize => ("get_local_size", true),
        EnqueuedWorkgroupSize => ("get_enqueued_local_size", true),
        WorkgroupId => ("get_group_id", true),
        NumWorkgroups => ("get_num_groups", true),
        WorkDim => ("get_work_dim", false),
        GlobalLinearId => ("get_global_linear_id", false),
        LocalInvocationIndex => ("get_local_linear_id", false),
        SubgroupSize => ("get_sub_group_size", false),
        SubgroupMaxSize => ("get_max_sub_group_size", false),
        NumSubgroups => ("get_num_sub_groups", false),
        NumEnqueuedSubgroups => ("get_enqueued_num_sub_groups", false),
        SubgroupId => ("get_sub_group_id", false),
        SubgroupLocalInvocationId => ("get_sub_group_local_id", false),
        SubgroupEqMask => ("get_sub_group_eq_mask", false),
        SubgroupGeMask => ("get_sub_group_ge_mask", false),
        SubgroupGtMask => ("get_sub_group_gt_mask", false),
        SubgroupLeMask => ("get_sub_group_le_mask", false),
        SubgroupLtMask => ("get_sub_group_lt_mask", false),
        _ => return None,
    })
}

impl Reader<'_> {
    pub(super) fn is_input(&self, id: u32) -> bool {
        self.index.has(id, Decoration::BuiltIn)
    }

    /// Makes the copy of a built-in variable, and gives its address.
    pub(super) fn input(&mut self, id: u32) -> Outcome<Value> {
        let number = self
            .index
            .decoration(id, Decoration::BuiltIn)
            .ok_or(format!("%{id} has no value here"))?;
        let (name, takes_dimension) = BuiltIn::from_u32(number)
            .and_then(builtin_for)
            .ok_or_else(|| format!("OpenCL has no built-in variable {number}"))?;
        let ty = match self.index.definition(id) {
            Some((Op::UntypedVariableKHR, &[_, _, _, content, ..])) => self.ty(content)?,
            _ => self.pointee(id)?,
        };
        let read = |r: &mut Self, arguments: &[Value]| {
            r.builtin(name, Sign::Either, arguments).map(|value| r.resize(&value, ty.bits(), false))
        };
        let value = if takes_dimension {
            let lanes = (0..ty.lanes()).map(|dimension| read(self, &[INT.value(dimension)]));
            let lanes = lanes.collect::<Outcome<Vec<_>>>()?;
            self.vector(&ty, &lanes)
        } else {
            read(self, &[])?
        };
        let copy = self.variable(&ty, 1);
        self.store(&value, &copy);
        Ok(copy)
    }

    /// The constant `id`, which casts the address of a built-in variable.
    pub(super) fn cast_input(&mut self, id: u32, variable: u32) -> Outcome<Value> {
        let is_cast = matches!(
            self.index.definition(id),
            Some((_, &[_, _, op, _])) if [Op::Bitcast as u32, Op::PtrCastToGeneric as u32].contains(&op)
        );
        if !is_cast || matches!(self.index.definition(variable), Some((Op::SpecConstantOp, _))) {
            return Err(format!("%{id} is no cast of a built-in variable"));
        }
        let (copy, ty) = (self.value(variable)?, self.ty(self.index.type_of(id)?)?);
        Ok(self.in_prologue(|r| r.cast_pointer(&copy, &ty)))
    }
}
