//! Gives each `__builtin_IB_` function the body that its rule says.

use clforge_ir::abi::function_type;
use clforge_ir::{Error, attribute, delete_body, instructions, is_defined, name};
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::module::{Linkage, Module};
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    BasicValue, BasicValueEnum, FastMathFlags, FunctionValue, InstructionOpcode,
};

use super::BUILTIN;
use super::builtins::{self, Operand, Rule};

/// The library exports one that it has given an empty body. One that it only declares becomes its own.
pub(super) fn builtins(library: &Module) -> Result<(), Error> {
    let context = library.get_context();
    for function in library.get_functions().collect::<Vec<_>>() {
        let symbol = name(function);
        let Some(stem) = symbol.strip_prefix(BUILTIN) else { continue };
        if instructions(function).any(|each| each.get_opcode() == InstructionOpcode::Return) {
            continue;
        }
        let rule = builtins::rule(stem).ok_or_else(|| Error(format!("{symbol} has no rule")))?;
        if is_defined(function) {
            delete_body(function);
        } else {
            function.set_linkage(Linkage::Internal);
        }
        function.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline"));
        define(library, function, &rule, stem.starts_with("native_"))?;
    }
    Ok(())
}

fn define<'c>(
    library: &Module<'c>,
    function: FunctionValue<'c>,
    rule: &Rule,
    is_estimate: bool,
) -> Result<(), Error> {
    let (context, parameters) = (library.get_context(), function.get_params());
    let builder = context.create_builder();
    builder.position_at_end(context.append_basic_block(function, ""));
    let operands = match &rule.operands {
        None => parameters.clone(),
        Some(operands) => operands
            .iter()
            .map(|&each| operand(&builder, function, each))
            .collect::<Result<_, _>>()?,
    };

    let result = function.get_type().get_return_type();
    let types = parameters.iter().map(|parameter| parameter.get_type());
    let places = types.enumerate().map(|(index, ty)| (index.to_string(), ty));
    let places = places
        .chain(parameters.last().map(|last| ("n".into(), last.get_type())))
        .chain(result.map(|ty| ("r".into(), ty)));
    let symbol = places.fold(rule.callee.clone(), |symbol, (place, ty)| {
        symbol.replace(&format!("{{{place}}}"), &suffix(ty))
    });
    let types: Vec<_> = operands.iter().map(|operand| operand.get_type().into()).collect();
    let declare = || library.add_function(&symbol, function_type(context, result, &types), None);
    let callee = library.get_function(&symbol).unwrap_or_else(declare);

    let operands: Vec<_> = operands.into_iter().map(Into::into).collect();
    let call = builder.build_call(callee, &operands, "")?;
    let value = call.try_as_basic_value().basic();
    if is_estimate && let Some(instruction) = value.and_then(|value| value.as_instruction_value()) {
        instruction
            .set_fast_math_flags(FastMathFlags::ApproxFunc)
            .map_err(|error| Error(error.to_string()))?;
        // LLVM would make some of these into intrinsics that IGC lacks.
        call.add_attribute(AttributeLoc::Function, attribute(context, "nobuiltin"));
    }
    builder.build_return(value.as_ref().map(|value| value as &dyn BasicValue))?;
    Ok(())
}

fn operand<'c>(
    builder: &Builder<'c>,
    function: FunctionValue<'c>,
    operand: Operand,
) -> Result<BasicValueEnum<'c>, Error> {
    let context = function.get_type().get_context();
    let (int, float) = (context.i32_type(), context.f32_type());
    let parameter = |index| {
        let missing = || Error(format!("the rule of {} wants a parameter {index}", name(function)));
        function.get_nth_param(index).ok_or_else(missing)
    };
    let lane = |index, lane: u32, ty: BasicTypeEnum<'c>| {
        let value = match parameter(index)? {
            BasicValueEnum::VectorValue(lanes) => {
                builder.build_extract_element(lanes, int.const_int(lane.into(), false), "")?
            }
            scalar => scalar,
        };
        Ok(builder.build_bit_cast(value, ty, "")?)
    };
    match operand {
        Operand::Parameter(index) => parameter(index),
        Operand::IntLane(index, which) => lane(index, which, int.into()),
        Operand::FloatLane(index, which) => lane(index, which, float.into()),
        Operand::Integer(value) => Ok(int.const_int(value, false).into()),
        Operand::Real(value) => Ok(float.const_float(value).into()),
        Operand::Truth(value) => Ok(context.bool_type().const_int(value.into(), false).into()),
    }
}

/// How the name of an overloaded intrinsic spells a type.
pub(super) fn suffix(ty: BasicTypeEnum) -> String {
    match ty {
        BasicTypeEnum::IntType(ty) => format!("i{}", ty.get_bit_width()),
        BasicTypeEnum::FloatType(ty) => format!("f{}", ty.get_bit_width()),
        BasicTypeEnum::VectorType(ty) => {
            format!("v{}{}", ty.get_size(), suffix(ty.get_element_type()))
        }
        _ => {
            let space = ty.print_to_string().to_string().replace(|c: char| !c.is_ascii_digit(), "");
            format!("p{space:0>1}")
        }
    }
}
