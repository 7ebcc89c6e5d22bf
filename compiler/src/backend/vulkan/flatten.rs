//! Inlines a whole program into its entry points, as a shader has no stack and cannot pass pointers.
//!
//! Only the library's slow paths and helpers stay functions, and only those that take and return single numbers.

use clforge_ir::{Function, attributes, is_defined, name, signature};

use super::entry::is_entry;
use super::{arithmetic, lacks, memory};
use crate::passes::{inline, linkage};
use crate::pipeline::Pass;

/// Gives `noinline` to each function that may stay, and `alwaysinline` to every other.
pub(super) const PLAN_INLINING: Pass = Pass::infallible(inline::PLAN.name, |c| {
    for function in c.module.get_functions().filter(|&function| is_defined(function)) {
        if may_stay(function) { inline::forbid(function) } else { inline::force(function) }
    }
});

/// Inlines, and runs LLVM's `-O2`. It keeps the functions that later passes will call.
pub(super) const OPTIMIZE: Pass = Pass::new("optimize", |c| {
    linkage::keep_only(&c.module, &c.machine, |symbol| {
        is_entry(symbol) || is_helper(symbol) || symbol.starts_with(memory::LOOP_PREFIX)
    })?;
    Ok(c.machine.run(&c.module, "always-inline,default<O2>")?)
});

/// Inlines the loops that copy memory, and refuses a function that is still there, such as a recursive one.
pub(super) const INLINE_THE_REST: Pass = Pass::new("inline-the-rest", |c| {
    linkage::keep_only(&c.module, &c.machine, |symbol| is_entry(symbol) || is_helper(symbol))?;
    c.machine.run(&c.module, "always-inline,globaldce")?;
    let left =
        c.module.get_functions().find(|&f| is_defined(f) && !is_entry(&name(f)) && !may_stay(f));
    let Some(symbol) = left.map(name) else { return Ok(()) };
    let own = symbol.strip_suffix(&linkage::own_symbol("")).unwrap_or(&symbol);
    Err(lacks(
        format!("recursion, or address, of the function {own}"),
        "a shader has no stack and no function pointers",
    ))
});

fn is_helper(symbol: &str) -> bool {
    symbol.starts_with(arithmetic::HELPER_PREFIX) || linkage::is_code_generator_helper(symbol)
}

fn may_stay(function: Function) -> bool {
    let is_slow_path = attributes(function).has("noinline") && !linkage::is_own(&name(function));
    let mut types =
        signature(function).parameters().into_iter().chain([signature(function).result()]);
    (is_slow_path || is_helper(&name(function)))
        && types.all(|ty| ty.lanes().is_none() && ty.bits().is_some())
}
