//! Replaces the work-group functions by markers, which carry a running result from each vector to the next.
//!
//! The library's own code passes every value through memory, and one work-item combines them. The markers combine them in
//! the same order, so the bits are the same.
//!
//! ```llvm
//! %sum = call float @work_group_reduce_add(float %x)   ; becomes
//! %sum = call float @__clforge_total.fadd.f32(float %x)
//! call i32 @__clforge_wait(i32 0)
//! ```

use std::mem::offset_of;

use clforge_catalog::{Catalog, Family, Overload, Scalar, abi};
use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{LLVMIntEQ, LLVMIntNE};
use clforge_ir::RealPredicate::LLVMRealUNO;
use clforge_ir::{Builder, Function, Value, calls};

use super::item::Parameters;
use crate::backend::cpu::vectorize::markers::{self, Combination};

/// The builtin of a symbol, if it is a work-group function that [`replace`] knows.
pub(in super::super) fn known(symbol: &str) -> Option<&'static Overload> {
    let overload =
        Catalog::get().by_spir_name(symbol).filter(|it| it.family == Family::WorkGroup)?;
    let scalar = overload.result.numeric()?.scalar;
    let scans_extremes = overload.name.contains("scan") && !overload.name.ends_with("add");
    (scalar != Scalar::Half && !(scalar.is_float() && scans_extremes)).then_some(overload)
}

pub(super) fn replace<'c>(item: Function<'c>, own: &Parameters<'c>) {
    for call in calls(item) {
        let Some(overload) = call.callee().and_then(|symbol| known(&symbol)) else { continue };
        let (build, x, name) = (Builder::before(call), call.operand(0), overload.name.as_str());
        let is_signed = overload.result.numeric().is_some_and(|ty| ty.scalar.is_signed());
        let combination = match name.rsplit('_').next() {
            Some("add") if x.ty().is_real() => Combination::FAdd,
            Some("add") => Combination::Add,
            Some("min" | "all") if is_signed || x.ty().is_real() => Combination::SMin,
            Some("max" | "any") if is_signed || x.ty().is_real() => Combination::SMax,
            Some("min") => Combination::UMin,
            Some("max") => Combination::UMax,
            _ => Combination::Or,
        };
        // What uses a total must follow the barrier, as only then has the last vector added its part.
        let wait = || {
            _ = build.call(
                abi::WAIT_HOOK,
                build.types().integer(32),
                &[build.integer(32, abi::WORK_GROUP.into())],
            )
        };
        let total = |x| (markers::total(&build, combination, x), wait()).0;
        let bits = x.ty().with_bits(x.ty().bits().unwrap_or(64));
        let result = match name {
            "work_group_all" | "work_group_any" => {
                total(build.resize(build.compare(LLVMIntNE, x, x.ty().zero()), 32, false))
            }
            "work_group_broadcast" => {
                let ids = &call.arguments()[1..overload.parameters.len()];
                let is_source = build.compare(
                    LLVMIntEQ,
                    build.resize(own.linear_id, 32, false),
                    linear_id(&build, own, ids),
                );
                let offered =
                    build.select(is_source, build.cast(LLVMBitCast, x, bits), bits.zero());
                build.cast(LLVMBitCast, total(offered), x.ty())
            }
            _ if name.contains("scan") => {
                (scan(&build, combination, x, name.contains("inclusive")), wait()).0
            }
            _ if x.ty().is_real() && combination != Combination::FAdd => {
                // With the other bits of a negative number inverted, floats are in the order of signed integers.
                let order = |it| {
                    let sign = build.binary(
                        LLVMAShr,
                        it,
                        bits.constant(u64::from(bits.bits().unwrap_or(64)) - 1),
                    );
                    build.binary(LLVMXor, it, build.binary(LLVMLShr, sign, bits.constant(1)))
                };
                let (none, is_nan) =
                    (combination.identity(bits), build.compare_reals(LLVMRealUNO, x, x));
                let last = markers::total(&build, Combination::Last, x);
                let key =
                    total(build.select(is_nan, none, order(build.cast(LLVMBitCast, x, bits))));
                build.select(
                    build.compare(LLVMIntEQ, key, none),
                    last,
                    build.cast(LLVMBitCast, order(key), x.ty()),
                )
            }
            _ => total(x),
        };
        call.erase(Some(result));
    }
}

fn scan<'c>(
    build: &Builder<'c>,
    combination: Combination,
    x: Value<'c>,
    is_inclusive: bool,
) -> Value<'c> {
    let before = markers::prefix(build, combination, x);
    let result = if is_inclusive { combination.apply(build, before, x) } else { before };
    if !x.ty().is_real() {
        return result;
    }
    // The sum of no floats is +0, and that of one is that float, whatever its bits.
    let count = markers::prefix(build, Combination::Add, build.integer(32, 1));
    let is_first = build.compare(LLVMIntEQ, count, count.ty().zero());
    build.select(is_first, if is_inclusive { x } else { x.ty().zero() }, result)
}

/// The linear id of the work-item with some local ids, as an `i32`. It is at most that of the last work-item.
fn linear_id<'c>(build: &Builder<'c>, own: &Parameters<'c>, ids: &[Value<'c>]) -> Value<'c> {
    let word = own.linear_id.ty();
    let least = |a: Value<'c>, b| Combination::UMin.apply(build, a, b);
    let sizes = [0, 1, 2].map(|dimension| {
        let field = |start: usize| build.load(word, build.offset(own.frame, start + 8 * dimension));
        let enqueued = field(offset_of!(abi::WorkItem, range.local_size));
        let start = build.binary(LLVMMul, field(offset_of!(abi::WorkItem, group_id)), enqueued);
        least(
            enqueued,
            build.binary(LLVMSub, field(offset_of!(abi::WorkItem, range.global_size)), start),
        )
    });
    let step = |sum, (&id, size)| build.binary(LLVMAdd, build.binary(LLVMMul, sum, size), id);
    let id = ids.iter().zip(sizes).rev().fold(word.zero(), step);
    let count = sizes
        .into_iter()
        .fold(word.constant(1), |product, size| build.binary(LLVMMul, product, size));
    let last = build.binary(LLVMSub, count, word.constant(1));
    least(build.resize(id, 32, false), build.resize(last, 32, false))
}
