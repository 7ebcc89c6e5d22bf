//! What IGC needs to read the program as SPIR-V.
//!
//! It takes GenISA's intrinsics as imported functions. But SPIR-V cannot say the address space of a binding, and IGC
//! adds a kernel's implicit arguments only for its own builtins, so those operations go back to `__builtin_IB_` names.

use std::sync::LazyLock;

use clforge_catalog::image::{Access, Shape};
use clforge_ir::{attribute, instructions, is_defined, name};
use clforge_lowering::genisa::{BUILTIN, INTRINSIC, UNBOUND};
use inkwell::attributes::AttributeLoc;
use inkwell::context::Context;
use inkwell::module::{Linkage, Module};
use inkwell::values::BasicValueEnum;
use regex::bytes::{Captures, Regex};

use super::trace::{Origin, Traced};
use crate::Error;

/// Defines `through.NAME` for each such operation or intrinsic.
const THROUGH_BUILTINS: &str = include_str!("builtins.ll");
const THROUGH: &str = "through.";

/// The estimates, by their intrinsics of LLVM's.
const ESTIMATES: [(&str, &str); 5] =
    [("cos", "cos"), ("sin", "sin"), ("exp2", "exp2"), ("log2", "log2"), ("pow", "powr")];

/// A builtin takes an image of any type as an int. The name goes on with the operands of that type.
const TO_INT: &str = "__spirv_ConvertPtrToU_";
const PRINTF: &str = "printf";
/// What printf is called until the library has been linked.
const HIDDEN_PRINTF: &str = "__spirv_printf";

/// Keeps the library from defining printf, whose buffer the driver reads, and the video builtins that take images.
pub(super) fn leave_to_igc(program: &Module) {
    for function in program.get_functions().filter(|&function| !is_defined(function)) {
        let (symbol, global) = (name(function), function.as_global_value());
        match symbol.strip_prefix(BUILTIN) {
            Some(stem) if stem.starts_with("vme_") || stem.starts_with("va_") => {
                global.set_name(&[UNBOUND, stem].concat())
            }
            _ if symbol == PRINTF => global.set_name(HIDDEN_PRINTF),
            _ => {}
        }
    }
}

/// The operands of `OpTypeImage` from the dimension on, with `_` between them. A sampler has none.
fn type_operands(origin: Origin) -> String {
    let Origin::Image(_, shape, access) = origin else { return String::new() };
    let dimension = if shape == Shape::D1Buffer { 5 } else { shape.dimensions() - 1 };
    let [depth, array, samples] =
        [shape.is_depth(), shape.is_array(), shape.is_multisample()].map(u8::from);
    let access = Access::ALL.iter().position(|&each| each == access).unwrap_or_default();
    format!("{dimension}_{depth}_{array}_{samples}_0_0_{access}")
}

pub(super) fn to_builtins<'c>(
    module: &Module<'c>,
    kernels: Vec<Traced<'_, 'c>>,
) -> Result<(), Error> {
    let context = module.get_context();
    let (builder, int) = (context.create_builder(), context.i32_type());
    let own =
        THROUGH_BUILTINS.replace("{T}", "float").replace("{suffix}", "v4f32").replace("{ui}", "");
    let (_, of_colors) =
        THROUGH_BUILTINS.split_once("; For each type of colour.").unwrap_or_default();
    let own =
        own + &of_colors.replace("{T}", "i32").replace("{suffix}", "v4i32").replace("{ui}", "ui");
    let own = clforge_ir::parse_text(context, own.as_bytes())?;
    let through = |stem: &str| {
        Some([THROUGH, stem].concat()).filter(|symbol| own.get_function(symbol).is_some())
    };

    for traced in kernels {
        instructions(traced.function).take(1).for_each(|first| builder.position_before(&first));
        let mut numbers = Vec::<(Origin, BasicValueEnum)>::new();
        for (index, &origin) in traced.parameters.iter().enumerate() {
            let Some(parameter) = traced.parameter(origin) else { continue };
            parameter.set_name(&format!("handle.{}.{index}", type_operands(origin)));
            let (symbol, ty) = (
                format!("{TO_INT}{}", type_operands(origin)),
                int.fn_type(&[parameter.get_type().into()], false),
            );
            let to_int = module
                .get_function(&symbol)
                .unwrap_or_else(|| module.add_function(&symbol, ty, None));
            let call = builder.build_call(to_int, &[parameter.into()], "")?;
            numbers.extend(call.try_as_basic_value().basic().map(|number| (origin, number)));
        }
        for operation in &traced.operations {
            let symbol =
                through(&operation.stem).unwrap_or_else(|| [BUILTIN, &operation.stem].concat());
            operation.redirect(module, &symbol, |origin| match origin {
                Origin::Constant(sampler) => int.const_int(sampler.bits.into(), false).into(),
                _ => numbers.iter().find(|(each, _)| *each == origin).expect("it is a parameter").1,
            })?;
        }
    }

    for function in module.get_functions().filter(|&function| !is_defined(function)) {
        let symbol = name(function);
        let new = symbol
            .strip_prefix(INTRINSIC)
            .and_then(through)
            .or_else(|| estimate(&symbol))
            .or_else(|| cast(&symbol));
        if let Some(new) = new.or((symbol == HIDDEN_PRINTF).then(|| PRINTF.into())) {
            function.as_global_value().set_name(&new);
        }
    }
    own.set_triple(&module.get_triple());
    own.set_data_layout(&module.get_data_layout());
    clforge_ir::link_needed(module, &clforge_ir::bitcode(&own))?;
    for function in module.get_functions().filter(|&function| name(function).starts_with(THROUGH)) {
        function.set_linkage(Linkage::Internal);
        function.add_attribute(AttributeLoc::Function, attribute(context, "alwaysinline"));
    }
    Ok(())
}

/// SPIR-V's own instruction would be IGC's function of full precision.
fn estimate(symbol: &str) -> Option<String> {
    let (stem, ty) = symbol.strip_prefix("llvm.")?.split_once('.')?;
    let (_, builtin) = ESTIMATES.iter().find(|(each, _)| *each == stem)?;
    let (_, letter) = [("f32", 'f'), ("f16", 'h')].into_iter().find(|(each, _)| *each == ty)?;
    Some(format!("{BUILTIN}native_{builtin}{letter}"))
}

/// IGC has `OpGenericCastToPtrExplicit` only for pointers to bytes.
fn cast(symbol: &str) -> Option<String> {
    let space = match symbol.strip_prefix("llvm.spv.generic.cast.to.ptr.explicit.")? {
        "p0" => "private",
        "p3" => "local",
        _ => return None,
    };
    Some(format!("{BUILTIN}to_{space}"))
}

/// Gives images and samplers SPIR-V's types again. Each is by now a parameter that only becomes an int.
pub(super) fn restore_types<'c>(
    context: &'c Context,
    module: Module<'c>,
) -> Result<Module<'c>, Error> {
    static PLACE: LazyLock<Regex> = LazyLock::new(|| {
        let value = r"ptr addrspace\([12]\)[^%@\n]* (?<name>%handle\.(?<type>\w*)\.\d+)";
        let declaration = format!(r"(?<head>declare [^@\n]*@{TO_INT}(?<declared>\w*)\()[^\n]*\)");
        Regex::new(&format!("{declaration}|{value}")).expect("the pattern is valid")
    });
    let spell =
        |operands: &[u8]| match String::from_utf8_lossy(operands).replace('_', ", ").as_str() {
            "" => r#"target("spirv.Sampler")"#.into(),
            operands => format!(r#"target("spirv.Image", void, {operands})"#),
        };
    let text = module.print_to_string();
    drop(module);
    let text = PLACE.replace_all(text.to_bytes(), |found: &Captures| match found.name("head") {
        Some(head) => [head.as_bytes(), spell(&found["declared"]).as_bytes(), b")"].concat(),
        None => [spell(&found["type"]).as_bytes(), b" ", &found["name"]].concat(),
    });
    Ok(clforge_ir::parse_text(context, &text)?)
}
