//! Under `-cl-fast-relaxed-math` or `-cl-unsafe-math-optimizations`, calls the fast tier where the
//! specification's relaxed bounds allow it.
//!
//! Clang marks each call that it compiles with those options as one that may be approximated. So this
//! also works on a module that arrives as IR, and on one that mixes both kinds of code.
//!
//! ```llvm
//! %y = call afn float @_Z3sinf(float %x)   ; becomes
//! %y = call afn float @_Z10native_sinf(float %x)
//! ```

use super::redirect;
use crate::pipeline::Pass;

pub(crate) const PASS: Pass = Pass::infallible("use-fast-tier", |c| {
    if c.library.has_promises() {
        redirect::calls(&c.module, |call, it| it.relaxed().filter(|_| call.allows_approximation()));
    }
});
