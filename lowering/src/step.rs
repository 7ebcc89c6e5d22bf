//! What rules are made of.

use clforge_catalog::{Rounding, Scalar};

/// One operation on all the lanes. The first step of a rule takes the primitive's arguments, and
/// each later one takes the result before it.
///
/// Prefer any other step to [`Step::Native`]: LLVM folds and vectorises those, and picks the same
/// instruction.
#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// `a * b + c`, rounded once.
    Fma,
    /// Rounds to a whole number.
    Round(Rounding),
    /// Converts as C does. Out of range, the result is some value and never poison.
    Cast(Scalar),
    /// Converts to the nearest value of an integer type, toward zero. NaN gives 0.
    Saturate(Scalar),
    /// Multiplies by a constant.
    Multiply(f64),
    /// Divides floats by a constant: it multiplies by the two words of the reciprocal, with an fma. That is the
    /// rounded quotient unless it lies within 2^-23 of a step from a tie.
    Divide(f64),
    /// Lowers what is above a constant to it, and keeps NaN.
    AtMost(f64),
    /// Makes negative numbers and NaN 0.
    AtLeastZero,
    /// One step of Newton's method on an estimate of 1 / sqrt(x), where x is the primitive's argument.
    /// An estimate of 0 or infinity stays.
    RefineRsqrt,
    /// The rounded quotient of the two arguments, from an estimate of the divisor's reciprocal that is within 1 ULP
    /// (Markstein, 1990).
    QuotientFrom(Native),
    /// The rounded square root, from an estimate of its reciprocal with a relative error of at most 2^-22.9.
    RootFrom(Native),
    /// Makes NaN 0.
    WithoutNan,
    /// A target's own intrinsic.
    Native(Native),
}

/// An intrinsic of a fixed width. Wider values are split, and narrower ones padded with zeros.
#[derive(Clone, Debug, PartialEq)]
pub struct Native {
    /// The full name, with its type suffixes.
    pub name: String,
    /// The lanes that it takes. With 1, it takes and returns scalars.
    pub lanes: usize,
    /// The element type and the length of the vector that it returns, results first.
    pub returns: (Scalar, usize),
    /// The type that those bits stand for.
    pub result: Scalar,
    /// The operands after the value.
    pub operands: Vec<Operand>,
}

impl Native {
    /// An intrinsic that takes and returns `lanes` lanes, and nothing else.
    pub fn new(name: impl Into<String>, lanes: usize, result: Scalar) -> Self {
        Self { name: name.into(), lanes, returns: (result, lanes), result, operands: Vec::new() }
    }
}

/// A constant operand of an intrinsic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand {
    /// An integer of this type.
    Immediate(Scalar, u64),
    /// Zeros, of the type that the intrinsic returns.
    Zeros,
}
