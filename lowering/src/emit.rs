//! Turns steps into instructions.

use clforge_catalog::{Numeric, Rounding, Scalar, Width};
use clforge_ir::Error;
use clforge_ir::abi::{numeric_type, resize, scalar_type, vector_type};
use inkwell::FloatPredicate;
use inkwell::builder::Builder;
use inkwell::context::ContextRef;
use inkwell::intrinsics::Intrinsic;
use inkwell::module::Module;
use inkwell::types::{BasicType, BasicTypeEnum, VectorType};
use inkwell::values::{BasicValueEnum, FunctionValue, InstructionOpcode};

use crate::{Native, Operand, Step};

type Value<'c> = BasicValueEnum<'c>;

/// Applies `steps` to `arguments`, whose type is `ty`. Gives the result and its type.
pub(crate) fn steps<'c>(
    module: &Module<'c>,
    builder: &Builder<'c>,
    steps: &[Step],
    mut arguments: Vec<Value<'c>>,
    ty: Numeric,
) -> Result<(Value<'c>, Numeric), Error> {
    let mut emitter =
        Emitter { context: module.get_context(), module, builder, argument: arguments[0], ty };
    for step in steps {
        arguments = vec![emitter.step(step, &arguments)?];
        if let Step::Cast(to) | Step::Saturate(to) | Step::Native(Native { result: to, .. }) = *step
        {
            emitter.ty.scalar = to;
        }
    }
    Ok((arguments[0], emitter.ty))
}

struct Emitter<'a, 'c> {
    context: ContextRef<'c>,
    module: &'a Module<'c>,
    builder: &'a Builder<'c>,
    /// The primitive's first argument.
    argument: Value<'c>,
    /// The type of the next step's arguments.
    ty: Numeric,
}

impl<'c> Emitter<'_, 'c> {
    fn step(&self, step: &Step, arguments: &[Value<'c>]) -> Result<Value<'c>, Error> {
        let x = arguments[0];
        match *step {
            Step::Fma => self.generic("llvm.fma", arguments),
            Step::Round(Rounding::Rte) => self.generic("llvm.roundeven", &[x]),
            Step::Round(Rounding::Rtz) => self.generic("llvm.trunc", &[x]),
            Step::Round(Rounding::Rtp) => self.generic("llvm.ceil", &[x]),
            Step::Round(Rounding::Rtn) => self.generic("llvm.floor", &[x]),
            Step::Cast(to) => self.cast(x, to),
            Step::Saturate(to) => self.saturate(x, to),
            Step::Times(factor) => self.times(x, factor),
            Step::Over(divisor) => {
                let high = f64::from((1.0 / divisor) as f32);
                self.generic(
                    "llvm.fma",
                    &[x, self.real(high), self.times(x, 1.0 / divisor - high)?],
                )
            }
            Step::AtMost(limit) => self.at_most(x, self.real(limit)),
            Step::RefineRsqrt => self.refine_rsqrt(x),
            Step::QuotientFrom(ref estimate) => self.quotient(x, arguments[1], estimate),
            Step::RootFrom(ref estimate) => self.root(x, estimate),
            Step::WithoutNan => self.select_if(FloatPredicate::ORD, [x, x], x, self.real(0.0)),
            Step::Native(ref native) if native.lanes == 1 => self.lane_by_lane(x, native),
            Step::Native(ref native) => self.native(x, native),
        }
    }

    fn type_of(&self, scalar: Scalar) -> BasicTypeEnum<'c> {
        numeric_type(self.context, self.ty.with(scalar))
    }

    fn splat(&self, lane: Value<'c>) -> Value<'c> {
        if self.ty.width == Width::One {
            lane
        } else {
            VectorType::const_vector(&vec![lane; self.ty.width.lanes()]).into()
        }
    }

    fn real(&self, value: f64) -> Value<'c> {
        self.splat(
            scalar_type(self.context, self.ty.scalar).into_float_type().const_float(value).into(),
        )
    }

    fn integer(&self, scalar: Scalar, bits: u64) -> Value<'c> {
        scalar_type(self.context, scalar)
            .into_int_type()
            .const_int(bits & scalar.mask(), false)
            .into()
    }

    fn call(
        &self,
        function: FunctionValue<'c>,
        arguments: &[Value<'c>],
    ) -> Result<Value<'c>, Error> {
        let arguments: Vec<_> = arguments.iter().map(|&argument| argument.into()).collect();
        let result =
            self.builder.build_call(function, &arguments, "")?.try_as_basic_value().basic();
        result.ok_or_else(|| Error(format!("{} returns nothing", clforge_ir::name(function))))
    }

    fn overloaded(
        &self,
        name: &str,
        types: &[BasicTypeEnum<'c>],
        arguments: &[Value<'c>],
    ) -> Result<Value<'c>, Error> {
        let function = Intrinsic::find(name)
            .and_then(|intrinsic| intrinsic.get_declaration(self.module, types));
        self.call(
            function.ok_or_else(|| Error(format!("LLVM has no intrinsic {name}")))?,
            arguments,
        )
    }

    /// An intrinsic whose arguments and result share one type.
    fn generic(&self, name: &str, arguments: &[Value<'c>]) -> Result<Value<'c>, Error> {
        self.overloaded(name, &[arguments[0].get_type()], arguments)
    }

    fn times(&self, x: Value<'c>, factor: f64) -> Result<Value<'c>, Error> {
        Ok(self.builder.build_binop(InstructionOpcode::FMul, x, self.real(factor), "")?)
    }

    /// `yes` in the lanes where `a` and `b` compare so, and `no` in the others.
    fn select_if(
        &self,
        predicate: FloatPredicate,
        [a, b]: [Value<'c>; 2],
        yes: Value<'c>,
        no: Value<'c>,
    ) -> Result<Value<'c>, Error> {
        let build = self.builder;
        Ok(match a {
            Value::VectorValue(lanes) => build.build_select(
                build.build_float_compare(predicate, lanes, b.into_vector_value(), "")?,
                yes,
                no,
                "",
            )?,
            _ => build.build_select(
                build.build_float_compare(
                    predicate,
                    a.into_float_value(),
                    b.into_float_value(),
                    "",
                )?,
                yes,
                no,
                "",
            )?,
        })
    }

    fn at_most(&self, x: Value<'c>, limit: Value<'c>) -> Result<Value<'c>, Error> {
        self.select_if(FloatPredicate::OGT, [x, limit], limit, x)
    }

    /// y - (y / 2) e, where e = x y^2 - 1 is small unless y is 0 or infinite.
    fn refine_rsqrt(&self, y: Value<'c>) -> Result<Value<'c>, Error> {
        let root = self.builder.build_binop(InstructionOpcode::FMul, self.argument, y, "")?;
        let excess = self.generic("llvm.fmuladd", &[root, y, self.real(-1.0)])?;
        let refined = self.generic("llvm.fmuladd", &[self.times(y, -0.5)?, excess, y])?;
        self.select_if(
            FloatPredicate::OGT,
            [self.real(1.0), self.generic("llvm.fabs", &[excess])?],
            refined,
            y,
        )
    }

    /// c - a b, rounded once.
    fn remainder(&self, a: Value<'c>, b: Value<'c>, c: Value<'c>) -> Result<Value<'c>, Error> {
        self.generic("llvm.fma", &[self.times(a, -1.0)?, b, c])
    }

    fn quotient(&self, a: Value<'c>, b: Value<'c>, estimate: &Native) -> Result<Value<'c>, Error> {
        let rough = self.lane_by_lane(b, estimate)?;
        let reciprocal =
            self.generic("llvm.fma", &[rough, self.remainder(b, rough, self.real(1.0))?, rough])?;
        let first = self.builder.build_binop(InstructionOpcode::FMul, a, reciprocal, "")?;
        self.generic("llvm.fma", &[reciprocal, self.remainder(b, first, a)?, first])
    }

    /// Adding the least normal number keeps the estimate finite at 0, and changes no other x.
    fn root(&self, x: Value<'c>, estimate: &Native) -> Result<Value<'c>, Error> {
        let least = self.real(f32::MIN_POSITIVE.into());
        let inverse = self.lane_by_lane(
            self.builder.build_binop(InstructionOpcode::FAdd, x, least, "")?,
            estimate,
        )?;
        let first = self.builder.build_binop(InstructionOpcode::FMul, x, inverse, "")?;
        self.generic(
            "llvm.fma",
            &[self.remainder(first, first, x)?, self.times(inverse, 0.5)?, first],
        )
    }

    fn cast(&self, x: Value<'c>, to: Scalar) -> Result<Value<'c>, Error> {
        use InstructionOpcode::*;
        let from = self.ty.scalar;
        let opcode = match (from.is_float(), to.is_float()) {
            (true, false) if to.is_signed() => FPToSI,
            (true, false) => FPToUI,
            (false, true) if from.is_signed() => SIToFP,
            (false, true) => UIToFP,
            _ if to.size() == from.size() => return Ok(x),
            (true, true) if to.size() > from.size() => FPExt,
            (true, true) => FPTrunc,
            (false, false) if to.size() < from.size() => Trunc,
            (false, false) if from.is_signed() => SExt,
            (false, false) => ZExt,
        };
        let result = self.builder.build_cast(opcode, x, self.type_of(to), "")?;
        Ok(if matches!(opcode, FPToSI | FPToUI) {
            clforge_ir::freeze(self.builder, result)
        } else {
            result
        })
    }

    fn saturate(&self, mut x: Value<'c>, to: Scalar) -> Result<Value<'c>, Error> {
        let from = self.ty.scalar;
        if from.is_float() {
            let name = if to.is_signed() { "llvm.fptosi.sat" } else { "llvm.fptoui.sat" };
            return self.overloaded(name, &[self.type_of(to), x.get_type()], &[x]);
        }
        let max = u64::MAX >> (64 - to.precision());
        if from.is_signed() && (!to.is_signed() || to.size() < from.size()) {
            x = self.generic(
                "llvm.smax",
                &[x, self.splat(self.integer(from, if to.is_signed() { !max } else { 0 }))],
            )?;
        }
        if to.precision() < from.precision() {
            let name = if from.is_signed() { "llvm.smin" } else { "llvm.umin" };
            x = self.generic(name, &[x, self.splat(self.integer(from, max))])?;
        }
        self.cast(x, to)
    }

    fn operands(
        &self,
        native: &Native,
        x: Value<'c>,
        returns: BasicTypeEnum<'c>,
    ) -> Vec<Value<'c>> {
        let constants = native.operands.iter().map(|operand| match *operand {
            Operand::Immediate(scalar, bits) => self.integer(scalar, bits),
            Operand::Zeros => returns.const_zero(),
        });
        [x].into_iter().chain(constants).collect()
    }

    fn declare(
        &self,
        native: &Native,
        returns: BasicTypeEnum<'c>,
        arguments: &[Value<'c>],
    ) -> FunctionValue<'c> {
        let types: Vec<_> = arguments.iter().map(|argument| argument.get_type().into()).collect();
        let declare =
            || self.module.add_function(&native.name, returns.fn_type(&types, false), None);
        self.module.get_function(&native.name).unwrap_or_else(declare)
    }

    fn lane_by_lane(&self, x: Value<'c>, native: &Native) -> Result<Value<'c>, Error> {
        let mut result = self.type_of(native.result).const_zero();
        let returns = scalar_type(self.context, native.result);
        for lane in 0..self.ty.width.lanes() {
            let arguments = self.operands(native, resize(self.builder, x, lane, 1)?, returns);
            let value = self.call(self.declare(native, returns, &arguments), &arguments)?;
            result = match result {
                Value::VectorValue(lanes) => {
                    let index = self.context.i32_type().const_int(lane as u64, false);
                    self.builder.build_insert_element(lanes, value, index, "")?.into()
                }
                _ => value,
            };
        }
        Ok(result)
    }

    fn native(&self, x: Value<'c>, native: &Native) -> Result<Value<'c>, Error> {
        let returns = vector_type(scalar_type(self.context, native.returns.0), native.returns.1);
        let lanes = self.ty.width.lanes();
        let mut pieces = Vec::new();
        for first in (0..lanes).step_by(native.lanes) {
            let piece = resize(self.builder, x, first, native.lanes)?;
            let arguments = self.operands(native, piece, returns.into());
            let function = self.declare(native, returns.into(), &arguments);
            pieces.push(
                resize(self.builder, self.call(function, &arguments)?, 0, native.lanes)?
                    .into_vector_value(),
            );
        }
        // Widths and lanes are powers of two, but for 3, which splits into at most two pieces.
        while pieces.len() > 1 {
            let both = (0..2 * pieces[0].get_type().get_size())
                .map(|lane| self.integer(Scalar::UInt, lane.into()));
            let both = VectorType::const_vector(&both.collect::<Vec<_>>());
            let joined = pieces
                .chunks(2)
                .map(|pair| self.builder.build_shuffle_vector(pair[0], pair[1], both, ""));
            pieces = joined.collect::<Result<_, _>>()?;
        }
        Ok(self.builder.build_bit_cast(
            resize(self.builder, pieces[0].into(), 0, lanes)?,
            self.type_of(native.result),
            "",
        )?)
    }
}
