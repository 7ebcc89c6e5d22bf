//! The passes that several back ends share. Each back end's `mod.rs` lists the ones that it runs.

pub(crate) mod added_parameters;
pub(crate) mod alignment;
pub(crate) mod basic;
pub(crate) mod call_graph;
pub(crate) mod correct_rounding;
mod direct;
pub(crate) mod division;
pub(crate) mod fast_tier;
pub(crate) mod inline;
pub(crate) mod known_spaces;
pub(crate) mod link;
pub(crate) mod linkage;
pub(crate) mod linker_attributes;
pub(crate) mod locals;
pub(crate) mod math_intrinsics;
pub(crate) mod print;
mod redirect;
pub(crate) mod reproducible;
pub(crate) mod retarget;
pub(crate) mod signature;
pub(crate) mod sub_group_size;
pub(crate) mod substitute;
pub(crate) mod translated;
pub(crate) mod undefined;
pub(crate) mod work_item;

use clforge_ir::{Function, Module};

pub(crate) use call_graph::{callees, leading_to, reachable};

use crate::Error;

/// The function with this symbol, which an earlier step has put into the module.
pub(crate) fn function<'c>(module: &Module<'c>, name: &str) -> Result<Function<'c>, Error> {
    module
        .get_function(name)
        .ok_or_else(|| clforge_ir::Error(format!("the function {name} has been lost")).into())
}

/// The function that the program's source calls `name`.
pub(crate) fn own_function<'c>(module: &Module<'c>, name: &str) -> Result<Function<'c>, Error> {
    function(module, &linkage::own_symbol(name))
}
