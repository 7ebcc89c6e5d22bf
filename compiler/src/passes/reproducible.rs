//! Takes away each choice that OpenCL leaves to a target, so that a kernel gives the same bits on all.

use clforge_catalog::{
    Arch, Catalog, Family, Mangling, Numeric, Overload, Rounding, Scalar, Target, Type, Width,
};
use clforge_ir::abi::{function_type, numeric_type};
use clforge_ir::{delete_function, instructions, is_defined, name, replace_uses};
use inkwell::attributes::AttributeLoc;
use inkwell::builder::Builder;
use inkwell::llvm_sys::LLVMCallConv::LLVMSPIRFUNCCallConv;
use inkwell::module::Module;
use inkwell::types::{BasicTypeEnum, VectorType};
use inkwell::values::InstructionOpcode::{FAdd, FDiv, FMul, FPToSI, FPToUI};
use inkwell::values::{BasicValue, BasicValueEnum, CallSiteValue, FastMathFlags, InstructionValue};

use crate::{Error, ffi};

/// The library's weak definition says no.
const FILTERS_IN_SOFTWARE: &str = "__clforge_filters_in_software";

pub(crate) fn fix_arithmetic(module: &Module) -> Result<(), Error> {
    let builder = module.get_context().create_builder();
    let tolerance = module.get_context().get_kind_id("fpmath");
    for instruction in module.get_functions().flat_map(instructions).collect::<Vec<_>>() {
        // It fails for an instruction that can have no such flags.
        let _ = instruction.set_fast_math_flags(FastMathFlags::empty());
        ffi::remove_metadata(instruction, tolerance);
        builder.position_before(&instruction);
        let callee =
            CallSiteValue::try_from(instruction).ok().and_then(|call| call.get_called_fn_value());
        if let Some(value) = replacement(module, &builder, instruction, callee.map(name))? {
            replace_uses(instruction, value);
            instruction.erase_from_basic_block();
            // The library would be linked for a mere declaration too.
            let unused = callee.filter(|callee| {
                callee.as_global_value().as_pointer_value().get_first_use().is_none()
            });
            unused.into_iter().for_each(delete_function);
        }
    }
    Ok(())
}

fn replacement<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
    instruction: InstructionValue<'c>,
    callee: Option<String>,
) -> Result<Option<BasicValueEnum<'c>>, Error> {
    let operands = || {
        Vec::from_iter(instruction.get_operands().flatten().filter_map(|operand| operand.value()))
    };
    let builtin = callee.as_ref().and_then(|symbol| Catalog::get().by_spir_name(symbol));
    let Some(overload) = builtin.or_else(|| conversion_of(instruction)) else {
        let is_contraction = callee.is_some_and(|symbol| symbol.starts_with("llvm.fmuladd."));
        return is_contraction.then(|| unfused(builder, &operands())).transpose();
    };
    let is_open_ended = overload
        .conversion()
        .is_some_and(|each| each.from.is_float() && !each.to.is_float() && !each.saturate);
    let name = match overload.name.split_once('_') {
        _ if overload.name == "mad" => return unfused(builder, &operands()).map(Some),
        _ if is_open_ended => {
            let rounding = Rounding::of_name(&overload.name).map_or("", Rounding::suffix);
            format!("convert_{}_sat{rounding}", overload.result)
        }
        Some(("native" | "half" | "fast", rest)) => rest.into(),
        _ => return Ok(None),
    };
    let operands = operands();
    Ok(Some(match name.as_str() {
        "divide" => builder.build_binop(FDiv, operands[0], operands[1], "")?,
        "recip" => {
            let one = module.get_context().f32_type().const_float(1.0);
            let ones = match overload.width() {
                Width::One => one.into(),
                width => BasicValueEnum::from(VectorType::const_vector(&vec![one; width.lanes()])),
            };
            builder.build_binop(FDiv, ones, operands[0], "")?
        }
        _ => call(module, builder, &Overload { name, ..overload.clone() }, &operands)?,
    }))
}

/// `a * b + c`, rounded twice.
pub(crate) fn unfused<'c>(
    builder: &Builder<'c>,
    operands: &[BasicValueEnum<'c>],
) -> Result<BasicValueEnum<'c>, Error> {
    let product = builder.build_binop(FMul, operands[0], operands[1], "")?;
    Ok(builder.build_binop(FAdd, product, operands[2], "")?)
}

fn call<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
    overload: &Overload,
    operands: &[BasicValueEnum<'c>],
) -> Result<BasicValueEnum<'c>, Error> {
    let (context, symbol) = (module.get_context(), overload.symbol(Mangling::Spir));
    let operands = &operands[..overload.parameters.len()];
    let function = module.get_function(&symbol).unwrap_or_else(|| {
        let types: Vec<_> = operands.iter().map(|operand| operand.get_type().into()).collect();
        let result = overload.result.numeric().map(|ty| numeric_type(context, ty));
        let function = module.add_function(&symbol, function_type(context, result, &types), None);
        function.set_call_conventions(LLVMSPIRFUNCCallConv as u32);
        function.add_attribute(AttributeLoc::Function, clforge_ir::attribute(context, "nounwind"));
        function
    });
    let call = builder.build_call(
        function,
        &Vec::from_iter(operands.iter().map(|&operand| operand.into())),
        "",
    )?;
    call.set_call_convention(function.get_call_conventions());
    call.try_as_basic_value()
        .basic()
        .ok_or_else(|| Error::Mismatch(format!("{symbol} is declared with no result")))
}

/// The scalar or vector type of OpenCL C, with integers signed.
pub(crate) fn source_type(ty: BasicTypeEnum) -> Option<Numeric> {
    let (element, lanes) = match ty {
        BasicTypeEnum::VectorType(vector) => {
            (vector.get_element_type(), vector.get_size() as usize)
        }
        _ => (ty, 1),
    };
    let (is_float, bits) = match element {
        BasicTypeEnum::FloatType(ty) => (true, ty.get_bit_width()),
        BasicTypeEnum::IntType(ty) => (false, ty.get_bit_width()),
        _ => return None,
    };
    let scalar = Scalar::ALL
        .into_iter()
        .find(|scalar| (scalar.is_float(), scalar.bits()) == (is_float, bits))?;
    Some(scalar.by(Width::of(lanes)?))
}

/// The builtin that does what an instruction does, if that casts a floating-point number to an integer.
pub(crate) fn conversion_of(instruction: InstructionValue) -> Option<&'static Overload> {
    let is_signed = match instruction.get_opcode() {
        FPToSI => true,
        FPToUI => false,
        _ => return None,
    };
    let from = source_type(instruction.get_operand(0)?.value()?.get_type())?;
    let to = source_type(instruction.get_type().try_into().ok()?)?;
    let to = if is_signed { to } else { to.with(to.scalar.unsigned()) };
    let wanted = Overload {
        name: format!("convert_{to}"),
        family: Family::Convert,
        result: to.into(),
        parameters: vec![from.into()],
    };
    Catalog::get().by_spir_name(&wanted.symbol(Mangling::Spir))
}

/// A GPU's own filter has its own bits. Where another's hardware converts every pixel, there is no way around it.
pub(crate) fn fix_images(module: &Module, target: &'static Target) -> Result<(), Error> {
    let declared = module.get_functions().filter(|&function| !is_defined(function));
    let mut builtins = declared.filter_map(|function| Catalog::get().by_spir_name(&name(function)));
    let has_real_colors = |overload: &&Overload| {
        let color = if overload.result == Type::Void {
            overload.parameters.last()
        } else {
            Some(&overload.result)
        };
        overload.family == Family::Image
            && color.and_then(|ty| ty.numeric()).is_some_and(|ty| ty.scalar.is_float())
    };
    match (builtins.find(has_real_colors), target.arch) {
        (Some(overload), Arch::SpirV | Arch::Vulkan | Arch::GenIsa) => Err(Error::Lacks {
            target: target.name,
            what: format!("reproducible {}", overload.name),
            reason: "the driver converts and filters its pixels".into(),
        }),
        (Some(_), Arch::Nvptx | Arch::Amdgcn) => {
            let context = module.get_context();
            let function = module.add_function(
                FILTERS_IN_SOFTWARE,
                context.i32_type().fn_type(&[], false),
                None,
            );
            let builder = context.create_builder();
            builder.position_at_end(context.append_basic_block(function, ""));
            builder.build_return(Some(&context.i32_type().const_int(1, false)))?;
            Ok(())
        }
        _ => Ok(()),
    }
}
