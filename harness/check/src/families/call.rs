//! Judges single calls, such as those that a user's kernel made, by the specification.

use clforge_catalog::image::Sampler;
use clforge_catalog::{Accuracy, Bound, Family, Limit, Numeric, Overload, Scalar, Width};
use clforge_oracle::Function;
use clforge_oracle::image::Image;

use super::assessment::Assessment;
use super::expected::Expected;
use super::lanewise::Lanes;
use super::{exact, image, math};
use crate::claims::Claims;

/// The operation that a call performs.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operation {
    /// A builtin whose results depend on its arguments alone.
    Builtin(&'static Overload),
    /// The operator `/` on floating-point numbers.
    Divide(Numeric),
    /// `a * b + c`, which may be fused or not.
    Contraction(Numeric),
}

/// One call to judge: an operation and its arguments.
pub struct Call<'a> {
    /// What is called.
    pub operation: Operation,
    /// The lanes of each scalar or vector argument.
    pub arguments: &'a [Vec<u64>],
    /// The image and the sampler, if the operation is an image builtin.
    pub image: Option<(Image<'a>, Option<Sampler>)>,
}

impl Call<'_> {
    /// Judges each lane of `results`: first the return value, and then what is stored through a pointer. The results of
    /// an image write are the words of its pixel. NaNs must have no payloads. Returns `None` if the oracle does not
    /// know the builtin.
    pub fn assess(&self, results: &[u64], claims: &Claims) -> Option<Vec<Assessment>> {
        let overload = match self.operation {
            Operation::Builtin(overload) => overload,
            Operation::Contraction(ty) => {
                let accuracy = Accuracy {
                    specified: Limit::Fixed(Bound::Undefined),
                    ..division(ty.scalar, claims)
                };
                return Some(self.as_math(
                    &Function::named("fma", ty.scalar)?,
                    accuracy,
                    ty.width,
                    results,
                ));
            }
            Operation::Divide(ty) => {
                let (function, accuracy) =
                    (Function::divide(ty.scalar)?, division(ty.scalar, claims));
                return Some(self.as_math(&function, accuracy, ty.width, results));
            }
        };
        let lanes = results.iter().copied().enumerate();
        match overload.family {
            Family::Image => image::assess(overload, self.image?, self.arguments, results),
            Family::Convert => {
                let conversion = overload.conversion()?;
                let expected =
                    |lane: usize| Expected::converted(conversion, self.arguments[0][lane], claims);
                Some(
                    lanes
                        .map(|(lane, bits)| {
                            Assessment::expecting(expected(lane), conversion.to, bits)
                        })
                        .collect(),
                )
            }
            Family::Integer | Family::Relational | Family::Shuffle => {
                let arguments: Vec<_> = self.arguments.iter().map(Vec::as_slice).collect();
                let scalar = overload.result.numeric()?.scalar;
                let one = |(lane, bits)| {
                    let expected = match exact::answer(overload, &arguments, lane, claims)? {
                        Expected::Bits(right) => {
                            Expected::computed(scalar, clforge_oracle::Answer::Bits(right))
                        }
                        other => other,
                    };
                    Some(Assessment::expecting(expected, scalar, bits))
                };
                lanes.map(one).collect()
            }
            _ => {
                let (function, accuracy) =
                    (Function::of(overload)?, math::accuracy_of(overload, claims)?);
                Some(self.as_math(&function, accuracy, overload.width(), results))
            }
        }
    }

    fn as_math(
        &self,
        function: &Function,
        accuracy: Accuracy,
        width: Width,
        results: &[u64],
    ) -> Vec<Assessment> {
        // A scalar argument of a vector overload is repeated for each lane.
        let column = |lanes: &Vec<u64>| lanes.iter().copied().cycle().take(width.lanes()).collect();
        let lanes = Lanes {
            arguments: function.arguments().to_vec(),
            results: function.results(),
            lanes: function.operand().width.lanes(),
            columns: self.arguments.iter().map(column).collect(),
            in_order: false,
        };
        math::assess(function, accuracy, &lanes, results)
    }
}

fn division(scalar: Scalar, claims: &Claims) -> Accuracy {
    let specified = Limit::Fixed(match scalar {
        Scalar::Half => Bound::Ulp(1.0),
        Scalar::Float => Bound::Ulp(2.5),
        _ => Bound::CorrectlyRounded,
    });
    let may_flush = claims.flushes.contains(&scalar);
    Accuracy { specified, promised: specified, may_flush, same_bits: true, varies_by_cpu: false }
}
