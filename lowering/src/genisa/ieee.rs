//! IGC takes LLVM's division and its square root of a float for estimates.

use clforge_ir::{Error, instructions, name, replace_uses};
use inkwell::module::Module;
use inkwell::types::BasicType;
use inkwell::values::{
    BasicValueEnum, CallSiteValue, FastMathFlags, InstructionOpcode, InstructionValue,
};

use super::INTRINSIC;
use super::define::suffix;

/// Turns those that no flag allows to be estimates into the intrinsics that round once.
pub fn round_correctly(module: &Module) -> Result<(), Error> {
    let context = module.get_context();
    let builder = context.create_builder();
    for instruction in module.get_functions().flat_map(instructions).collect::<Vec<_>>() {
        let Some(arity) = arity(instruction) else { continue };
        let operands: Vec<_> =
            (0..arity).filter_map(|index| instruction.get_operand(index)?.value()).collect();
        let (element, lanes) = match operands[0] {
            BasicValueEnum::VectorValue(x) => {
                (x.get_type().get_element_type(), x.get_type().get_size())
            }
            x => (x.get_type(), 1),
        };
        let symbol = match (arity, &*suffix(element)) {
            (1, "f32") => format!("{INTRINSIC}IEEE.Sqrt"),
            (2, ty @ ("f32" | "f64")) => format!("{INTRINSIC}IEEE.Divide.{ty}"),
            _ => continue,
        };
        let ty = element.fn_type(&vec![element.into(); operands.len()], false);
        let callee =
            module.get_function(&symbol).unwrap_or_else(|| module.add_function(&symbol, ty, None));

        builder.position_before(&instruction);
        let mut result = operands[0].get_type().const_zero();
        for lane in (0..lanes).map(|lane| context.i32_type().const_int(lane.into(), false)) {
            let arguments = operands.iter().map(|&operand| match operand {
                BasicValueEnum::VectorValue(x) => {
                    builder.build_extract_element(x, lane, "").map(Into::into)
                }
                x => Ok(x.into()),
            });
            let call =
                builder.build_call(callee, &arguments.collect::<Result<Vec<_>, _>>()?, "")?;
            let value = call.try_as_basic_value().unwrap_basic();
            result = match result {
                BasicValueEnum::VectorValue(all) => {
                    builder.build_insert_element(all, value, lane, "")?.into()
                }
                _ => value,
            };
        }
        replace_uses(instruction, result);
        instruction.erase_from_basic_block();
    }
    Ok(())
}

/// 2 for an exact division, and 1 for an exact square root.
fn arity(instruction: InstructionValue) -> Option<u32> {
    let arity = match instruction.get_opcode() {
        InstructionOpcode::FDiv => 2,
        _ => {
            let callee = CallSiteValue::try_from(instruction).ok()?.get_called_fn_value()?;
            name(callee).starts_with("llvm.sqrt.").then_some(1)?
        }
    };
    let licences = FastMathFlags::ApproxFunc | FastMathFlags::AllowReciprocal;
    (!instruction.get_fast_math_flags().ok()?.intersects(licences)).then_some(arity)
}
