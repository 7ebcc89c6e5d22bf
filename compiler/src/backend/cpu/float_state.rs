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
    /// Builds the switch to the kernel's state, and returns where the caller's is. LLVM may move arithmetic past either
    /// switch, so between them there must only be calls of functions that are never inlined.
    pub(super) fn enter<'c>(&self, build: &Builder<'c>) -> Value<'c> {
        let saved = build.variable(build.types().integer(64).array(2)).named("saved");
        self.run(build, &self.enter, saved);
        saved
    }

    /// Builds the switch back to the caller's state.
    pub(super) fn leave<'c>(&self, build: &Builder<'c>, saved: Value<'c>) {
        self.run(build, self.leave, saved);
    }

    fn run<'c>(&self, build: &Builder<'c>, text: &str, saved: Value<'c>) {
        build.assembly(&text.replace("; ", "\n\t"), &format!("r,{}", self.clobbers), &[saved]);
    }
}
