//! Stops a build with stock tools in which threads would share a kernel's `local` variables.
//!
//! In a spir64 module such a variable is a global in address space 3. A CPU's back end ignores the address space,
//! so all work-groups get the same one, and no library can change that. It can make the assembler refuse the object,
//! though: the variable has no initial value, so it goes into `.bss`, where nothing of the library's does.
//!
//! The refusal is in a function that nothing calls. Metadata makes the linker take it along with any wrapper by
//! which a kernel can tell its work-group. A runtime that gives the variables their place itself is not stopped, nor
//! is one that internalises the library, as that drops the function.

use clforge_catalog::{Catalog, Family, Overload, Space, Type};
use clforge_ir::{Metadata, Module, name, value_of};

use crate::Error;

pub(super) const GUARD: &str = "__clforge_refuse_shared_local_variables";

/// The guard. A later subsection follows all of the first, and `.org` may not move backwards. The assembler's error
/// quotes the line, and so the comment.
const GUARD_IR: &str = r#"
define weak_odr hidden void @__clforge_refuse_shared_local_variables() nounwind {
  call void asm sideeffect ".pushsection .bss, 100\0A.org 0 /* clforge: all threads would share this module's `local` variables. Make them thread_local, or use `clforge compile`. If its variables are not `local` ones, pass -fdata-sections. */\0A.popsection", ""()
  ret void
}"#;

/// Adds the guard to a CPU's `opencl.bc`. Clang makes what it links from that internal, and would drop a function that only
/// metadata names. So every kernel gets the guard.
pub(super) fn add_for_every_kernel(library: &Module) -> Result<(), Error> {
    let used = format!(
        "@llvm.compiler.used = appending global [1 x ptr] [ptr @{GUARD}], section \"llvm.metadata\""
    );
    let text = [GUARD_IR, &used].join("\n");
    Ok(clforge_ir::link(library, clforge_ir::parse_text(library.get_context(), text.as_bytes())?)?)
}

/// Adds the guard to a CPU's `spir.bc`.
pub(super) fn add(library: &Module) -> Result<(), Error> {
    let context = library.get_context();
    clforge_ir::link(library, clforge_ir::parse_text(context, GUARD_IR.as_bytes())?)?;

    let guard = value_of(crate::passes::function(library, GUARD)?);
    let node =
        Metadata::node(library, &[Metadata::string(library, "needs"), Metadata::constant(guard)]);
    for wrapper in library.get_functions() {
        if Catalog::get().by_spir_name(&name(wrapper)).is_some_and(tells_the_work_group) {
            value_of(wrapper).set_metadata("clforge.guard", node);
        }
    }
    Ok(())
}

/// Whether a builtin lets a kernel tell its work-group. A kernel that calls no such builtin has no use for local
/// memory. It may still have program-scope variables, which the guard would take for `local` ones.
fn tells_the_work_group(overload: &Overload) -> bool {
    let is_local =
        |ty: &Type| matches!(ty, Type::Pointer(pointer) if pointer.space == Space::Local);
    match overload.family {
        Family::WorkItem => !overload.name.contains("global") && overload.name != "get_work_dim",
        Family::Synchronization | Family::AsyncCopy | Family::WorkGroup | Family::SubGroup => true,
        _ => overload.parameters.iter().any(is_local),
    }
}
