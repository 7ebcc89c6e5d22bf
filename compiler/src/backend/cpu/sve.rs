//! Keeps LLVM 22 from aborting where lanes move from an SVE register into a NEON register.
//!
//! Two folds of the code generator hold only for NEON's vectors, but also match SVE's, and leave a node that cannot be
//! selected. Empty inline assembly keeps each from matching.

use std::collections::HashSet;

use clforge_catalog::Extension::Sve;
use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Value, all_instructions};

use crate::pipeline::Pass;

const NEON_BITS: u32 = 128;

/// One fold turns the zero extension of a `uzp1` into a mask. A vector of over 128 bits is narrowed with SVE's `uzp1`,
/// and `uitofp` and `udiv` extend it too.
///
/// ```llvm
/// %narrow = trunc <4 x i64> %x to <4 x i16>   ; is followed by
/// %hidden = call <4 x i16> asm "", "=w,0"(<4 x i16> %narrow)
/// ```
pub(super) const HIDE_NARROWED: Pass = Pass::infallible("hide-narrowed-vectors", |c| {
    if c.options.isa.has(Sve) {
        all_instructions(&c.module).into_iter().for_each(|each| _ = hide_if_narrowed(each));
    }
});

/// The other makes a `tbl` of a vector whose lanes are extracted from three or four registers. It sees through truncations.
///
/// ```llvm
/// %lane = extractelement <8 x i32> %x, i64 5   ; is followed by this, if the lane goes into another vector
/// %hidden = call i32 asm "", "=r,0"(i32 %lane)
/// ```
pub(super) const HIDE_LANES: Pass = Pass::infallible("hide-extracted-lanes", |c| {
    if c.options.isa.has(Sve) {
        let register = c.options.isa.register_bits;
        all_instructions(&c.module).into_iter().for_each(|each| _ = scalarize(each, register));
        all_instructions(&c.module).into_iter().for_each(|each| _ = hide_if_inserted(each));
    }
});

/// The bits of each lane of a number or a vector, unless it is a mask or has an odd size.
fn lane_bits(x: Value) -> Option<u32> {
    x.ty().bits().filter(|bits| [8, 16, 32, 64].contains(bits))
}

fn is_wide(x: Value) -> bool {
    x.ty().lanes().zip(x.ty().bits()).is_some_and(|(lanes, bits)| lanes * bits > NEON_BITS)
}

/// Gives some users of `x` another value in its place.
fn redirect<'c>(users: Vec<Value<'c>>, x: Value<'c>, new: Value<'c>) {
    for user in users {
        let uses = user.operands().into_iter().enumerate().filter(|&(_, operand)| operand == x);
        uses.for_each(|(index, _)| user.set_operand(index, new));
    }
}

fn hide_if_narrowed(x: Value) -> Option<()> {
    let (lanes, bits) = (x.ty().lanes().filter(|&lanes| lanes > 1)?, lane_bits(x)?);
    if is_wide(x) || !x.operands().into_iter().any(is_wide) {
        return None;
    }
    // A store may narrow the vector itself.
    let users = Vec::from_iter(x.users().into_iter().filter(|user| !user.is(&[LLVMStore])));
    let build = users.first().and(x.next_instruction()).map(Builder::before)?;
    let resized = |x, lanes: u32| match Value::ty(x).lanes() == Some(lanes) {
        true => x,
        false => build.slice(x, 0, lanes as usize),
    };
    // An operand of the assembly must fill a register, or half of one.
    let filled = resized(x, lanes.next_power_of_two().max(64 / bits));
    redirect(users, x, resized(build.hide(filled, "w"), lanes));
    Some(())
}

/// Takes a shuffle apart if it gathers a shorter vector from over two registers, as the code generator would. A wide
/// shuffle of one load stays, as that may become `ld3` or `ld4`.
fn scalarize(shuffle: Value, register_bits: u32) -> Option<()> {
    let sources = shuffle.is(&[LLVMShuffleVector]).then(|| shuffle.operands())?;
    let (lanes, end) = (shuffle.ty().lanes()?, sources[0].ty().lanes()?);
    let in_a_register = register_bits / lane_bits(shuffle)?;
    let moves = (0..lanes).filter_map(|lane| Some((lane, shuffle.shuffled_lane(lane)?)));
    let moves = Vec::from_iter(moves.map(|(lane, from)| (lane, (from / end) as usize, from % end)));
    let registers = moves.iter().map(|&(_, source, from)| (source, from / in_a_register));
    let is_of_a_load = sources[0].is(&[LLVMLoad]) && sources[1].is_undefined() && is_wide(shuffle);
    if lanes >= end || HashSet::<_>::from_iter(registers).len() <= 2 || is_of_a_load {
        return None;
    }
    let build = Builder::before(shuffle);
    let gathered = moves.into_iter().fold(shuffle.ty().poison(), |vector, (lane, source, from)| {
        build.with_lane(vector, lane, build.lane(sources[source], from))
    });
    shuffle.erase(Some(gathered));
    Some(())
}

fn hide_if_inserted(lane: Value) -> Option<()> {
    /// Whether the value goes into a vector with only casts on the way.
    fn inserts(user: &Value) -> bool {
        let is_cast = user.is(&[LLVMTrunc, LLVMZExt, LLVMSExt, LLVMBitCast, LLVMFreeze]);
        user.is(&[LLVMInsertElement]) || (is_cast && user.users().iter().any(inserts))
    }
    if !lane.is(&[LLVMExtractElement]) || !is_wide(lane.operand(0)) {
        return None;
    }
    let is_integer = lane.ty() == lane.ty().with_bits(lane_bits(lane)?);
    let users = Vec::from_iter(lane.users().into_iter().filter(inserts));
    let build = users.first().and(lane.next_instruction()).map(Builder::before)?;
    redirect(users, lane, build.hide(lane, if is_integer { "r" } else { "w" }));
    Some(())
}
