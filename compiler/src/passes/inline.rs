//! Decides what is inlined into the kernels, and records it in attributes for LLVM's inliner.
//!
//! By default each builtin and its wrapper get `alwaysinline`, and the library's slow paths keep `noinline`. With
//! `--inlining off` or `direct`, each builtin gets `noinline` and weak linkage, so that the kernel really calls it.

use std::collections::{HashMap, HashSet};

use clforge_catalog::Catalog;
use clforge_ir::{Function, Linkage, Module, Opcode, attributes, is_defined, name, value_of};

use super::{callees, own_function, reachable};
use crate::Inlining;
use crate::pipeline::Pass;

pub(crate) const PLAN: Pass = Pass::infallible("plan-inlining", |c| {
    c.out_of_line = plan(&c.module, &c.builtins, c.options.inlining);
});

/// Clang emits a kernel `k` as a stub that calls its body, `__clang_ocl_kern_imp_k`. This gives that body
/// `alwaysinline`, for a back end whose entry point is the stub itself.
pub(crate) const KERNEL_BODIES: Pass = Pass::infallible("inline-kernel-bodies", |c| {
    let body = |kernel| own_function(&c.module, &format!("{BODY_PREFIX}{kernel}")).ok();
    c.kernel_names.iter().filter_map(body).for_each(force);
});

const BODY_PREFIX: &str = "__clang_ocl_kern_imp_";

/// A function that calls a builtin more often than this leaves the choice to LLVM, so that code
/// grows with the program and not with the builtins' sizes.
const MAX_FORCED_CALLS: usize = 32;

/// How the names of the library's functions start that convert pixels of every format.
const BY_FORMAT: &str = "by_format_";

/// Whether a function is one of the library's that convert pixels of every format.
pub(crate) fn converts_pixels(function: Function) -> bool {
    name(function).starts_with(BY_FORMAT)
}

/// Makes LLVM inline every call of a function.
pub(crate) fn force(function: Function) {
    // A call can forbid inlining too, as those of a DontInline function from SPIR-V do.
    for call in value_of(function).users().into_iter().filter(|user| user.is(&[Opcode::LLVMCall])) {
        attributes(call).remove("noinline");
    }
    attributes(function).remove("optnone");
    attributes(function).remove("noinline");
    attributes(function).add("alwaysinline");
}

/// Keeps LLVM from inlining a function.
pub(crate) fn forbid(function: Function) {
    attributes(function).remove("alwaysinline");
    attributes(function).add("noinline");
}

/// Forces both a kernel's stub and its body, for a back end that adds an entry point of its own.
pub(crate) fn force_kernel(module: &Module, kernel: Function) {
    force(kernel);
    module.get_function(&format!("{BODY_PREFIX}{}", name(kernel))).into_iter().for_each(force);
}

/// Forces a wrapper and what it leads to, and leaves slow paths and pixel conversions where they are.
pub(crate) fn force_builtin(wrapper: Function) {
    force(wrapper);
    let is_open = |function| {
        ["noinline", "alwaysinline"].iter().all(|name| !attributes(function).has(name))
            && !converts_pixels(function)
    };
    callees(wrapper)
        .filter(|&callee| is_defined(callee) && is_open(callee))
        .for_each(force_builtin);
}

/// The functions that some one function calls too often for them to be forced.
pub(crate) fn much_called<'c>(module: &Module<'c>) -> HashSet<Function<'c>> {
    let mut found = HashSet::new();
    for caller in module.get_functions() {
        let mut counts = HashMap::<_, usize>::new();
        callees(caller).for_each(|callee| *counts.entry(callee).or_default() += 1);
        found.extend(
            counts
                .into_iter()
                .filter(|&(_, count)| count > MAX_FORCED_CALLS)
                .map(|(callee, _)| callee),
        );
    }
    found
}

/// Whether a function asks for both halves of an image's format. A test of those lets LLVM fold a pixel
/// conversion to a few instructions, where it would otherwise be too large to inline.
fn may_fix_a_format(function: Function) -> bool {
    ["get_image_channel_order", "get_image_channel_data_type"].iter().all(|query| {
        callees(function).any(|callee| {
            Catalog::get()
                .by_spir_name(&name(callee))
                .is_some_and(|overload| overload.name == *query)
        })
    })
}

/// Sets the attributes of the `builtins`, and returns the symbols that must stay out of line.
fn plan(module: &Module, builtins: &[String], inlining: Inlining) -> HashSet<String> {
    let wrappers = builtins.iter().filter_map(|symbol| module.get_function(symbol));
    if inlining == Inlining::On {
        let much_called = much_called(module);
        wrappers.filter(|wrapper| !much_called.contains(wrapper)).for_each(force_builtin);
        let conversions: Vec<_> = module.get_functions().filter(|&f| converts_pixels(f)).collect();
        if !conversions.is_empty() && module.get_functions().any(may_fix_a_format) {
            conversions.into_iter().for_each(force_builtin);
        }
        return HashSet::new();
    }
    let catalog = Catalog::get();
    let is_builtin =
        |symbol: &str| catalog.by_spir_name(symbol).or(catalog.by_target_name(symbol)).is_some();
    let mut out_of_line = HashSet::new();
    for function in reachable(wrappers).into_iter().filter(|&function| is_builtin(&name(function)))
    {
        forbid(function);
        // LLVM neither looks into a weak function nor changes its signature.
        function.set_linkage(Linkage::WeakAny);
        out_of_line.insert(name(function));
    }
    out_of_line
}
