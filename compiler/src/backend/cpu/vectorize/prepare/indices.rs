//! Computes addresses from `int` indices in 64 bits, where the kernel has promised that those do not overflow.
//!
//! An extension of a linear value needs a test, as lanes that are not running may wrap around. Once it has moved to the
//! leaves of an index, one test before a loop serves all its accesses. A scattered access keeps its 32-bit index, and
//! gets a uniform base.
//!
//! ```llvm
//! %i = add nsw i32 %row, %id
//! %wide = sext i32 %i to i64   ; becomes
//! %wide = add i64 %wide_row, %wide_id
//! ```

use std::collections::HashMap;

use clforge_ir::Opcode::*;
use clforge_ir::{Builder, Function, Value, instructions};

use super::blocks;
use crate::backend::cpu::vectorize::shape::{Shape, Shapes};

/// The most operations between an index and one of its leaves.
const MAX_DEPTH: usize = 16;

struct Widener<'a, 'c> {
    shapes: &'a Shapes<'a, 'c>,
    /// The first instruction of the function.
    start: Value<'c>,
    widened: HashMap<Value<'c>, Value<'c>>,
}

pub(super) fn widen<'c>(function: Function<'c>, shapes: &Shapes<'_, 'c>) {
    let mut widener = Widener { shapes, start: instructions(function)[0], widened: HashMap::new() };
    for address in shapes.flow.instructions().filter(|&each| each.is(&[LLVMGetElementPtr])) {
        let operands = address.operands();
        for (place, &index) in operands.iter().enumerate().skip(1) {
            if !index.extends_sign() || index.ty() != index.ty().types().integer(64) {
                continue;
            }
            match shapes.get(index) {
                Shape::Varying if operands.len() == 2 && shapes.is_uniform(operands[0]) => {
                    widener.split(address, index.operand(0))
                }
                Shape::Varying => {}
                _ => address.set_operand(place, widener.widen(index.operand(0), 0)),
            }
        }
    }
}

/// Moves constant terms out of the extensions of `int` indices. It must precede InstCombine, which would do such a sum in the
/// upper half of an `i64` if the index is an id, and so lose the promise.
pub(in super::super) fn peel_constants(function: Function) {
    for old in instructions(function).into_iter().filter(|each| each.is(&[LLVMSExt])) {
        let has_constant = |sum: Value| {
            sum.is(&[LLVMAdd, LLVMSub])
                && sum.has_no_signed_wrap()
                && sum.operand(1).number().is_some()
        };
        let is_index =
            old.ty().lanes().is_none() && old.users().iter().all(|it| it.is(&[LLVMGetElementPtr]));
        if !is_index || !has_constant(old.operand(0)) {
            continue;
        }
        let (build, bits) = (Builder::before(old), old.ty().bits().unwrap_or(64));
        let (mut rest, mut constant) = (old.operand(0), old.ty().zero());
        while let Some(opcode) = rest.opcode().filter(|_| has_constant(rest)) {
            constant = build.binary(opcode, constant, build.resize(rest.operand(1), bits, true));
            rest = rest.operand(0);
        }
        old.erase(Some(build.binary(LLVMAdd, build.resize(rest, bits, true), constant)));
    }
}

fn is_exact_sum(value: Value) -> bool {
    value.is(&[LLVMAdd]) && value.has_no_signed_wrap() || value.is(&[LLVMOr]) && value.is_disjoint()
}

impl<'c> Widener<'_, 'c> {
    /// Moves the uniform terms of a varying index into the base of its address.
    fn split(&mut self, address: Value<'c>, mut index: Value<'c>) {
        let build = Builder::before(address);
        while is_exact_sum(index)
            && let Some(at) = (0..2).find(|&at| self.shapes.is_uniform(index.operand(at)))
        {
            let offset = self.widen(index.operand(at), 0);
            index = index.operand(1 - at);
            let rest = self.extend(index);
            // The address may now pass outside its object on the way.
            let base = build.operate(address, address.ty(), &[address.operand(0), offset]);
            address.set_operand(0, base);
            address.set_operand(1, rest);
            address.drop_flags();
        }
    }

    fn builder_after(&self, value: Value<'c>) -> Builder<'c> {
        if value.opcode().is_some() { blocks::after(value) } else { Builder::before(self.start) }
    }

    /// Builds an extension right after a value, so that it is outside the loops that the value is outside.
    fn extend(&self, value: Value<'c>) -> Value<'c> {
        match value.operands()[..] {
            [whole] if value.has_no_signed_wrap() && whole.ty().bits() == Some(64) => whole,
            _ => self.builder_after(value).resize(value, 64, true),
        }
    }

    /// The value, extended to 64 bits.
    fn widen(&mut self, value: Value<'c>, depth: usize) -> Value<'c> {
        if let Some(&wide) = self.widened.get(&value) {
            return wide;
        }
        let is_open = depth < MAX_DEPTH && self.shapes.get(value) != Shape::Varying;
        let opcode = match value.opcode().filter(|_| is_open) {
            Some(LLVMPHI) => {
                let phi = Builder::before(value).phi(value.ty().with_bits(64));
                self.widened.insert(value, phi);
                for (incoming, from) in value.incoming() {
                    phi.add_edge(self.widen(incoming, depth + 1), from);
                }
                return phi;
            }
            Some(_) if is_exact_sum(value) => Some(LLVMAdd),
            Some(LLVMSub) if value.has_no_signed_wrap() => Some(LLVMSub),
            Some(opcode @ (LLVMMul | LLVMShl))
                if value.has_no_signed_wrap() && value.operand(1).is_constant() =>
            {
                Some(opcode)
            }
            _ => None,
        };
        let wide = match opcode {
            Some(opcode) => {
                let [a, b] = [0, 1].map(|at| self.widen(value.operand(at), depth + 1));
                // What has been built after an operand must come first, so this goes where the value itself is.
                Builder::before(value).binary(opcode, a, b)
            }
            None => self.extend(value),
        };
        self.widened.insert(value, wide);
        wide
    }
}
