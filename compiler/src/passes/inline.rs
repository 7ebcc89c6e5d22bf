//! Decides what is inlined into the kernels.

use std::collections::{HashMap, HashSet};

use clforge_catalog::Catalog;
use clforge_ir::{attribute, has_attribute, is_defined, name, remove_attribute};
use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;

use super::{callees, reachable};
use crate::Inlining;
use crate::ffi::{Opcode, Value, value_of};

/// A function that calls a builtin more often than this leaves the choice to LLVM, so that code
/// grows with the program and not with the builtins' sizes.
const MAX_FORCED_CALLS: usize = 32;

/// How the names of the library's functions start that convert pixels of every format.
const BY_FORMAT: &str = "by_format_";

pub(crate) fn force(function: FunctionValue) {
    // A call can forbid inlining too, as those of a DontInline function from SPIR-V do.
    let users = value_of(function).users().into_iter();
    users.filter(|user| user.opcode() == Some(Opcode::LLVMCall)).for_each(Value::allow_inlining);
    remove_attribute(function, "optnone");
    remove_attribute(function, "noinline");
    function.add_attribute(
        AttributeLoc::Function,
        attribute(function.get_type().get_context(), "alwaysinline"),
    );
}

pub(crate) fn forbid(function: FunctionValue) {
    remove_attribute(function, "alwaysinline");
    function.add_attribute(
        AttributeLoc::Function,
        attribute(function.get_type().get_context(), "noinline"),
    );
}

/// Clang emits a kernel as a stub that calls its body.
pub(crate) fn force_kernel(module: &Module, kernel: FunctionValue) {
    force(kernel);
    if let Some(body) = module.get_function(&format!("__clang_ocl_kern_imp_{}", name(kernel))) {
        force(body);
    }
}

/// Forces a wrapper and what it leads to, and leaves slow paths and pixel conversions where they are.
pub(crate) fn force_builtin(wrapper: FunctionValue) {
    force(wrapper);
    let is_open = |function| {
        ["noinline", "alwaysinline"]
            .iter()
            .all(|name| !has_attribute(function, AttributeLoc::Function, name))
            && !name(function).starts_with(BY_FORMAT)
    };
    callees(wrapper)
        .filter(|&callee| is_defined(callee) && is_open(callee))
        .for_each(force_builtin);
}

/// The functions that some one function calls too often for them to be forced.
pub(crate) fn much_called<'c>(module: &Module<'c>) -> HashSet<FunctionValue<'c>> {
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

/// Whether it asks for both halves of an image's format. A test of those lets LLVM fold a pixel
/// conversion to a few instructions, where it would otherwise be too large to inline.
fn may_fix_a_format(function: FunctionValue) -> bool {
    ["get_image_channel_order", "get_image_channel_data_type"].iter().all(|query| {
        callees(function).any(|callee| {
            Catalog::get()
                .by_spir_name(&name(callee))
                .is_some_and(|overload| overload.name == *query)
        })
    })
}

/// Sets the attributes of the `builtins`, and returns the symbols that must stay out of line.
pub(crate) fn plan(module: &Module, builtins: &[String], inlining: Inlining) -> HashSet<String> {
    let wrappers = builtins.iter().filter_map(|symbol| module.get_function(symbol));
    if inlining == Inlining::On {
        let much_called = much_called(module);
        wrappers.filter(|wrapper| !much_called.contains(wrapper)).for_each(force_builtin);
        let conversions: Vec<_> =
            module.get_functions().filter(|&f| name(f).starts_with(BY_FORMAT)).collect();
        if !conversions.is_empty() && module.get_functions().any(may_fix_a_format) {
            conversions.into_iter().for_each(force_builtin);
        }
        return HashSet::new();
    }
    if inlining == Inlining::Stock {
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
