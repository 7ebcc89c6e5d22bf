//! The passes that are one step of LLVM's own.

use crate::pipeline::Pass;

/// Drops the lines that clang recorded for error messages: `ret void, !dbg !7` becomes `ret void`. A program that is
/// for debugging keeps them.
pub(crate) const STRIP_DEBUG_INFO: Pass =
    Pass::infallible("strip-debug-info", |c| _ = c.is_for_debugging || c.module.strip_debug_info());

/// Gives the module the target's triple and data layout: `spir64` becomes `x86_64-unknown-linux-gnu`, for example.
pub(crate) const SET_TRIPLE: Pass = Pass::infallible("set-triple", |c| c.machine.adopt(&c.module));

/// Gives every function the target's attributes, such as `"target-cpu"="x86-64-v3"`, so that any can be inlined into
/// any other.
pub(crate) const SET_TARGET_ATTRIBUTES: Pass =
    Pass::infallible("set-target-attributes", |c| c.machine.claim_functions(&c.module));

/// Runs LLVM's verifier, so that a module which is not well formed is an error and not a crash in the optimiser.
pub(crate) const VERIFY: Pass = Pass::new("verify", |c| Ok(clforge_ir::verify(&c.module)?));
