//! Keeps a bug of LLVM 22 from moving a vector load past a call, on RISC-V.
//!
//! The code generator folds a `select` of a load into one masked load, which it may move down to where the mask or the
//! other operand is defined. It stops at a store, but does not count a call as one. Empty assembly that clobbers memory
//! does count.
//!
//! ```llvm
//! %old = load <4 x float>, ptr %p
//! call void asm sideeffect "", "~{memory}"()   ; added
//! %new = call <4 x float> @overwrite(ptr %p)
//! %x = select <4 x i1> %mask, <4 x float> %old, <4 x float> %new
//! ```

use clforge_ir::{Builder, calls};

use crate::pipeline::Pass;

pub(super) const ADD: Pass = Pass::infallible("keep-loads-before-calls", |c| {
    for call in c.module.get_functions().flat_map(calls) {
        // Of the intrinsics, only `memcpy` and its like become calls that write to memory.
        if call.callee().is_none_or(|it| !it.starts_with("llvm.") || it.starts_with("llvm.mem")) {
            Builder::before(call).assembly("", "~{memory}", &[]);
        }
    }
});
