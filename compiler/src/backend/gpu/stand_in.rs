//! Makes the calls of an intrinsic into calls of a model's function.
//!
//! `model_a_b_f32` stands in for `llvm.a.b.f32`. Where there is none, `model_a_b` serves every overload. Then numbers
//! are extended to its types and vectors padded with zeros, its result is cut to size, and a last parameter that the
//! intrinsic lacks gets the number of lanes in the first operand.

use std::sync::LazyLock;

use clforge_ir::Opcode::{LLVMAddrSpaceCast, LLVMFPExt, LLVMFPTrunc, LLVMZExt};
use clforge_ir::{
    Builder, Error, Function, Kind, Module, Type, Value, calls, declare, delete_function, name,
    signature,
};
use regex::Regex;

/// The function of the model that stands in for an intrinsic.
pub(super) fn find<'c>(model: &Module<'c>, intrinsic: Function) -> Option<Function<'c>> {
    static TYPES: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(_(v\d+)?[fip]\d+)+$").expect("the pattern is valid"));
    let symbol = name(intrinsic).replacen("llvm", "model", 1).replace('.', "_");
    model.get_function(&symbol).or_else(|| model.get_function(&TYPES.replace(&symbol, "")))
}

fn convert<'c>(build: &Builder<'c>, value: Value<'c>, to: Type<'c>) -> Result<Value<'c>, Error> {
    if to.kind() == Kind::LLVMStructTypeKind {
        // The model returns a struct of like members as a vector.
        let members = 0..to.fields().len() as u32;
        return Ok(members.fold(to.poison(), |whole, index| {
            build.with_field(whole, index, build.lane(value, index))
        }));
    }
    let (old, new, count) = (value.ty().element(), to.element(), to.lanes().unwrap_or(1));
    let value = if value.ty().lanes().unwrap_or(1) == count {
        value
    } else {
        build.slice(value, 0, count as usize)
    };
    let opcode = match () {
        _ if old == new => return Ok(value),
        _ if old.is_real() && new.is_real() => {
            if old.bits() > new.bits() {
                LLVMFPTrunc
            } else {
                LLVMFPExt
            }
        }
        _ if old.is_integer() && new.is_integer() && old.bits() < new.bits() => LLVMZExt,
        _ if old.is_pointer() && new.is_pointer() => LLVMAddrSpaceCast,
        _ => return Err(Error(format!("a model has {to} where its intrinsic has {}", value.ty()))),
    };
    Ok(build.cast(opcode, value, to))
}

/// Replaces each call of `intrinsic` by one of `own`, a function of a model that need not have been linked yet.
pub(crate) fn replace_calls<'c>(
    module: &Module<'c>,
    intrinsic: Function<'c>,
    own: Function<'c>,
) -> Result<(), Error> {
    let model = declare(module, &name(own), signature(own));
    let all = module.get_functions().flat_map(calls);
    for call in Vec::from_iter(all.filter(|call| call.called_function() == Some(intrinsic))) {
        let (build, mut operands) = (Builder::before(call), call.arguments());
        let lanes = operands.first().map_or(0, |first| first.ty().lanes().unwrap_or(1));
        operands.push(build.integer(32, lanes.into()));
        let arguments = operands
            .into_iter()
            .zip(signature(own).parameters())
            .map(|(operand, ty)| convert(&build, operand, ty));
        let result = build.call_function(model, &arguments.collect::<Result<Vec<_>, _>>()?);
        let has_result = !result.ty().is_void() && !call.ty().is_void();
        call.erase(has_result.then(|| convert(&build, result, call.ty())).transpose()?);
    }
    delete_function(intrinsic);
    Ok(())
}
