//! Rewrites optimised IR into what LLVM's SPIR-V back end selects rightly.

use clforge_ir::{Machine, Vectorize, is_defined, remove_attribute};
use inkwell::module::Module;

use super::{intrinsics, widths};
use crate::Error;
use crate::ffi::Opcode::{LLVMBitCast, LLVMFreeze, LLVMICmp, LLVMLShr, LLVMOr, LLVMShl};
use crate::ffi::Predicate::{LLVMIntEQ, LLVMIntNE};
use crate::ffi::{Before, Opcode, Type, Value};
use crate::passes::inline;

/// None of these makes a new type or intrinsic.
const TIDY: &str = "function(instsimplify,early-cse,adce)";

/// Leaves only integers of 1, 8, 16, 32 and 64 bits, vectors of 2, 3, 4, 8 and 16 lanes, and the intrinsics that the
/// back end has. No optimisation may follow.
pub(in crate::program) fn legalize(module: &Module, machine: &Machine) -> Result<(), Error> {
    module.get_functions().for_each(|function| remove_attribute(function, "optnone"));
    inline_three_lanes(module, machine)?;
    each_instruction(module, |build, instruction| Ok(vote(build, instruction)))?;
    for call in instructions(module) {
        intrinsics::expand(&Before::new(module, call), call)?;
    }
    machine.run(module, "function(dce)", Vectorize::No)?;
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
            Some(LLVMBitCast) => repack(build, instruction.operand(0), instruction.ty()),
            _ => None,
        })
    })?;
    machine.run(module, TIDY, Vectorize::No)?;
    let odd_vector =
        || instructions(module).into_iter().find(|&each| involves(each, has_odd_lanes));
    // Intel's CPU runtime never finishes compiling some logic on three bytes.
    let is_three_bytes = |each: Value| each.ty().lanes() == Some(3) && each.ty().bits() == Some(8);
    if odd_vector().is_some() || instructions(module).into_iter().any(is_three_bytes) {
        let passes = format!("function(scalarizer<load-store>),{TIDY}");
        machine.run(module, &passes, Vectorize::No)?;
    }
    odd_vector().map_or(Ok(()), |instruction| Err(beyond(instruction)))?;
    let is_odd_switch =
        |each: Value| each.opcode() == Some(Opcode::LLVMSwitch) && involves(each, widths::is_odd);
    if instructions(module).into_iter().any(is_odd_switch) {
        machine.run(module, "function(lower-switch)", Vectorize::No)?;
    }
    widths::widen(module)?;
    machine.run(module, &format!("{TIDY},globaldce"), Vectorize::No)?;
    Ok(clforge_ir::verify(module)?)
}

/// IGC's reader lacks `OpPtrEqual` and `OpPtrNotEqual`, so pointers are compared as numbers. No optimisation may follow.
pub(super) fn compare_addresses(module: &Module) -> Result<(), Error> {
    each_instruction(module, |build, instruction| {
        if instruction.opcode() != Some(LLVMICmp) || !instruction.operand(0).ty().is_pointer() {
            return Ok(None);
        }
        let [a, b] = [0, 1].map(|index| {
            build.cast(
                Opcode::LLVMPtrToInt,
                instruction.operand(index),
                instruction.ty().with_bits(64),
            )
        });
        Ok(Some(build.compare(instruction.predicate(), a, b)))
    })
}

/// IGC crashes on an `OpPhi` of a vector of booleans, so that takes them as ints. No optimisation may follow.
pub(super) fn widen_joined_masks(module: &Module) -> Result<(), Error> {
    let is_phi = |each: Value| each.opcode() == Some(Opcode::LLVMPHI);
    each_instruction(module, |build, phi| {
        if !is_phi(phi) || phi.ty().lanes().is_none() || phi.ty().bits() != Some(1) {
            return Ok(None);
        }
        // What is no instruction is there from the start of the function.
        let all = Value::all_in(phi.function());
        let after = |value| {
            let start = all.iter().position(|&each| each == value).map_or(0, |at| at + 1);
            Before::new(
                module,
                *all[start..].iter().find(|&&each| !is_phi(each)).expect("a block has an end"),
            )
        };
        let masks = phi.operands().into_iter().map(|mask| after(mask).resize(mask, 32, false));
        let wide = build.phi(phi.ty().with_bits(32));
        wide.add_incoming(phi, &Vec::from_iter(masks));
        Ok(Some(after(phi).compare(LLVMIntNE, wide, wide.ty().zero())))
    })
}

/// Intel's CPU runtime makes wrong calls of a function that takes or gives three lanes.
fn inline_three_lanes(module: &Module, machine: &Machine) -> Result<(), Error> {
    let calls =
        instructions(module).into_iter().filter(|&each| involves(each, |ty| ty.lanes() == Some(3)));
    let callees = calls.filter_map(|call| module.get_function(&call.callee()?));
    callees.filter(|&callee| is_defined(callee)).for_each(inline::force);
    Ok(machine.run(module, "always-inline", Vectorize::No)?)
}

pub(in crate::program) fn beyond(instruction: Value) -> Error {
    Error::Unsupported(format!("clforge cannot say this in SPIR-V: {instruction}"))
}

pub(in crate::program) fn instructions<'c>(module: &Module<'c>) -> Vec<Value<'c>> {
    module
        .get_functions()
        .filter(|&function| is_defined(function))
        .flat_map(Value::all_in)
        .collect()
}

/// Replaces each instruction that `rewrite` gives a value for.
pub(in crate::program) fn each_instruction<'c>(
    module: &Module<'c>,
    rewrite: impl Fn(&Before<'c>, Value<'c>) -> Result<Option<Value<'c>>, Error>,
) -> Result<(), Error> {
    for instruction in instructions(module) {
        if let Some(new) = rewrite(&Before::new(module, instruction), instruction)? {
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

/// LLVM asks whether any or all lanes hold by comparing them as the bits of one integer.
fn vote<'c>(build: &Before<'c>, comparison: Value<'c>) -> Option<Value<'c>> {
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
fn repack<'c>(build: &Before<'c>, x: Value<'c>, to: Type<'c>) -> Option<Value<'c>> {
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
