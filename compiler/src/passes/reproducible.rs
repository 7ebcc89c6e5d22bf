//! With `--reproducible`, takes away each choice that OpenCL leaves to a target, so that a kernel gives the same bits
//! on all.
//!
//! Fast-math flags go, `mad` and contractions round twice, `native_` builtins become the precise ones, and casts to
//! integers saturate.
//!
//! ```llvm
//! %y = call float @llvm.fmuladd.f32(float %a, float %b, float %c)   ; becomes
//! %p = fmul float %a, %b
//! %y = fadd float %p, %c
//! ```

use clforge_catalog::{Catalog, Family, Mangling, Overload, Rounding, Type};
use clforge_ir::Opcode::{LLVMFAdd, LLVMFDiv, LLVMFMul, LLVMFPToSI, LLVMFPToUI};
use clforge_ir::abi::source_type;
use clforge_ir::calling_convention::SPIR_FUNCTION;
use clforge_ir::{
    Builder, Module, Types, Value, add_function, all_instructions, attributes, calls,
    delete_function, is_defined, name, parameter_attributes, result_attributes, value_of,
};

use crate::Error;
use crate::pipeline::{Compilation, Pass};

pub(crate) const ARITHMETIC: Pass = Pass::new("reproducible-arithmetic", |c| {
    if c.is_reproducible { fix_arithmetic(&c.module) } else { Ok(()) }
});

/// A GPU's own filter has its own bits. This defines `__clforge_filters_in_software` to return 1, in place of the
/// library's weak definition, so that the library filters images itself.
pub(crate) const FILTER_IN_SOFTWARE: Pass = Pass::infallible("filter-in-software", |c| {
    if inexact_image_builtin(c).is_some() {
        let int = Types::of(&c.module).integer(32);
        let function = add_function(&c.module, "__clforge_filters_in_software", int.function(&[]));
        Builder::in_new_block(function, "").ret(Some(int.constant(1)));
    }
});

/// Refuses a builtin such as `read_imagef` on a target whose driver converts every pixel, as nothing can avoid that.
pub(crate) const REFUSE_DRIVER_FILTER: Pass =
    Pass::new("refuse-driver-filter", |c| match inexact_image_builtin(c) {
        Some(overload) => Err(Error::Lacks {
            target: c.options.target.name,
            what: format!("reproducible {}", overload.name),
            reason: "the driver converts and filters its pixels".into(),
        }),
        None => Ok(()),
    });

pub(crate) fn fix_arithmetic(module: &Module) -> Result<(), Error> {
    for function in module.get_functions() {
        allow_special_values(value_of(function), function.count_params() as usize);
        calls(function)
            .into_iter()
            .for_each(|call| allow_special_values(call, call.arguments().len()));
    }
    for instruction in all_instructions(module) {
        instruction.clear_fast_math_flags();
        instruction.remove_metadata("fpmath");
        let callee = instruction.called_function();
        if let Some(new) = replacement(module, instruction)? {
            instruction.erase(Some(new));
            // The library would be linked for a mere declaration too.
            callee
                .filter(|&callee| !value_of(callee).is_used())
                .into_iter()
                .for_each(delete_function);
        }
    }
    Ok(())
}

/// Takes back the promise of `-cl-finite-math-only` that no infinity or NaN passes through a function or a call.
fn allow_special_values(holder: Value, count: usize) {
    result_attributes(holder).remove("nofpclass");
    (0..count).for_each(|index| parameter_attributes(holder, index).remove("nofpclass"));
}

fn replacement<'c>(module: &Module<'c>, old: Value<'c>) -> Result<Option<Value<'c>>, Error> {
    let (build, operands, callee) = (Builder::before(old), old.operands(), old.callee());
    let builtin = callee.as_ref().and_then(|symbol| Catalog::get().by_spir_name(symbol));
    let Some(overload) = builtin.or_else(|| conversion_of(old)) else {
        let is_contraction = callee.is_some_and(|symbol| symbol.starts_with("llvm.fmuladd."));
        return Ok(is_contraction.then(|| unfused(&build, &operands)));
    };
    let may_overflow = overload
        .conversion()
        .is_some_and(|each| each.from.is_float() && !each.to.is_float() && !each.saturate);
    let name = match overload.name.split_once('_') {
        _ if overload.name == "mad" => overload.name.clone(),
        _ if may_overflow => {
            let rounding = Rounding::of_name(&overload.name).map_or("", Rounding::suffix);
            format!("convert_{}_sat{rounding}", overload.result)
        }
        Some(("native" | "half" | "fast", rest)) => rest.into(),
        _ => return Ok(None),
    };
    let spir = |ty| build.types().spir(ty);
    let arguments = &operands[..operands.len() - usize::from(builtin.is_some())];
    let types = arguments.iter().map(|argument| argument.ty());
    if old.ty() != spir(overload.result)
        || !types.eq(overload.parameters.iter().map(|&ty| spir(ty)))
    {
        return Err(Error::Mismatch(format!(
            "{overload} is declared with other types than OpenCL's"
        )));
    }
    Ok(Some(match name.as_str() {
        "mad" => unfused(&build, arguments),
        "divide" => build.binary(LLVMFDiv, arguments[0], arguments[1]),
        "recip" => build.binary(LLVMFDiv, old.ty().real(1.0), arguments[0]),
        _ => {
            let symbol = Overload { name, ..overload.clone() }.symbol(Mangling::Spir);
            let is_new = module.get_function(&symbol).is_none();
            let call = build.call(&symbol, old.ty(), arguments);
            if let Some(function) = call.called_function().filter(|_| is_new) {
                function.set_call_conventions(SPIR_FUNCTION);
                attributes(function).add("nounwind");
            }
            call.with_callee_convention()
        }
    }))
}

/// Builds `a * b + c`, rounded twice.
pub(crate) fn unfused<'c>(build: &Builder<'c>, operands: &[Value<'c>]) -> Value<'c> {
    build.binary(LLVMFAdd, build.binary(LLVMFMul, operands[0], operands[1]), operands[2])
}

/// The builtin that does what an instruction does, if that casts a floating-point number to an integer.
pub(crate) fn conversion_of(instruction: Value) -> Option<&'static Overload> {
    let opcode = instruction.opcode().filter(|opcode| matches!(opcode, LLVMFPToSI | LLVMFPToUI))?;
    let (from, to) = (source_type(instruction.operand(0).ty())?, source_type(instruction.ty())?);
    let to = if opcode == LLVMFPToSI { to } else { to.with(to.scalar.unsigned()) };
    let wanted = Overload {
        name: format!("convert_{to}"),
        family: Family::Convert,
        result: to.into(),
        parameters: vec![from.into()],
    };
    Catalog::get().by_spir_name(&wanted.symbol(Mangling::Spir))
}

/// If the program must be reproducible: the first builtin with which it reads or writes floating-point colours.
fn inexact_image_builtin(c: &Compilation) -> Option<&'static Overload> {
    let declared = c.module.get_functions().filter(|&function| !is_defined(function));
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
    builtins.find(has_real_colors).filter(|_| c.is_reproducible)
}
