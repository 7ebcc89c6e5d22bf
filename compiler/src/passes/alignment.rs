//! Aligns arrays and structs for any vector that a kernel may read them as.
//!
//! Kernels read an `int` array through a pointer to vectors. Clang aligns the array for its element alone, and lets the
//! access assume the vector's alignment, without which x86 faults.
//!
//! ```llvm
//! %a = alloca [8 x i32], align 4   ; becomes
//! %a = alloca [8 x i32], align 32
//! ```

use clforge_ir::{
    Kind, Layout, Module, Opcode, Type, Value, all_instructions, value_of, value_type,
};

use crate::pipeline::Pass;

/// The pass for a back end whose accesses need at most `MOST` bytes of alignment.
pub(crate) const fn pass<const MOST: usize>() -> Pass {
    Pass::infallible("align-variables", |c| raise_variables(&c.module, MOST))
}

/// Aligns each array and struct, in every address space, for the widest type that fits in it, up to `most` bytes.
fn raise_variables<'c>(module: &Module<'c>, most: usize) {
    let raise = |variable: Value<'c>, ty: Type<'c>| {
        if matches!(ty.kind(), Kind::LLVMArrayTypeKind | Kind::LLVMStructTypeKind) {
            let size = Layout(module).size(ty).clamp(1, most as u64);
            // A variable that states no alignment has its type's.
            let least = variable.alignment().max(Layout(module).alignment(ty));
            variable.aligned(least.max(1 << size.ilog2()));
        }
    };
    for global in module.get_globals().filter(|global| !global.is_declaration()) {
        raise(value_of(global), value_type(global));
    }
    for variable in
        all_instructions(module).into_iter().filter(|each| each.is(&[Opcode::LLVMAlloca]))
    {
        raise(variable, variable.allocated_type());
    }
}
