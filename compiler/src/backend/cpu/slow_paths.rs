//! Saves the optimiser's time on code that is already optimised and is never inlined.
//!
//! A slow path is a `cold noinline` function of the library, which a builtin calls for rare inputs, such as huge
//! arguments of `sin`. Together with the loops over work-groups and the code generator's helpers, slow paths are most
//! of a small program. So these functions have `optnone` while LLVM's optimiser runs, and lose it again before code
//! generation.
//!
//! ```llvm
//! define float @reduce_huge(float %x) cold noinline optsize   ; is, in between,
//! define float @reduce_huge(float %x) cold noinline optnone
//! ```

use clforge_ir::{Function, attributes, is_defined, name};

use super::launch;
use crate::Inlining;
use crate::passes::linkage;
use crate::pipeline::{Compilation, Pass};

/// Makes internal functions take by value what they only read through a pointer: `@slow(ptr %x)` becomes
/// `@slow(float %x.val)`. A fast path would otherwise store the arguments of its slow path on every call.
pub(super) const PROMOTE_ARGUMENTS: Pass = Pass::new("promote-arguments", |c| {
    if c.options.inlining == Inlining::On {
        c.machine.run(&c.module, "cgscc(argpromotion)")?;
    }
    Ok(())
});

pub(super) const SET_ASIDE: Pass = Pass::infallible("set-slow-paths-aside", set_aside);
pub(super) const RESTORE: Pass = Pass::infallible("restore-slow-paths", restore);

/// The symbol of each function that has been set aside, and whether it had `optsize`.
#[derive(Clone, Default)]
struct SetAside(Vec<(String, bool)>);

pub(super) fn is_slow_path(function: Function) -> bool {
    let has = |name| attributes(function).has(name);
    is_defined(function) && has("cold") && has("noinline") && !linkage::is_own(&name(function))
}

fn set_aside(c: &mut Compilation) {
    let mut aside = Vec::new();
    for function in c.module.get_functions().filter(|&function| is_defined(function)) {
        let (symbol, attributes) = (name(function), attributes(function));
        if is_slow_path(function)
            || launch::SHARED_LOOPS.contains(&symbol.as_str())
            || linkage::is_code_generator_helper(&symbol)
        {
            aside.push((symbol, attributes.has("optsize")));
            // LLVM allows `optnone` only with `noinline`, and without `optsize`.
            attributes.remove("optsize");
            attributes.add("noinline");
            attributes.add("optnone");
        }
    }
    c.notes.set(SetAside(aside));
}

fn restore(c: &mut Compilation) {
    for (symbol, had_optsize) in c.notes.get::<SetAside>().0 {
        let Some(function) = c.module.get_function(&symbol) else { continue };
        attributes(function).remove("optnone");
        if had_optsize {
            attributes(function).add("optsize");
        }
    }
}
