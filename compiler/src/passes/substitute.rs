//! Replaces calls of builtins with inlined OpenCL C, which calls other builtins.

use std::collections::BTreeMap;

use clforge_catalog::{Catalog, Mangling, Overload};
use clforge_ir::{Module, Value, delete_function, is_defined, name, value_of};

use crate::Error;
use crate::frontend::{calls, undeclared};

const OPTIONS: [&str; 4] =
    ["--target=spir64", "-fconvergent-functions", "-Xclang", "-fdeclare-opencl-builtins"];

/// The builtin that a call calls, unless the program has its own definition.
pub(crate) fn builtin_of(call: Value) -> Option<&'static Overload> {
    Catalog::get()
        .by_spir_name(&name(call.called_function().filter(|&callee| !is_defined(callee))?))
}

/// Replaces each of the calls for whose builtin `body` gives the text of a function's body. That text follows `prelude`,
/// and has the arguments as `x0`, `x1` and so on, and the result's type as `T`. It may only use macros of the prelude.
pub(crate) fn calls<'c>(
    module: &Module<'c>,
    calls: Vec<Value<'c>>,
    prelude: &str,
    body: impl Fn(&Overload) -> Option<String>,
) -> Result<(), Error> {
    let symbol = |overload: &Overload| format!("__clforge_for{}", overload.symbol(Mangling::Spir));
    let (mut definitions, mut chosen) = (BTreeMap::new(), Vec::new());
    for (call, overload) in calls.into_iter().filter_map(|call| Some((call, builtin_of(call)?))) {
        let Some(body) = body(overload) else { continue };
        let (result, name, parameters) =
            (overload.result, symbol(overload), calls::list(overload, true, ""));
        let text = format!(
            "{result} {name}({}) {{ typedef {result} T; {body} }}\n",
            parameters.join(", ")
        );
        chosen.push((call, name.clone()));
        definitions.insert(name, text);
    }
    if chosen.is_empty() {
        return Ok(());
    }
    let text = [
        undeclared::header(),
        prelude,
        &String::from_iter(definitions.values().map(String::as_str)),
    ]
    .concat();
    let added = calls::compile(module.get_context(), &OPTIONS, &text)?;
    clforge_ir::copy_target(module, &added);
    clforge_ir::link(module, added)?;
    for (call, name) in chosen {
        // The callee is a call's last operand.
        call.set_operand(call.operands().len() - 1, value_of(super::function(module, &name)?));
        if !call.inline() {
            return Err(Error::Mismatch(format!(
                "a builtin is called with the wrong types, in place of {name}"
            )));
        }
    }
    // The library would be linked for a mere declaration too.
    let is_spent = |&function: &clforge_ir::Function| {
        let is_builtin =
            !is_defined(function) && Catalog::get().by_spir_name(&name(function)).is_some();
        definitions.contains_key(&name(function)) || is_builtin && !value_of(function).is_used()
    };
    Vec::from_iter(module.get_functions().filter(is_spent)).into_iter().for_each(delete_function);
    Ok(())
}
