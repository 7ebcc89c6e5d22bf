//! Widens the instructions on short vectors. With [`Packing::ByComponent`], LLVM's scalariser has left only those that
//! take a vector apart, put one together or give its bits another type, and the target's own intrinsics.

use clforge_ir::Opcode::*;
use clforge_ir::Value;

use super::lanes::{Mask, Packing};
use super::shuffles;
use super::values::Values;

/// How the names start of the intrinsics that the lowering rules use. Each element of the result depends only on the
/// same element of the first operand.
const ELEMENTWISE: [&str; 7] = [
    "llvm.aarch64.neon.fcvt",
    "llvm.x86.avx.rsqrt.ps",
    "llvm.x86.avx512.sitofp.round",
    "llvm.x86.avx512.uitofp.round",
    "llvm.x86.sse.rsqrt.ps",
    "llvm.x86.sse2.cvtps2dq",
    "llvm.x86.vcvtps2ph",
];

impl<'c> Values<'_, 'c> {
    pub(super) fn on_vectors(&self, old: Value<'c>, mask: Mask<'c>) -> Vec<Value<'c>> {
        match self.lanes.packing {
            Packing::ByWorkItem => self.unrolled(old),
            Packing::ByComponent => {
                self.by_component(old).unwrap_or_else(|| self.serially(old, mask))
            }
        }
    }

    fn by_component(&self, old: Value<'c>) -> Option<Vec<Value<'c>>> {
        let (build, source) = (self.build, old.operand(0));
        let count = source.ty().lanes().unwrap_or(1);
        let index = |at: usize| old.operand(at).number().filter(|&it| it < count.into());
        Some(match old.opcode()? {
            LLVMExtractElement => {
                let index = index(1)? as usize;
                vec![self.varying(source)[index]]
            }
            LLVMInsertElement => {
                let (index, mut components) = (index(2)? as usize, self.varying(source));
                components[index] = self.all(old.operand(1));
                components
            }
            LLVMFreeze => self.varying(source).into_iter().map(|each| build.freeze(each)).collect(),
            LLVMBitCast => {
                let (from, to) = (source.ty().bits()?, old.ty().bits()?);
                (from.max(to) % from.min(to) == 0)
                    .then(|| shuffles::reinterpret(build, &self.varying(source), old.ty()))?
            }
            LLVMCall => {
                let (symbol, rest) = (old.callee()?, &old.operands()[1..]);
                (ELEMENTWISE.iter().any(|start| symbol.starts_with(start))
                    && rest.iter().all(|each| each.is_constant()))
                .then_some(())?;
                let apply = |component| {
                    shuffles::in_slices(build, &[component], count, |slice| {
                        build.copy(old, &[&slice, rest].concat())
                    })
                };
                let mut results = Vec::from_iter(self.varying(source).into_iter().map(apply));
                // vcvtps2ph fills the rest of its result with zeros.
                results.resize(old.ty().lanes()? as usize, results[0].ty().zero());
                results
            }
            _ => return None,
        })
    }
}
