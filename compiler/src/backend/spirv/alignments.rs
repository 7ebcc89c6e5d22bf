//! Carries the alignments of private variables past the code generator, which keeps only eight signed bits of each.
//!
//! A `double16` would get an `Alignment` of 4294967168, on which Intel's runtime crashes. So the variable's name holds the
//! alignment, and the decoration is corrected from that.

use std::collections::HashMap;

use clforge_ir::{Module, Opcode, all_instructions};
use rspirv::spirv::{Decoration, Op};

use crate::spirv_words::Words;

const PREFIX: &str = "clforge.aligned.";

/// Names each variable whose alignment would be lost. LLVM may append a number to keep the names apart.
pub(super) fn save(module: &Module) {
    let variables = all_instructions(module).into_iter().filter(|it| it.is(&[Opcode::LLVMAlloca]));
    for variable in variables.filter(|it| i8::try_from(it.alignment()).is_err()) {
        variable.named(&format!("{PREFIX}{}.", variable.alignment()));
    }
}

pub(super) fn restore(module: &mut Words) {
    let saved = |name: String| name.strip_prefix(PREFIX)?.split('.').next()?.parse().ok();
    let alignments: HashMap<_, u32> =
        module.of(Op::Name).filter_map(|it| Some((it.words[0], saved(it.text(1))?))).collect();
    for decoration in module.instructions.iter_mut().filter(|it| it.op == Op::Decorate) {
        if let [id, kind, bytes] = &mut decoration.words[..]
            && *kind == Decoration::Alignment as u32
            && let Some(&alignment) = alignments.get(id)
        {
            *bytes = alignment;
        }
    }
}
