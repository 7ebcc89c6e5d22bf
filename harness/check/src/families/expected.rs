//! Batches whose right answers are known before the launch.

use clforge_catalog::{Conversion, Numeric, Overload, Scalar};
use clforge_oracle::float::Format;
use clforge_oracle::{Answer, convert};
use clforge_runtime::{Argument, NdRange};

use super::lanewise::vector;
use crate::claims::Claims;
use crate::families::judgement::{Judgement, Miss};
use crate::families::test::Batch;
use crate::values::{quieted, show, unpack, unpack_canonical};
use crate::verdict::Kind;

/// What one result must be.
#[derive(Clone, Copy)]
pub(super) enum Expected {
    Bits(u64),
    /// The exact result, or the second value, which results from flushing a subnormal number.
    Either(u64, u64),
    /// The exact result, or a zero of either sign in its place. The second field is the mask of the sign bit.
    OrZero(u64, u64),
    /// Any number that stands for true.
    NonZero,
    /// The specification leaves the result open.
    Any,
}

impl Expected {
    /// The expectation for a result that is only copied, and so keeps a NaN's payload.
    pub(super) fn copy(scalar: Scalar, answer: Answer) -> Self {
        if let Answer::Bits(bits) = answer { Self::Bits(quieted(scalar, bits)) } else { Self::Any }
    }

    /// The expectation for a conversion, by a library that may flush the argument and the result to zero.
    pub(super) fn converted(conversion: Conversion, bits: u64, claims: &Claims) -> Self {
        let Some(exact) = convert(conversion, bits) else { return Self::Any };
        if claims.flushes.is_empty() {
            return Self::Bits(exact);
        }
        let (argument, to) = (claims.flushed(conversion.from, bits), conversion.to);
        let result = claims.flushed(to, convert(conversion, argument).unwrap_or(exact));
        match to.is_float() && (argument != bits || result != exact) {
            true => Self::OrZero(exact, Format::of(to).sign()),
            false => Self::Either(exact, result),
        }
    }

    /// The expected bits if `bits` is wrong, and `None` if it is acceptable.
    pub(super) fn missed_by(self, bits: u64) -> Option<u64> {
        match self {
            Self::Bits(right) if bits != right => Some(right),
            Self::Either(right, other) if bits != right && bits != other => Some(right),
            Self::OrZero(right, sign) if bits != right && bits & !sign != 0 => Some(right),
            Self::NonZero if bits == 0 => Some(1),
            _ => None,
        }
    }

    /// The expectation for a computed result, in which all NaNs count as equal.
    pub(super) fn computed(scalar: Scalar, answer: Answer) -> Self {
        match answer {
            Answer::Bits(bits) if scalar.is_float() => {
                Self::Bits(Format::of(scalar).canonical(bits))
            }
            _ => Self::copy(scalar, answer),
        }
    }
}

/// Formats the arguments of one work-item. Each of `columns` holds one argument's lanes for all work-items.
pub(super) fn describe_arguments(types: &[Numeric], columns: &[Vec<u64>], item: usize) -> String {
    let argument = |(ty, column): (&Numeric, &Vec<u64>)| match &column[item * ty.width.lanes()..]
        [..ty.width.lanes()]
    {
        [bits] => show(ty.scalar, *bits),
        lanes => vector(ty.scalar, lanes),
    };
    types.iter().zip(columns).map(argument).collect::<Vec<_>>().join(", ")
}

/// Zeroes the results that the specification leaves open, so that they affect no comparison and no digest.
pub(super) fn blank_undefined(expected: &[Expected], mut results: Vec<u64>) -> Vec<u64> {
    let open =
        results.iter_mut().zip(expected).filter(|(_, expected)| matches!(expected, Expected::Any));
    open.for_each(|(result, _)| *result = 0);
    results
}

/// Compares each result with its expectation. `kind` classifies a wrong result, given its index.
pub(super) fn judge(
    expected: &[Expected],
    results: &[u64],
    kind: impl Fn(usize) -> Kind,
) -> Judgement {
    assert_eq!(expected.len(), results.len());
    let mut judgement = Judgement::default();
    for (index, (&expected, &bits)) in expected.iter().zip(results).enumerate() {
        if let Some(right) = expected.missed_by(bits) {
            judgement.add(Miss::inexact(kind(index), index, right));
        }
    }
    judgement
}

/// A batch for a single overload, whose results are the contents of argument 0.
pub(super) struct Fixed {
    pub(super) range: NdRange,
    pub(super) arguments: Vec<Argument>,
    /// The type of the elements of argument 0.
    pub(super) ty: Numeric,
    /// Whether NaNs must keep their payloads, as they must when they are only copied.
    pub(super) copies: bool,
    pub(super) expected: Vec<Expected>,
    pub(super) describe: Box<dyn Fn(usize) -> String>,
}

impl Batch for Fixed {
    fn launch(&self, _: &Overload) -> (NdRange, Vec<Argument>) {
        (self.range, self.arguments.clone())
    }

    fn scalar(&self, _: usize) -> Scalar {
        self.ty.scalar
    }

    fn results(&self, _: &Overload, outputs: &[Vec<u8>]) -> Vec<u64> {
        let results = if self.copies {
            unpack(self.ty, &outputs[0])
                .into_iter()
                .map(|bits| quieted(self.ty.scalar, bits))
                .collect()
        } else {
            unpack_canonical(self.ty, &outputs[0])
        };
        blank_undefined(&self.expected, results)
    }

    fn judge(&self, results: &[u64]) -> Judgement {
        judge(&self.expected, results, |_| Kind::Wrong)
    }

    fn arguments(&self, _: &Overload, index: usize) -> String {
        (self.describe)(index)
    }
}
