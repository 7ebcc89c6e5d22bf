//! Gives each call of a group function in a kernel its own call of the runtime's hook, with its own address.
//!
//! A runtime that is linked by stock tools has nothing else by which to tell two calls apart:
//!
//! ```c
//! if (odd) x = sub_group_non_uniform_reduce_add(x); else x = sub_group_non_uniform_reduce_add(x) + 1;
//! ```
//!
//! So whatever leads to a hook is inlined into the kernel. There LLVM may neither merge two of its calls nor copy one.

use clforge_catalog::abi;
use clforge_ir::{Module, attributes, calls, is_defined};

use crate::passes::leading_to;

/// Marks the functions of a library that is to be shipped.
pub(super) fn keep_apart(library: &Module) {
    let hooks = [abi::WAIT_HOOK, abi::ACTIVE_HOOK].map(|hook| library.get_function(hook));
    let functions = leading_to(library, hooks.into_iter().flatten());
    // Clang makes all that it links convergent, and `examples/cpu.sed` inlines what is convergent unless it has this mark.
    for function in library.get_functions().filter(|&it| attributes(it).has("noinline")) {
        attributes(function).set_string("clforge-out-of-line", "true");
    }
    for &function in &functions {
        attributes(function).add("convergent");
        attributes(function).add("nomerge");
        if is_defined(function) {
            attributes(function).add("alwaysinline");
        }
        for call in calls(function) {
            // The only calls with no callee are of the assembly that gives the address.
            if call.called_function().is_none_or(|callee| functions.contains(&callee)) {
                attributes(call).add("convergent");
                attributes(call).add("nomerge");
            }
        }
    }
}
