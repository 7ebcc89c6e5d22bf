//! Undefined functions with which scalar code speaks of the vector that it will be part of. The emitter replaces each
//! call.

use clforge_ir::Opcode::{LLVMAdd, LLVMAnd, LLVMFAdd, LLVMOr, LLVMXor};
use clforge_ir::{Builder, Type, Value, attributes};

/// `i64 ()`: the index of the work-item's lane.
pub(super) const LANE: &str = "__clforge_lane";
/// `i64 (i64)`: a signed number that is at most the operand of each running lane.
pub(super) const LOWER_BOUND: &str = "__clforge_lower_bound";
/// How the names start of the functions that end a region or a callee. Their arguments are the values that leave it.
pub(super) const EXIT: &str = "__clforge_exit.";

/// How the names start of the functions `T (T)` that combine the operands of a work-group, in the order of the linear ids.
/// A barrier must follow each. The first gives the result for all work-items, which is only right after that barrier. The
/// second gives the result for those before the work-item.
pub(super) const TOTAL: &str = "__clforge_total.";
pub(super) const PREFIX: &str = "__clforge_prefix.";

/// An operation that combines the values of many work-items.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combination {
    Add,
    FAdd,
    And,
    Or,
    Xor,
    SMin,
    SMax,
    UMin,
    UMax,
    /// Takes the later of two values. It has only a total.
    Last,
}

/// Each combination, with its name as LLVM's intrinsics spell it.
const COMBINATIONS: [(Combination, &str); 10] = {
    use Combination::*;
    [
        (Add, "add"),
        (FAdd, "fadd"),
        (And, "and"),
        (Or, "or"),
        (Xor, "xor"),
        (SMin, "smin"),
        (SMax, "smax"),
        (UMin, "umin"),
        (UMax, "umax"),
        (Last, "last"),
    ]
};

impl Combination {
    pub(super) fn name(self) -> &'static str {
        COMBINATIONS[self as usize].1
    }

    /// The combination of a marker, if its symbol starts with `start`.
    pub(super) fn of(symbol: &str, start: &str) -> Option<Self> {
        let (name, _) = symbol.strip_prefix(start)?.split_once('.')?;
        COMBINATIONS.into_iter().find(|&(_, own)| own == name).map(|(combination, _)| combination)
    }

    /// The scalar that changes no other.
    pub(super) fn identity(self, ty: Type<'_>) -> Value<'_> {
        let sign = 1 << (ty.bits().unwrap_or(64) - 1);
        match self {
            Self::FAdd => ty.real(-0.0),
            Self::And | Self::UMin => ty.ones(),
            Self::SMin => ty.constant(sign - 1),
            Self::SMax => ty.constant(sign),
            _ => ty.zero(),
        }
    }

    /// Builds the operation, on scalars or on vectors.
    pub(super) fn apply<'c>(self, build: &Builder<'c>, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let opcode = match self {
            Self::Add => LLVMAdd,
            Self::FAdd => LLVMFAdd,
            Self::And => LLVMAnd,
            Self::Or => LLVMOr,
            Self::Xor => LLVMXor,
            Self::Last => return b,
            _ => {
                return build.call(
                    &format!("llvm.{}.{}", self.name(), a.ty().suffix()),
                    a.ty(),
                    &[a, b],
                );
            }
        };
        build.binary(opcode, a, b)
    }
}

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

pub(super) fn total<'c>(build: &Builder<'c>, combination: Combination, x: Value<'c>) -> Value<'c> {
    combine(build, TOTAL, combination, x)
}

pub(super) fn prefix<'c>(build: &Builder<'c>, combination: Combination, x: Value<'c>) -> Value<'c> {
    combine(build, PREFIX, combination, x)
}

fn combine<'c>(
    build: &Builder<'c>,
    start: &str,
    combination: Combination,
    x: Value<'c>,
) -> Value<'c> {
    let call =
        build.call(&format!("{start}{}.{}", combination.name(), x.ty().suffix()), x.ty(), &[x]);
    ["convergent", "nomerge"].into_iter().for_each(|name| attributes(call).add(name));
    call
}

/// Builds the exit of this name, which must stand for one list of types in the whole module.
pub(super) fn exit<'c>(build: &Builder<'c>, name: &str, values: &[Value<'c>]) -> Value<'c> {
    build.call(&format!("{EXIT}{name}"), build.types().void(), values)
}
