//! What IGC needs to read the program as SPIR-V.
//!
//! It takes GenISA's intrinsics as imported functions. But SPIR-V cannot say the address space of a binding, and IGC
//! adds a kernel's implicit arguments only for its own builtins, so those operations go back to `__builtin_IB_` names.

use clforge_catalog::image::{Access, Shape};
use clforge_ir::{
    Builder, Linkage, Module, Type, Types, Value, attributes, change_parameters, instructions,
    is_defined, name, parameters, signature,
};
use clforge_lowering::genisa::{BUILTIN, INTRINSIC, UNBOUND};

use super::origins::{self, Origin, Traced};
use crate::Error;
use crate::pipeline::Pass;

/// Keeps the library from defining printf, whose buffer the driver reads, and the video builtins that take images:
/// `@printf` becomes `@__spirv_printf` until the library has been linked.
pub(super) const LEAVE_TO_IGC: Pass = Pass::infallible("leave-to-igc", |c| leave_to_igc(&c.module));

/// Turns the operations on images, and the others that IGC must see as its own, into its builtins:
/// `@__clforge_igc_get_image_width(ptr addrspace(1))` becomes `@__builtin_IB_get_image_width(i32)`.
pub(super) const IMAGES_TO_BUILTINS: Pass =
    Pass::new("images-to-builtins", |c| to_builtins(&c.module, origins::follow(c)?));

/// Gives images and samplers SPIR-V's types again. Each is by now a parameter that is only converted to an int:
/// `ptr addrspace(2) %handle..0` becomes `target("spirv.Sampler") %handle..0`.
pub(super) const RESTORE_HANDLE_TYPES: Pass =
    Pass::infallible("restore-handle-types", |c| restore_types(&c.module));

/// Defines `through.NAME` for each such operation or intrinsic.
const THROUGH_BUILTINS: &str = include_str!("builtins.ll");
/// Defines those that read a colour. It is a template for each of [`COLORS`].
const OF_COLORS: &str = include_str!("colors.ll.in");
/// The type of a lane, the suffix of an intrinsic and the suffix of a builtin.
const COLORS: [[&str; 3]; 2] = [["float", "v4f32", ""], ["i32", "v4i32", "ui"]];
const THROUGH: &str = "through.";

/// The estimates, by their intrinsics of LLVM's.
const ESTIMATES: [(&str, &str); 5] =
    [("cos", "cos"), ("sin", "sin"), ("exp2", "exp2"), ("log2", "log2"), ("pow", "powr")];

/// A builtin takes an image of any type as an int. The name goes on with the operands of that type.
const TO_INT: &str = "__spirv_ConvertPtrToU_";
/// How the name starts of a parameter that is an image or a sampler. It goes on in the same way, and ends with an index.
const HANDLE: &str = "handle.";
const PRINTF: &str = "printf";
/// What printf is called until the library has been linked.
const HIDDEN_PRINTF: &str = "__spirv_printf";

fn leave_to_igc(program: &Module) {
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

fn to_builtins<'c>(module: &Module<'c>, kernels: Vec<Traced<'_, 'c>>) -> Result<(), Error> {
    let int = Types::of(module).integer(32);
    let of_colors = COLORS.map(|[lane, suffix, ui]| {
        OF_COLORS.replace("{T}", lane).replace("{suffix}", suffix).replace("{ui}", ui)
    });
    let own = clforge_ir::parse_text(
        module.get_context(),
        (THROUGH_BUILTINS.to_owned() + &of_colors.concat()).as_bytes(),
    )?;
    let through = |stem: &str| {
        Some([THROUGH, stem].concat()).filter(|symbol| own.get_function(symbol).is_some())
    };

    for traced in kernels {
        let (build, mut numbers) =
            (Builder::before(instructions(traced.function)[0]), Vec::<(Origin, Value)>::new());
        for (index, &origin) in traced.parameters.iter().enumerate() {
            let Some(parameter) = traced.parameter(origin) else { continue };
            let operands = type_operands(origin);
            parameter.named(&format!("{HANDLE}{operands}.{index}"));
            numbers.push((origin, build.call(&format!("{TO_INT}{operands}"), int, &[parameter])));
        }
        for operation in &traced.operations {
            let symbol =
                through(&operation.stem).unwrap_or_else(|| [BUILTIN, &operation.stem].concat());
            operation.redirect(&symbol, |origin| match origin {
                Origin::Constant(sampler) => int.constant(sampler.bits.into()),
                _ => numbers.iter().find(|(each, _)| *each == origin).expect("it is a parameter").1,
            });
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
    clforge_ir::copy_target(module, &own);
    clforge_ir::link_needed(module, &clforge_ir::bitcode(&own))?;
    for function in module.get_functions().filter(|&function| name(function).starts_with(THROUGH)) {
        function.set_linkage(Linkage::Internal);
        attributes(function).add("alwaysinline");
    }
    Ok(())
}

/// The builtin for one of LLVM's intrinsics that is an estimate. SPIR-V's own instruction would be IGC's function of
/// full precision.
fn estimate(symbol: &str) -> Option<String> {
    let (stem, ty) = symbol.strip_prefix("llvm.")?.split_once('.')?;
    let (_, builtin) = ESTIMATES.iter().find(|(each, _)| *each == stem)?;
    let (_, letter) = [("f32", 'f'), ("f16", 'h')].into_iter().find(|(each, _)| *each == ty)?;
    Some(format!("{BUILTIN}native_{builtin}{letter}"))
}

/// The builtin for a cast from a generic pointer. IGC has `OpGenericCastToPtrExplicit` only for pointers to bytes.
fn cast(symbol: &str) -> Option<String> {
    let space = match symbol.strip_prefix("llvm.spv.generic.cast.to.ptr.explicit.")? {
        "p0" => "private",
        "p3" => "local",
        _ => return None,
    };
    Some(format!("{BUILTIN}to_{space}"))
}

/// The type that [`type_operands`] describes.
fn handle_type<'c>(types: Types<'c>, operands: &str) -> Option<Type<'c>> {
    if operands.is_empty() {
        return Some(types.extension("spirv.Sampler", &[], &[]));
    }
    let numbers =
        operands.split('_').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?;
    Some(types.extension("spirv.Image", &[types.void()], &numbers))
}

fn restore_types(module: &Module) {
    let types = Types::of(module);
    for function in Vec::from_iter(module.get_functions()) {
        let symbol = name(function);
        let new_type = |parameter: Value| {
            let own_name = parameter.name();
            let named =
                own_name.strip_prefix(HANDLE).and_then(|rest| Some(rest.split_once('.')?.0));
            handle_type(
                types,
                symbol.strip_prefix(TO_INT).or(named).filter(|_| parameter.ty().is_pointer())?,
            )
        };
        let new = Vec::from_iter(
            parameters(function)
                .into_iter()
                .map(|parameter| new_type(parameter).unwrap_or(parameter.ty())),
        );
        if new != signature(function).parameters() {
            change_parameters(function, &new);
        }
    }
}
