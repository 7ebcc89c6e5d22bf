//! Turns what a kernel asks about its images and samplers into further parameters, which the driver fills.
//!
//! ```llvm
//! define spir_kernel void @k.cl(ptr addrspace(1) %image) {
//!   %w = call i32 @__clforge_igc_get_image_width(ptr addrspace(1) %image)   ; becomes
//! define spir_kernel void @k.cl(ptr addrspace(1) %image, i32 %image_width.0) {
//! ```

use clforge_catalog::Kernel;
use clforge_ir::{
    Metadata, Module, Types, append_parameter, calls, delete_function, parameters, value_of,
};

use super::bind;
use super::origins::stem_of;
use crate::Error;
use crate::passes::own_function;
use crate::pipeline::Pass;

/// A kernel's metadata, with a row for each further parameter: the query, and the argument that it is about.
pub(super) const IMPLICIT_ARGUMENTS: &str = "clforge.implicit_arguments";

pub(super) const PASS: Pass = Pass::new("add-implicit-arguments", |c| {
    c.kernels.iter().try_for_each(|kernel| add(&c.module, kernel))?;
    c.machine.run(&c.module, "strip-dead-prototypes")?;
    Ok(clforge_ir::verify(&c.module)?)
});

fn add(module: &Module, kernel: &Kernel) -> Result<(), Error> {
    let mut function = own_function(module, &kernel.name)?;
    let (int, mut queries) = (Types::of(module).integer(32), Vec::new());
    for call in calls(function) {
        let Some(stem) = stem_of(call) else { continue };
        let argument =
            parameters(function).into_iter().position(|parameter| call.arguments() == [parameter]);
        let lost = || clforge_ir::Error(format!("{stem} has lost its argument of {}", kernel.name));
        let query = (argument.ok_or_else(lost)?, stem);
        let place = queries.iter().position(|known| *known == query).unwrap_or_else(|| {
            let old = function;
            function = append_parameter(module, old, int);
            value_of(old).copy_metadata_to(value_of(function));
            value_of(old).replace(value_of(function));
            delete_function(old);
            queries.push(query);
            queries.len() - 1
        });
        let (argument, stem) = &queries[place];
        let parameter = parameters(function)[kernel.parameters.len() + place];
        call.erase(Some(
            parameter.named(&format!("{}.{argument}", stem.trim_start_matches("get_"))),
        ));
    }
    let row = |(argument, stem): (usize, String)| {
        vec![Metadata::string(module, &stem), Metadata::constant(int.constant(argument as u64))]
    };
    bind::attach(module, function, IMPLICIT_ARGUMENTS, queries.into_iter().map(row));
    Ok(())
}
