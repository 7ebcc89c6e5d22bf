//! Optimises the functions that the work-item vectoriser has written.
//!
//! Their scalar form has been optimised, and LLVM's `-O3` would spend long on them for little gain. So they have `optnone`
//! while that runs, and afterwards get a short pipeline of their own. It folds masks and tests, and hoists what all vectors
//! share out of the loop over them. LLVM's loop vectoriser takes the loops that are the same for all lanes, such as one that
//! clears local memory.
//!
//! ```llvm
//! %all = icmp eq i8 -1, -1
//! br i1 %all, label %plain, label %masked   ; goes, with the block %masked
//! ```

use clforge_ir::{Function, Module, attributes};

use super::Cpu;
use crate::pipeline::Pass;

const MARK: &str = "clforge.vector";
const PIPELINE: &str = "lower-expect,sroa<preserve-cfg>,sccp,simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,\
    loop-mssa(licm),loop-vectorize,early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce";

/// Gives the functions `optnone`: `define void @k.vectors() noinline` becomes `noinline optnone`.
pub(super) const SET_ASIDE: Pass = Pass::infallible("set-vector-code-aside", |c| {
    all(&c.module).for_each(|function| attributes(function).add("optnone"));
});

pub(super) const OPTIMIZE: Pass = Pass::new("optimize-vector-code", |c| {
    let tuning = (Cpu::of(c)?.vector_unit)(c.options.isa).tuning;
    for function in Vec::from_iter(all(&c.module)) {
        attributes(function).remove("optnone");
        if let Some(tuning) = tuning {
            let features = [c.options.isa.features, tuning].join(",");
            attributes(function).set_string("target-features", features.trim_start_matches(','));
        }
        c.machine.run_on(function, PIPELINE)?;
    }
    Ok(())
});

/// Says that a function, which is never inlined, holds vector code.
pub(super) fn mark(function: Function) {
    attributes(function).set_string(MARK, "");
}

fn all<'c>(module: &Module<'c>) -> impl Iterator<Item = Function<'c>> {
    module.get_functions().filter(|&function| attributes(function).string(MARK).is_some())
}
