//! Lets a program call functions of shared objects.
//!
//! The object lists their paths as its dependent libraries, which both lld and the runtime's loader read.
//!
//! ```llvm
//! declare float @sinf(float) "clforge-imported"
//! !llvm.dependent-libraries = !{!0}
//! !0 = !{!"/lib/x86_64-linux-gnu/libm.so.6"}
//! ```

use std::collections::HashSet;
use std::path::Path;

use clforge_catalog::{Target, c_math};
use clforge_ir::{
    Function, Metadata, Module, Opcode, all_instructions, attributes, is_defined, name,
};
use clforge_toolchain::{Clang, read_bytes};
use object::{Object, ObjectSymbol};

use crate::Error;

const IMPORTED: &str = "clforge-imported";
const LIBRARIES: &str = "llvm.dependent-libraries";
/// The intrinsics that a CPU's code generator turns into calls of libm, and that clforge has no helper for.
const CALLING_LIBM: &str = "acos asin atan atan2 cos cosh exp exp2 exp10 frexp ldexp llrint llround log log2 log10 \
    lrint lround modf pow round sin sincos sinh tan tanh";

/// Says that a shared object defines some of the functions that `module` declares.
pub(super) fn import(module: &Module, path: &Path, symbols: &HashSet<String>) {
    for function in
        module.get_functions().filter(|&it| !is_defined(it) && symbols.contains(&name(it)))
    {
        attributes(function).set_string(IMPORTED, "");
        // LLVM would otherwise compute what it takes for the C library's function itself.
        attributes(function).add("nobuiltin");
    }
    Metadata::add_named(
        module,
        LIBRARIES,
        &[Metadata::string(module, &path.display().to_string())],
    );
}

pub(crate) fn is_imported(function: Function) -> bool {
    attributes(function).string(IMPORTED).is_some()
}

/// Whether a module depends on any shared object.
pub(crate) fn has_any(module: &Module) -> bool {
    !Metadata::named(module, LIBRARIES).is_empty()
}

/// The functions that a shared object exports.
pub(super) fn exports(file: &object::File) -> HashSet<String> {
    let defined = file.dynamic_symbols().filter(|symbol| !symbol.is_undefined());
    defined.filter_map(|symbol| symbol.name().ok().map(String::from)).collect()
}

/// Links a CPU's module with the C library's libm, if it calls that.
pub(super) fn import_libm(module: &Module, target: &Target) -> Result<(), Error> {
    let declared = module.get_functions().filter(|&it| !is_defined(it) && !is_imported(it));
    let (intrinsics, plain): (Vec<_>, Vec<_>) =
        declared.map(name).partition(|it| it.starts_with("llvm."));
    let becomes_a_call = |symbol: &String| {
        CALLING_LIBM.split_ascii_whitespace().any(|stem| symbol.split('.').nth(1) == Some(stem))
    };
    let surely_calls = intrinsics.iter().any(becomes_a_call)
        || all_instructions(module).iter().any(|each| each.is(&[Opcode::LLVMFRem]))
        || c_math::Function::all().iter().any(|function| plain.contains(&function.name));
    let is_reserved = |symbol: &String| symbol.starts_with("_Z") || symbol.starts_with("__cl");
    if target.is_gpu() || (!surely_calls && plain.iter().all(is_reserved)) {
        return Ok(());
    }
    let Some(path) = Clang::find()?.library("libm.so.6", target.triple)? else {
        let reason = "the library calls libm, and clang finds no libm.so.6 for that target".into();
        let lack = Error::Lacks { target: target.name, what: "C library here".into(), reason };
        return if surely_calls { Err(lack) } else { Ok(()) };
    };
    let bytes = read_bytes(&path)?;
    let file = object::File::parse(&*bytes);
    let symbols =
        exports(&file.map_err(|cause| Error::Mismatch(format!("{}: {cause}", path.display())))?);
    if surely_calls || plain.iter().any(|symbol| symbols.contains(symbol)) {
        import(module, &path, &symbols);
    }
    Ok(())
}
