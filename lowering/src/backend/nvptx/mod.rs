//! Rules for NVIDIA's GPUs. `operations.ll` has the operations on work-items, and `images` those on surfaces.

mod images;

use clforge_catalog::Rounding::{Rte, Rtn, Rtp, Rtz};
use clforge_catalog::Scalar::{Double, Float, Half, Int, Long, UChar, UInt, ULong};
use clforge_catalog::{Conversion, Primitive, Rounding, Scalar, Target, Width};
use clforge_ir::{Builder, Error, Module, Opcode, Ordering, all_instructions};

use super::{Backend, SHARED_OPERATIONS};
use crate::Native;
use crate::Step::{self, AtLeastZero, Cast, Divide, Fma, Multiply, Round, Saturate, WithoutNan};

pub(super) const BACKEND: Backend = Backend { rule, operations: Some(operations) };

fn rule(_: &Target, primitive: Primitive, _: Width) -> Option<Vec<Step>> {
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        Primitive::Round(_, rounding) => vec![Round(rounding)],
        Primitive::Convert(conversion) => convert(conversion)?,
        Primitive::UnpackUnorm8 => vec![Cast(Float), Divide(255.0)],
        Primitive::PackUnorm8 => {
            vec![Multiply(255.0), AtLeastZero, cvt(Float, UInt, Rte), Saturate(UChar)]
        }
        // PTX ISA, "rsqrt": a relative error of at most 2^-22.9.
        Primitive::NativeRsqrt | Primitive::HalfRsqrt | Primitive::RoughRsqrt(Float) => {
            vec![Step::Native(estimate("rsqrt"))]
        }
        // div.rn and sqrt.rn are these steps too, with a test of the range and a branch that cost as much again.
        Primitive::DivInRange(Float) => vec![Step::QuotientFrom(estimate("rcp"))],
        Primitive::SqrtInRange(Float) => vec![Step::RootFrom(estimate("rsqrt"))],
        _ => return None,
    })
}

fn estimate(name: &str) -> Native {
    Native::new(format!("llvm.nvvm.{name}.approx.ftz.f"), 1, Float)
}

fn convert(Conversion { from, to, saturate, rounding }: Conversion) -> Option<Vec<Step>> {
    Some(match (from, to, rounding) {
        (Half, Float, _) | (Float | Double, Half, Rte) => vec![Cast(to)],
        // Before sm_80, LLVM has no intrinsic for the other directions.
        (Half, ..) | (_, Half, _) => return None,
        _ if !to.is_float() => {
            let whole = if to.size() >= 4 {
                to
            } else if to.is_signed() {
                Int
            } else {
                UInt
            };
            // PTX ISA, "cvt": it always saturates, but with 64 bits on either side NaN gives the top bit. And `ptxas` 13.2
            // turns the unsigned conversion of a choice between the floats -1 and 0 into a choice between the integers.
            let first = if from == Float && !to.is_signed() {
                Some(AtLeastZero)
            } else {
                (from == Double || to.size() == 8).then_some(WithoutNan)
            };
            first
                .filter(|_| saturate)
                .into_iter()
                .chain([cvt(from, whole, rounding), Saturate(to)])
                .collect()
        }
        _ if rounding != Rte && from.precision() > to.precision() => vec![cvt(from, to, rounding)],
        _ => return None,
    })
}

/// One rounding, in the named direction.
fn cvt(from: Scalar, to: Scalar, rounding: Rounding) -> Step {
    let letters = |scalar| match scalar {
        Float => "f",
        Double => "d",
        Long => "ll",
        ULong => "ull",
        UInt => "ui",
        _ => "i",
    };
    let direction = match rounding {
        Rte => "rn",
        Rtz => "rz",
        Rtp => "rp",
        Rtn => "rm",
    };
    Step::Native(Native::new(
        format!("llvm.nvvm.{}2{}.{direction}", letters(from), letters(to)),
        1,
        to,
    ))
}

fn operations(library: &Module, _: &Target) -> Result<String, Error> {
    fence_exchanges(library);
    Ok([SHARED_OPERATIONS, include_str!("operations.ll"), &images::operations()].concat())
}

/// LLVM 22 drops the ordering of an `atomicrmw` for NVPTX, so fences must provide it.
fn fence_exchanges(library: &Module) {
    use Ordering::{
        LLVMAtomicOrderingAcquire as Acquire, LLVMAtomicOrderingAcquireRelease as AcquireRelease,
        LLVMAtomicOrderingRelease as Release,
        LLVMAtomicOrderingSequentiallyConsistent as Sequential,
    };
    for exchange in
        all_instructions(library).into_iter().filter(|each| each.is(&[Opcode::LLVMAtomicRMW]))
    {
        let order = exchange.ordering();
        if let Release | AcquireRelease | Sequential = order {
            Builder::before(exchange).fence(if order == Sequential { order } else { Release });
        }
        if let (Acquire | AcquireRelease | Sequential, Some(next)) =
            (order, exchange.next_instruction())
        {
            Builder::before(next).fence(Acquire);
        }
    }
}
