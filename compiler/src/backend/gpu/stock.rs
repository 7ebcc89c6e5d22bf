//! Gives the kernels that stock tools have compiled for a GPU the entry points that clforge's runtime launches.
//!
//! The kernels still read their ids and sizes from the hardware. They ignore the entry point's last argument.

use clforge_ir::calling_convention::C;
use clforge_ir::{Types, append_parameter, delete_function};

use super::entry::{self, Dialect};
use crate::Error;
use crate::passes::{function, linkage, locals};
use crate::pipeline::Compilation;

pub(crate) fn add_launches(c: &mut Compilation, dialect: &Dialect) -> Result<(), Error> {
    for kernel in &c.kernels {
        let old = function(&c.module, &kernel.name)?;
        let body = append_parameter(&c.module, old, Types::of(&c.module).pointer(0));
        delete_function(old);
        body.set_call_conventions(C);
        body.as_global_value().set_name(&linkage::own_symbol(&kernel.name));
    }
    c.run(&[locals::FIND, super::PLACE_LOCAL_VARIABLES])?;
    entry::add_all(c, dialect)?;
    linkage::keep_only(&c.module, &c.machine, linkage::is_exported)?;
    c.machine.claim_functions(&c.module);
    Ok(c.machine.run(&c.module, "always-inline,globaldce")?)
}
