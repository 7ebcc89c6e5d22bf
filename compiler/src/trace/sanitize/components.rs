//! Makes an access of some components of a vector in memory touch only those.
//!
//! For `p[i].x = 1`, clang loads the whole vector and stores it again. That would seem to read the other components, and
//! to write them.
//!
//! ```llvm
//! %old = load <4 x float>, ptr %p
//! %new = insertelement <4 x float> %old, float 1.0, i64 0
//! store <4 x float> %new, ptr %p   ; becomes
//! store float 1.0, ptr %p
//! ```

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Function, Value, instructions};

/// The vector and the lane of it that a lane of `value` is moved from, or `None` if it is anything else.
fn source<'c>(value: Value<'c>, lane: u32) -> Option<(Value<'c>, u32)> {
    match value.opcode() {
        Some(LLVMInsertElement) if value.operand(2).number()? == u64::from(lane) => None,
        Some(LLVMInsertElement) => source(value.operand(0), lane),
        Some(LLVMShuffleVector) => {
            let (lanes, index) = (value.operand(0).ty().lanes()?, value.shuffled_lane(lane)?);
            source(value.operand((index / lanes) as usize), index % lanes)
        }
        _ => Some((value, lane)),
    }
}

/// The lanes of a load that some instruction computes with, if all its users only move lanes.
fn used_lanes<'c>(load: Value<'c>, value: Value<'c>, found: &mut Vec<u32>) -> Option<()> {
    let lanes_of = |value: Value<'c>, lanes: std::ops::Range<u32>| {
        lanes
            .filter_map(move |lane| source(value, lane))
            .filter(move |it| it.0 == load)
            .map(|it| it.1)
    };
    for user in value.users().into_iter().filter(|user| user.is_used() || user.ty().is_void()) {
        match user.opcode()? {
            LLVMExtractElement => {
                let lane = user.operand(1).number()? as u32;
                found.extend(lanes_of(value, lane..lane + 1));
            }
            LLVMShuffleVector => used_lanes(load, user, found)?,
            LLVMInsertElement if user.operand(2).is_constant() => used_lanes(load, user, found)?,
            _ => found.extend(lanes_of(value, 0..value.ty().lanes()?)),
        }
    }
    Some(())
}

fn address_of<'c>(build: &Builder<'c>, access: Value<'c>, lane: u32) -> (Value<'c>, u32) {
    let (pointer, ty) = access.accessed();
    let size = ty.bits().unwrap_or(8) / 8;
    let alignment = if lane == 0 { access.alignment() } else { access.alignment().min(size) };
    (build.offset(pointer, (lane * size) as usize), alignment)
}

fn narrow_store(store: Value) -> Option<()> {
    let (value, pointer) = (store.operand(0), store.operand(1));
    let lanes = value.ty().lanes().filter(|_| value.is(&[LLVMInsertElement, LLVMShuffleVector]))?;
    let is_written_back = |load: Value| {
        let between = || std::iter::successors(Some(load), |it| it.next_instruction());
        load.is(&[LLVMLoad])
            && load.operand(0) == pointer
            && between().find(|it| it.is(&[LLVMStore, LLVMCall])) == Some(store)
    };
    let is_kept =
        |lane| source(value, lane).is_some_and(|(from, at)| at == lane && is_written_back(from));
    (0..lanes).find(|&lane| is_kept(lane))?;
    let is_padding = |lane| value.is(&[LLVMShuffleVector]) && value.shuffled_lane(lane).is_none();
    let (build, changed) =
        (Builder::before(store), (0..lanes).filter(|&it| !is_kept(it) && !is_padding(it)));
    for lane in Vec::from_iter(changed) {
        let (address, alignment) = address_of(&build, store, lane);
        build.store(build.lane(value, lane), address).aligned(alignment);
    }
    store.erase(None);
    Some(())
}

fn narrow_load(load: Value) -> Option<()> {
    let (lanes, mut used) = (load.ty().lanes()?, Vec::new());
    used_lanes(load, load, &mut used)?;
    used.sort_unstable();
    used.dedup();
    (used.len() < lanes as usize).then_some(())?;
    let build = Builder::before(load);
    let narrow = used.into_iter().fold(load.ty().zero(), |all, lane| {
        let (address, alignment) = address_of(&build, load, lane);
        build.with_lane(all, lane, build.load(load.ty().element(), address).aligned(alignment))
    });
    load.erase(Some(narrow));
    Some(())
}

/// Narrows the accesses of memory that work-items share. In private memory, each bit's shadow moves with it.
pub(in crate::trace) fn narrow_accesses(kernel: Function) {
    let shared = |opcode| {
        instructions(kernel).into_iter().filter(move |each| {
            each.is(&[opcode])
                && each.accessed().1.bits().is_some_and(|bits| bits >= 8)
                && !each.accessed().0.ty().points_into(0)
        })
    };
    shared(LLVMStore).for_each(|store| _ = narrow_store(store));
    shared(LLVMLoad).for_each(|load| _ = narrow_load(load));
}
