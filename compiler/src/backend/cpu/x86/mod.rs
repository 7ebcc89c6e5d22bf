//! What is particular to x86-64.

mod casts;

use clforge_catalog::{Extension, Target};
use clforge_ir::Exchange::{LLVMAtomicRMWBinOpFMax, LLVMAtomicRMWBinOpFMin};
use clforge_ir::{Function, Kind, Module, Opcode, Value, all_instructions, attributes, name};

use super::float_state::Switch;
use super::{Cpu, VectorUnit};
use crate::passes::linkage::FROM_LIBM;

pub(crate) static BACKEND: Cpu = Cpu {
    float_state,
    cast_to_integer: casts::to_integer,
    vector_unit,
    last_passes: &[casts::DROP_GUARDS],
    needs_libm,
    vector_argument_bits,
    lacks_intrinsic,
};

/// MXCSR with every exception masked, and rounding to nearest.
const MXCSR_DEFAULT: u32 = 0x1f80;
/// MXCSR's flush-to-zero and denormals-are-zero bits.
const MXCSR_FLUSH: u32 = 1 << 15 | 1 << 6;

fn float_state(flushes: bool) -> Switch {
    let state = MXCSR_DEFAULT | if flushes { MXCSR_FLUSH } else { 0 };
    Switch {
        enter: format!("stmxcsr ($0); movl $${state}, 4($0); ldmxcsr 4($0)"),
        leave: "ldmxcsr ($0)",
        clobbers: "~{memory}",
    }
}

fn vector_unit(isa: &Target) -> VectorUnit {
    let baseline = VectorUnit { registers: 16, has_full_shuffles: false, ..VectorUnit::plain(isa) };
    if isa.has(Extension::Avx512) {
        VectorUnit { least_masked_bits: Some(8), has_gathers: true, ..VectorUnit::plain(isa) }
    } else if isa.has(Extension::Avx2) {
        let (least_masked_bits, tuning) = (Some(32), Some("+fast-gather"));
        VectorUnit { least_masked_bits, has_gathers: true, tuning, ..baseline }
    } else {
        baseline
    }
}

/// The baseline has no instructions to round or to fuse, and no x86 has one for the greater or less of two halves.
fn needs_libm(module: &Module, isa: &Target) -> bool {
    let becomes_a_call = |symbol: String| match symbol.split('.').collect::<Vec<_>>()[..] {
        ["llvm", "maxnum" | "minnum", ty] => ty.ends_with("f16"),
        ["llvm", stem, ..] => FROM_LIBM.contains(&stem) && !isa.has(Extension::Avx2),
        _ => false,
    };
    let is_half_extreme = |instruction: Value| {
        instruction.is(&[Opcode::LLVMAtomicRMW])
            && matches!(instruction.exchange(), LLVMAtomicRMWBinOpFMax | LLVMAtomicRMWBinOpFMin)
            && instruction.ty().kind() == Kind::LLVMHalfTypeKind
    };
    module.get_functions().map(name).any(becomes_a_call)
        || all_instructions(module).into_iter().any(is_half_extreme)
}

fn vector_argument_bits(function: Function) -> Option<u32> {
    let cpu = attributes(function).string("target-cpu")?;
    let features = attributes(function).string("target-features").unwrap_or_default();
    let of_cpu =
        Target::all().iter().find(|target| target.cpu == cpu).map(|target| target.register_bits);
    let of_features = features.split(',').map(|feature| match feature {
        "+avx512f" => 512,
        "+avx" => 256,
        _ => 128,
    });
    of_features.chain(of_cpu).max()
}

fn lacks_intrinsic(isa: &Target, symbol: &str) -> bool {
    symbol.starts_with("llvm.x86.avx512")
        || (symbol.starts_with("llvm.x86.")
            && isa.extensions.is_empty()
            && !symbol.starts_with("llvm.x86.sse2."))
}
