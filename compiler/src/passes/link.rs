//! Links the builtins that a program calls, and the library's support for the program.
//!
//! ```llvm
//! declare spir_func float @_Z3sinf(float)   ; becomes a wrapper, and the function that it calls
//! define linkonce_odr spir_func float @_Z3sinf(float %0)
//! define linkonce_odr float @_Z7_cl_sinf(float %x)
//! ```
//!
//! Whatever is still undefined afterwards is an error.

use std::collections::HashSet;

use clforge_catalog::{Catalog, abi};
use clforge_ir::{Value, delete_function, is_defined, name, value_of};
use clforge_kernel_lib::Unit;

use super::{direct, undefined};
use crate::pipeline::{Compilation, Pass};
use crate::{Error, Inlining};

pub(crate) const PASS: Pass = Pass::new("link-builtins", |c| {
    c.builtins = link(c)?;
    Ok(())
});

/// Links all that the module leaves to the library, and returns the SPIR names of the builtins among that.
pub(crate) fn link(c: &Compilation) -> Result<Vec<String>, Error> {
    let Compilation { module, options, .. } = c;
    let declared = module.get_functions().filter(|&function| !is_defined(function)).map(name);
    let builtins =
        Vec::from_iter(declared.filter(|symbol| Catalog::get().by_spir_name(symbol).is_some()));
    if !options.inlining.suits(options.target) {
        return Err(Error::Lacks {
            target: options.target.name,
            what: "direct inlining".into(),
            reason: "its calls cannot bypass the wrappers".into(),
        });
    }
    if options.inlining == Inlining::Direct {
        direct::link_calls(module, &c.machine, options.target, &builtins)?;
    }
    c.library.link(module, &c.build)?;
    let casts = Catalog::UNMANGLED.iter().any(|symbol| module.get_function(symbol).is_some());
    let needs_libm = c.backend.needs_libm(module, options.isa);
    let support = [(Unit::HELPERS, true), (Unit::PRINT, c.prints), (Unit::ADDRESSES, casts)];
    for (unit, is_used) in support.into_iter().chain(Unit::LIBM.map(|unit| (unit, needs_libm))) {
        if is_used {
            clforge_ir::link_needed(module, &c.build.unit_bitcode(unit)?)?;
        }
    }
    c.library.import_libm(module, options.target)?;
    drop_optional_hook(c)?;
    undefined::check(module, options.target)?;
    Ok(builtins)
}

/// Leaves the hook for sub-groups' call sites undefined, as clforge finds those in the control flow.
fn drop_optional_hook(c: &Compilation) -> Result<(), Error> {
    let Some(hook) = c.module.get_function(abi::ACTIVE_HOOK) else { return Ok(()) };
    let users = value_of(hook).users().into_iter().filter(|user| user.opcode().is_some());
    let users = HashSet::<_>::from_iter(users.map(Value::function));
    value_of(hook).replace(value_of(hook).ty().zero());
    delete_function(hook);
    Ok(users.into_iter().try_for_each(|user| c.machine.run_on(user, "instsimplify,simplifycfg"))?)
}
