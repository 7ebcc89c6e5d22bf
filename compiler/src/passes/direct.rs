//! Leads each call of a builtin to the library with no help from `wrapper-gen`, whose wrappers are then
//! held to the result.
//!
//! Clang compiles both halves: a spir64 function that puts its arguments in memory, and one for the target that
//! passes them on from there.

use std::fmt::Write;

use clforge_catalog::{Catalog, Mangling, Target, Type};
use clforge_ir::{Machine, Module};

use crate::Error;
use crate::frontend::calls::{self, caller_head, list, write_caller};

/// Defines the `builtins`, and leaves their `_cl_` names to be linked.
pub(crate) fn link_calls(
    module: &Module,
    machine: &Machine,
    target: &Target,
    builtins: &[String],
) -> Result<(), Error> {
    let (mut spir, mut own) = (String::new(), String::new());
    for (index, symbol) in builtins.iter().enumerate() {
        let Some(overload) = Catalog::get().by_spir_name(symbol) else { continue };
        let name = format!("__clforge_direct{index}");
        write_caller(&mut own, overload, &name, &overload.symbol(Mangling::Target));

        let (result, mut arguments) = (overload.result, list(overload, false, "&"));
        let body = if let Type::Numeric(_) = result {
            arguments.push("&result".into());
            format!("{result} result; {name}({}); return result;", arguments.join(", "))
        } else {
            format!("return {name}({});", arguments.join(", "))
        };
        let head = format!("{result} {name}_spir({})", list(overload, true, "").join(", "));
        let _ = writeln!(spir, "{};", caller_head(overload, &name));
        let _ = writeln!(spir, "{head} __asm__(\"{symbol}\");\n{head} {{ {body} }}");
    }
    let triple = format!("--target={}", target.triple);
    let options = [&[triple.as_str()], target.clang_options].concat();
    for (options, text) in [(&["--target=spir64"][..], spir), (&options, own)] {
        let half = calls::compile(module.get_context(), options, &text)?;
        machine.adopt(&half);
        clforge_ir::link(module, half)?;
    }
    Ok(())
}
