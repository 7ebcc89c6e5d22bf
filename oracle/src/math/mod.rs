//! The math, common and geometric builtins.

mod estimate;
mod exact;
mod formula;
mod reference;
mod table;

use clforge_catalog::{Catalog, Family, Numeric, Overload, Scalar, Width};

pub use estimate::Screen;
pub use reference::Reference;

use crate::ffi::{Operation, Real};
use crate::float::Format;
use crate::integer_value;

/// How one result follows from the arguments.
#[derive(Clone, Copy)]
enum Rule {
    /// An MPFR function, and a method that estimates it quickly.
    Mpfr(Operation, estimate::Method),
    /// A computation in double that is exact, or near enough that rounding it again is harmless.
    Exact(exact::Rule),
    /// A formula of several MPFR operations.
    Formula(formula::Rule),
    /// A check of an int result.
    Integer(exact::IntegerRule),
}

/// A math, common or geometric builtin for one element type. It works on one lane, except that a
/// geometric builtin works on a whole vector.
#[derive(Clone)]
pub struct Function {
    name: &'static str,
    is_plain: bool,
    ty: Numeric,
    arguments: Vec<Scalar>,
    /// The type and the rule of the return value, and then of any result stored through a pointer.
    results: Vec<(Numeric, Rule)>,
}

impl Function {
    /// The function that `overload` computes, or `None` if the oracle does not know it.
    pub fn of(overload: &'static Overload) -> Option<Self> {
        let keep_width = overload.family == Family::Geometric;
        let lanes = |ty: Numeric| if keep_width { ty } else { ty.scalar.by(Width::One) };
        let name = ["native_", "half_", "fast_", "cr_"]
            .iter()
            .find_map(|tier| overload.name.strip_prefix(tier))
            .unwrap_or(&overload.name);
        let stored = overload
            .parameters
            .iter()
            .filter(|ty| ty.numeric().is_none())
            .filter_map(|ty| ty.element());
        let types = overload.result.numeric().into_iter().chain(stored).map(lanes);
        Some(Self {
            name,
            is_plain: name == overload.name,
            ty: lanes(overload.floating_type()?),
            arguments: overload
                .parameters
                .iter()
                .filter_map(|ty| Some(ty.numeric()?.scalar))
                .collect(),
            results: types.zip(table::rules(name)?).collect(),
        })
    }

    /// The function that the scalar overload of the builtin `name` computes for this type.
    pub fn named(name: &str, scalar: Scalar) -> Option<Self> {
        let mut overloads = Catalog::get().overloads().iter();
        Self::of(overloads.find(|o| o.name == name && o.floating_type() == Some(scalar.into()))?)
    }

    /// The operator `/`.
    pub fn divide(scalar: Scalar) -> Option<Self> {
        let results =
            table::rules("divide")?.into_iter().map(|rule| (scalar.into(), rule)).collect();
        Some(Self {
            name: "divide",
            is_plain: true,
            ty: scalar.into(),
            arguments: vec![scalar; 2],
            results,
        })
    }

    /// The name of the builtin, without the prefix of its tier, such as `native_`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Whether this is the full-precision builtin, with no prefix of a tier.
    pub fn is_plain(&self) -> bool {
        self.is_plain
    }

    /// The type of one operand.
    pub fn operand(&self) -> Numeric {
        self.ty
    }

    /// The element type of each argument that is not a pointer.
    pub fn arguments(&self) -> &[Scalar] {
        &self.arguments
    }

    /// The number of arguments that are not pointers.
    pub fn arity(&self) -> usize {
        self.arguments.len()
    }

    /// The type of the return value, and then that of any result stored through a pointer.
    pub fn results(&self) -> Vec<Numeric> {
        self.results.iter().map(|&(ty, _)| ty).collect()
    }

    /// The value of one lane of argument `index`. It is exact, except for a large code of `nan`.
    #[inline]
    pub fn value(&self, index: usize, bits: u64) -> f64 {
        match self.arguments[index] {
            scalar if scalar.is_float() => Format::of(scalar).value(bits),
            scalar => integer_value(scalar, bits) as i64 as f64,
        }
    }

    /// The values of all the arguments' lanes, from their concatenated bits.
    pub fn values(&self, arguments: &[u64]) -> Vec<f64> {
        let lanes = self.ty.width.lanes();
        arguments.iter().enumerate().map(|(index, &bits)| self.value(index / lanes, bits)).collect()
    }

    /// The exact return value, or its first lane, for the arguments with these bits.
    pub fn reference(&self, arguments: &[u64]) -> Reference {
        self.reference_of(0, 0, &self.values(arguments))
    }

    /// The exact value of one lane of one result, given the [`Self::values`] of the arguments. An
    /// int result is treated as a floating-point number here, so use [`Self::right_integer`] to
    /// check one.
    pub fn reference_of(&self, result: usize, lane: usize, arguments: &[f64]) -> Reference {
        let format = Format::of(self.ty.scalar);
        let reals = || arguments.iter().map(|&x| Real::new(x)).collect::<Vec<_>>();
        let reference = match self.results[result].1 {
            Rule::Mpfr(operation, _) => {
                let (exact, is_exact) = Real::apply(operation, &reals());
                let prescribed =
                    is_exact && (self.is_special(arguments) || exact.binade().is_none());
                Reference::new(format, exact, prescribed)
            }
            Rule::Exact(rule) => Reference::new(format, Real::new(rule(format, arguments)), false),
            Rule::Formula(rule) => {
                let (exact, prescribed) = rule(&reals(), lane);
                Reference::new(format, exact, prescribed)
            }
            Rule::Integer(rule) => {
                Reference::new(format, Real::new(rule(arguments, 0).into()), false)
            }
        };
        reference.with_alternative(exact::alternative(self.name, format, arguments))
    }

    /// Checks an int result. Returns `got` if the specification allows it, and otherwise a value
    /// that it does allow.
    #[inline]
    pub fn right_integer(&self, result: usize, arguments: &[f64], got: u64) -> u64 {
        match self.results[result].1 {
            Rule::Integer(rule) => u64::from(rule(arguments, got as i32) as u32),
            _ => got,
        }
    }

    /// Whether these arguments are a special case, for which the specification prescribes the
    /// result if that is exactly representable.
    #[inline]
    fn is_special(&self, arguments: &[f64]) -> bool {
        let zero_counts = !matches!(self.name, "acospi" | "erfc" | "exp10");
        arguments.iter().any(|x| (*x == 0.0 && zero_counts) || x.is_infinite())
            || (arguments[0] == 1.0 && matches!(self.name, "pow" | "powr"))
    }
}
