//! Writes a finished module in the form that was asked for.

use clforge_catalog::Target;
use clforge_ir::{FileType, Machine, Module};
use object::{Object, ObjectSymbol};

use super::Emit;
use crate::Error;
use crate::passes::undefined;

/// Writes the IR, or runs LLVM's code generator on it.
pub(crate) fn write(module: &Module, machine: &Machine, emit: Emit) -> Result<Vec<u8>, Error> {
    Ok(match emit {
        Emit::Ir => clforge_ir::text(module),
        Emit::Bitcode => clforge_ir::bitcode(module),
        Emit::Assembly => machine.emit(module, FileType::Assembly)?,
        Emit::Object => machine.emit(module, FileType::Object)?,
    })
}

/// Refuses an ELF object with an undefined symbol that nothing provides. A code generator makes calls of its own, for
/// operations that the hardware lacks.
pub(crate) fn check_object(
    code: &[u8],
    target: &'static Target,
    is_provided: fn(&str) -> bool,
) -> Result<(), Error> {
    let object = object::File::parse(code).map_err(|error| clforge_ir::Error(error.to_string()))?;
    let symbols =
        object.symbols().filter(ObjectSymbol::is_undefined).filter_map(|symbol| symbol.name().ok());
    undefined::refuse(
        symbols.filter(|symbol| !symbol.is_empty() && !is_provided(symbol)).map(Into::into),
        target,
    )
}
