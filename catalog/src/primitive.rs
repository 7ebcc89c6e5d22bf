//! Primitives: the operations that differ by target.
//!
//! The library defines each as a function with a portable body, under the name that
//! [`Primitive::symbol`] gives. A lowering rule may replace that body.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::{Numeric, Rounding, Scalar, Width};

/// A conversion of one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub struct Conversion {
    pub from: Scalar,
    pub to: Scalar,
    pub saturate: bool,
    pub rounding: Rounding,
}

impl Conversion {
    /// A conversion that does not saturate.
    pub const fn new(from: Scalar, to: Scalar, rounding: Rounding) -> Self {
        Self { from, to, saturate: false, rounding }
    }
}

/// An operation that a target may have an instruction for. Each works lane by lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    /// `a * b + c`, rounded once.
    Fma(Scalar),
    /// `a / b`, where b and its reciprocal are normal, and a is +0 or far from underflow, or b is a power of two.
    DivInRange(Scalar),
    /// The square root of +0, of NaN, or of a finite number that is far from underflow.
    SqrtInRange(Scalar),
    /// 1 / sqrt(x) to at least 14 bits, and on NVIDIA's GPUs 22. A subnormal x may count as zero.
    RoughRsqrt(Scalar),
    /// Rounds to a whole number of the same type.
    Round(Scalar, Rounding),
    /// A conversion with a floating-point type on at least one side.
    Convert(Conversion),
    /// Narrows a double to a float whose last bit is set if anything was lost. Rounding that to
    /// half gives what rounding the double would.
    NarrowToOdd,
    /// From a UNORM_INT8 image channel to a float.
    UnpackUnorm8,
    /// From a float to a UNORM_INT8 image channel.
    PackUnorm8,
    /// 1 / sqrt(x) of a float, to within 6 ULP. A subnormal x may count as zero.
    NativeRsqrt,
    /// 1 / sqrt(x) of a float, to within 8192 ULP. A subnormal x may count as zero.
    HalfRsqrt,
}

impl Primitive {
    /// What the symbol of every primitive starts with.
    pub const PREFIX: &str = "__clf_";

    /// Every primitive.
    pub fn all() -> Vec<Self> {
        let mut all = vec![
            Self::NarrowToOdd,
            Self::UnpackUnorm8,
            Self::PackUnorm8,
            Self::NativeRsqrt,
            Self::HalfRsqrt,
        ];
        for scalar in [Scalar::Float, Scalar::Double] {
            all.extend([
                Self::Fma(scalar),
                Self::DivInRange(scalar),
                Self::SqrtInRange(scalar),
                Self::RoughRsqrt(scalar),
            ]);
            all.extend(Rounding::ALL.map(|rounding| Self::Round(scalar, rounding)));
        }
        for from in Scalar::ALL {
            for to in Scalar::ALL.into_iter().filter(|to| from.is_float() || to.is_float()) {
                for saturate in
                    [false, true].into_iter().filter(|saturate| !(*saturate && to.is_float()))
                {
                    all.extend(Rounding::ALL.map(|rounding| {
                        Self::Convert(Conversion { from, to, saturate, rounding })
                    }));
                }
            }
        }
        all
    }

    /// The name of the function that computes the primitive on `width` lanes.
    pub fn symbol(self, width: Width) -> String {
        format!("{}{}_{}", Self::PREFIX, self.stem(), width.lanes())
    }

    /// The reverse of [`Self::symbol`].
    pub fn of_symbol(symbol: &str) -> Option<(Self, Width)> {
        static BY_STEM: LazyLock<HashMap<String, Primitive>> = LazyLock::new(|| {
            Primitive::all().into_iter().map(|primitive| (primitive.stem(), primitive)).collect()
        });
        let (stem, lanes) = symbol.strip_prefix(Self::PREFIX)?.rsplit_once('_')?;
        Some((*BY_STEM.get(stem)?, Width::of(lanes.parse().ok()?)?))
    }

    /// The result type and the parameter types.
    pub fn signature(self, width: Width) -> (Numeric, Vec<Numeric>) {
        let (result, operand, arity) = match self {
            Self::Fma(scalar) => (scalar, scalar, 3),
            Self::DivInRange(scalar) => (scalar, scalar, 2),
            Self::Round(scalar, _) | Self::SqrtInRange(scalar) | Self::RoughRsqrt(scalar) => {
                (scalar, scalar, 1)
            }
            Self::Convert(conversion) => (conversion.to, conversion.from, 1),
            Self::NarrowToOdd => (Scalar::Float, Scalar::Double, 1),
            Self::UnpackUnorm8 => (Scalar::Float, Scalar::UChar, 1),
            Self::PackUnorm8 => (Scalar::UChar, Scalar::Float, 1),
            Self::NativeRsqrt | Self::HalfRsqrt => (Scalar::Float, Scalar::Float, 1),
        };
        (result.by(width), vec![operand.by(width); arity])
    }

    fn stem(self) -> String {
        match self {
            Self::Fma(scalar) => format!("fma_{scalar}"),
            Self::Round(scalar, rounding) => format!("round_{scalar}{}", rounding.suffix()),
            Self::Convert(Conversion { from, to, saturate, rounding }) => {
                format!("{from}_to_{to}{}{}", if saturate { "_sat" } else { "" }, rounding.suffix())
            }
            Self::DivInRange(scalar) => format!("div_in_range_{scalar}"),
            Self::SqrtInRange(scalar) => format!("sqrt_in_range_{scalar}"),
            Self::RoughRsqrt(scalar) => format!("rough_rsqrt_{scalar}"),
            Self::NarrowToOdd => "narrow_to_odd".into(),
            Self::UnpackUnorm8 => "unpack_unorm8".into(),
            Self::PackUnorm8 => "pack_unorm8".into(),
            Self::NativeRsqrt => "native_rsqrt".into(),
            Self::HalfRsqrt => "half_rsqrt".into(),
        }
    }
}
