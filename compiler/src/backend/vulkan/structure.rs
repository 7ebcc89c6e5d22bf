//! Gives the control flow the structure that Vulkan demands, and the module Vulkan's triple.
//!
//! The code generator's own structuriser is sure only of nested conditions, and of loops with one exit. So a `switch`
//! becomes branches, `unreachable` becomes a return, and each function gets one return and each loop one exit.

use clforge_ir::{Builder, Machine, Opcode, all_instructions, signature};

use super::entry::is_entry;
use crate::passes::linkage;
use crate::pipeline::Pass;

/// With a later version the code generator gives dot products to instructions that few devices have.
const TRIPLE: &str = "spirv1.5-unknown-vulkan1.2-compute";
const PIPELINE: &str =
    "function(lower-switch,mergereturn,fix-irreducible,unify-loop-exits,structurizecfg,dce)";

pub(super) const PASS: Pass = Pass::new("structurize", |c| {
    linkage::keep_only(&c.module, &c.machine, is_entry)?;
    for end in
        all_instructions(&c.module).into_iter().filter(|each| each.is(&[Opcode::LLVMUnreachable]))
    {
        let result = signature(end.function()).result();
        Builder::before(end).ret((!result.is_void()).then(|| result.zero()));
        end.erase(None);
    }
    c.machine.run(&c.module, PIPELINE)?;
    clforge_ir::verify(&c.module)?;
    Machine::with(c.options.target, TRIPLE, "")?.adopt(&c.module);
    Ok(())
});
