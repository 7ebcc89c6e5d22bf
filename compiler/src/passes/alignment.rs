//! Lets a kernel cast any memory to a wider type.
//!
//! Kernels read an `int` array or a `float` buffer through a pointer to vectors. Clang aligns the array for its
//! element alone, and lets the access assume the vector's alignment, without which x86 faults.

use clforge_catalog::abi;
use clforge_ir::has_attribute;
use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::ffi::Opcode::{LLVMAlloca, LLVMCall, LLVMLoad, LLVMStore};
use crate::ffi::{Kind, Layout, Ordering, Type, Value, type_of, value_of};

/// The most that one access needs on a GPU, where memory is too scarce for more padding.
pub(crate) const FOR_GPU: usize = 16;
/// That of the largest type.
pub(crate) const FOR_CPU: usize = abi::MAX_ALIGNMENT;

/// Aligns each array and struct, in every address space, for the widest type that fits in it, up to `most` bytes.
pub(crate) fn raise_variables<'c>(module: &Module<'c>, most: usize) {
    let raise = |variable: Value<'c>, ty: Type<'c>| {
        if matches!(ty.kind(), Kind::LLVMArrayTypeKind | Kind::LLVMStructTypeKind) {
            let size = Layout(module).size(ty).clamp(1, most as u64);
            // With none stated, a variable has at least its type's.
            let least = variable.alignment().max(Layout(module).alignment(ty));
            variable.aligned(least.max(1 << size.ilog2()));
        }
    };
    for global in module.get_globals().filter(|global| !global.is_declaration()) {
        raise(value_of(global), type_of(global.get_value_type()));
    }
    let instructions = module.get_functions().flat_map(Value::all_in);
    for variable in instructions.filter(|each| each.opcode() == Some(LLVMAlloca)) {
        raise(variable, variable.allocated_type());
    }
}

/// Makes a function assume no more of a pointer than the alignment of one lane. That is as quick on a CPU, and also
/// serves a cast in the middle of an array, and memory that the host lends. LLVM raises it again where it knows better.
pub(crate) fn lower_accesses(function: FunctionValue) {
    // That of a `byval` parameter is its copy's.
    let align = Attribute::get_named_enum_kind_id("align");
    for place in (0..function.count_params()).map(AttributeLoc::Param) {
        if !has_attribute(function, place, "byval") {
            function.remove_enum_attribute(place, align);
        }
    }
    for instruction in Value::all_in(function) {
        match instruction.opcode() {
            Some(LLVMLoad | LLVMStore)
                if instruction.ordering() == Ordering::LLVMAtomicOrderingNotAtomic =>
            {
                let lane = instruction.accessed().1.bits().map_or(8, |bits| (bits / 8).clamp(1, 8));
                instruction.aligned(instruction.alignment().min(1 << lane.ilog2()));
            }
            Some(LLVMCall) => instruction.forget_argument_alignments(),
            _ => {}
        }
    }
}
