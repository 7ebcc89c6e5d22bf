//! Turns steps into instructions.

use clforge_catalog::{Numeric, Rounding, Scalar};
use clforge_ir::Opcode::*;
use clforge_ir::RealPredicate::{self, LLVMRealOGT, LLVMRealORD};
use clforge_ir::{Builder, Type, Value};

use crate::{Native, Operand, Step};

/// Applies `steps` to `arguments`, whose type is `ty`. Returns the result and its type.
pub(crate) fn steps<'c>(
    build: &Builder<'c>,
    steps: &[Step],
    mut arguments: Vec<Value<'c>>,
    ty: Numeric,
) -> (Value<'c>, Numeric) {
    let mut emitter = Emitter { build, argument: arguments[0], ty };
    for step in steps {
        arguments = vec![emitter.step(step, &arguments)];
        if let Step::Cast(to) | Step::Saturate(to) | Step::Native(Native { result: to, .. }) = *step
        {
            emitter.ty.scalar = to;
        }
    }
    (arguments[0], emitter.ty)
}

struct Emitter<'a, 'c> {
    build: &'a Builder<'c>,
    /// The primitive's first argument.
    argument: Value<'c>,
    /// The type of the next step's arguments.
    ty: Numeric,
}

impl<'c> Emitter<'_, 'c> {
    fn step(&self, step: &Step, arguments: &[Value<'c>]) -> Value<'c> {
        let x = arguments[0];
        match *step {
            Step::Fma => self.intrinsic("fma", arguments),
            Step::Round(Rounding::Rte) => self.intrinsic("roundeven", &[x]),
            Step::Round(Rounding::Rtz) => self.intrinsic("trunc", &[x]),
            Step::Round(Rounding::Rtp) => self.intrinsic("ceil", &[x]),
            Step::Round(Rounding::Rtn) => self.intrinsic("floor", &[x]),
            Step::Cast(to) => self.cast(x, to),
            Step::Saturate(to) => self.saturate(x, to),
            Step::Multiply(factor) => self.multiply(x, factor),
            Step::Divide(divisor) => {
                let high = f64::from((1.0 / divisor) as f32);
                self.intrinsic("fma", &[x, self.real(high), self.multiply(x, 1.0 / divisor - high)])
            }
            Step::AtMost(limit) => {
                self.select_if(LLVMRealOGT, [x, self.real(limit)], self.real(limit), x)
            }
            Step::AtLeastZero => {
                self.select_if(LLVMRealOGT, [x, self.real(0.0)], x, self.real(0.0))
            }
            Step::RefineRsqrt => self.refine_rsqrt(x),
            Step::QuotientFrom(ref estimate) => self.quotient(x, arguments[1], estimate),
            Step::RootFrom(ref estimate) => self.root(x, estimate),
            Step::WithoutNan => self.select_if(LLVMRealORD, [x, x], x, self.real(0.0)),
            Step::Native(ref native) if native.lanes == 1 => self.lane_by_lane(x, native),
            Step::Native(ref native) => self.native(x, native),
        }
    }

    /// The type with this element and the primitive's width.
    fn type_of(&self, scalar: Scalar) -> Type<'c> {
        self.build.types().numeric(self.ty.with(scalar))
    }

    fn real(&self, value: f64) -> Value<'c> {
        self.type_of(self.ty.scalar).real(value)
    }

    /// Calls one of LLVM's own intrinsics whose arguments and result share one type.
    fn intrinsic(&self, stem: &str, arguments: &[Value<'c>]) -> Value<'c> {
        let ty = arguments[0].ty();
        self.build.call(&format!("llvm.{stem}.{}", ty.suffix()), ty, arguments)
    }

    fn multiply(&self, x: Value<'c>, factor: f64) -> Value<'c> {
        self.build.binary(LLVMFMul, x, self.real(factor))
    }

    /// `yes` in the lanes where `a` and `b` compare so, and `no` in the others.
    fn select_if(
        &self,
        predicate: RealPredicate,
        [a, b]: [Value<'c>; 2],
        yes: Value<'c>,
        no: Value<'c>,
    ) -> Value<'c> {
        self.build.select(self.build.compare_reals(predicate, a, b), yes, no)
    }

    /// y - (y / 2) e, where e = x y^2 - 1 is small unless y is 0 or infinite.
    fn refine_rsqrt(&self, y: Value<'c>) -> Value<'c> {
        let root = self.build.binary(LLVMFMul, self.argument, y);
        let excess = self.intrinsic("fmuladd", &[root, y, self.real(-1.0)]);
        let refined = self.intrinsic("fmuladd", &[self.multiply(y, -0.5), excess, y]);
        self.select_if(LLVMRealOGT, [self.real(1.0), self.intrinsic("fabs", &[excess])], refined, y)
    }

    /// c - a b, rounded once.
    fn remainder(&self, a: Value<'c>, b: Value<'c>, c: Value<'c>) -> Value<'c> {
        self.intrinsic("fma", &[self.multiply(a, -1.0), b, c])
    }

    /// One correction rounds a quotient correctly if the reciprocal is rounded correctly.
    fn quotient(&self, a: Value<'c>, b: Value<'c>, estimate: &Native) -> Value<'c> {
        let rough = self.lane_by_lane(b, estimate);
        // Newton's step falls short, and for a significand of all ones it can land on a tie. This bias breaks the tie,
        // and is too small to misround any other reciprocal.
        let bias = self.real(1.25 * 2_f64.powi(-48));
        let error = self.build.binary(LLVMFAdd, self.remainder(b, rough, self.real(1.0)), bias);
        let reciprocal = self.intrinsic("fma", &[rough, error, rough]);
        let first = self.build.binary(LLVMFMul, a, reciprocal);
        self.intrinsic("fma", &[reciprocal, self.remainder(b, first, a), first])
    }

    /// A step of Goldschmidt's iteration refines the root and half its reciprocal. One of Newton's then rounds the root.
    fn root(&self, x: Value<'c>, estimate: &Native) -> Value<'c> {
        // Adding the least normal number keeps the estimate finite at 0, and changes no other x.
        let least = self.real(f32::MIN_POSITIVE.into());
        let inverse = self.lane_by_lane(self.build.binary(LLVMFAdd, x, least), estimate);
        let (root, half) = (self.build.binary(LLVMFMul, x, inverse), self.multiply(inverse, 0.5));
        let error = self.remainder(root, half, self.real(0.5));
        let [root, half] = [root, half].map(|rough| self.intrinsic("fma", &[rough, error, rough]));
        self.intrinsic("fma", &[self.remainder(root, root, x), half, root])
    }

    fn cast(&self, x: Value<'c>, to: Scalar) -> Value<'c> {
        let from = self.ty.scalar;
        let opcode = match (from.is_float(), to.is_float()) {
            (true, false) if to.is_signed() => LLVMFPToSI,
            (true, false) => LLVMFPToUI,
            (false, true) if from.is_signed() => LLVMSIToFP,
            (false, true) => LLVMUIToFP,
            (true, true) if to.size() > from.size() => LLVMFPExt,
            (true, true) => LLVMFPTrunc,
            (false, false) => return self.build.resize(x, to.bits(), from.is_signed()),
        };
        let result = self.build.cast(opcode, x, self.type_of(to));
        if matches!(opcode, LLVMFPToSI | LLVMFPToUI) { self.build.freeze(result) } else { result }
    }

    fn saturate(&self, mut x: Value<'c>, to: Scalar) -> Value<'c> {
        let from = self.ty.scalar;
        if from.is_float() {
            let (result, sign) = (self.type_of(to), if to.is_signed() { 's' } else { 'u' });
            let symbol = format!("llvm.fpto{sign}i.sat.{}.{}", result.suffix(), x.ty().suffix());
            return self.build.call(&symbol, result, &[x]);
        }
        let max = u64::MAX >> (64 - to.precision());
        if from.is_signed() && (!to.is_signed() || to.size() < from.size()) {
            x = self
                .intrinsic("smax", &[x, x.ty().constant(if to.is_signed() { !max } else { 0 })]);
        }
        if to.precision() < from.precision() {
            x = self.intrinsic(
                if from.is_signed() { "smin" } else { "umin" },
                &[x, x.ty().constant(max)],
            );
        }
        self.cast(x, to)
    }

    fn call_native(&self, native: &Native, x: Value<'c>, returns: Type<'c>) -> Value<'c> {
        let constants = native.operands.iter().map(|operand| match *operand {
            Operand::Immediate(scalar, bits) => self.build.integer(scalar.bits(), bits),
            Operand::Zeros => returns.zero(),
        });
        self.build.call(&native.name, returns, &Vec::from_iter([x].into_iter().chain(constants)))
    }

    fn lane_by_lane(&self, x: Value<'c>, native: &Native) -> Value<'c> {
        let (build, result) = (self.build, self.type_of(native.result));
        (0..self.ty.width.lanes() as u32).fold(result.zero(), |all, lane| {
            build.with_lane(
                all,
                lane,
                self.call_native(native, build.lane(x, lane), result.element()),
            )
        })
    }

    fn native(&self, x: Value<'c>, native: &Native) -> Value<'c> {
        let (build, lanes) = (self.build, self.ty.width.lanes());
        let returns = build.types().scalar(native.returns.0).vector(native.returns.1 as u32);
        let piece = |first| {
            let result = self.call_native(native, build.slice(x, first, native.lanes), returns);
            build.slice(result, 0, native.lanes)
        };
        let mut pieces = Vec::from_iter((0..lanes).step_by(native.lanes).map(piece));
        // Widths and lanes are powers of two, but for 3, which splits into at most two pieces.
        while pieces.len() > 1 {
            let both = 0..2 * pieces[0].ty().lanes().unwrap_or(1);
            pieces = pieces
                .chunks(2)
                .map(|pair| build.shuffle(pair[0], pair[1], both.clone()))
                .collect();
        }
        build.cast(LLVMBitCast, build.slice(pieces[0], 0, lanes), self.type_of(native.result))
    }
}
