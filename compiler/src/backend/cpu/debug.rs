//! Under `-g`, gives debug information to the functions that clforge has built around the kernels. LLVM drops the lines of
//! whatever it inlines into a function that has none.
//!
//! ```llvm
//! define void @k.items(...) {       ; becomes
//! define void @k.items(...) !dbg !9 {
//!   call void @k.cl(...), !dbg !10  ; at line 0, which stands for no line
//! ```

use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::infallible("complete-debug-info", |c| {
    if c.is_for_debugging {
        clforge_ir::complete_debug_info(&c.module);
    }
});
