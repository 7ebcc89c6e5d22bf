//! Undefined functions with which scalar code speaks of the vector that it will be part of. The emitter replaces each
//! call.

use clforge_ir::{Builder, Value, attributes};

/// `i64 ()`: the index of the work-item's lane.
pub(super) const LANE: &str = "__clforge_lane";
/// `i64 (i64)`: a signed number that is at most the operand of each running lane.
pub(super) const LOWER_BOUND: &str = "__clforge_lower_bound";
/// How the names start of the functions that end a region or a callee. Their arguments are the values that leave it.
pub(super) const EXIT: &str = "__clforge_exit.";

/// The value of LLVM's attribute `memory(inaccessiblemem: readwrite)`. Such a call stays where it is, and is in the way
/// of no load or store.
const INACCESSIBLE_MEMORY: u64 = 0b11 << 2;

pub(super) fn lane<'c>(build: &Builder<'c>) -> Value<'c> {
    let call = build.call(LANE, build.types().integer(64), &[]);
    ["memory", "nounwind", "willreturn"].into_iter().for_each(|name| attributes(call).add(name));
    call
}

pub(super) fn lower_bound<'c>(build: &Builder<'c>, x: Value<'c>) -> Value<'c> {
    let call = build.call(LOWER_BOUND, x.ty(), &[x]);
    attributes(call).set_number("memory", INACCESSIBLE_MEMORY);
    ["nounwind", "willreturn"].into_iter().for_each(|name| attributes(call).add(name));
    call
}

/// Builds the exit of this name, which must stand for one list of types in the whole module.
pub(super) fn exit<'c>(build: &Builder<'c>, name: &str, values: &[Value<'c>]) -> Value<'c> {
    build.call(&format!("{EXIT}{name}"), build.types().void(), values)
}
