//! Expands the intrinsics that the code generator lacks or gets wrong.

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::*;
use clforge_ir::{Builder, Value};

use super::legalize::{inexpressible, involves};
use super::widths;
use crate::Error;

/// The intrinsics that say nothing that the results depend on.
const HINTS: [&str; 8] = [
    "assume",
    "donothing",
    "experimental.noalias.scope.decl",
    "invariant.end",
    "invariant.start",
    "lifetime.end",
    "lifetime.start",
    "prefetch",
];

/// The intrinsics that the code generator selects, for the types that SPIR-V has.
const SELECTED: &str = "abs ceil copysign ctlz ctpop cttz fabs floor fma fmuladd maxnum memcpy memmove memset minnum \
    rint round roundeven sadd.sat smax smin sqrt ssub.sat trunc uadd.sat umax umin usub.sat";

/// The name of an intrinsic, less `llvm.` and its types.
fn stem(symbol: &str) -> Option<String> {
    let is_word = |part: &&str| !part.contains(|letter: char| letter.is_ascii_digit());
    Some(symbol.strip_prefix("llvm.")?.split('.').take_while(is_word).collect::<Vec<_>>().join("."))
}

/// Expands a call of such an intrinsic, and leaves any other instruction as it is.
pub(super) fn expand<'c>(build: &Builder<'c>, call: Value<'c>) -> Result<(), Error> {
    let Some(stem) = call.callee().as_deref().and_then(stem) else { return Ok(()) };
    let is_selected =
        SELECTED.split(' ').any(|name| name == stem) && !involves(call, widths::is_odd);
    let is_on_half_bits = ["fabs", "copysign"].contains(&&*stem) && call.ty().bits() == Some(16);
    if (is_selected && !is_on_half_bits) || matches!(stem.split('.').next(), Some("spv" | "genx")) {
        return Ok(());
    }
    let mut operands = call.operands();
    operands.pop();
    if HINTS.contains(&&*stem) {
        call.erase(None);
    } else if let Some(operation) = stem.strip_suffix(".with.overflow") {
        let fields = with_overflow(build, operation, operands[0], operands[1]);
        let parts = call.users();
        if parts.iter().any(|part| part.opcode() != Some(LLVMExtractValue)) {
            return Err(inexpressible(call));
        }
        // They stay until a later pass, as the caller may still hold them.
        parts.into_iter().for_each(|part| part.replace(fields[part.index()]));
    } else {
        let new = expansion(build, &stem, call, &operands).ok_or_else(|| inexpressible(call))?;
        call.erase(Some(new));
    }
    Ok(())
}

fn expansion<'c>(
    build: &Builder<'c>,
    stem: &str,
    call: Value<'c>,
    operands: &[Value<'c>],
) -> Option<Value<'c>> {
    let x = *operands.first()?;
    let (ty, bits) = (x.ty(), x.ty().bits()?);
    let whole = |x| build.cast(LLVMBitCast, x, ty.with_bits(bits));
    let number = |number: u32| ty.constant(number.into());
    if let Some(operation) = stem.strip_prefix("vector.reduce.") {
        let mut lanes = (1..ty.lanes()?).map(|index| build.lane(x, index));
        return lanes.try_fold(build.lane(x, 0), |sum, lane| combine(build, operation, sum, lane));
    }
    Some(match (stem, operands) {
        ("expect", _) => x,
        ("abs", _) => combine(build, "smax", x, build.binary(LLVMSub, ty.zero(), x))?,
        // A consumer without cl_khr_fp16 has no builtins for halves.
        ("fabs" | "copysign", _) => {
            let field = |x, mask| build.binary(LLVMAnd, whole(x), ty.with_bits(16).constant(mask));
            let sign = field(operands.get(1).copied().unwrap_or(ty.zero()), 0x8000);
            build.cast(LLVMBitCast, build.binary(LLVMOr, field(x, 0x7fff), sign), ty)
        }
        ("is.fpclass", &[_, classes]) => is_of_class(build, whole(x), classes.number()?),
        ("fshl" | "fshr", &[high, low, count]) => {
            let count = build.binary(LLVMURem, count, number(bits));
            let rest = build.binary(LLVMSub, number(bits - 1), count);
            // Two shifts, as one by the whole size is undefined.
            let by_rest =
                |opcode, x| build.binary(opcode, build.binary(opcode, x, number(1)), rest);
            let (high, low) = match stem {
                "fshl" => (build.binary(LLVMShl, high, count), by_rest(LLVMLShr, low)),
                _ => (by_rest(LLVMShl, high), build.binary(LLVMLShr, low, count)),
            };
            build.binary(LLVMOr, high, low)
        }
        ("bswap", _) if bits <= 64 => reversed(build, x, 8),
        ("bitreverse", _) if bits <= 64 => reversed(build, x, 1),
        ("scmp" | "ucmp", &[a, b]) => {
            let less = if stem == "scmp" { LLVMIntSLT } else { LLVMIntULT };
            let [above, below] = [(b, a), (a, b)].map(|(a, b)| build.compare(less, a, b));
            build.select(below, call.ty().ones(), build.resize(above, call.ty().bits()?, false))
        }
        ("ctpop" | "ctlz" | "cttz", _) if bits < 64 && ty.lanes().is_none() => {
            let (wide, no) = (build.resize(x, 64, false), build.integer(1, 0));
            let count = |name: &str, operands: &[_]| {
                build.resize(
                    build.call(&format!("llvm.{name}.i64"), wide.ty(), operands),
                    bits,
                    false,
                )
            };
            match stem {
                "ctpop" => count(stem, &[wide]),
                "ctlz" => build.binary(LLVMSub, count(stem, &[wide, no]), number(64 - bits)),
                _ => count(stem, &[build.binary(LLVMOr, wide, build.integer(64, 1 << bits)), no]),
            }
        }
        ("uadd.sat", &[a, b]) => {
            let room = build.binary(LLVMXor, b, ty.ones());
            build.binary(LLVMAdd, combine(build, "umin", a, room)?, b)
        }
        ("usub.sat", &[a, b]) => build.binary(LLVMSub, combine(build, "umax", a, b)?, b),
        (_, &[a, b]) => combine(build, stem, a, b)?,
        _ => return None,
    })
}

fn combine<'c>(
    build: &Builder<'c>,
    operation: &str,
    a: Value<'c>,
    b: Value<'c>,
) -> Option<Value<'c>> {
    let first_if = |predicate| build.select(build.compare(predicate, a, b), a, b);
    Some(match operation {
        "add" => build.binary(LLVMAdd, a, b),
        "mul" => build.binary(LLVMMul, a, b),
        "and" => build.binary(LLVMAnd, a, b),
        "or" => build.binary(LLVMOr, a, b),
        "xor" => build.binary(LLVMXor, a, b),
        "smax" => first_if(LLVMIntSGT),
        "smin" => first_if(LLVMIntSLT),
        "umax" => first_if(LLVMIntUGT),
        "umin" => first_if(LLVMIntULT),
        _ => return None,
    })
}

/// The wrapped result, and whether it differs from the one in twice the size.
fn with_overflow<'c>(
    build: &Builder<'c>,
    operation: &str,
    a: Value<'c>,
    b: Value<'c>,
) -> [Value<'c>; 2] {
    let opcode = match &operation[1..] {
        "add" => LLVMAdd,
        "sub" => LLVMSub,
        _ => LLVMMul,
    };
    let wide = |x| build.resize(x, 2 * a.ty().bits().unwrap_or(64), operation.starts_with('s'));
    let result = build.binary(opcode, a, b);
    [result, build.compare(LLVMIntNE, wide(result), build.binary(opcode, wide(a), wide(b)))]
}

/// The fields of `unit` bits in the opposite order: neighbours change places, then pairs, and so on.
fn reversed<'c>(build: &Builder<'c>, x: Value<'c>, unit: u32) -> Value<'c> {
    let bits = x.ty().bits().unwrap_or(64);
    let size = bits.next_power_of_two().max(8);
    let ty = x.ty().with_bits(size);
    let steps =
        std::iter::successors(Some(unit), |step| Some(2 * step)).take_while(|&step| step < size);
    let all = steps.fold(build.resize(x, size, false), |x, step| {
        let (lower, step) = (ty.constant(u64::MAX / ((1 << step) + 1)), ty.constant(step.into()));
        let up = build.binary(LLVMShl, build.binary(LLVMAnd, x, lower), step);
        build.binary(LLVMOr, up, build.binary(LLVMAnd, build.binary(LLVMLShr, x, step), lower))
    });
    build.resize(build.binary(LLVMLShr, all, ty.constant((size - bits).into())), bits, false)
}

/// `classes` has a bit for a signalling and a quiet NaN, and then for each range from -infinity to +infinity.
fn is_of_class<'c>(build: &Builder<'c>, x: Value<'c>, classes: u64) -> Value<'c> {
    let (ty, bits) = (x.ty(), x.ty().bits().unwrap_or(64));
    let normal = 1_u64 << [10, 23, 52][bits.ilog2() as usize - 4];
    let sign = 1_u64 << (bits - 1);
    let infinity = sign - normal;
    let absolute = build.binary(LLVMAnd, x, ty.constant(sign - 1));
    let within = |x, start: u64, count: u64| {
        build.compare(LLVMIntULT, build.binary(LLVMSub, x, ty.constant(start)), ty.constant(count))
    };
    let mut tests = Vec::new();
    let has = |class: usize| classes >> class & 1 == 1;
    let nans = [(infinity + 1, normal / 2 - 1), (infinity + normal / 2, normal / 2)];
    for (_, (start, count)) in nans.into_iter().enumerate().filter(|&(class, _)| has(class)) {
        tests.push(within(absolute, start, count));
    }
    let ranges = [(0, 1), (1, normal - 1), (normal, infinity - normal), (infinity, 1)];
    for (rank, (start, count)) in ranges.into_iter().enumerate() {
        tests.extend(match (has(5 - rank), has(6 + rank)) {
            (true, true) => Some(within(absolute, start, count)),
            (true, false) => Some(within(x, sign + start, count)),
            (false, true) => Some(within(x, start, count)),
            (false, false) => None,
        });
    }
    tests.into_iter().fold(ty.with_bits(1).zero(), |any, test| build.binary(LLVMOr, test, any))
}
