//! Reading, linking and writing modules.

use inkwell::context::{AsContextRef, Context};
use inkwell::module::{Linkage, Module};

use inkwell::targets::TargetTriple;

use crate::ffi::{diagnostics, module as ffi};
use crate::{Error, Value, instructions, is_defined};

/// A context whose errors come back as [`Error`]s. The rest of this crate needs one.
pub fn context() -> Context {
    let context = Context::create();
    diagnostics::record_errors(&context);
    context
}

/// Reads bitcode. Damaged bitcode can crash LLVM, so read other people's in a worker process.
pub fn parse_bitcode<'c>(
    context: impl AsContextRef<'c>,
    bytes: &[u8],
) -> Result<Module<'c>, Error> {
    ffi::read_bitcode(context, bytes, false)
}

/// Reads IR in its text form.
pub fn parse_text<'c>(context: impl AsContextRef<'c>, text: &[u8]) -> Result<Module<'c>, Error> {
    ffi::read_text(context, text)
}

/// Writes bitcode.
pub fn bitcode(module: &Module) -> Vec<u8> {
    ffi::contents(&module.write_bitcode_to_memory())
}

/// Writes IR in its text form.
pub fn text(module: &Module) -> Vec<u8> {
    module.print_to_string().to_bytes().to_vec()
}

/// A module's target triple.
pub fn triple(module: &Module) -> String {
    module.get_triple().as_str().to_string_lossy().into_owned()
}

/// Sets a module's target triple, and leaves its data layout.
pub fn set_triple(module: &Module, triple: &str) {
    module.set_triple(&TargetTriple::create(triple));
}

/// Gives the module `to` the triple and the data layout of `from`, so that the two can be linked.
pub fn copy_target(from: &Module, to: &Module) {
    to.set_triple(&from.get_triple());
    to.set_data_layout(&from.get_data_layout());
}

/// The instructions of all of a module's functions, as they are now.
pub fn all_instructions<'c>(module: &Module<'c>) -> Vec<Value<'c>> {
    module.get_functions().flat_map(instructions).collect()
}

/// Checks that a module is well formed.
pub fn verify(module: &Module) -> Result<(), Error> {
    Ok(module.verify()?)
}

/// Links all of `from` into `into`.
pub fn link<'c>(into: &Module<'c>, from: Module<'c>) -> Result<(), Error> {
    ffi::link(into, from)
}

/// Links the functions of `library` that `into` declares, all that those need, and the ones
/// that another definition may replace.
/// The bodies of the others are never read.
pub fn link_needed(into: &Module, library: &[u8]) -> Result<(), Error> {
    let library = ffi::read_bitcode(into.get_context(), library, true)?;
    for function in library.get_functions().filter(|&f| {
        is_defined(f) && matches!(f.get_linkage(), Linkage::External | Linkage::WeakODR)
    }) {
        function.set_linkage(Linkage::LinkOnceODR);
    }
    ffi::link(into, library)
}
