//! The math builtins, and the error of a result in ULPs.

use std::f64::consts::PI;

use clforge_catalog::Scalar;

use crate::exact;
use crate::ffi::Operation::{self, Binary, Ternary, Unary};
use crate::ffi::{self, Real, mpfr};
use crate::float::Format;

/// A math builtin in one type.
#[derive(Clone, Copy)]
pub struct Function {
    scalar: Scalar,
    method: Method,
    estimate: Option<fn(f64) -> f64>,
}

#[derive(Clone, Copy)]
enum Method {
    Mpfr(Operation),
    Exact { arity: usize, rule: exact::Rule, either_zero: bool },
}

/// MPFR's special values are those of C99 Annex F, which OpenCL adopts, and `ffi` mends the rest. Beside each unary function
/// stands the host's double version.
type Entry = (&'static str, Operation, Option<fn(f64) -> f64>);
const FUNCTIONS: &[Entry] = &[
    ("acosh", Unary(mpfr::mpfr_acosh), Some(f64::acosh)),
    ("asinh", Unary(mpfr::mpfr_asinh), Some(f64::asinh)),
    ("atanh", Unary(mpfr::mpfr_atanh), Some(|x| x.abs().atanh().copysign(x))),
    ("cos", Unary(mpfr::mpfr_cos), Some(f64::cos)),
    ("cosh", Unary(mpfr::mpfr_cosh), Some(f64::cosh)),
    ("cospi", Unary(mpfr::mpfr_cospi), Some(cospi)),
    ("exp", Unary(mpfr::mpfr_exp), Some(f64::exp)),
    ("exp2", Unary(mpfr::mpfr_exp2), Some(f64::exp2)),
    ("exp10", Unary(mpfr::mpfr_exp10), Some(|x| 10_f64.powf(x))),
    ("expm1", Unary(mpfr::mpfr_expm1), Some(f64::exp_m1)),
    ("fdim", Binary(mpfr::mpfr_dim), None),
    ("fma", Ternary(mpfr::mpfr_fma), None),
    ("log", Unary(mpfr::mpfr_log), Some(f64::ln)),
    ("log2", Unary(mpfr::mpfr_log2), Some(f64::log2)),
    ("log10", Unary(mpfr::mpfr_log10), Some(f64::log10)),
    ("log1p", Unary(mpfr::mpfr_log1p), Some(f64::ln_1p)),
    ("pow", Binary(mpfr::mpfr_pow), None),
    ("powr", Binary(ffi::powr), None),
    ("rsqrt", Unary(ffi::rsqrt), Some(|x| 1.0 / x.sqrt())),
    ("sin", Unary(mpfr::mpfr_sin), Some(f64::sin)),
    ("sinh", Unary(mpfr::mpfr_sinh), Some(f64::sinh)),
    ("sinpi", Unary(mpfr::mpfr_sinpi), Some(sinpi)),
    ("sqrt", Unary(mpfr::mpfr_sqrt), Some(f64::sqrt)),
    ("tan", Unary(mpfr::mpfr_tan), Some(f64::tan)),
    ("tanh", Unary(mpfr::mpfr_tanh), Some(f64::tanh)),
    ("tanpi", Unary(mpfr::mpfr_tanpi), Some(|x| sinpi(x) / cospi(x))),
];

/// For a float x, whose distance to the nearest whole number is exact in a double.
fn sinpi(x: f64) -> f64 {
    let nearest = x.round();
    let parity = if (nearest / 2.0).fract() == 0.0 { 1.0 } else { -1.0 };
    if x == nearest { 0_f64.copysign(x) } else { parity * (PI * (x - nearest)).sin() }
}

fn cospi(x: f64) -> f64 {
    (PI * (0.5 - (x - 2.0 * (x / 2.0).round()).abs())).sin()
}

impl Function {
    /// The builtin, if the oracle knows it.
    pub fn named(name: &str, scalar: Scalar) -> Option<Self> {
        let by_mpfr = FUNCTIONS
            .iter()
            .find(|entry| entry.0 == name)
            .map(|&(_, operation, estimate)| (Method::Mpfr(operation), estimate));
        let (method, estimate) = by_mpfr.or_else(|| {
            let &(_, arity, rule) = exact::RULES.iter().find(|entry| entry.0 == name)?;
            Some((
                Method::Exact { arity, rule, either_zero: exact::EITHER_ZERO.contains(&name) },
                None,
            ))
        })?;
        scalar.is_float().then_some(Self { scalar, method, estimate })
    }

    /// The number of arguments.
    pub const fn arity(&self) -> usize {
        match self.method {
            Method::Mpfr(Unary(_)) => 1,
            Method::Mpfr(Binary(_)) => 2,
            Method::Mpfr(Ternary(_)) => 3,
            Method::Exact { arity, .. } => arity,
        }
    }

    /// The exact result for the bits of [`Self::arity`] arguments.
    pub fn reference(&self, arguments: &[u64]) -> Reference {
        let format = Format::of(self.scalar);
        let values = || arguments.iter().map(|&bits| format.value(bits));
        let (exact, is_exact) = match self.method {
            Method::Mpfr(operation) => {
                Real::apply(operation, &values().map(Real::new).collect::<Vec<_>>())
            }
            Method::Exact { arity, rule, .. } => {
                (Real::new(format.value(rule(format, arguments[0], arguments[arity - 1]))), true)
            }
        };
        let rounded = match self.scalar {
            Scalar::Float => format.nearest(exact.to_f32().into()),
            Scalar::Double => format.nearest(exact.to_f64()),
            _ => format.nearest(exact.to_f64_odd()),
        };
        let nearest = format.value(rounded);
        let either_zero = matches!(self.method, Method::Exact { either_zero: true, .. })
            && values().all(|x| x == 0.0)
            && arguments[0] != arguments[1];

        let special = |x: f64| x == 0.0 || !x.is_finite();
        let at_a_special_point =
            values().any(special) || values().next() == Some(1.0) || exact.binade().is_none();
        let largest = format.value(format.infinity() - 1);
        let origin = nearest.clamp(-largest, largest);
        let unit = step_in_binade(format, exact.binade().unwrap_or(i64::MIN));
        Reference {
            format,
            rounded,
            either_zero,
            prescribed: nearest.is_nan() || (is_exact && at_a_special_point),
            origin,
            unit: power_of_two(unit),
            excess: exact.distance(origin, unit),
        }
    }

    /// A quick reference for a unary float builtin, from the host's double function. It is good to
    /// about 2^-25 ULP, and is never right to decide a result that is near a bound or a tie.
    #[inline]
    pub fn estimate(&self, argument: u64) -> Option<Reference> {
        let format = Format::of(Scalar::Float);
        let x = f64::from(f32::from_bits(argument as u32));
        let exact =
            self.estimate.filter(|_| {
                self.scalar == Scalar::Float && x != 0.0 && x != 1.0 && !x.is_infinite()
            })?(x);
        let nearest = exact as f32;
        let origin = f64::from(nearest.clamp(f32::MIN, f32::MAX));
        let binade = (exact.abs().to_bits().saturating_sub(1) >> 52) as i64 - 1022;
        let unit = power_of_two(step_in_binade(format, binade));
        let rounded = format.canonical(nearest.to_bits().into());
        Some(Reference {
            format,
            rounded,
            either_zero: false,
            prescribed: exact.is_nan(),
            origin,
            unit,
            excess: (exact - origin) / unit,
        })
    }
}

/// The exponent of the gap between the numbers in (2^(binade-1), 2^binade]. So at a power of two the
/// smaller gap counts, as the specification says.
#[inline]
fn step_in_binade(format: Format, binade: i64) -> i64 {
    let top = binade.saturating_sub(1).min(format.max_exponent().into());
    top.saturating_sub(format.mantissa_bits().into()).max(format.min_step().into())
}

#[inline]
fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(if exponent < -1022 {
        1 << (exponent + 1074)
    } else {
        ((exponent + 1023) as u64) << 52
    })
}

/// An exact result: `origin + excess * unit`.
#[derive(Clone, Copy, Debug)]
pub struct Reference {
    format: Format,
    /// The bits of the correctly rounded result.
    pub rounded: u64,
    /// Whether the other zero is as right.
    either_zero: bool,
    /// Whether the specification names this very result, and so allows no error.
    pub prescribed: bool,
    /// The nearest finite number.
    origin: f64,
    /// One ULP.
    unit: f64,
    excess: f64,
}

impl Reference {
    /// Whether `bits` is the correctly rounded result. NaNs count as one.
    #[inline]
    pub fn is_rounded(&self, bits: u64) -> bool {
        self.format.canonical(bits) == self.rounded
            || (self.either_zero && bits == self.rounded ^ self.format.sign())
    }

    /// Whether `bits` is a zero whose sign is not that of the exact result.
    #[inline]
    pub fn is_zero_of_wrong_sign(&self, bits: u64) -> bool {
        bits & !self.format.sign() == 0 && (bits ^ self.rounded) & self.format.sign() != 0
    }

    /// How far `bits` is from the exact result, in ULPs. Infinity stands for the power of two after
    /// the largest number, and is right for all that lies beyond.
    #[inline]
    pub fn error(&self, bits: u64) -> f64 {
        let (got, rounded) = (self.format.value(bits), self.format.value(self.rounded));
        if got.is_nan() || !rounded.is_finite() {
            if self.is_rounded(bits) {
                return 0.0;
            } else if got.is_nan() || rounded.is_nan() || self.prescribed {
                return f64::INFINITY;
            }
        }
        let steps = if got.is_infinite() {
            let largest = self.format.value(self.format.infinity() - 1).copysign(got);
            (largest - self.origin) / self.unit + got.signum()
        } else {
            (got - self.origin) / self.unit
        };
        (steps - self.excess).abs()
    }
}
