//! Computes integers of the sizes that SPIR-V lacks in limbs of 64 bits. The code generator would widen them, and leave
//! whatever falls into the extra bits.

use std::collections::HashMap;

use clforge_ir::Opcode::*;
use clforge_ir::Predicate::{self, *};
use clforge_ir::{Builder, Module, Opcode, Type, Value, all_instructions};

use super::legalize::{inexpressible, involves};
use crate::Error;

/// The limbs of an integer, from the least significant. The bits past the integer's size are 0.
type Limbs<'c> = Vec<Value<'c>>;

pub(super) fn is_odd(ty: Type) -> bool {
    ty.bits().is_some_and(|bits| ![1, 8, 16, 32, 64].contains(&bits))
}

/// Rewrites the uses of such integers. The instructions that give them are left with no live use.
pub(super) fn widen(module: &Module) -> Result<(), Error> {
    let mut widener = Widener { done: HashMap::new() };
    let ends = all_instructions(module)
        .into_iter()
        .filter(|&each| !is_odd(each.ty()) && involves(each, is_odd));
    ends.collect::<Vec<_>>().into_iter().try_for_each(|instruction| widener.consume(instruction))
}

fn size(x: Value) -> u32 {
    x.ty().bits().unwrap_or(64)
}

struct Widener<'c> {
    done: HashMap<Value<'c>, Limbs<'c>>,
}

impl<'c> Widener<'c> {
    /// Rewrites an instruction that takes such an integer, and gives none.
    fn consume(&mut self, instruction: Value<'c>) -> Result<(), Error> {
        let (build, x) = (&Builder::before(instruction), instruction.operand(0));
        let (ty, bits) = (instruction.ty(), size(x));
        let limbs = self.limbs(build, x)?;
        let new = match instruction.opcode() {
            Some(LLVMTrunc | LLVMZExt) => build.resize(limbs[0], size(instruction), false),
            Some(LLVMSExt) => {
                build.resize(extended(build, &limbs, bits)[0], size(instruction), true)
            }
            Some(LLVMUIToFP) if bits < 64 => build.cast(LLVMUIToFP, limbs[0], ty),
            Some(LLVMSIToFP) if bits < 64 => {
                build.cast(LLVMSIToFP, extended(build, &limbs, bits)[0], ty)
            }
            Some(LLVMICmp) => {
                let other = self.limbs(build, instruction.operand(1))?;
                compare(build, instruction.predicate(), [limbs, other], bits)
            }
            Some(LLVMStore) if x.ty().lanes().is_none() => {
                for byte in 0..bits.div_ceil(8) {
                    let part = build.resize(window(build, &limbs, 8 * byte as i32), 8, false);
                    build.store(part, build.offset(instruction.operand(1), byte as usize));
                }
                instruction.erase(None);
                return Ok(());
            }
            _ => return Err(inexpressible(instruction)),
        };
        instruction.replace(new);
        Ok(())
    }

    /// The limbs of a value. Those of an instruction are built beside it, and only once, and any others at `here`.
    fn limbs(&mut self, here: &Builder<'c>, x: Value<'c>) -> Result<Limbs<'c>, Error> {
        if !is_odd(x.ty()) || x.is_constant() {
            let from = |bit: u32| here.binary(LLVMLShr, x, x.ty().constant(bit.into()));
            let limb = |bit| here.resize(if bit == 0 { x } else { from(bit) }, 64, false);
            return Ok((0..size(x)).step_by(64).map(limb).collect());
        }
        if let Some(limbs) = self.done.get(&x) {
            return Ok(limbs.clone());
        }
        let opcode = x.opcode().ok_or_else(|| inexpressible(x))?;
        let build = &Builder::before(x);
        if opcode == LLVMPHI {
            let phis: Vec<_> =
                (0..size(x).div_ceil(64)).map(|_| build.phi(x.ty().with_bits(64))).collect();
            self.done.insert(x, phis.clone());
            let incoming = x.operands().into_iter().map(|each| self.limbs(build, each));
            let incoming = incoming.collect::<Result<Vec<_>, _>>()?;
            for (index, phi) in phis.iter().enumerate() {
                phi.add_incoming(x, &incoming.iter().map(|limbs| limbs[index]).collect::<Vec<_>>());
            }
            return Ok(phis);
        }
        let mut limbs = self.compute(build, opcode, x)?;
        limbs.resize(size(x).div_ceil(64) as usize, x.ty().with_bits(64).zero());
        if let Some(top) = limbs.last_mut() {
            *top = build.binary(LLVMAnd, *top, top.ty().constant(u64::MAX >> spare(size(x))));
        }
        self.done.insert(x, limbs.clone());
        Ok(limbs)
    }

    /// The limbs of an instruction's result. They may be too many or too few, and have stray bits at the top.
    fn compute(
        &mut self,
        build: &Builder<'c>,
        opcode: Opcode,
        x: Value<'c>,
    ) -> Result<Limbs<'c>, Error> {
        let (bits, limb, operands) = (size(x), x.ty().with_bits(64), x.operands());
        let count = bits.div_ceil(64) as i32;
        let mut of = |index: usize| self.limbs(build, operands[index]);
        let pairwise =
            |a: Limbs<'c>, b: Limbs<'c>, join: &dyn Fn(Value<'c>, Value<'c>) -> Value<'c>| {
                a.into_iter().zip(b).map(|(a, b)| join(a, b)).collect()
            };
        // The limbs, and after them as many more that are all the sign.
        let signed = |limbs: &[Value<'c>], bits| {
            let mut limbs = extended(build, limbs, bits);
            let sign = build.binary(LLVMAShr, limbs[limbs.len() - 1], limb.constant(63));
            limbs.extend(vec![sign; count as usize]);
            limbs
        };
        Ok(match opcode {
            LLVMTrunc | LLVMZExt => of(0)?,
            LLVMSExt => signed(&of(0)?, size(operands[0])),
            LLVMFPToUI | LLVMFPToSI if count == 1 => vec![build.cast(opcode, operands[0], limb)],
            LLVMSelect => pairwise(of(1)?, of(2)?, &|a, b| build.select(operands[0], a, b)),
            LLVMAnd | LLVMOr | LLVMXor => {
                pairwise(of(0)?, of(1)?, &|a, b| build.binary(opcode, a, b))
            }
            LLVMExtractElement | LLVMInsertElement | LLVMShuffleVector => {
                let sources = if opcode == LLVMExtractElement { 1 } else { 2 };
                let sources = (0..sources).map(&mut of).collect::<Result<Vec<_>, _>>()?;
                let of_limb =
                    |index: usize| sources.iter().map(|limbs| limbs[index]).collect::<Vec<_>>();
                (0..count as usize).map(|index| build.move_lanes(x, &of_limb(index))).collect()
            }
            LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMURem | LLVMShl | LLVMLShr
                if count == 1 =>
            {
                vec![build.binary(opcode, of(0)?[0], of(1)?[0])]
            }
            LLVMSDiv | LLVMSRem | LLVMAShr if count == 1 => {
                vec![build.binary(opcode, signed(&of(0)?, bits)[0], signed(&of(1)?, bits)[0])]
            }
            LLVMAdd | LLVMSub if count == 2 => {
                let (a, b) = (of(0)?, of(1)?);
                let low = build.binary(opcode, a[0], b[0]);
                let wrapped = build.compare(
                    if opcode == LLVMAdd { LLVMIntULT } else { LLVMIntUGT },
                    low,
                    a[0],
                );
                let high = build.binary(opcode, a[1], b[1]);
                vec![low, build.binary(opcode, high, build.resize(wrapped, 64, false))]
            }
            LLVMMul if count == 2 => {
                let (a, b) = (of(0)?, of(1)?);
                let [low, left, right] =
                    [(0, 0), (0, 1), (1, 0)].map(|(i, j)| build.binary(LLVMMul, a[i], b[j]));
                let cross = build.binary(LLVMAdd, left, right);
                vec![low, build.binary(LLVMAdd, product_high(build, a[0], b[0]), cross)]
            }
            LLVMShl | LLVMLShr | LLVMAShr => {
                let distance =
                    of(1)?[0].number().ok_or_else(|| inexpressible(x))?.min(bits.into()) as i32;
                let start = if opcode == LLVMShl { -distance } else { distance };
                let limbs = if opcode == LLVMAShr { signed(&of(0)?, bits) } else { of(0)? };
                (0..count).map(|index| window(build, &limbs, start + 64 * index)).collect()
            }
            LLVMLoad if x.ty().lanes().is_none() => {
                let mut limbs = vec![limb.zero(); count as usize];
                for byte in 0..bits.div_ceil(8) {
                    let part = build.resize(
                        build.load(
                            build.types().integer(8),
                            build.offset(operands[0], byte as usize),
                        ),
                        64,
                        false,
                    );
                    let part = build.binary(LLVMShl, part, limb.constant((byte % 8 * 8).into()));
                    limbs[byte as usize / 8] = build.binary(LLVMOr, limbs[byte as usize / 8], part);
                }
                limbs
            }
            _ => return Err(inexpressible(x)),
        })
    }
}

/// The unused bits of the top limb.
fn spare(bits: u32) -> u32 {
    bits.wrapping_neg() % 64
}

/// The limbs, with the sign in the unused bits of the top one.
fn extended<'c>(build: &Builder<'c>, limbs: &[Value<'c>], bits: u32) -> Limbs<'c> {
    let mut limbs = limbs.to_vec();
    if let Some(top) = limbs.last_mut() {
        let spare = top.ty().constant(spare(bits).into());
        *top = build.binary(LLVMAShr, build.binary(LLVMShl, *top, spare), spare);
    }
    limbs
}

/// The 64 bits from `start` on, with zeros beyond both ends.
fn window<'c>(build: &Builder<'c>, limbs: &[Value<'c>], start: i32) -> Value<'c> {
    let (ty, first, shift) = (limbs[0].ty(), start.div_euclid(64), start.rem_euclid(64) as u64);
    let limb = |index: i32| usize::try_from(index).ok().and_then(|index| limbs.get(index));
    let shifted = |opcode, index, by| {
        build.binary(opcode, *limb(index).unwrap_or(&ty.zero()), ty.constant(by))
    };
    let low = shifted(LLVMLShr, first, shift);
    if shift == 0 {
        low
    } else {
        build.binary(LLVMOr, low, shifted(LLVMShl, first + 1, 64 - shift))
    }
}

/// Compares two integers. The highest limbs that differ decide.
fn compare<'c>(
    build: &Builder<'c>,
    predicate: Predicate,
    sides: [Limbs<'c>; 2],
    bits: u32,
) -> Value<'c> {
    let unsigned = match predicate {
        LLVMIntSGT => LLVMIntUGT,
        LLVMIntSGE => LLVMIntUGE,
        LLVMIntSLT => LLVMIntULT,
        LLVMIntSLE => LLVMIntULE,
        other => other,
    };
    let [a, b] = if unsigned == predicate {
        sides
    } else {
        sides.map(|limbs| extended(build, &limbs, bits))
    };
    let at = |index: usize| {
        build.compare(if index + 1 == a.len() { predicate } else { unsigned }, a[index], b[index])
    };
    (1..a.len()).fold(at(0), |lower, index| {
        build.select(build.compare(LLVMIntEQ, a[index], b[index]), lower, at(index))
    })
}

/// The upper limb of a b, from the products of their halves.
fn product_high<'c>(build: &Builder<'c>, a: Value<'c>, b: Value<'c>) -> Value<'c> {
    let high = |x| build.binary(LLVMLShr, x, a.ty().constant(32));
    let low = |x| build.binary(LLVMAnd, x, a.ty().constant(u32::MAX.into()));
    let mad = |a, b, c| build.binary(LLVMAdd, build.binary(LLVMMul, a, b), c);
    let inner = mad(high(a), low(b), high(build.binary(LLVMMul, low(a), low(b))));
    let outer = mad(low(a), high(b), low(inner));
    mad(high(a), high(b), build.binary(LLVMAdd, high(inner), high(outer)))
}
