//! Moves values between their source types and whatever a target's ABI made of them.
//!
//! There is no table of ABIs. A [`Convention`] comes from comparing the source signature with the
//! function that clang produced, and serves both to call that function and to give it a body.

use clforge_catalog::{self as catalog, Numeric, Scalar, Space, Width};

use crate::Opcode::LLVMBitCast;
use crate::{
    Builder, Error, Function, Type, Types, Value, name, parameter_attributes, parameters,
    result_attributes, signature,
};

impl<'c> Types<'c> {
    /// The IR type of one of OpenCL C's scalar types.
    pub fn scalar(self, scalar: Scalar) -> Type<'c> {
        match scalar {
            Scalar::Half => self.half(),
            Scalar::Float => self.float(),
            Scalar::Double => self.double(),
            _ => self.integer(scalar.bits()),
        }
    }

    /// The IR type of one of OpenCL C's scalar or vector types.
    pub fn numeric(self, ty: Numeric) -> Type<'c> {
        self.scalar(ty.scalar).vector(ty.width.lanes() as u32)
    }

    /// The type under which spir64 passes a source type. Images, samplers and events are the pointers of SPIR 2.0.
    pub fn spir(self, ty: catalog::Type) -> Type<'c> {
        use catalog::Type::*;
        let pointer = |space: Space| self.pointer(space as u32);
        match ty {
            Void => self.void(),
            Bool => self.integer(1),
            Numeric(ty) => self.numeric(ty),
            Pointer(ty) => pointer(ty.space),
            Image(..) => pointer(Space::Global),
            Sampler => pointer(Space::Constant),
            Event => pointer(Space::Private),
            MemoryOrder | MemoryScope => self.integer(32),
        }
    }
}

/// The OpenCL C type of a scalar or a vector, with integers taken as signed.
pub fn source_type(ty: Type) -> Option<Numeric> {
    let scalar =
        Scalar::ALL.into_iter().find(|&scalar| ty.types().scalar(scalar) == ty.element())?;
    Some(scalar.by(Width::of(ty.lanes().unwrap_or(1) as usize)?))
}

fn total_bits(ty: Type) -> Option<u32> {
    Some(ty.bits()? * ty.lanes().unwrap_or(1))
}

/// How one value travels.
#[derive(Clone, Copy)]
enum Passing<'c> {
    /// As its own type.
    Direct,
    /// As a pointer into another address space.
    Recast { source: Type<'c>, actual: Type<'c> },
    /// In the low bits of another type, which has room for `lanes` of the vector's elements.
    Coerced { source: Numeric, actual: Type<'c>, lanes: usize },
    /// In memory that the caller provides: `byval`, `sret` or a plain pointer.
    Memory(Numeric),
}

impl<'c> Passing<'c> {
    fn of(source: catalog::Type, actual: Type<'c>) -> Option<Self> {
        let natural = actual.types().spir(source);
        if natural == actual {
            return Some(Self::Direct);
        }
        if natural.is_pointer() {
            return actual.is_pointer().then_some(Self::Recast { source: natural, actual });
        }
        let source = source.numeric().filter(|ty| ty.width != Width::One)?;
        if actual.is_pointer() {
            return Some(Self::Memory(source));
        }
        // A coerced vector fills its type, or is widened to a register of at most 64 bits.
        let (bits, own_bits) = (total_bits(actual)?, 8 * source.size() as u32);
        let is_integer = actual.is_integer() && actual.lanes().is_none();
        let fits = bits == own_bits || (bits > own_bits && [32, 64].contains(&bits) && is_integer);
        fits.then_some(Self::Coerced {
            source,
            actual,
            lanes: (bits / source.scalar.bits()) as usize,
        })
    }

    fn to_actual(self, build: &Builder<'c>, value: Value<'c>) -> Value<'c> {
        match self {
            Self::Direct => value,
            Self::Recast { actual, .. } => build.cast_pointer(value, actual),
            Self::Coerced { actual, lanes, .. } => {
                build.cast(LLVMBitCast, build.slice(value, 0, lanes), actual)
            }
            Self::Memory(ty) => {
                let slot = slot(build, ty);
                store(build, slot, value, ty);
                slot
            }
        }
    }

    fn to_source(self, build: &Builder<'c>, value: Value<'c>) -> Value<'c> {
        match self {
            Self::Direct => value,
            Self::Recast { source, .. } => build.cast_pointer(value, source),
            Self::Coerced { source, lanes, .. } => {
                let padded = build.types().scalar(source.scalar).vector(lanes as u32);
                build.slice(build.cast(LLVMBitCast, value, padded), 0, source.width.lanes())
            }
            Self::Memory(ty) => {
                build.load(build.types().numeric(ty), value).aligned(ty.scalar.size() as u32)
            }
        }
    }
}

/// How one function takes its arguments and returns its result.
pub struct Convention<'c> {
    function: Function<'c>,
    /// How the result travels, and its source type.
    result: (Passing<'c>, Type<'c>),
    /// How each parameter travels, and its source type.
    parameters: Vec<(Passing<'c>, Type<'c>)>,
}

impl<'c> Convention<'c> {
    /// Compares a function with its source signature. Fails, naming the function, if its type is no known form of that.
    pub fn of(
        function: Function<'c>,
        result: catalog::Type,
        parameters: &[catalog::Type],
    ) -> Result<Self, Error> {
        let ty = signature(function);
        let passing =
            |source, actual| Some((Passing::of(source, actual)?, ty.types().spir(source)));
        let derive = || {
            let mut actual = ty.parameters().into_iter();
            let by_pointer = actual.len() > 0 && parameter_attributes(function, 0).has("sret");
            let result = passing(result, if by_pointer { actual.next()? } else { ty.result() })?;
            if actual.len() != parameters.len()
                || by_pointer != matches!(result.0, Passing::Memory(_))
            {
                return None;
            }
            let parameters =
                parameters.iter().zip(actual).map(|(&source, actual)| passing(source, actual));
            Some(Self { function, result, parameters: parameters.collect::<Option<_>>()? })
        };
        derive().ok_or_else(|| {
            let source: Vec<_> = parameters.iter().map(ToString::to_string).collect();
            let (name, source) = (name(function), source.join(", "));
            Error(format!(
                "{name} has the type {ty}, which is no known way to pass {result} ({source})"
            ))
        })
    }

    /// Makes each pointer's source type the one that the function has.
    pub fn keeping_address_spaces(mut self) -> Self {
        for value in self.values() {
            if let Passing::Recast { actual, .. } = value.0 {
                *value = (Passing::Direct, actual);
            }
        }
        self
    }

    /// Makes the source type of each pointer into these address spaces a pointer into space 0.
    pub fn widening(mut self, spaces: &[u32]) -> Self {
        for value in
            self.values().filter(|(_, ty)| spaces.iter().any(|&space| ty.points_into(space)))
        {
            let wide = value.1.types().pointer(0);
            *value = (Passing::Recast { source: wide, actual: value.1 }, wide);
        }
        self
    }

    fn values(&mut self) -> impl Iterator<Item = &mut (Passing<'c>, Type<'c>)> {
        self.parameters.iter_mut().chain([&mut self.result])
    }

    /// The type of a function that takes and returns the source types.
    pub fn source_type(&self) -> Type<'c> {
        self.result.1.function(&Vec::from_iter(self.parameters.iter().map(|&(_, ty)| ty)))
    }

    /// The bytes of the widest argument or result that does not travel in memory.
    pub fn widest_in_registers(&self) -> usize {
        let ty = signature(self.function);
        ty.parameters().into_iter().chain([ty.result()]).filter_map(total_bits).max().unwrap_or(0)
            as usize
            / 8
    }

    /// Calls the function with values of the source types, and returns its result, if it has one. The builder is in an
    /// entry block.
    pub fn call(&self, build: &Builder<'c>, arguments: &[Value<'c>]) -> Option<Value<'c>> {
        let result_slot =
            if let Passing::Memory(ty) = self.result.0 { Some(slot(build, ty)) } else { None };
        let arguments = self
            .parameters
            .iter()
            .zip(arguments)
            .map(|((passing, _), &argument)| passing.to_actual(build, argument));
        let actual = Vec::from_iter(result_slot.into_iter().chain(arguments));
        // Never a tail call: the callee may be handed this frame's memory.
        let call = build.call_function(self.function, &actual).with_callee_convention();
        // byval, sret, signext and zeroext count on the call as much as on the callee.
        result_attributes(call).copy_from(result_attributes(self.function));
        for index in 0..actual.len() {
            parameter_attributes(call, index).copy_from(parameter_attributes(self.function, index));
        }
        (!self.result.1.is_void())
            .then(|| self.result.0.to_source(build, result_slot.unwrap_or(call)))
    }

    /// Within the function, builds its arguments as values of the source types.
    pub fn arguments(&self, build: &Builder<'c>) -> Vec<Value<'c>> {
        let actual = parameters(self.function)
            .into_iter()
            .skip(matches!(self.result.0, Passing::Memory(_)).into());
        self.parameters
            .iter()
            .zip(actual)
            .map(|((passing, _), value)| passing.to_source(build, value))
            .collect()
    }

    /// Within the function, returns a value of the source type.
    pub fn ret(&self, build: &Builder<'c>, result: Value<'c>) {
        if let Passing::Memory(ty) = self.result.0 {
            store(build, parameters(self.function)[0], result, ty);
            build.ret(None);
        } else {
            build.ret(Some(self.result.0.to_actual(build, result)));
        }
    }
}

/// Builds a variable with the source type's full size and alignment, which is the most that any ABI asks.
fn slot<'c>(build: &Builder<'c>, ty: Numeric) -> Value<'c> {
    build.variable(build.types().numeric(ty)).aligned(ty.size() as u32)
}

/// Stores with the alignment of one element. An ABI may give a vector less than its own, and a
/// 3-vector goes with its fourth slot set, as the callee may load all four.
fn store<'c>(build: &Builder<'c>, slot: Value<'c>, value: Value<'c>, ty: Numeric) {
    build.store(build.slice(value, 0, ty.width.slots()), slot).aligned(ty.scalar.size() as u32);
}
