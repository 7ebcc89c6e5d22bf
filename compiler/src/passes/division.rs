//! Keeps integer division from trapping.
//!
//! In OpenCL C, dividing by zero or the least number by -1 gives some value. In LLVM it is undefined,
//! and on x86 a signal. So such a divisor becomes 1.

use clforge_ir::{freeze, instructions};
use inkwell::IntPredicate::EQ;
use inkwell::builder::{Builder, BuilderError};
use inkwell::module::Module;
use inkwell::types::{IntType, VectorType};
use inkwell::values::InstructionOpcode::{And, Or, SDiv, SRem, Shl, UDiv, URem};
use inkwell::values::{BasicValueEnum, IntValue};

use crate::Error;

pub(crate) fn guard(module: &Module) -> Result<(), Error> {
    let builder = module.get_context().create_builder();
    for division in module.get_functions().flat_map(instructions) {
        let signed = match division.get_opcode() {
            SDiv | SRem => true,
            UDiv | URem => false,
            _ => continue,
        };
        if let [Some(dividend), Some(divisor)] =
            [0, 1].map(|index| division.get_operand(index)?.value())
        {
            builder.position_before(&division);
            division.set_operand(
                1,
                safe_divisor(&builder, dividend, freeze(&builder, divisor), signed)?,
            );
        }
    }
    Ok(())
}

fn safe_divisor<'c>(
    builder: &Builder<'c>,
    dividend: BasicValueEnum<'c>,
    divisor: BasicValueEnum<'c>,
    signed: bool,
) -> Result<BasicValueEnum<'c>, BuilderError> {
    let constant = |lane: fn(IntType<'c>) -> IntValue<'c>| match divisor {
        BasicValueEnum::VectorValue(vector) => {
            let ty = vector.get_type();
            VectorType::const_vector(&vec![
                lane(ty.get_element_type().into_int_type());
                ty.get_size() as usize
            ])
            .into()
        }
        _ => BasicValueEnum::from(lane(divisor.get_type().into_int_type())),
    };
    let equal = |a: BasicValueEnum<'c>, b: BasicValueEnum<'c>| match a {
        BasicValueEnum::VectorValue(a) => {
            builder.build_int_compare(EQ, a, b.into_vector_value(), "").map(Into::into)
        }
        _ => builder
            .build_int_compare(EQ, a.into_int_value(), b.into_int_value(), "")
            .map(BasicValueEnum::from),
    };

    let one = constant(|ty| ty.const_int(1, false));
    let mut traps = equal(divisor, constant(IntType::const_zero))?;
    if signed {
        let least = builder.build_binop(
            Shl,
            one,
            constant(|ty| ty.const_int(u64::from(ty.get_bit_width()) - 1, false)),
            "",
        )?;
        let (is_least, by_minus_one) = (
            equal(freeze(builder, dividend), least)?,
            equal(divisor, constant(IntType::const_all_ones))?,
        );
        traps = builder.build_binop(
            Or,
            traps,
            builder.build_binop(And, is_least, by_minus_one, "")?,
            "",
        )?;
    }
    match traps {
        BasicValueEnum::VectorValue(traps) => builder.build_select(traps, one, divisor, ""),
        _ => builder.build_select(traps.into_int_value(), one, divisor, ""),
    }
}
