//! Turns what a kernel asks about its images and samplers into further parameters, which the driver fills.

use clforge_catalog::Kernel;
use clforge_ir::{append_parameter, calls, delete_function, replace_uses};
use inkwell::module::Module;

use super::trace::stem_of;
use super::{arguments, bind, ffi};
use crate::Error;
use crate::passes::own_function;

/// A kernel's metadata, with a row for each further parameter: the query, and the argument that it is about.
pub(super) const IMPLICIT_ARGUMENTS: &str = "clforge.implicit_arguments";

pub(super) fn add(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let (context, mut function) = (module.get_context(), own_function(module, &kernel.name)?);
    let (int, mut queries) = (context.i32_type(), Vec::new());
    for (call, site) in calls(function).collect::<Vec<_>>() {
        let Some(stem) = stem_of(site) else { continue };
        let argument =
            function.get_param_iter().position(|parameter| arguments(call) == [parameter]);
        let lost = || clforge_ir::Error(format!("{stem} has lost its argument of {}", kernel.name));
        let query = (argument.ok_or_else(lost)?, stem);
        let place = queries.iter().position(|known| *known == query).unwrap_or_else(|| {
            let old = function;
            function = append_parameter(module, old, int.into());
            ffi::copy_metadata(old, function);
            replace_uses(old, function);
            delete_function(old);
            queries.push(query);
            queries.len() - 1
        });
        let (argument, stem) = &queries[place];
        let parameter = function.get_params()[kernel.parameters.len() + place];
        parameter.set_name(&format!("{}.{argument}", stem.trim_start_matches("get_")));
        replace_uses(call, parameter);
        call.erase_from_basic_block();
    }
    let row = |(argument, stem): (usize, String)| {
        vec![context.metadata_string(&stem).into(), int.const_int(argument as u64, false).into()]
    };
    bind::attach(function, IMPLICIT_ARGUMENTS, queries.into_iter().map(row));
    Ok(())
}
