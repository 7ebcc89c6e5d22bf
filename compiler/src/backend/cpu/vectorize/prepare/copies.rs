//! Turns copies of structs and arrays into loads and stores, which have a pattern as any others do.
//!
//! ```llvm
//! call void @llvm.memcpy(ptr %to, ptr %from, i64 16)   ; becomes
//! %x = load <4 x i32>, ptr %from
//! store <4 x i32> %x, ptr %to
//! ```

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::LLVMIntEQ;
use clforge_ir::{Builder, Function, Kind, Layout, Type, calls};

use crate::backend::cpu::vectorize::kind::root_of;

/// The most elements that are copied with no loop.
const MAX_UNROLLED: u64 = 48;
/// The most bytes in one access.
const PIECE: u64 = 16;

/// Expands each `memcpy`, `memmove` and `memset` of a known size, unless it is long and has no part in private memory.
/// Returns whether there was one.
pub(super) fn expand<'c>(function: Function<'c>, layout: Layout<'_, 'c>) -> bool {
    let mut found = false;
    for call in calls(function) {
        let symbol = call.callee().unwrap_or_default();
        let is = |stem: &str| symbol.starts_with(&format!("llvm.{stem}.p0"));
        if !(is("memcpy") || is("memmove") || is("memset")) || call.operand(3).number() != Some(0) {
            continue;
        }
        let (Some(size), [to, from]) =
            (call.operand(2).number(), [0, 1].map(|at| call.operand(at)))
        else {
            continue;
        };
        // Private memory is laid out by lane at the size of most accesses, so these take that of its elements.
        let variable = [to, from].into_iter().map(root_of).find(|root| root.is(&[LLVMAlloca]));
        let element = variable.map_or(4, |it| least_element(it.allocated_type(), layout));
        let element = element.min(1 << size.trailing_zeros().min(3));
        let build = Builder::before(call);
        let ty = build.types().integer(8 * element as u32);
        let read = |offset, ty: Type<'c>| match from.ty().is_pointer() {
            true => build.load(ty, build.advance(from, offset)).aligned(1),
            false => {
                let repeated = build.resize(from, 8 * element as u32, false);
                let repeated =
                    build.binary(LLVMMul, repeated, ty.element().constant(u64::MAX / 255));
                (0..ty.lanes().unwrap_or(1))
                    .fold(ty.poison(), |all, at| build.with_lane(all, at, repeated))
            }
        };
        let write = |x, offset| _ = build.store(x, build.advance(to, offset)).aligned(1);
        if size / element <= MAX_UNROLLED {
            let piece = |start: u64| {
                let offset = build.integer(64, start);
                (read(offset, ty.vector((PIECE.min(size - start) / element) as u32)), offset)
            };
            let pieces = Vec::from_iter((0..size).step_by(PIECE as usize).map(piece));
            pieces.into_iter().for_each(|(x, offset)| write(x, offset));
        } else if variable.is_some() && !is("memmove") {
            build.split_before(call);
            let each = build.block();
            let before = build.jump(each).block();
            build.enter(each);
            let offset = build.phi(build.types().integer(64));
            write(read(offset, ty), offset);
            let next = build.add_without_wrap(offset, build.integer(64, element));
            offset.add_edge(offset.ty().zero(), before);
            offset.add_edge(next, each);
            build.branch(
                build.compare(LLVMIntEQ, next, build.integer(64, size)),
                call.block(),
                each,
            );
        } else {
            continue;
        }
        call.erase(None);
        found = true;
    }
    found
}

/// The size of the least scalar in a type, rounded down to a power of two that is at most 8.
fn least_element<'c>(ty: Type<'c>, layout: Layout<'_, 'c>) -> u64 {
    match ty.kind() {
        Kind::LLVMArrayTypeKind | Kind::LLVMVectorTypeKind => least_element(ty.member(), layout),
        Kind::LLVMStructTypeKind => {
            ty.fields().into_iter().map(|field| least_element(field, layout)).min().unwrap_or(4)
        }
        _ => 1 << layout.size(ty).clamp(1, 8).ilog2(),
    }
}
