//! How far a floating-point builtin may be from the exact result.

mod promised;
mod specified;

use std::fmt;

use crate::{Family, Numeric, Overload, Scalar, Width};

/// A limit on the error of one result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bound {
    /// The exact result, rounded to nearest even.
    CorrectlyRounded,
    /// At most this many units in the last place.
    Ulp(f64),
    /// At most this far.
    Absolute(f64),
    /// Any number of at most this magnitude. The special values still hold.
    AtMost(f64),
    /// Any number. The special values still hold.
    Unbounded,
    /// Anything at all.
    Undefined,
}

impl fmt::Display for Bound {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CorrectlyRounded => f.write_str("correct rounding"),
            Self::Ulp(ulps) => write!(f, "{ulps} ULP"),
            Self::Absolute(distance) => write!(f, "{distance:.3e} absolute"),
            Self::AtMost(size) => write!(f, "a magnitude of {size}"),
            Self::Unbounded => f.write_str("any number"),
            Self::Undefined => f.write_str("none"),
        }
    }
}

/// What a bound may depend on.
#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    /// The type of one operand: a vector for the geometric builtins, and a scalar for the others.
    pub ty: Numeric,
    /// The lanes of each argument in turn.
    pub arguments: &'a [f64],
    /// The exact result, or near enough.
    pub exact: f64,
}

impl Call<'_> {
    /// The largest magnitude among the arguments, or infinity if one is NaN.
    fn largest(&self) -> f64 {
        let size = |x: &f64| if x.is_nan() { f64::INFINITY } else { x.abs() };
        self.arguments.iter().map(size).fold(0.0, f64::max)
    }

    fn lanes(&self) -> f64 {
        self.ty.width.lanes() as f64
    }
}

/// The step from 1 to the next number, the smallest number above 0, and the largest.
fn extremes(scalar: Scalar) -> (f64, f64, f64) {
    match scalar {
        Scalar::Half => (power_of_two(-10), power_of_two(-24), 65504.0),
        Scalar::Float => (f32::EPSILON.into(), power_of_two(-149), f32::MAX.into()),
        _ => (f64::EPSILON, f64::from_bits(1), f64::MAX),
    }
}

const fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The bounds of one builtin in one type, over all its inputs.
#[derive(Clone, Copy, Debug)]
pub enum Limit {
    /// One bound that holds for every input.
    Fixed(Bound),
    /// The rule in words, and as a function.
    Varies(&'static str, fn(&Call) -> Bound),
}

impl Limit {
    /// The bound of one call.
    #[inline]
    pub fn at(self, call: &Call) -> Bound {
        match self {
            Self::Fixed(bound) => bound,
            Self::Varies(_, rule) => rule(call),
        }
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fixed(bound) => bound.fmt(f),
            Self::Varies(words, _) => f.write_str(words),
        }
    }
}

/// All that is asked of a math, fast-math, common or geometric builtin.
#[derive(Clone, Copy, Debug)]
pub struct Accuracy {
    /// What the specification's full profile requires of every implementation.
    pub specified: Limit,
    /// What clforge promises of its own library.
    pub promised: Limit,
    /// Whether a subnormal argument or result may count as zero.
    pub may_flush: bool,
    /// Whether clforge promises the same bits on every target.
    pub same_bits: bool,
    /// Whether two CPUs that run one target's code may differ.
    pub varies_by_cpu: bool,
}

impl Accuracy {
    /// The accuracy of a builtin that computes with floating-point numbers. `None` for the other families.
    pub fn of(overload: &Overload) -> Option<Self> {
        let (name, mut ty) = (overload.name.as_str(), overload.floating_type()?);
        if overload.family != Family::Geometric {
            ty.width = Width::One;
        }
        let (specified, fast) = (specified::limit(name, ty)?, overload.family == Family::FastMath);
        Some(Self {
            specified,
            promised: promised::limit(name, ty, specified),
            may_flush: fast,
            same_bits: !fast && name != "mad",
            varies_by_cpu: fast && name.ends_with("rsqrt"),
        })
    }
}
