//! Makes the divisions and square roots that a GPU's code generator would estimate into calls of a model's functions.
//!
//! The model says which those are, by the functions that it defines. For an `fdiv afn arcp float`, the first of
//! `model_fdiv_afn_f32`, `model_fdiv_arcp_f32` and `model_fdiv_f32` stands in. With none of them the division stays,
//! and is correctly rounded. `fpmath` in a name stands for `!fpmath` metadata that allows at least 1 ULP.

use clforge_ir::{Builder, Module, Opcode, Value, all_instructions, declare, name, signature};

/// Replaces the operations of `module`, into which `model` must not have been linked yet.
pub(crate) fn replace_operations<'c>(module: &Module<'c>, model: &Module<'c>) {
    for old in all_instructions(module) {
        let (operation, operands) = match old.callee() {
            Some(callee) if callee.starts_with("llvm.sqrt.") => ("sqrt", old.arguments()),
            _ if old.is(&[Opcode::LLVMFDiv]) => ("fdiv", old.operands()),
            _ => continue,
        };
        let (ty, suffix) = (old.ty(), old.ty().element().suffix());
        let symbol = |relaxation| format!("model_{operation}{relaxation}_{suffix}");
        let Some(own) = relaxations(old).find_map(|each| model.get_function(&symbol(each))) else {
            continue;
        };
        let (build, own) = (Builder::before(old), declare(module, &name(own), signature(own)));
        let new = (0..ty.lanes().unwrap_or(1)).fold(ty.zero(), |all, lane| {
            let arguments = Vec::from_iter(operands.iter().map(|&each| build.lane(each, lane)));
            build.with_lane(all, lane, build.call_function(own, &arguments))
        });
        old.erase(Some(new));
    }
}

/// The parts of a name for what an operation allows, with the loosest first.
fn relaxations(operation: Value) -> impl Iterator<Item = &'static str> {
    let accuracy = operation.metadata_operands("fpmath");
    let ulps = accuracy.first().and_then(|ulps| ulps.value()?.constant_bits());
    let all = [
        ("_afn", operation.allows_approximation()),
        ("_arcp", operation.allows_reciprocal()),
        ("_fpmath", ulps.is_some_and(|bits| f32::from_bits(bits as u32) >= 1.0)),
        ("", true),
    ];
    all.into_iter().filter_map(|(part, is_allowed)| is_allowed.then_some(part))
}
