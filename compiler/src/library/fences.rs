//! Keeps the flags that a user compiles a shipped library with from changing its arithmetic.
//!
//! The library's instructions carry no fast-math flag. But under `-ffp-contract=fast`, which is CUDA's default and
//! part of `-ffast-math`, a back end fuses any product with the sum that uses it, whatever their flags. That
//! undoes the library's compensated sums. So no operation may see how its operands were computed:
//!
//! ```llvm
//! %p = fmul float %a, %b
//! %q = call float @llvm.arithmetic.fence.f32(float %p)
//! %s = fadd float %q, 1.0
//! ```
//!
//! A fence is no instruction. On NVPTX that is not enough, as `ptxas` fuses a `mul` and an `add` that name no
//! rounding. There each operation becomes the intrinsic that does name it.
//!
//! clforge's own back ends fuse nothing without a flag, so the programs that it compiles need none of this.

use clforge_catalog::Arch;
use clforge_ir::is_defined;
use inkwell::module::Module;

use crate::ffi::Opcode::{LLVMFAdd, LLVMFDiv, LLVMFMul, LLVMFPExt, LLVMFPTrunc, LLVMFSub};
use crate::ffi::{Before, Opcode, Type, Value, type_of};

const FENCE: &str = "llvm.arithmetic.fence";

/// Protects each sum, difference, product and quotient in `library`.
pub(super) fn insert(library: &Module, arch: Arch) {
    let functions = library.get_functions().filter(|&function| is_defined(function));
    for operation in functions.flat_map(Value::all_in).collect::<Vec<_>>() {
        let Some(opcode @ (LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv)) = operation.opcode() else {
            continue;
        };
        let (build, operands) =
            (Before::new(library, operation), [0, 1].map(|n| operation.operand(n)));
        let protected = match arch {
            Arch::Nvptx => with_named_rounding(library, &build, opcode, operands),
            Arch::X86 | Arch::AArch64 | Arch::RiscV | Arch::Amdgcn => {
                let [a, b] = operands.map(|operand| fenced(&build, operand));
                fenced(&build, build.binary(opcode, a, b))
            }
            // A SPIR-V module says that contraction is off. Khronos's translator decides that by finding a sum of a
            // product, which a fence would hide.
            Arch::SpirV | Arch::Vulkan | Arch::GenIsa => return,
        };
        operation.erase(Some(protected));
    }
}

/// An operand needs a fence too, as it may be the caller's own product once the builtin is inlined.
fn fenced<'c>(build: &Before<'c>, x: Value<'c>) -> Value<'c> {
    let is_opaque = |callee: String| callee.starts_with(FENCE) || callee.starts_with("llvm.fma.");
    if x.is_constant() || x.callee().is_some_and(is_opaque) {
        return x;
    }
    build.call(&format!("{FENCE}.{}", suffix(x.ty())), x.ty(), &[x])
}

/// How an intrinsic's name spells a floating-point type.
fn suffix(ty: Type) -> String {
    let vector = ty.lanes().map(|lanes| format!("v{lanes}")).unwrap_or_default();
    format!("{vector}f{}", ty.bits().unwrap_or_default())
}

/// The intrinsics take scalar floats and doubles. A float has over twice a half's digits, so rounding twice gives
/// the rounded result for halves.
fn with_named_rounding<'c>(
    library: &Module<'c>,
    build: &Before<'c>,
    opcode: Opcode,
    [a, b]: [Value<'c>; 2],
) -> Value<'c> {
    let (element, float) = (a.ty().element(), type_of(library.get_context().f32_type()));
    let (wide, letter) = if element.bits() == Some(64) { (element, 'd') } else { (float, 'f') };
    let (name, b) = match opcode {
        LLVMFMul => ("mul", b),
        LLVMFDiv => ("div", b),
        LLVMFSub => ("add", build.negate(b)),
        _ => ("add", b),
    };
    (0..a.ty().lanes().unwrap_or(1)).fold(a.ty().zero(), |all, index| {
        let operands = [a, b].map(|x| build.cast(LLVMFPExt, build.lane(x, index), wide));
        let lane = build.call(&format!("llvm.nvvm.{name}.rn.{letter}"), wide, &operands);
        build.with_lane(all, index, build.cast(LLVMFPTrunc, lane, element))
    })
}
