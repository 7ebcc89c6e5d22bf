//! Sets the floating-point state that a kernel needs around its launch, and restores the caller's.
//!
//! The library rounds to nearest, keeps subnormal numbers and raises exceptions freely. The caller's thread may have
//! another rounding mode, may flush to zero, as any program linked with `-ffast-math` does, or may trap.

use clforge_ir::{Builder, Value};

/// The assembly for one instruction set. `$0` is the address of 16 bytes that hold the caller's state.
pub(super) struct Switch {
    /// Saves the caller's state, and sets the kernel's.
    pub(super) enter: String,
    /// Restores the caller's state. That includes its exception flags, so those that the kernel raised do not show.
    pub(super) leave: &'static str,
    pub(super) clobbers: &'static str,
}

impl Switch {
    /// Builds the two switches around what `body` builds. LLVM may move arithmetic past either, so `body` must only call
    /// a function that is never inlined.
    pub(super) fn around<'c>(
        &self,
        build: &Builder<'c>,
        body: impl FnOnce() -> Value<'c>,
    ) -> Value<'c> {
        let saved = build.variable(build.types().integer(64).array(2)).named("saved");
        let run = |text: &str| {
            build.assembly(&text.replace("; ", "\n\t"), &format!("r,{}", self.clobbers), &[saved])
        };
        run(&self.enter);
        let result = body();
        run(self.leave);
        result
    }
}
