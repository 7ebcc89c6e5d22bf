//! A model's estimate instructions are as wrong as their vendor's documents allow, and no more.

use std::f64::consts::TAU;
use std::ops::Range;

use clforge_catalog::Scalar::{self, Double, Float, Half};
use clforge_catalog::Target;
use clforge_oracle::float::Format;
use libtest_mimic::Failed;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::Bound::{Absolute, Logarithmic, Relative, Ulps};
use super::{evaluate, model_of, on_bits, with_bug};
use crate::planted::is_caught;

const SAMPLES: usize = 4000;

/// The largest error that a vendor documents.
#[derive(Clone, Copy)]
enum Bound {
    Ulps(f64),
    Absolute(f64),
    Relative(f64),
    /// An error that is absolute where the result is at most 1, and relative elsewhere.
    Logarithmic(f64),
}

/// A model's function, its type, the exact function, the range of the test's operands, and the bound there.
type Estimate = (&'static str, Scalar, fn(f64) -> f64, Range<f64>, Bound);

/// A pattern in a builtin's IR, and the estimate that replaces it. The builtin would still pass if that were exact.
struct Misuse {
    builtin: &'static str,
    pattern: &'static str,
    estimate: &'static str,
}

/// What the tests know of a target's estimates.
fn documented(target: &str) -> Result<(Vec<Estimate>, Misuse), Failed> {
    let rsqrt = |x: f64| x.sqrt().recip();
    Ok(match target {
        "nvptx64" => (
            vec![
                ("nvvm_rcp_approx_ftz_f", Float, f64::recip, -9.0..9.0, Ulps(1.0)),
                ("nvvm_rsqrt_approx_ftz_f", Float, rsqrt, 0.1..9.0, Relative((-22.9_f64).exp2())),
                ("sqrt_afn_f32", Float, f64::sqrt, 0.1..9.0, Relative((-23_f64).exp2())),
                ("exp2", Float, |x| (x.exp2() as f32).into(), -120.0..120.0, Ulps(2.0)),
                ("log2", Float, f64::log2, 0.1..9.0, Logarithmic((-22_f64).exp2())),
                ("sin", Float, f64::sin, -6.0..6.0, Absolute((-20.5_f64).exp2())),
                ("cos", Float, f64::cos, 7.0..314.0, Absolute((-14.7_f64).exp2())),
            ],
            Misuse {
                builtin: "exp2(float)",
                pattern: r"call [^@\n]*@_Z8_cl_exp2f\(",
                estimate: "call float @llvm.exp2.f32(",
            },
        ),
        "gfx1201" => (
            vec![
                ("amdgcn_rcp_f16", Half, f64::recip, 0.1..9.0, Ulps(0.51)),
                ("amdgcn_rcp_f32", Float, f64::recip, -9.0..9.0, Ulps(1.0)),
                ("amdgcn_rcp_f64", Double, f64::recip, -9.0..9.0, Ulps(29_f64.exp2())),
                ("amdgcn_rsq_f32", Float, rsqrt, 0.1..9.0, Ulps(1.0)),
                ("amdgcn_rsq_f64", Double, rsqrt, 0.1..9.0, Ulps(29_f64.exp2())),
                ("amdgcn_sqrt_f32", Float, f64::sqrt, 0.1..9.0, Ulps(1.0)),
                ("amdgcn_exp2_f32", Float, f64::exp2, -120.0..120.0, Ulps(1.0)),
                ("amdgcn_log_f32", Float, f64::log2, 0.1..9.0, Ulps(1.0)),
                ("amdgcn_sin", Float, |x| (TAU * x).sin(), -2.0..2.0, Ulps(1.0)),
                ("amdgcn_cos", Float, |x| (TAU * x).cos(), -2.0..2.0, Ulps(1.0)),
                ("exp2", Float, f64::exp2, -140.0..-110.0, Ulps(1.0)),
                ("log2", Float, f64::log2, 1e-40..1e-38, Ulps(1.0)),
            ],
            Misuse {
                builtin: "sqrt(double)",
                pattern: r"(call [^@\n]*)@llvm\.sqrt\.f64\(",
                estimate: "$1@llvm.amdgcn.sqrt.f64(",
            },
        ),
        "genisa" => (
            vec![
                ("inv_f16", Half, f64::recip, 0.1..9.0, Ulps(1.0)),
                ("inv_f32", Float, f64::recip, -9.0..9.0, Ulps(1.0)),
                ("rsq_f32", Float, rsqrt, 0.1..9.0, Ulps(4.0)),
                ("sqrt_f32", Float, f64::sqrt, 0.1..9.0, Ulps(4.0)),
                ("exp2_f16", Half, f64::exp2, -9.0..9.0, Ulps(4.0)),
                ("exp2_f32", Float, f64::exp2, -120.0..120.0, Ulps(4.0)),
                ("log2_f32", Float, f64::log2, 0.1..9.0, Logarithmic((-21_f64).exp2())),
                ("sin_f32", Float, f64::sin, -1e5..1e5, Absolute(0.0008)),
                ("cos_f16", Half, f64::cos, -9.0..9.0, Absolute(0.0008)),
            ],
            Misuse {
                builtin: "sqrt(float)",
                pattern: r"call [^@\n]*@llvm\.genx\.GenISA\.IEEE\.Sqrt\(",
                estimate: "call afn float @llvm.sqrt.f32(",
            },
        ),
        _ => return Err(format!("this test does not list the estimates of {target}").into()),
    })
}

/// The distance between the numbers of a type that have the exponent of `x`.
pub fn spacing(ty: Scalar, x: f64) -> f64 {
    let least = Format::of(ty).value(1);
    (x.abs().log2().floor() + 1.0 - f64::from(ty.precision())).exp2().max(least)
}

/// Fails unless each result is within its bound, the next number is not, and the errors have both signs.
fn judge(model: &str, estimates: &[Estimate]) -> Result<(), Failed> {
    let mut random = ChaCha8Rng::seed_from_u64(1);
    let expressions = Vec::from_iter(estimates.iter().map(|(name, ty, _, range, _)| {
        let operand = |_| Format::of(*ty).nearest(random.random_range(range.clone()));
        let operands = Vec::from_iter((0..SAMPLES).map(operand));
        // Each operand comes twice, and must give one result.
        (on_bits(*ty, *ty, |x| format!("model_{name}({x})")), operands.repeat(2))
    }));
    let results = evaluate(model, &expressions)?;
    for ((estimate, (_, operands)), results) in estimates.iter().zip(&expressions).zip(results) {
        let &(name, ty, exact, _, bound) = estimate;
        assert_eq!(results[..SAMPLES], results[SAMPLES..], "{name} is not deterministic");
        let (mut above, mut below) = (0, 0);
        for (&operand, &result) in operands.iter().zip(&results[..SAMPLES]) {
            let [x, y] = [operand, result].map(|bits| Format::of(ty).value(bits));
            let (exact, error) = (exact(x), y - exact(x));
            let allowed = match bound {
                Ulps(ulps) => ulps * spacing(ty, exact),
                Absolute(error) => error,
                Relative(error) => error * exact.abs(),
                Logarithmic(error) => error * exact.abs().max(1.0),
            };
            // The factors allow for the error of `exact`. An ULP has two sizes at a power of two.
            let next = error.abs() + spacing(ty, exact.abs() + allowed);
            let is_too_good = next < 0.999 * allowed && exact.abs().log2().fract() != 0.0;
            if y.is_nan() || error.abs() > 1.001 * allowed || is_too_good {
                let how = if is_too_good { "too accurate" } else { "out of bounds" };
                return Err(format!("{name}({x:e}) is {how}: {y:e} for {exact:e}").into());
            }
            above += usize::from(error > 0.0);
            below += usize::from(error < 0.0);
        }
        if above.min(below) < SAMPLES / 3 {
            return Err(format!("{name} is one-sided: {above} above and {below} below").into());
        }
    }
    Ok(())
}

pub fn reach_bounds(target: &'static Target) -> Result<(), Failed> {
    judge(&model_of(target.name)?, &documented(target.name)?.0)
}

/// The test of the bounds fails on a model whose estimates are exact, too wrong, or always too large.
pub fn wrong_errors() -> Result<(), Failed> {
    let (model, (estimates, _)) = (model_of("genisa")?, documented("genisa")?);
    for (right, wrong, verdict) in [
        ("within_ulps(4, ", "within_ulps(0.5, ", "too accurate"),
        ("within_ulps(4, ", "within_ulps(5, ", "out of bounds"),
        ("return errs_upward(operand)", "return true", "one-sided"),
    ] {
        let failure = judge(&with_bug(&model, right, wrong), &estimates[2..3]).expect_err(verdict);
        assert!(failure.message().is_some_and(|text| text.contains(verdict)), "{failure:?}");
    }
    Ok(())
}

/// A library that takes an estimate for the exact function fails its check on the model.
pub fn misuse(target: &'static Target) -> Result<(), Failed> {
    let Misuse { builtin, pattern, estimate } = documented(target.name)?.1;
    is_caught(target, builtin, pattern, estimate)
}
