//! Under `-cl-correctly-rounded-math`, calls the correctly rounded form of each builtin that has one.
//!
//! ```llvm
//! %y = call float @_Z3sinf(float %x)   ; becomes
//! %y = call float @_Z6cr_sinf(float %x)
//! ```
//!
//! It runs when a module is read, so a module that is linked with others or kept as a binary keeps its meaning.

use clforge_ir::Module;

use super::{math_intrinsics, redirect};

/// The build option. Clang does not know it.
pub const OPTION: &str = "-cl-correctly-rounded-math";

pub(crate) fn apply(module: &Module) {
    math_intrinsics::to_builtins(module);
    redirect::calls(module, |_, overload| overload.correctly_rounded());
}
