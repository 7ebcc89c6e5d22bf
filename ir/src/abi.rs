//! Moves values between their source types and whatever a target's ABI made of them.
//!
//! There is no table of ABIs. A [`Convention`] comes from comparing the source signature with the
//! function that clang produced, and serves both to call that function and to give it a body.

use clforge_catalog::{Numeric, Scalar, Space, Type, Width};
use inkwell::AddressSpace;
use inkwell::attributes::AttributeLoc;
use inkwell::builder::{Builder, BuilderError};
use inkwell::context::ContextRef;
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType, VectorType};
use inkwell::values::{BasicValue, BasicValueEnum, FunctionValue, PointerValue};

use crate::{Error, has_attribute, name};

/// The IR type of a scalar or vector.
pub fn numeric_type(context: ContextRef<'_>, ty: Numeric) -> BasicTypeEnum<'_> {
    let scalar = scalar_type(context, ty.scalar);
    if ty.width == Width::One { scalar } else { vector_type(scalar, ty.width.lanes()).into() }
}

/// The IR type of a scalar.
pub fn scalar_type(context: ContextRef<'_>, scalar: Scalar) -> BasicTypeEnum<'_> {
    match (scalar, scalar.size()) {
        (Scalar::Half, _) => context.f16_type().into(),
        (Scalar::Float, _) => context.f32_type().into(),
        (Scalar::Double, _) => context.f64_type().into(),
        (_, 1) => context.i8_type().into(),
        (_, 2) => context.i16_type().into(),
        (_, 4) => context.i32_type().into(),
        _ => context.i64_type().into(),
    }
}

/// A vector of integers or floating-point numbers.
pub fn vector_type(element: BasicTypeEnum<'_>, lanes: usize) -> VectorType<'_> {
    match element {
        BasicTypeEnum::FloatType(element) => element.vec_type(lanes as u32),
        element => element.into_int_type().vec_type(lanes as u32),
    }
}

/// The type under which spir64 passes a source type, or `None` for `void`. Images, samplers and
/// events are the pointers of SPIR 2.0.
pub fn spir_type(context: ContextRef<'_>, ty: Type) -> Option<BasicTypeEnum<'_>> {
    let pointer = |space: Space| context.ptr_type(AddressSpace::from(space as u16)).into();
    Some(match ty {
        Type::Void => return None,
        Type::Bool => context.bool_type().into(),
        Type::Numeric(ty) => numeric_type(context, ty),
        Type::Pointer(ty) => pointer(ty.space),
        Type::Image(..) => pointer(Space::Global),
        Type::Sampler => pointer(Space::Constant),
        Type::Event => pointer(Space::Private),
        Type::MemoryOrder | Type::MemoryScope => context.i32_type().into(),
    })
}

/// A function type that may return nothing.
pub fn function_type<'c>(
    context: ContextRef<'c>,
    result: Option<BasicTypeEnum<'c>>,
    parameters: &[BasicMetadataTypeEnum<'c>],
) -> FunctionType<'c> {
    result.map_or_else(
        || context.void_type().fn_type(parameters, false),
        |result| result.fn_type(parameters, false),
    )
}

/// Takes `lanes` lanes of a vector from `first` on, with zeros past its end. A scalar counts as one
/// lane, in and out.
pub fn resize<'c>(
    builder: &Builder<'c>,
    value: BasicValueEnum<'c>,
    first: usize,
    lanes: usize,
) -> Result<BasicValueEnum<'c>, Error> {
    let int =
        builder.get_insert_block().ok_or(BuilderError::UnsetPosition)?.get_context().i32_type();
    let index = |lane: usize| int.const_int(lane as u64, false);
    Ok(match value {
        BasicValueEnum::VectorValue(vector) if lanes == 1 => {
            builder.build_extract_element(vector, index(first), "")?
        }
        BasicValueEnum::VectorValue(vector) => {
            let end = vector.get_type().get_size() as usize;
            let mask: Vec<_> = (first..first + lanes).map(|lane| index(lane.min(end))).collect();
            builder
                .build_shuffle_vector(
                    vector,
                    vector.get_type().const_zero(),
                    VectorType::const_vector(&mask),
                    "",
                )?
                .into()
        }
        _ if lanes == 1 => value,
        _ => builder
            .build_insert_element(
                vector_type(value.get_type(), lanes).const_zero(),
                value,
                index(0),
                "",
            )?
            .into(),
    })
}

fn bit_width(ty: BasicTypeEnum) -> Option<u32> {
    match ty {
        BasicTypeEnum::IntType(ty) => Some(ty.get_bit_width()),
        BasicTypeEnum::FloatType(ty) => Some(ty.get_bit_width()),
        BasicTypeEnum::VectorType(ty) => Some(bit_width(ty.get_element_type())? * ty.get_size()),
        _ => None,
    }
}

/// How one value travels.
#[derive(Clone, Copy)]
enum Passing<'c> {
    /// As its own type.
    Direct,
    /// As a pointer into another address space.
    Recast { source: BasicTypeEnum<'c>, actual: BasicTypeEnum<'c> },
    /// In the low bits of another type, which has room for `lanes` of the vector's elements.
    Coerced { source: Numeric, actual: BasicTypeEnum<'c>, lanes: usize },
    /// In memory that the caller provides: `byval`, `sret` or a plain pointer.
    Memory(Numeric),
}

impl<'c> Passing<'c> {
    fn of(
        context: ContextRef<'c>,
        source: Type,
        actual: Option<BasicTypeEnum<'c>>,
    ) -> Option<Self> {
        let (natural, actual) = match (spir_type(context, source), actual) {
            (natural, actual) if natural == actual => return Some(Self::Direct),
            (natural, actual) => (natural?, actual?),
        };
        if natural.is_pointer_type() {
            return actual.is_pointer_type().then_some(Self::Recast { source: natural, actual });
        }
        let source = source.numeric().filter(|ty| ty.width != Width::One)?;
        if actual.is_pointer_type() {
            return Some(Self::Memory(source));
        }
        // A coerced vector fills its type, or is widened to a register of at most 64 bits.
        let (bits, own_bits) = (bit_width(actual)?, 8 * source.size() as u32);
        let fits = bits == own_bits
            || (bits > own_bits && [32, 64].contains(&bits) && actual.is_int_type());
        fits.then_some(Self::Coerced {
            source,
            actual,
            lanes: (bits / source.scalar.bits()) as usize,
        })
    }
}

/// How one function takes its arguments and gives its result.
pub struct Convention<'c> {
    context: ContextRef<'c>,
    function: FunctionValue<'c>,
    result: Passing<'c>,
    parameters: Vec<Passing<'c>>,
    source_result: Option<BasicTypeEnum<'c>>,
    source_parameters: Vec<BasicTypeEnum<'c>>,
}

impl<'c> Convention<'c> {
    /// Fails, naming the function, if its type is no known form of the source signature.
    pub fn of(
        function: FunctionValue<'c>,
        result: Type,
        parameters: &[Type],
    ) -> Result<Self, Error> {
        let ty = function.get_type();
        let context = ty.get_context();
        let derive = || {
            let source_result = spir_type(context, result);
            let source_parameters =
                parameters.iter().filter_map(|&ty| spir_type(context, ty)).collect();
            let mut actual = ty.get_param_types().into_iter().map(|ty| ty.try_into().ok());
            let by_pointer = function.count_params() > 0
                && has_attribute(function, AttributeLoc::Param(0), "sret");
            let result = Passing::of(
                context,
                result,
                if by_pointer { actual.next()? } else { ty.get_return_type() },
            )?;
            if actual.len() != parameters.len()
                || by_pointer != matches!(result, Passing::Memory(_))
            {
                return None;
            }
            let parameters = parameters
                .iter()
                .zip(actual)
                .map(|(&source, actual)| Passing::of(context, source, actual));
            Some(Self {
                context,
                function,
                result,
                parameters: parameters.collect::<Option<_>>()?,
                source_result,
                source_parameters,
            })
        };
        derive().ok_or_else(|| {
            let source: Vec<_> = parameters.iter().map(Type::to_string).collect();
            let (name, source) = (name(function), source.join(", "));
            Error(format!(
                "{name} has the type {ty}, which is no known way to pass {result} ({source})"
            ))
        })
    }

    /// Makes each pointer's source type the one that the function has.
    pub fn keeping_address_spaces(mut self) -> Self {
        for (passing, ty) in self.values() {
            if let Passing::Recast { actual, .. } = *passing {
                (*passing, *ty) = (Passing::Direct, actual);
            }
        }
        self
    }

    /// Makes the source type of each pointer into these address spaces a pointer into space 0.
    pub fn widening(mut self, spaces: &[u16]) -> Self {
        let wide = self.context.ptr_type(AddressSpace::default()).into();
        let narrow: Vec<BasicTypeEnum> =
            spaces.iter().map(|&space| self.context.ptr_type(space.into()).into()).collect();
        for (passing, ty) in self.values().filter(|(_, ty)| narrow.contains(ty)) {
            (*passing, *ty) = (Passing::Recast { source: wide, actual: *ty }, wide);
        }
        self
    }

    fn values(&mut self) -> impl Iterator<Item = (&mut Passing<'c>, &mut BasicTypeEnum<'c>)> {
        let result = self.source_result.as_mut().map(|ty| (&mut self.result, ty));
        self.parameters.iter_mut().zip(&mut self.source_parameters).chain(result)
    }

    /// The type of a function that takes and gives the source types.
    pub fn source_type(&self) -> FunctionType<'c> {
        let parameters: Vec<_> = self.source_parameters.iter().map(|&ty| ty.into()).collect();
        function_type(self.context, self.source_result, &parameters)
    }

    /// The bytes of the widest argument or result that does not travel in memory.
    pub fn widest_in_registers(&self) -> usize {
        let types = self
            .function
            .get_param_iter()
            .map(|argument| argument.get_type())
            .chain(self.function.get_type().get_return_type());
        types.filter_map(bit_width).max().unwrap_or(0) as usize / 8
    }

    /// Calls the function with values of the source types. The builder is in an entry block.
    pub fn call(
        &self,
        builder: &Builder<'c>,
        arguments: &[BasicValueEnum<'c>],
    ) -> Result<Option<BasicValueEnum<'c>>, Error> {
        let result_slot = if let Passing::Memory(ty) = self.result {
            Some(self.slot(builder, ty)?)
        } else {
            None
        };
        let mut actual: Vec<_> = result_slot.iter().map(|&slot| slot.into()).collect();
        for (&passing, &argument) in self.parameters.iter().zip(arguments) {
            actual.push(self.to_actual(builder, passing, argument)?.into());
        }
        // Never a tail call: the callee may be handed this frame's memory.
        let call = builder.build_call(self.function, &actual, "")?;
        call.set_call_convention(self.function.get_call_conventions());
        // byval, sret, signext and zeroext count on the call as much as on the callee.
        for place in crate::inspect::attribute_places(self.function.count_params()).skip(1) {
            self.function
                .attributes(place)
                .into_iter()
                .for_each(|attribute| call.add_attribute(place, attribute));
        }
        let result = result_slot.map(Into::into).or(call.try_as_basic_value().basic());
        result.map(|result| self.to_source(builder, self.result, result)).transpose()
    }

    /// Within the function, its arguments as values of the source types.
    pub fn arguments(&self, builder: &Builder<'c>) -> Result<Vec<BasicValueEnum<'c>>, Error> {
        let actual =
            self.function.get_param_iter().skip(matches!(self.result, Passing::Memory(_)).into());
        self.parameters
            .iter()
            .zip(actual)
            .map(|(&passing, value)| self.to_source(builder, passing, value))
            .collect()
    }

    /// Within the function, returns a value of the source type.
    pub fn give(&self, builder: &Builder<'c>, result: BasicValueEnum<'c>) -> Result<(), Error> {
        match (self.result, self.function.get_first_param()) {
            (Passing::Memory(ty), Some(slot)) => {
                store(builder, slot.into_pointer_value(), result, ty)?;
                builder.build_return(None)?
            }
            (passing, _) => {
                builder.build_return(Some(&self.to_actual(builder, passing, result)?))?
            }
        };
        Ok(())
    }

    /// Memory with the source type's full size and alignment, which is the most that any ABI asks.
    fn slot(&self, builder: &Builder<'c>, ty: Numeric) -> Result<PointerValue<'c>, Error> {
        let slot = builder.build_alloca(numeric_type(self.context, ty), "")?;
        align(slot, ty.size())?;
        Ok(slot)
    }

    fn to_actual(
        &self,
        builder: &Builder<'c>,
        passing: Passing<'c>,
        value: BasicValueEnum<'c>,
    ) -> Result<BasicValueEnum<'c>, Error> {
        Ok(match passing {
            Passing::Direct => value,
            Passing::Recast { actual, .. } => recast(builder, value, actual)?,
            Passing::Coerced { actual, lanes, .. } => {
                builder.build_bit_cast(resize(builder, value, 0, lanes)?, actual, "")?
            }
            Passing::Memory(ty) => {
                let slot = self.slot(builder, ty)?;
                store(builder, slot, value, ty)?;
                slot.into()
            }
        })
    }

    fn to_source(
        &self,
        builder: &Builder<'c>,
        passing: Passing<'c>,
        value: BasicValueEnum<'c>,
    ) -> Result<BasicValueEnum<'c>, Error> {
        Ok(match passing {
            Passing::Direct => value,
            Passing::Recast { source, .. } => recast(builder, value, source)?,
            Passing::Coerced { source, lanes, .. } => {
                let padded = builder.build_bit_cast(
                    value,
                    vector_type(scalar_type(self.context, source.scalar), lanes),
                    "",
                )?;
                resize(builder, padded, 0, source.width.lanes())?
            }
            Passing::Memory(ty) => {
                let loaded = builder.build_load(
                    numeric_type(self.context, ty),
                    value.into_pointer_value(),
                    "",
                )?;
                align(loaded, ty.scalar.size())?;
                loaded
            }
        })
    }
}

fn recast<'c>(
    builder: &Builder<'c>,
    pointer: BasicValueEnum<'c>,
    to: BasicTypeEnum<'c>,
) -> Result<BasicValueEnum<'c>, Error> {
    Ok(builder
        .build_address_space_cast(pointer.into_pointer_value(), to.into_pointer_type(), "")?
        .into())
}

/// Stores with the alignment of one element. An ABI may give a vector less than its own, and a
/// 3-vector goes with its fourth slot set, as the callee may load all four.
fn store<'c>(
    builder: &Builder<'c>,
    slot: PointerValue<'c>,
    value: BasicValueEnum<'c>,
    ty: Numeric,
) -> Result<(), Error> {
    let store = builder.build_store(slot, resize(builder, value, 0, ty.width.slots())?)?;
    store.set_alignment(ty.scalar.size() as u32).map_err(|error| Error(error.to_string()))
}

/// Sets the alignment of the load or alloca that made `value`.
pub fn align<'c>(value: impl BasicValue<'c>, bytes: usize) -> Result<(), Error> {
    let instruction =
        value.as_instruction_value().ok_or_else(|| Error("a constant has no alignment".into()))?;
    instruction.set_alignment(bytes as u32).map_err(|error| Error(error.to_string()))
}
