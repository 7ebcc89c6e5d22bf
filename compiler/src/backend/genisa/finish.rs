//! The last checks of optimised kernels, and what IGC and a runtime need to be told about them.

use clforge_catalog::abi;
use clforge_ir::{Metadata, Types, attributes, calls, name, value_of};
use clforge_lowering::genisa::INTRINSIC;

use super::refuse;
use crate::passes::{locals, own_function, reachable, work_item};
use crate::pipeline::Pass;

/// Refuses a `llvm.genx.GenISA.memoryfence` with an argument that is no constant. They become bits of the instruction.
pub(super) const CHECK_FENCES: Pass = Pass::new("check-fences", |c| {
    for call in c.module.get_functions().flat_map(calls) {
        let is_fence = call
            .callee()
            .is_some_and(|callee| callee.starts_with(INTRINSIC) && callee.ends_with("memoryfence"));
        if is_fence && !call.arguments().iter().all(|argument| argument.is_constant()) {
            return Err(refuse(&c.name, call, "the arguments of a fence must be constants"));
        }
    }
    Ok(())
});

/// Gives `!intel_reqd_sub_group_size` to each kernel that sees its lanes. IGC would otherwise choose how many lanes a
/// thread has, where the library counts on the size of a sub-group. It also takes `alwaysinline` off the kernels.
pub(super) const REQUIRE_SUB_GROUP_SIZE: Pass = Pass::new("require-sub-group-size", |c| {
    let sees_lanes = |symbol: String| {
        let stem = symbol.strip_prefix(INTRINSIC).unwrap_or_default();
        ["Wave", "wave", "simdLaneId"].iter().any(|start| stem.starts_with(start))
    };
    let size =
        Metadata::constant(Types::of(&c.module).integer(32).constant(abi::SUB_GROUP_SIZE.into()));
    for kernel in &c.kernel_names {
        let function = own_function(&c.module, kernel)?;
        attributes(function).remove("alwaysinline");
        if reachable([function]).into_iter().map(name).any(sees_lanes) {
            value_of(function)
                .set_metadata("intel_reqd_sub_group_size", Metadata::node(&c.module, &[size]));
        }
    }
    Ok(())
});

/// Sets each kernel's `local_size`, to 64 for `local int tile[16]`. IGC places the variables itself, so the IR stays.
pub(super) const MEASURE_LOCAL_VARIABLES: Pass = Pass::new("measure-local-variables", |c| {
    let variables = locals::names(&c.module);
    if variables.is_empty() {
        return Ok(());
    }
    locals::place(
        &c.module.clone(),
        work_item::local_memory,
        &c.machine,
        &variables,
        &mut c.kernels,
    )
});
