//! Rewrites optimised IR into what LLVM's SPIR-V code generator selects correctly.
//!
//! It leaves only integers of 1, 8, 16, 32 and 64 bits, vectors of 2, 3, 4, 8 and 16 lanes, and the intrinsics that the
//! code generator has. No optimisation may follow.
//!
//! ```llvm
//! %bits = bitcast <4 x i1> %mask to i4
//! %any = icmp ne i4 %bits, 0   ; becomes
//! %any = call i1 @llvm.spv.any.v4i1(<4 x i1> %mask)
//! ```

use clforge_ir::Opcode::{
    LLVMBitCast, LLVMFreeze, LLVMICmp, LLVMLShr, LLVMOr, LLVMSIToFP, LLVMShl, LLVMUIToFP,
};
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE};
use clforge_ir::{
    Builder, Machine, Module, Opcode, Type, Value, all_instructions, attributes, is_defined,
};

use super::{intrinsics, widths};
use crate::Error;
use crate::passes::inline;
use crate::pipeline::Pass;

/// Simplifies with passes that make no new type or intrinsic.
const TIDY: &str = "function(instsimplify,early-cse,adce)";

pub(crate) const PASS: Pass = Pass::new("legalize", |c| legalize(&c.module, &c.machine));

fn legalize(module: &Module, machine: &Machine) -> Result<(), Error> {
    module.get_functions().for_each(|function| attributes(function).remove("optnone"));
    inline_three_lanes(module, machine)?;
    each_instruction(module, |build, instruction| Ok(vote(build, instruction)))?;
    for call in all_instructions(module) {
        intrinsics::expand(&Builder::before(call), call)?;
    }
    machine.run(module, "function(dce)")?;
    each_instruction(module, |build, instruction| {
        Ok(match instruction.opcode() {
            Some(LLVMFreeze) => Some(instruction.operand(0)),
            // IGC's reader crashes on `OpLogicalNotEqual` of vectors.
            Some(Opcode::LLVMXor)
                if instruction.ty().lanes().is_some() && instruction.ty().bits() == Some(1) =>
            {
                let [a, b] =
                    [0, 1].map(|index| build.resize(instruction.operand(index), 32, false));
                Some(build.compare(LLVMIntNE, a, b))
            }
            // The code generator would convert a signed bit to +1, and NVIDIA's Vulkan driver can take the bits of a
            // converted one for its value.
            Some(cast @ (LLVMSIToFP | LLVMUIToFP))
                if instruction.operand(0).ty().bits() == Some(1) =>
            {
                let one = instruction.ty().real(if cast == LLVMSIToFP { -1.0 } else { 1.0 });
                Some(build.select(instruction.operand(0), one, one.ty().zero()))
            }
            Some(LLVMBitCast) => repack(build, instruction.operand(0), instruction.ty()),
            _ => None,
        })
    })?;
    machine.run(module, TIDY)?;
    let odd_vector =
        || all_instructions(module).into_iter().find(|&each| involves(each, has_odd_lanes));
    // Intel's CPU runtime never finishes compiling some logic on three bytes.
    let is_three_bytes = |each: Value| each.ty().lanes() == Some(3) && each.ty().bits() == Some(8);
    if odd_vector().is_some() || all_instructions(module).into_iter().any(is_three_bytes) {
        let passes = format!("function(scalarizer<load-store>),{TIDY}");
        machine.run(module, &passes)?;
    }
    odd_vector().map_or(Ok(()), |instruction| Err(inexpressible(instruction)))?;
    let is_odd_switch =
        |each: Value| each.opcode() == Some(Opcode::LLVMSwitch) && involves(each, widths::is_odd);
    if all_instructions(module).into_iter().any(is_odd_switch) {
        machine.run(module, "function(lower-switch)")?;
    }
    widths::widen(module)?;
    machine.run(module, &format!("{TIDY},globaldce"))?;
    Ok(clforge_ir::verify(module)?)
}

/// Inlines each function that takes or returns three lanes, as Intel's CPU runtime makes wrong calls of those.
fn inline_three_lanes(module: &Module, machine: &Machine) -> Result<(), Error> {
    let calls = all_instructions(module)
        .into_iter()
        .filter(|&each| involves(each, |ty| ty.lanes() == Some(3)));
    let callees = calls.filter_map(|call| module.get_function(&call.callee()?));
    callees.filter(|&callee| is_defined(callee)).for_each(inline::force);
    Ok(machine.run(module, "always-inline")?)
}

/// The error for an instruction that clforge cannot express in SPIR-V.
pub(crate) fn inexpressible(instruction: Value) -> Error {
    Error::Unsupported(format!("clforge cannot say this in SPIR-V: {instruction}"))
}

/// Replaces each instruction that `rewrite` gives a value for.
pub(crate) fn each_instruction<'c>(
    module: &Module<'c>,
    rewrite: impl Fn(&Builder<'c>, Value<'c>) -> Result<Option<Value<'c>>, Error>,
) -> Result<(), Error> {
    for instruction in all_instructions(module) {
        if let Some(new) = rewrite(&Builder::before(instruction), instruction)? {
            instruction.erase(Some(new));
        }
    }
    Ok(())
}

pub(super) fn involves(instruction: Value, is_odd: fn(Type) -> bool) -> bool {
    is_odd(instruction.ty()) || instruction.operands().iter().any(|operand| is_odd(operand.ty()))
}

fn has_odd_lanes(ty: Type) -> bool {
    ty.lanes().is_some_and(|lanes| ![2, 3, 4, 8, 16].contains(&lanes))
}

/// Turns a comparison of a mask's bits into `any` or `all`. That is how LLVM asks whether any or all lanes hold.
fn vote<'c>(build: &Builder<'c>, comparison: Value<'c>) -> Option<Value<'c>> {
    if comparison.opcode() != Some(LLVMICmp) {
        return None;
    }
    let (bits, bound, predicate) =
        (comparison.operand(0), comparison.operand(1), comparison.predicate());
    let mask = *bits.operands().first().filter(|_| bits.opcode() == Some(LLVMBitCast))?;
    if mask.ty().bits() != Some(1) || has_odd_lanes(mask.ty()) || bits.ty().lanes().is_some() {
        return None;
    }
    let not = |x: Value<'c>| build.binary(Opcode::LLVMXor, x, x.ty().ones());
    let (name, mask) = match (predicate, bound == bits.ty().zero(), bound == bits.ty().ones()) {
        (LLVMIntNE, true, _) => ("any", mask),
        (LLVMIntEQ, true, _) => ("all", not(mask)),
        (LLVMIntNE, _, true) => ("any", not(mask)),
        (LLVMIntEQ, _, true) => ("all", mask),
        _ => return None,
    };
    let name = format!("llvm.spv.{name}.v{}i1", mask.ty().lanes()?);
    Some(build.call(&name, comparison.ty(), &[mask]))
}

/// A `bitcast` that SPIR-V lacks, by way of one integer that holds all the lanes.
fn repack<'c>(build: &Builder<'c>, x: Value<'c>, to: Type<'c>) -> Option<Value<'c>> {
    let (from, [bits, new_bits]) = (x.ty(), [x.ty().bits()?, to.bits()?]);
    let [lanes, new_lanes] = [from, to].map(|ty| ty.lanes().unwrap_or(1));
    let is_odd = |ty: Type| has_odd_lanes(ty) || widths::is_odd(ty) || ty.bits() == Some(1);
    if !is_odd(from) && !is_odd(to) {
        return None;
    }
    let whole = build.integer(bits * lanes, 0);
    let place = |lane: u32, bits: u32| whole.ty().constant((lane * bits).into());
    let whole = (0..lanes).fold(whole, |sum, index| {
        let lane = build.cast(LLVMBitCast, build.lane(x, index), from.element().with_bits(bits));
        let lane = build.resize(lane, bits * lanes, false);
        build.binary(LLVMOr, sum, build.binary(LLVMShl, lane, place(index, bits)))
    });
    Some((0..new_lanes).fold(to.zero(), |result, index| {
        let lane =
            build.resize(build.binary(LLVMLShr, whole, place(index, new_bits)), new_bits, false);
        build.with_lane(result, index, build.cast(LLVMBitCast, lane, to.element()))
    }))
}
