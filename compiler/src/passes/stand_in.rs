//! Makes the calls of an intrinsic into calls of a model's function.
//!
//! `model_a_b_f32` stands in for `llvm.a.b.f32`. Where there is none, `model_a_b` serves every overload. Then numbers are
//! extended to its types and vectors padded with zeros, its result is cut to size, and a last parameter that the intrinsic
//! lacks gets the number of lanes in the first operand.

use std::sync::LazyLock;

use clforge_ir::abi::resize;
use clforge_ir::{Error, calls, delete_function, name, replace_uses};
use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::types::BasicTypeEnum;
use inkwell::values::{
    AggregateValueEnum, BasicValue, BasicValueEnum, FunctionValue, InstructionOpcode,
};
use regex::Regex;

pub(super) fn find<'c>(model: &Module<'c>, intrinsic: FunctionValue) -> Option<FunctionValue<'c>> {
    static TYPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(_(v\d+)?[fip]\d+)+$").expect("the pattern is valid"));
    let symbol = name(intrinsic).replacen("llvm", "model", 1).replace('.', "_");
    model.get_function(&symbol).or_else(|| model.get_function(&TYPES.replace(&symbol, "")))
}

/// Its type of element, and how many it has.
fn lanes(ty: BasicTypeEnum) -> (BasicTypeEnum, usize) {
    match ty {
        BasicTypeEnum::VectorType(ty) => (ty.get_element_type(), ty.get_size() as usize),
        _ => (ty, 1),
    }
}

fn convert<'c>(
    builder: &Builder<'c>,
    value: BasicValueEnum<'c>,
    to: BasicTypeEnum<'c>,
) -> Result<BasicValueEnum<'c>, Error> {
    use BasicTypeEnum::{FloatType, IntType};
    use InstructionOpcode::{AddrSpaceCast, FPExt, FPTrunc, ZExt};
    if let BasicTypeEnum::StructType(members) = to {
        // The model gives a struct of like members as a vector.
        let mut whole = AggregateValueEnum::from(members.get_poison());
        for index in 0..members.count_fields() {
            let member = resize(builder, value, index as usize, 1)?;
            whole = builder.build_insert_value(whole, member, index, "")?;
        }
        return Ok(whole.as_basic_value_enum());
    }
    let ((old, old_count), (new, count)) = (lanes(value.get_type()), lanes(to));
    let value = if old_count == count { value } else { resize(builder, value, 0, count)? };
    let opcode = match (old, new) {
        _ if old == new => return Ok(value),
        (FloatType(old), FloatType(new)) if old.get_bit_width() > new.get_bit_width() => FPTrunc,
        (FloatType(_), FloatType(_)) => FPExt,
        (IntType(old), IntType(new)) if old.get_bit_width() < new.get_bit_width() => ZExt,
        _ if old.is_pointer_type() && new.is_pointer_type() => AddrSpaceCast,
        _ => {
            return Err(Error(format!(
                "a model has {to} where its intrinsic has {}",
                value.get_type()
            )));
        }
    };
    Ok(builder.build_cast(opcode, value, to, "")?)
}

/// `own` is the function that [`find`] gave, in a module that has not been linked yet.
pub(crate) fn replace_calls<'c>(
    module: &Module<'c>,
    intrinsic: FunctionValue<'c>,
    own: FunctionValue<'c>,
) -> Result<(), Error> {
    let (context, symbol) = (module.get_context(), name(own));
    let model = module
        .get_function(&symbol)
        .unwrap_or_else(|| module.add_function(&symbol, own.get_type(), None));
    let builder = context.create_builder();
    let sites = module.get_functions().flat_map(calls);
    let sites = sites.filter(|(_, call)| call.get_called_fn_value() == Some(intrinsic));
    for (instruction, call) in sites.collect::<Vec<_>>() {
        builder.position_before(&instruction);
        let mut operands: Vec<_> = (0..call.count_arguments())
            .filter_map(|index| instruction.get_operand(index)?.value())
            .collect();
        let count = operands.first().map_or(0, |first| lanes(first.get_type()).1);
        operands.push(context.i32_type().const_int(count as u64, false).into());
        let arguments =
            operands.into_iter().zip(own.get_param_iter()).map(|(operand, parameter)| {
                convert(&builder, operand, parameter.get_type()).map(Into::into)
            });
        let replacement =
            builder.build_call(model, &arguments.collect::<Result<Vec<_>, _>>()?, "")?;
        if let (Some(result), Some(ty)) =
            (replacement.try_as_basic_value().basic(), intrinsic.get_type().get_return_type())
        {
            replace_uses(instruction, convert(&builder, result, ty)?);
        }
        instruction.erase_from_basic_block();
    }
    delete_function(intrinsic);
    Ok(())
}
