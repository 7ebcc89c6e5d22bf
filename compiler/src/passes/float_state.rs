//! Sets the floating-point state that a kernel needs around its launch, and restores the caller's.
//!
//! The library rounds to nearest, keeps subnormal numbers and raises exceptions freely. The caller's thread may have
//! another rounding mode, may flush to zero, as any program linked with `-ffast-math` does, or may trap.

use clforge_catalog::Arch;
use inkwell::builder::Builder;
use inkwell::context::ContextRef;
use inkwell::values::PointerValue;

use crate::{Error, Options};

/// MXCSR with every exception masked, and rounding to nearest.
const MXCSR_DEFAULT: u32 = 0x1f80;
/// MXCSR's flush-to-zero and denormals-are-zero bits.
const MXCSR_FLUSH: u32 = 1 << 15 | 1 << 6;
/// FPCR's FZ bit, which flushes both operands and results. FPCR's default is 0.
const FPCR_FLUSH: u32 = 1 << 24;

/// Assembly for one instruction set. `$0` is the address of 16 bytes that hold the caller's state.
struct Switch {
    enter: String,
    /// Restores the caller's exception flags too, so those that the kernel raised do not show.
    leave: &'static str,
    clobbers: &'static str,
}

/// Whether a CPU of this architecture has a mode that flushes subnormal numbers.
pub(crate) fn can_flush(arch: Arch) -> bool {
    matches!(arch, Arch::X86 | Arch::AArch64)
}

fn switch(options: &Options) -> Result<Switch, Error> {
    let flush = |bits| if options.flush_subnormals { bits } else { 0 };
    Ok(match options.isa.arch {
        Arch::X86 => Switch {
            enter: format!(
                "stmxcsr ($0); movl $${}, 4($0); ldmxcsr 4($0)",
                MXCSR_DEFAULT | flush(MXCSR_FLUSH)
            ),
            leave: "ldmxcsr ($0)",
            clobbers: "~{memory}",
        },
        Arch::AArch64 => Switch {
            enter: format!(
                "mrs x9, fpcr; mrs x10, fpsr; stp x9, x10, [$0]; mov x9, #{}; msr fpcr, x9",
                flush(FPCR_FLUSH)
            ),
            leave: "ldp x9, x10, [$0]; msr fpcr, x9; msr fpsr, x10",
            clobbers: "~{memory},~{x9},~{x10}",
        },
        Arch::RiscV => Switch {
            enter: "fscsr t0, zero; sd t0, 0($0)".into(),
            leave: "ld t0, 0($0); fscsr t0",
            clobbers: "~{memory},~{x5}",
        },
        _ => return Err(Error::Unsupported(format!("{} is no CPU", options.isa))),
    })
}

/// Builds the two switches around what `body` builds. LLVM may move arithmetic past either, so `body` must only call
/// a function that is never inlined.
pub(super) fn around<'c, T>(
    context: ContextRef<'c>,
    builder: &Builder<'c>,
    options: &Options,
    body: impl FnOnce() -> Result<T, Error>,
) -> Result<T, Error> {
    let Switch { enter, leave, clobbers } = switch(options)?;
    let saved: PointerValue = builder.build_alloca(context.i64_type().array_type(2), "saved")?;
    let ty = context.void_type().fn_type(&[saved.get_type().into()], false);
    let run = |text: &str| {
        let (text, constraints) = (text.replace("; ", "\n\t"), format!("r,{clobbers}"));
        let code = context.create_inline_asm(ty, text, constraints, true, false, None, false);
        builder.build_indirect_call(ty, code, &[saved.into()], "")
    };
    run(&enter)?;
    let result = body()?;
    run(leave)?;
    Ok(result)
}
