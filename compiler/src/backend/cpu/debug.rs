//! Under `-g`, keeps a kernel's names, lines and variables within a debugger's reach.

use crate::pipeline::Pass;

/// Drops the address spaces from the locations of variables, and names the body of a kernel as the source does. Each
/// `local` variable is described through a pointer, as it is about to move into its work-group's memory.
pub(super) const ADAPT: Pass = Pass::infallible("adapt-debug-info", |c| {
    if c.is_for_debugging {
        clforge_ir::adapt_debug_info(&c.module);
    }
});

/// Gives debug information to the functions that clforge has built around the kernels. LLVM drops the lines of whatever it
/// inlines into a function that has none.
///
/// ```llvm
/// define void @k.items(...) {       ; becomes
/// define void @k.items(...) !dbg !9 {
///   call void @k.cl(...), !dbg !10  ; at line 0, which stands for no line
/// ```
pub(super) const COMPLETE: Pass = Pass::infallible("complete-debug-info", |c| {
    if c.is_for_debugging {
        clforge_ir::complete_debug_info(&c.module);
    }
});

/// Stops the code generator from reordering statements, and from keeping a coroutine's frame only in a register.
pub(super) const KEEP: Pass = Pass::infallible("keep-debuggable", |c| {
    if c.is_for_debugging {
        clforge_ir::keep_debuggable(&c.module);
    }
});
