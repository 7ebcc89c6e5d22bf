//! What each instruction becomes, if it can run in many lanes.

use clforge_catalog::abi;
use clforge_ir::Opcode::*;
use clforge_ir::{Kind as TypeKind, Ordering, Type, Value};

use crate::backend::cpu::barriers;
use crate::backend::cpu::variants::Variants;

/// The intrinsics that work on each lane by itself.
const LANEWISE: &str = "abs bitreverse bswap ceil copysign ctlz ctpop cttz fabs floor fma fmuladd fptosi.sat \
    fptoui.sat fshl fshr is.fpclass lrint maximum maximumnum maxnum minimum minimumnum minnum nearbyint rint round \
    roundeven sadd.sat scmp smax smin sqrt ssub.sat trunc uadd.sat ucmp umax umin usub.sat";
/// The intrinsics whose second operand is a constant that stays a scalar.
const WITH_FLAG: [&str; 4] = ["abs", "ctlz", "cttz", "is.fpclass"];
const HINTS: [&str; 2] = ["llvm.assume", "llvm.experimental.noalias.scope.decl"];

pub(super) enum Kind {
    Phi,
    /// Arithmetic, a comparison, a cast or a choice, on scalars.
    Operation,
    /// An operation that could trap in a lane that is not running.
    Division,
    Intrinsic {
        stem: &'static str,
        has_flag: bool,
    },
    /// A call of a builtin, with the symbol of its vector variant.
    Builtin(String),
    /// An instruction that takes a short vector apart, puts one together, or gives its bits another type.
    Rearrangement,
    Access,
    Barrier,
    /// Asks which work-item makes an asynchronous copy. The answer may be the first lane, so that must be running.
    Copier,
    /// A hint for the optimiser. It is left out unless its operands are uniform.
    Hint,
    /// An instruction that can only run once for all lanes, so its operands must be uniform.
    Once,
}

/// Whether there are vectors of a type's scalars, which lie in memory as an array does.
fn is_stored(ty: Type) -> bool {
    ty.kind() == TypeKind::LLVMPointerTypeKind || matches!(ty.bits(), Some(8 | 16 | 32 | 64))
}

/// The kind of an instruction. `None` for what only scalar code can do: private arrays, atomics, and calls that have
/// stayed calls.
pub(super) fn of(instruction: Value, variants: &Variants) -> Option<Kind> {
    let operands = instruction.operands();
    let types = || operands.iter().chain([&instruction]).map(|value| value.ty());
    let has_lanes = |ty: Type| {
        ty.kind() == TypeKind::LLVMPointerTypeKind || ty.bits().is_some_and(|bits| bits <= 128)
    };
    let on_scalars = types().all(|ty| ty.lanes().is_none() && has_lanes(ty));
    let is_at = |index: usize, vector: Type| {
        operands[index]
            .number()
            .is_some_and(|lane| vector.lanes().is_some_and(|lanes| lane < u64::from(lanes)))
    };
    Some(match instruction.opcode()? {
        LLVMAlloca | LLVMAtomicRMW | LLVMAtomicCmpXchg | LLVMVAArg => return None,
        LLVMLoad | LLVMStore => {
            let is_plain = !instruction.is_volatile()
                && instruction.ordering() == Ordering::LLVMAtomicOrderingNotAtomic;
            is_plain.then_some(())?;
            if is_stored(instruction.accessed().1) { Kind::Access } else { Kind::Once }
        }
        LLVMCall => {
            let symbol = instruction.callee()?;
            let is_stem = |stem: &&str| {
                symbol
                    .strip_prefix("llvm.")
                    .and_then(|rest| rest.strip_prefix(*stem))
                    .is_some_and(|rest| rest.starts_with('.'))
            };
            match LANEWISE.split(' ').find(is_stem) {
                Some(stem) if on_scalars => {
                    Kind::Intrinsic { stem, has_flag: WITH_FLAG.contains(&stem) }
                }
                Some(_) => Kind::Once,
                None if HINTS.contains(&&*symbol) => Kind::Hint,
                None if symbol == barriers::COPIER => Kind::Copier,
                None if symbol == abi::WAIT_HOOK => (operands[0].number()?
                    == u64::from(abi::WORK_GROUP))
                .then_some(Kind::Barrier)?,
                None => Kind::Builtin(variants.variant_of(&symbol)?.into()),
            }
        }
        LLVMPHI => has_lanes(instruction.ty()).then_some(Kind::Phi)?,
        LLVMBitCast if types().all(has_lanes) => Kind::Rearrangement,
        LLVMExtractElement if has_lanes(operands[0].ty()) && is_at(1, operands[0].ty()) => {
            Kind::Rearrangement
        }
        LLVMInsertElement if has_lanes(operands[0].ty()) && is_at(2, operands[0].ty()) => {
            Kind::Rearrangement
        }
        LLVMSDiv | LLVMUDiv | LLVMSRem | LLVMURem if on_scalars => Kind::Division,
        _ if on_scalars => Kind::Operation,
        _ => Kind::Once,
    })
}
