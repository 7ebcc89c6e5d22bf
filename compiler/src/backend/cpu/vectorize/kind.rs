//! What each instruction becomes in vector code.

use clforge_catalog::abi;
use clforge_ir::Opcode::*;
use clforge_ir::Ordering::LLVMAtomicOrderingNotAtomic;
use clforge_ir::{Function, Kind as TypeKind, Type, Value, attributes, is_defined, name};

use super::markers::{self, Combination};
use super::stop::Stop;
use crate::backend::cpu::barriers;
use crate::backend::cpu::variants::Variants;
use crate::passes::print;

/// The intrinsics that work on each lane by itself.
const LANEWISE: &str = "abs arithmetic.fence bitreverse bswap ceil copysign ctlz ctpop cttz fabs floor fma fmuladd \
    fptosi.sat fptoui.sat fshl fshr is.fpclass lrint maximum maximumnum maxnum minimum minimumnum minnum nearbyint \
    rint round roundeven sadd.sat scmp smax smin sqrt ssub.sat trunc uadd.sat ucmp umax umin usub.sat";
/// The intrinsics whose second operand is a constant that stays a scalar.
const WITH_FLAG: [&str; 4] = ["abs", "ctlz", "cttz", "is.fpclass"];
/// How the names start of the intrinsics that only inform the optimiser or the cache.
const HINTS: [&str; 4] =
    ["llvm.assume", "llvm.experimental.noalias.scope.decl", "llvm.lifetime.", "llvm.prefetch."];
/// The attribute of a function that each work-item must run to its end before the next one starts it.
pub(super) const SERIAL: &str = "clforge.serial";
/// The most scalars in one value, such as a struct.
const MAX_SCALARS: u64 = 256;

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Kind {
    Phi,
    /// Arithmetic, a comparison, a cast or a choice, on scalars.
    Operation,
    /// An integer division, which could trap in a lane that is not running.
    Division,
    Intrinsic {
        stem: &'static str,
        has_flag: bool,
    },
    /// A call of a builtin, with the symbol of its vector variant.
    Builtin(String),
    /// An instruction on short vectors that has no effect and cannot trap.
    OnVectors,
    /// An `extractvalue` of one field.
    Field,
    /// A load or a store that is not atomic.
    Access,
    /// An `alloca`.
    Variable,
    /// A call of a function that may get a vector form of its own.
    Call,
    /// Anything else. It runs lane by lane.
    Serial,
    Hint,
    /// A work-group barrier. There is none left once the kernel has been split into regions.
    Barrier,
    /// A sub-group barrier. The lanes of a vector are in step, so it only gives their mask.
    ActiveLanes,
    /// Asks which work-item makes an asynchronous copy.
    Copier,
    // The calls of `markers`.
    Lane,
    LowerBound,
    Total(Combination),
    Prefix(Combination),
    Exit,
}

/// Whether a function or a call is known to write no memory.
pub(super) fn only_reads(call: Value) -> bool {
    // LLVM's attribute `memory` has two bits for each kind of memory, of which the higher says that it is written.
    effects(call).is_some_and(|bits| bits & 0xaaaa_aaaa == 0)
}

/// Whether a call is known to neither read nor write memory.
pub(super) fn has_no_effect(call: Value) -> bool {
    effects(call) == Some(0)
}

fn effects(call: Value) -> Option<u64> {
    let of_callee = call.called_function().and_then(|callee| attributes(callee).number("memory"));
    attributes(call).number("memory").into_iter().chain(of_callee).reduce(|a, b| a & b)
}

pub(super) fn is_hint(instruction: Value) -> bool {
    instruction.callee().is_some_and(|symbol| HINTS.iter().any(|hint| symbol.starts_with(hint)))
}

/// Whether a load or a store is neither volatile nor atomic.
pub(super) fn is_plain(access: Value) -> bool {
    !access.is_volatile() && access.ordering() == LLVMAtomicOrderingNotAtomic
}

/// Whether it makes no difference if one lane runs an instruction for all, where they have the same operands.
pub(super) fn may_run_once(instruction: Value, kind: &Kind) -> bool {
    match kind {
        Kind::Call | Kind::Serial if instruction.is(&[LLVMCall]) => only_reads(instruction),
        Kind::Serial => !instruction.is(&[LLVMAtomicRMW, LLVMAtomicCmpXchg]),
        Kind::Phi | Kind::Hint | Kind::Barrier | Kind::ActiveLanes | Kind::Copier => false,
        Kind::Lane | Kind::LowerBound | Kind::Total(_) | Kind::Prefix(_) | Kind::Exit => false,
        _ => true,
    }
}

/// The number of scalars in a value. `None` for a type that has no place in a vector.
fn scalars_in(ty: Type) -> Option<u64> {
    match ty.kind() {
        TypeKind::LLVMVoidTypeKind => Some(0),
        TypeKind::LLVMStructTypeKind => ty.fields().into_iter().map(scalars_in).sum(),
        TypeKind::LLVMArrayTypeKind => scalars_in(ty.member())?.checked_mul(ty.array_length()?),
        _ => (ty.is_integer() || ty.is_real() || ty.is_pointer())
            .then(|| ty.lanes().unwrap_or(1).into()),
    }
}

pub(super) fn is_aggregate(ty: Type) -> bool {
    matches!(ty.kind(), TypeKind::LLVMStructTypeKind | TypeKind::LLVMArrayTypeKind)
}

pub(super) fn of(instruction: Value, variants: &Variants) -> Result<Kind, Stop> {
    if scalars_in(instruction.ty()).is_none_or(|count| count > MAX_SCALARS) {
        return Err(Stop::at(instruction, "a value is too large for the lanes of a vector"));
    }
    let operands = instruction.operands();
    let types = || operands.iter().chain([&instruction]).map(|value| value.ty());
    let has_vectors = types().any(|ty| ty.lanes().is_some());
    let has_aggregates = types().any(is_aggregate);
    Ok(match instruction.opcode() {
        Some(LLVMPHI) => Kind::Phi,
        Some(LLVMAlloca) => Kind::Variable,
        Some(LLVMCall) => of_call(instruction, has_vectors, variants),
        Some(LLVMLoad | LLVMStore) if instruction.ordering() == LLVMAtomicOrderingNotAtomic => {
            Kind::Access
        }
        Some(LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMFence | LLVMVAArg) => {
            Kind::Serial
        }
        Some(LLVMExtractValue) if instruction.indices().len() == 1 => Kind::Field,
        _ if has_aggregates => Kind::Serial,
        Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem) if has_vectors => Kind::Serial,
        Some(LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem) => Kind::Division,
        _ if has_vectors => Kind::OnVectors,
        _ => Kind::Operation,
    })
}

fn of_call(call: Value, has_vectors: bool, variants: &Variants) -> Kind {
    let Some(callee) = call.called_function() else { return Kind::Serial };
    let symbol = name(callee);
    if let Some(intrinsic) = symbol.strip_prefix("llvm.") {
        let is_stem =
            |stem: &&str| intrinsic.strip_prefix(*stem).is_some_and(|rest| rest.starts_with('.'));
        return match LANEWISE.split_whitespace().find(is_stem) {
            _ if is_hint(call) => Kind::Hint,
            _ if has_vectors && has_no_effect(call) && !is_aggregate(call.ty()) => Kind::OnVectors,
            Some(stem) => Kind::Intrinsic { stem, has_flag: WITH_FLAG.contains(&stem) },
            None => Kind::Serial,
        };
    }
    let combines = |start| Combination::of(&symbol, start);
    if let Some(kind) =
        combines(markers::TOTAL).map(Kind::Total).or(combines(markers::PREFIX).map(Kind::Prefix))
    {
        return kind;
    }
    match symbol.as_str() {
        markers::LANE => Kind::Lane,
        markers::LOWER_BOUND => Kind::LowerBound,
        barriers::COPIER => Kind::Copier,
        abi::WAIT_HOOK if barriers::may_be_of_sub_group(call) => Kind::ActiveLanes,
        abi::WAIT_HOOK => Kind::Barrier,
        _ if symbol.starts_with(markers::EXIT) => Kind::Exit,
        _ => match variants.variant_of(&symbol) {
            Some(variant) => Kind::Builtin(variant.into()),
            None if may_be_vectorized(callee) && !call.is_mistyped_call() => Kind::Call,
            None => Kind::Serial,
        },
    }
}

/// Whether a function is called so seldom that its speed does not count: it is a slow path, or printf.
pub(super) fn is_seldom_called(function: Function) -> bool {
    attributes(function).has("cold") || name(function) == print::PRINT
}

fn may_be_vectorized(function: Function) -> bool {
    is_defined(function)
        && !is_seldom_called(function)
        && attributes(function).string(SERIAL).is_none()
}

/// What a pointer is an offset from.
pub(super) fn root_of(mut pointer: Value<'_>) -> Value<'_> {
    while pointer.is(&[LLVMGetElementPtr]) {
        pointer = pointer.operand(0);
    }
    pointer
}
