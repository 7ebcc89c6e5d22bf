//! The table that gives each builtin its rules.

use std::f64::consts::PI;

use super::estimate::Method::{self, Direct, Oscillating, Smooth, Trigonometric};
use super::{Rule, exact, formula};
use crate::ffi::Operation::{self, Binary, Ternary, Unary};
use crate::ffi::{self, mpfr};

/// The builtins that one MPFR function computes, each with its estimate in double for half and
/// float. MPFR's special values are those of C99 Annex F, which OpenCL adopts. The functions from
/// `ffi` cover what MPFR lacks or defines differently.
const BY_MPFR: &[(&str, Operation, Method)] = &[
    ("acos", Unary(mpfr::mpfr_acos), Smooth(libm::acos)),
    ("acosh", Unary(mpfr::mpfr_acosh), Smooth(libm::acosh)),
    ("acospi", Unary(mpfr::mpfr_acospi), Smooth(|x| libm::acos(x) / PI)),
    ("asin", Unary(mpfr::mpfr_asin), Smooth(libm::asin)),
    ("asinh", Unary(mpfr::mpfr_asinh), Smooth(libm::asinh)),
    ("asinpi", Unary(mpfr::mpfr_asinpi), Smooth(|x| libm::asin(x) / PI)),
    ("atan", Unary(mpfr::mpfr_atan), Smooth(libm::atan)),
    ("atan2", Binary(mpfr::mpfr_atan2), Direct(|x| libm::atan2(x[0], x[1]))),
    ("atan2pi", Binary(mpfr::mpfr_atan2pi), Direct(|x| libm::atan2(x[0], x[1]) / PI)),
    ("atanh", Unary(mpfr::mpfr_atanh), Smooth(libm::atanh)),
    ("atanpi", Unary(mpfr::mpfr_atanpi), Smooth(|x| libm::atan(x) / PI)),
    ("cbrt", Unary(mpfr::mpfr_cbrt), Smooth(libm::cbrt)),
    ("cos", Unary(mpfr::mpfr_cos), Trigonometric(|_, cos| cos)),
    ("cosh", Unary(mpfr::mpfr_cosh), Smooth(libm::cosh)),
    ("cospi", Unary(mpfr::mpfr_cospi), Oscillating(cospi)),
    ("degrees", Unary(ffi::degrees), Smooth(f64::to_degrees)),
    ("divide", Binary(mpfr::mpfr_div), Direct(|x| x[0] / x[1])),
    ("erf", Unary(mpfr::mpfr_erf), Smooth(libm::erf)),
    ("erfc", Unary(mpfr::mpfr_erfc), Smooth(libm::erfc)),
    ("exp", Unary(mpfr::mpfr_exp), Smooth(libm::exp)),
    ("exp2", Unary(mpfr::mpfr_exp2), Smooth(libm::exp2)),
    ("exp10", Unary(mpfr::mpfr_exp10), Smooth(libm::exp10)),
    ("expm1", Unary(mpfr::mpfr_expm1), Smooth(libm::expm1)),
    ("fma", Ternary(mpfr::mpfr_fma), Direct(|x| libm::fma(x[0], x[1], x[2]))),
    ("hypot", Binary(mpfr::mpfr_hypot), Direct(|x| libm::hypot(x[0], x[1]))),
    ("ldexp", Binary(ffi::ldexp), Direct(|x| libm::ldexp(x[0], x[1] as i32))),
    ("lgamma", Unary(ffi::lgamma), Oscillating(lgamma)),
    ("log", Unary(mpfr::mpfr_log), Smooth(libm::log)),
    ("log2", Unary(mpfr::mpfr_log2), Smooth(libm::log2)),
    ("log10", Unary(mpfr::mpfr_log10), Smooth(libm::log10)),
    ("log1p", Unary(mpfr::mpfr_log1p), Smooth(libm::log1p)),
    ("pow", Binary(mpfr::mpfr_pow), Direct(|x| x[0].powf(x[1]))),
    ("powr", Binary(ffi::powr), Direct(|x| (x[1] * x[0].log2()).exp2())),
    ("radians", Unary(ffi::radians), Smooth(f64::to_radians)),
    ("recip", Unary(ffi::recip), Smooth(f64::recip)),
    ("rootn", Binary(ffi::rootn), Direct(rootn)),
    ("rsqrt", Unary(ffi::rsqrt), Smooth(|x| 1.0 / x.sqrt())),
    ("sin", Unary(mpfr::mpfr_sin), Trigonometric(|sin, _| sin)),
    ("sinh", Unary(mpfr::mpfr_sinh), Smooth(libm::sinh)),
    ("sinpi", Unary(mpfr::mpfr_sinpi), Oscillating(sinpi)),
    ("sqrt", Unary(mpfr::mpfr_sqrt), Smooth(f64::sqrt)),
    ("tan", Unary(mpfr::mpfr_tan), Trigonometric(|sin, cos| sin / cos)),
    ("tanh", Unary(mpfr::mpfr_tanh), Smooth(libm::tanh)),
    ("tanpi", Unary(mpfr::mpfr_tanpi), Oscillating(|x| sinpi(x) / cospi(x))),
    ("tgamma", Unary(mpfr::mpfr_gamma), Oscillating(libm::tgamma)),
];

/// Estimates sinpi for a float x, whose distance to the nearest integer is exact in a double.
fn sinpi(x: f64) -> f64 {
    let nearest = libm::rint(x);
    let parity = if libm::rint(nearest / 2.0) == nearest / 2.0 { 1.0 } else { -1.0 };
    if x - nearest == 0.0 { 0_f64.copysign(x) } else { parity * libm::sin(PI * (x - nearest)) }
}

/// libm's lgamma has only an absolute accuracy near its negative zeros. NaN leaves those inputs to MPFR.
fn lgamma(x: f64) -> f64 {
    let y = libm::lgamma(x);
    if x < 0.0 && y.abs() < 1.0 / 1024.0 { f64::NAN } else { y }
}

fn cospi(x: f64) -> f64 {
    libm::sin(PI * (0.5 - (x - 2.0 * libm::rint(x / 2.0)).abs()))
}

fn rootn(x: &[f64]) -> f64 {
    if x[1] % 2.0 == 0.0 {
        x[0].powf(1.0 / x[1])
    } else {
        x[0].abs().powf(1.0 / x[1]).copysign(x[0])
    }
}

fn rule(name: &str) -> Option<Rule> {
    let by_mpfr = BY_MPFR.iter().find(|entry| entry.0 == name);
    by_mpfr
        .map(|&(_, operation, estimate)| Rule::Mpfr(operation, estimate))
        .or_else(|| exact::rule(name).map(Rule::Exact))
        .or_else(|| formula::rule(name).map(Rule::Formula))
        .or_else(|| exact::integer_rule(name).map(Rule::Integer))
}

/// The rule of a builtin's return value, and then that of any result stored through a pointer.
pub(super) fn rules(name: &str) -> Option<Vec<Rule>> {
    let parts: &[&str] = match name {
        "fract" => &["fract", "floor"],
        "frexp" => &["frexp", "frexp's exponent"],
        "lgamma_r" => &["lgamma", "gamma's sign"],
        "mad" => &["fma"],
        "modf" => &["modf", "trunc"],
        "pown" => &["pow"],
        "remquo" => &["remainder", "remquo's quotient"],
        "sincos" => &["sin", "cos"],
        _ => &[name],
    };
    parts.iter().map(|part| rule(part)).collect()
}
