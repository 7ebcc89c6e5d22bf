//! Lets a kernel access memory through a pointer that is not aligned for its type, which LLVM leaves undefined.
//!
//! Each access assumes no more than the alignment of one lane. That is as quick on a CPU, and also serves a cast in the
//! middle of an array, and memory that the host lends. LLVM raises the alignment again where it knows better.
//!
//! ```llvm
//! %x = load <4 x float>, ptr addrspace(1) %p, align 16   ; becomes
//! %x = load <4 x float>, ptr addrspace(1) %p, align 4
//! ```

use clforge_catalog::{Overload, Type, Width};
use clforge_ir::Opcode::{LLVMCall, LLVMLoad, LLVMStore};
use clforge_ir::Ordering::LLVMAtomicOrderingNotAtomic;
use clforge_ir::{Function, Value, instructions, parameter_attributes, value_of};

use crate::pipeline::Pass;

pub(super) const PASS: Pass = Pass::infallible("allow-unaligned-access", |c| {
    super::program_and_builtins(c, takes_vectors_in_memory).into_iter().for_each(lower_accesses);
});

fn takes_vectors_in_memory(overload: &Overload) -> bool {
    let pointers = overload.parameters.iter().filter(|ty| matches!(ty, Type::Pointer(_)));
    pointers.filter_map(|ty| ty.element()).any(|pointee| pointee.width != Width::One)
}

fn lower_accesses(function: Function) {
    forget_alignments(value_of(function), function.count_params() as usize);
    for instruction in instructions(function) {
        match instruction.opcode() {
            Some(LLVMLoad | LLVMStore) if instruction.ordering() == LLVMAtomicOrderingNotAtomic => {
                let lane = instruction.accessed().1.bits().map_or(8, |bits| (bits / 8).clamp(1, 8));
                instruction.aligned(instruction.alignment().min(1 << lane.ilog2()));
            }
            Some(LLVMCall) => forget_alignments(instruction, instruction.arguments().len()),
            _ => {}
        }
    }
}

/// Takes `align` off the parameters of a function or a call. A `byval` one keeps it, as that describes the copy.
fn forget_alignments(holder: Value, count: usize) {
    let places = (0..count).map(|index| parameter_attributes(holder, index));
    places.filter(|place| !place.has("byval")).for_each(|place| place.remove("align"));
}
