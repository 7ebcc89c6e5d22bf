//! Gives each `__builtin_IB_` function the body that its rule says.

use clforge_ir::Opcode::{LLVMBitCast, LLVMRet};
use clforge_ir::{
    Builder, Error, Function, Linkage, Module, Value, attributes, delete_body, instructions,
    is_defined, name, parameters, signature,
};

use super::BUILTIN;
use super::builtins::{self, Operand, Rule};

/// Defines the builtins. The library exports each one that it has given an empty body. One that it only declares
/// becomes internal.
pub(super) fn builtins(library: &Module) -> Result<(), Error> {
    for function in library.get_functions().collect::<Vec<_>>() {
        let symbol = name(function);
        let Some(stem) = symbol.strip_prefix(BUILTIN) else { continue };
        if instructions(function).iter().any(|each| each.is(&[LLVMRet])) {
            continue;
        }
        let rule = builtins::rule(stem).ok_or_else(|| Error(format!("{symbol} has no rule")))?;
        if is_defined(function) {
            delete_body(function);
        } else {
            function.set_linkage(Linkage::Internal);
        }
        attributes(function).add("alwaysinline");
        define(function, &rule, stem.starts_with("native_"))?;
    }
    Ok(())
}

fn define(function: Function, rule: &Rule, is_estimate: bool) -> Result<(), Error> {
    let (build, ty) = (Builder::in_new_block(function, ""), signature(function));
    let operands = match &rule.operands {
        None => parameters(function),
        Some(operands) => operands
            .iter()
            .map(|&each| operand(&build, function, each))
            .collect::<Result<_, _>>()?,
    };

    let places = ty.parameters().into_iter().enumerate().map(|(index, ty)| (index.to_string(), ty));
    let places = places
        .chain(ty.parameters().last().map(|&last| ("n".into(), last)))
        .chain([("r".into(), ty.result())]);
    let symbol = places.fold(rule.callee.clone(), |symbol, (place, ty)| {
        symbol.replace(&format!("{{{place}}}"), &ty.suffix())
    });
    let call = build.call(&symbol, ty.result(), &operands);
    if is_estimate {
        call.allow_approximation();
        // LLVM would make some of these into intrinsics that IGC lacks.
        attributes(call).add("nobuiltin");
    }
    build.ret(Some(call));
    Ok(())
}

fn operand<'c>(
    build: &Builder<'c>,
    function: Function<'c>,
    operand: Operand,
) -> Result<Value<'c>, Error> {
    let (int, float) = (build.types().integer(32), build.types().float());
    let parameter = |index: u32| {
        let missing = || Error(format!("the rule of {} wants a parameter {index}", name(function)));
        parameters(function).get(index as usize).copied().ok_or_else(missing)
    };
    Ok(match operand {
        Operand::Parameter(index) => parameter(index)?,
        Operand::IntLane(index, lane) => {
            build.cast(LLVMBitCast, build.lane(parameter(index)?, lane), int)
        }
        Operand::FloatLane(index, lane) => {
            build.cast(LLVMBitCast, build.lane(parameter(index)?, lane), float)
        }
        Operand::Integer(value) => int.constant(value),
        Operand::Real(value) => float.real(value),
        Operand::Truth(value) => build.integer(1, value.into()),
    })
}
