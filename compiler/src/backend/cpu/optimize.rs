//! Runs LLVM's optimiser on the whole program, and decides which symbols outlast it.

use super::barriers;
use super::variants::Variants;
use crate::Inlining;
use crate::passes::linkage;
use crate::pipeline::{Options, Pass};

/// Inlines what has `alwaysinline` or is small, and turns what private memory it can into registers. Short
/// conditions are joined before InstCombine sinks loads into their branches.
pub(super) const INLINE_PIPELINE: &str = "always-inline,cgscc(inline,function(sroa,early-cse,simplifycfg<bonus-inst-threshold=6>,instcombine<no-verify-fixpoint>,simplifycfg)),globaldce";

/// Makes everything internal that is neither exported nor needed by a later pass, and drops what is then unused. So
/// `define void @k.cl` becomes `define internal void @k.cl`, and `@__clforge_launch_k` stays.
pub(super) const KEEP_ENTRY_POINTS: Pass = Pass::new("keep-entry-points", |c| {
    let variants = c.notes.get::<Variants>();
    linkage::keep_only(&c.module, &c.machine, |symbol| {
        is_kept(symbol)
            || c.out_of_line.contains(symbol)
            || variants.holds(symbol)
            || barriers::is_needed(symbol)
    })
});

/// Brings each kernel into its work-item loop: `@k.items` no longer calls `@k.cl`, and has its instructions.
pub(super) const INLINE: Pass = Pass::new("inline", |c| {
    // A debugger reads the variables from memory.
    Ok(c.machine.run(
        &c.module,
        if c.is_for_debugging { "always-inline,globaldce" } else { INLINE_PIPELINE },
    )?)
});

/// Runs LLVM's `-O3`, which also splits the coroutines. A
/// program whose builtins stay calls gets `-O0`: it checks the library as it is shipped, and that has been optimised.
/// So does one that is for debugging.
pub(super) const PASS: Pass = Pass::new("optimize", |c| {
    if has_real_calls(&c.options) || c.is_for_debugging {
        return Ok(c.machine.run(&c.module, "default<O0>")?);
    }
    c.optimize_with(&c.machine, "default<O3>")
});

/// Makes the code generator's helpers internal, so that they replace none of the program that links the object:
/// `define float @fmaf` becomes `define internal float @fmaf`. LLVM's optimiser would drop them after this.
pub(super) const HIDE_HELPERS: Pass =
    Pass::infallible("hide-helpers", |c| linkage::hide_helpers(&c.module));

/// Whether a symbol must still be there when the code generator runs.
pub(super) fn is_kept(symbol: &str) -> bool {
    linkage::is_exported(symbol) || linkage::is_code_generator_helper(symbol)
}

/// Whether the builtins stay calls.
pub(super) fn has_real_calls(options: &Options) -> bool {
    matches!(options.inlining, Inlining::Off | Inlining::Direct)
}
