//! Defines the functions that LLVM's code generators call for types that a CPU lacks, such as `__umodti3`.
//!
//! Clang has such types in OpenCL C too: `x % 7ULL` is a remainder of 128 bits, and `x * 0.1L` a product of binary128
//! numbers. The calls are not in the IR, so the types there tell which functions may be needed.

use clforge_ir::Opcode::*;
use clforge_ir::{
    Builder, Kind, Linkage, Machine, Module, Type, Types, Value, all_instructions, is_defined, name,
};
use clforge_kernel_lib::Unit;

use crate::passes::{function, linkage};
use crate::pipeline::Pass;
use crate::{Build, Error};

pub(super) const PASS: Pass =
    Pass::new("define-libcalls", |c| define(&c.module, &c.machine, &c.build));

/// Links the functions as internal ones. LLVM's optimiser would drop them after this.
fn define(module: &Module, machine: &Machine, build: &Build) -> Result<(), Error> {
    split_conversions(module);
    let (mut divides, mut modes) = (false, Vec::new());
    for instruction in all_instructions(module) {
        let values = || instruction.operands().into_iter().chain([instruction]).map(Value::ty);
        match instruction.opcode() {
            Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem) => {
                divides |= mode(instruction.ty()).is_some();
            }
            _ if values().any(Type::is_real) => modes.extend(values().filter_map(mode)),
            _ => {}
        }
    }
    if divides {
        link(module, machine, &build.unit_bitcode(Unit::INT128)?, |_| true)?;
    }
    modes.sort_unstable();
    modes.dedup();
    if !modes.is_empty() {
        let is_needed = |symbol: &str| modes.iter().any(|mode| symbol.contains(mode));
        link(module, machine, &build.unit_bitcode(Unit::SOFT_FLOAT)?, is_needed)?;
    }
    Ok(())
}

/// LLVM has no function for two conversions of bfloat16, and aborts on them. Each goes through a third type.
fn split_conversions(module: &Module) {
    for old in all_instructions(module) {
        let Some(first @ (LLVMSIToFP | LLVMUIToFP | LLVMFPExt)) = old.opcode() else { continue };
        let (x, quad) = (old.operand(0), Types::of(module).quad());
        let (between, second) = match (mode(x.ty()), mode(old.ty())) {
            (Some("ti"), Some("bf")) => (quad.vector(x.ty().lanes().unwrap_or(1)), LLVMFPTrunc),
            (Some("bf"), Some("tf")) => (x.ty().to_float(), LLVMFPExt),
            _ => continue,
        };
        let build = Builder::before(old);
        old.erase(Some(build.cast(second, build.cast(first, x, between), old.ty())));
    }
}

/// The letters that stand for a type in the functions' names, if a CPU may lack the type.
fn mode(ty: Type) -> Option<&'static str> {
    match ty.element().kind() {
        Kind::LLVMFP128TypeKind => Some("tf"),
        Kind::LLVMBFloatTypeKind => Some("bf"),
        Kind::LLVMIntegerTypeKind if ty.bits() > Some(64) => Some("ti"),
        _ => None,
    }
}

fn link(
    module: &Module,
    machine: &Machine,
    bitcode: &[u8],
    is_needed: impl Fn(&str) -> bool,
) -> Result<(), Error> {
    let part = clforge_ir::parse_bitcode(module.get_context(), bitcode)?;
    linkage::keep_only(&part, machine, is_needed)?;
    let exported = part
        .get_functions()
        .filter(|&function| is_defined(function) && function.get_linkage() == Linkage::External);
    let symbols = Vec::from_iter(exported.map(name));
    clforge_ir::link(module, part)?;
    for symbol in symbols {
        function(module, &symbol)?.set_linkage(Linkage::Internal);
    }
    Ok(())
}
