//! Rules for SPIR-V's OpenCL flavour. A function named `__spirv_X` is the instruction `OpX`, as in the IR of
//! Khronos's translator.

mod operations;

use clforge_catalog::Rounding::Rte;
use clforge_catalog::Scalar::{Double, Float, Half};
use clforge_catalog::{Conversion, Primitive, Scalar, Target, Width};

use super::Backend;
use crate::Native;
use crate::Step::{self, Fma, Round, WithoutNan};
use operations::operations;

pub(super) const BACKEND: Backend = Backend { rule, operations: Some(operations) };

fn rule(_: &Target, primitive: Primitive, width: Width) -> Option<Vec<Step>> {
    Some(match primitive {
        Primitive::Fma(_) => vec![Fma],
        Primitive::Round(_, rounding) => vec![Round(rounding)],
        Primitive::Convert(conversion) => convert(conversion, width)?,
        _ => return None,
    })
}

fn convert(conversion: Conversion, width: Width) -> Option<Vec<Step>> {
    let Conversion { from, to, saturate, rounding } = conversion;
    let instruction = |name| Step::Native(decorated(name, conversion, width));
    Some(match (from, to) {
        // With integer code, `vload_half` and `vstore_half` need no cl_khr_fp16.
        (Half, _) | (_, Half) => return None,
        (Float | Double, _) if !to.is_float() => {
            let name = if to.is_signed() { "ConvertFToS" } else { "ConvertFToU" };
            // Intel's CPU runtime does not saturate NaN to 0.
            saturate.then_some(WithoutNan).into_iter().chain([instruction(name)]).collect()
        }
        _ if rounding == Rte || from.precision() <= to.precision() => return None,
        (Double, _) => vec![instruction("FConvert")],
        _ => vec![instruction(if from.is_signed() { "ConvertSToF" } else { "ConvertUToF" })],
    })
}

/// The name ends with the result's type and its decorations, and is mangled with the operand's type.
fn decorated(instruction: &str, conversion: Conversion, width: Width) -> Native {
    let Conversion { from, to, saturate, rounding } = conversion;
    let saturation = if saturate { "_sat" } else { "" };
    let name = format!("__spirv_{instruction}_R{}{saturation}{}", to.by(width), rounding.suffix());
    let lanes = width.lanes();
    let vector = if lanes > 1 { format!("Dv{lanes}_") } else { String::new() };
    let letter = match from {
        Double => 'd',
        Float => 'f',
        Scalar::Long => 'l',
        Scalar::ULong => 'm',
        Scalar::UInt => 'j',
        _ => 'i',
    };
    Native::new(format!("_Z{}{name}{vector}{letter}", name.len()), lanes, to)
}
