//! Keeps a signalling NaN in one comparison from changing the result of another, on AArch64.
//!
//! LLVM 22 compiles `a > c | b > c` as `fmaxnm(a, b) > c`. That instruction ignores a quiet NaN, but turns a signalling
//! one into a NaN result, so the whole is false even if the other operand is greater. In a vectorised builtin, `a` and
//! `b` are two lanes of one argument. Adding zero makes a NaN quiet, and changes no comparison.
//!
//! ```llvm
//! %large = fcmp ogt float %a, 1.0   ; becomes
//! %quiet = fadd float %a, 0.0
//! %large = fcmp ogt float %quiet, 1.0
//! ```

use std::collections::{HashMap, HashSet};

use clforge_ir::Opcode::*;
use clforge_ir::RealPredicate::*;
use clforge_ir::{Builder, Value, instructions};

use crate::pipeline::Pass;

pub(super) const QUIET: Pass = Pass::infallible("quiet-compared-nans", |c| {
    for body in c.module.get_functions().map(instructions) {
        let mut seen = HashSet::new();
        for &comparison in body.iter().filter(|&&each| is_inequality(each)) {
            quiet_unshared_operands(&combined_with(comparison, &mut seen));
        }
    }
});

/// Whether the value is `<`, `<=`, `>` or `>=` on floating-point numbers.
fn is_inequality(value: Value) -> bool {
    value.is(&[LLVMFCmp])
        && matches!(
            value.real_predicate(),
            LLVMRealOLT
                | LLVMRealOLE
                | LLVMRealOGT
                | LLVMRealOGE
                | LLVMRealULT
                | LLVMRealULE
                | LLVMRealUGT
                | LLVMRealUGE
        )
}

/// Whether the code generator may see through the instruction when it combines conditions.
fn is_logic(value: Value) -> bool {
    value.is(&[LLVMAnd, LLVMOr, LLVMXor, LLVMFreeze, LLVMSExt, LLVMZExt, LLVMTrunc])
        || value.is(&[LLVMSelect]) && value.ty().bits() == Some(1)
}

/// The inequalities that logic joins to `first`, itself included, apart from those already seen.
fn combined_with<'c>(first: Value<'c>, seen: &mut HashSet<Value<'c>>) -> Vec<Value<'c>> {
    let (mut found, mut pending) = (Vec::new(), vec![first]);
    while let Some(value) = pending.pop() {
        if !seen.insert(value) {
            continue;
        }
        pending.extend(value.users().into_iter().filter(|&user| is_logic(user)));
        if is_logic(value) {
            pending.extend(
                value.operands().into_iter().filter(|&it| is_logic(it) || is_inequality(it)),
            );
        } else {
            found.push(value);
        }
    }
    found
}

/// Where two of the comparisons have an operand in common, makes their other operands quiet.
fn quiet_unshared_operands(comparisons: &[Value]) {
    let operands = Vec::from_iter(comparisons.iter().map(|each| each.operands()));
    let mut uses = HashMap::<Value, usize>::new();
    operands.iter().flatten().for_each(|&operand| *uses.entry(operand).or_default() += 1);
    for (&comparison, pair) in comparisons.iter().zip(&operands) {
        for side in (0..2).filter(|&side| uses[&pair[1 - side]] > 1 && may_signal(pair[side])) {
            let x = pair[side];
            comparison
                .set_operand(side, Builder::before(comparison).binary(LLVMFAdd, x, x.ty().zero()));
        }
    }
}

fn may_signal(mut x: Value) -> bool {
    let calls = |x: Value, prefix: &str| x.callee().is_some_and(|name| name.starts_with(prefix));
    while x.is(&[LLVMFNeg]) || calls(x, "llvm.fabs.") {
        x = x.operand(0);
    }
    let is_arithmetic = x.is(&[LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv, LLVMSIToFP, LLVMUIToFP]);
    !(x.is_constant() || is_arithmetic || calls(x, "llvm.fma.") || calls(x, "llvm.fmuladd."))
}
