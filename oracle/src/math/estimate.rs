//! Fast estimates of the exact results, in double, for sweeps over half and float.
//!
//! A sweep screens each block of results against estimates, and sends to MPFR whatever it cannot
//! accept that way. A verdict of failure always comes from MPFR. So a wrong estimate
//! costs time, and hides a bug only if the library is wrong in exactly the same way.

use clforge_catalog::Scalar;
use multiversion::multiversion;

use super::{Function, Rule};
use crate::float::Format;

/// How to estimate a builtin.
#[derive(Clone, Copy)]
pub(super) enum Method {
    /// Evaluates the function for each input.
    Direct(fn(&[f64]) -> f64),
    /// Interpolates a cubic over a block of consecutive floats, if that is accurate enough.
    Smooth(fn(f64) -> f64),
    /// Interpolates a cubic only where the block spans much less than 1, as the function
    /// oscillates.
    Oscillating(fn(f64) -> f64),
    /// Computes the function from the sine and the cosine of the input. Where a cubic will not do,
    /// those come from the angle addition formulas.
    Trigonometric(fn(f64, f64) -> f64),
}

const BLOCK: usize = Screen::LENGTH;

/// The estimates of a block of results, and their errors.
pub struct Screen {
    /// The estimate of each exact result.
    pub values: [f64; BLOCK],
    /// Each result's error in ULPs, to within [`Self::MARGIN`]. It is infinite where only MPFR can
    /// decide.
    pub errors: [f64; BLOCK],
    /// The largest of the errors.
    pub worst: f64,
}

impl Screen {
    /// The number of results in a block.
    pub const LENGTH: usize = 256;
    /// A generous bound on the error of an estimate, in ULPs.
    pub const MARGIN: f64 = 1e-4;
}

impl Default for Screen {
    fn default() -> Self {
        Self { values: [0.0; BLOCK], errors: [0.0; BLOCK], worst: 0.0 }
    }
}

impl Function {
    /// Estimates the errors of a block of half or float results, `got`, and stores them in
    /// `screen`. `result` says which of the builtin's results they are.
    ///
    /// `arguments` holds the bits of the first call's arguments. Through the block, the first
    /// argument's bits count up from a multiple of the block's length, and a second argument is
    /// constant.
    pub fn screen(
        &self,
        result: usize,
        arguments: [u64; 2],
        got: &[u64; BLOCK],
        screen: &mut Screen,
    ) {
        let format = Format::of(self.ty.scalar);
        let second = self.value(self.arity() - 1, arguments[1]);
        let call = |index: usize| [self.value(0, arguments[0] + index as u64), second];
        let values = &mut screen.values;
        match self.results[result].1 {
            Rule::Exact(rule) => fill(values, |index| rule(format, &call(index))),
            Rule::Mpfr(_, Method::Direct(f)) => fill(values, |index| f(&call(index))),
            Rule::Mpfr(_, method) => unary(method, format, arguments[0], values),
            _ => {
                (screen.errors, screen.worst) = ([f64::INFINITY; BLOCK], f64::INFINITY);
                return;
            }
        }
        screen.worst = if self.ty.scalar == Scalar::Float {
            measure_floats(values, got, &mut screen.errors)
        } else {
            measure(format, values, got, &mut screen.errors)
        };

        // A special value must be exact, so any error there is left to MPFR. The first argument can
        // be special only at the start of a block, while a special second one affects all of it.
        let specials =
            if self.arity() == 2 && (second == 0.0 || second.is_infinite()) { BLOCK } else { 1 };
        for (index, error) in screen.errors.iter_mut().enumerate().take(specials) {
            if *error != 0.0 && self.is_special(&call(index)[..self.arity()]) {
                (*error, screen.worst) = (f64::INFINITY, f64::INFINITY);
            }
        }
    }
}

#[inline(always)]
fn fill(values: &mut [f64; BLOCK], f: impl Fn(usize) -> f64) {
    for (index, value) in values.iter_mut().enumerate() {
        *value = f(index);
    }
}

/// Estimates a function of one argument over the block that starts at the bits `first`.
fn unary(method: Method, format: Format, first: u64, values: &mut [f64; BLOCK]) {
    let x = |index: usize| format.value(first + index as u64);
    let at = |index: usize| match method {
        Method::Direct(f) => f(&[x(index)]),
        Method::Smooth(f) | Method::Oscillating(f) => f(x(index)),
        Method::Trigonometric(f) => {
            let (sin, cos) = libm::sincos(x(index));
            f(sin, cos)
        }
    };
    let is_short = (x(BLOCK - 1) - x(0)).abs() < 1.0 / 16.0;
    let may_interpolate = is_short || matches!(method, Method::Smooth(_)) || x(0).is_nan();
    match method {
        _ if may_interpolate && interpolate(at, values) => {}
        Method::Trigonometric(f) if x(0).is_finite() => rotate(x(0), x(1) - x(0), f, at, values),
        _ => fill(values, at),
    }
}

/// Fills `values` from the cubic through four points of the block. Returns whether that cubic can
/// be trusted: the function has one sign at both ends, and matches it at two more points.
fn interpolate(at: impl Fn(usize) -> f64, values: &mut [f64; BLOCK]) -> bool {
    const STRIDE: usize = (BLOCK - 1) / 3;
    /// A float's ULP is at least 2^-24 of its value, so this relative tolerance is at most 2^-17
    /// ULP.
    const TOLERANCE: f64 = 1.0 / (1_u64 << 41) as f64;
    let [a, b, c, d] = [0, 1, 2, 3].map(|node| at(node * STRIDE));
    let check_points = [37, 222].map(|index| (index, at(index)));
    let same = |y: f64| y.to_bits() == a.to_bits() || (y.is_nan() && a.is_nan());
    if [b, c, d, check_points[0].1, check_points[1].1].into_iter().all(same) {
        values.fill(a);
        return true;
    }
    // Newton's forward differences, as coefficients of the powers of the index.
    let (first, second) = (b - a, (c - b) - (b - a));
    let third = ((d - c) - (c - b)) - second;
    let step = 1.0 / STRIDE as f64;
    let linear = (first - second / 2.0 + third / 3.0) * step;
    cubic(
        [a, linear, (second - third) / 2.0 * step * step, third / 6.0 * step * step * step],
        values,
    );
    let tolerance = TOLERANCE * a.abs().min(d.abs());
    a * d.signum() > 0.0
        && check_points.iter().all(|&(index, y)| (values[index] - y).abs() <= tolerance)
}

#[multiversion(targets("x86_64+avx2"))]
fn cubic([a, b, c, d]: [f64; 4], values: &mut [f64; BLOCK]) {
    fill(values, |index| {
        let t = f64::from(index as i32);
        a + t * (b + t * (c + t * d))
    });
}

/// Fills `values` with `f` of the sine and the cosine of `start` + i `step`, by the angle addition
/// formulas. Their error is absolute, so where the sine or the cosine is near zero, `at` computes
/// the value directly.
fn rotate(
    start: f64,
    step: f64,
    f: fn(f64, f64) -> f64,
    at: impl Fn(usize) -> f64,
    values: &mut [f64; BLOCK],
) {
    const SIDE: usize = BLOCK.isqrt();
    let table = |start: f64, step: f64| {
        std::array::from_fn::<_, SIDE, _>(|i| libm::sincos(start + i as f64 * step))
    };
    let (coarse, fine) = (table(start, SIDE as f64 * step), table(0.0, step));
    fill(values, |index| {
        let ((sin_a, cos_a), (sin_b, cos_b)) = (coarse[index / SIDE], fine[index % SIDE]);
        let (sin, cos) = (sin_a * cos_b + cos_a * sin_b, cos_a * cos_b - sin_a * sin_b);
        if (sin * cos).abs() > 1.0 / 512.0 { f(sin, cos) } else { at(index) }
    });
}

#[multiversion(targets("x86_64+avx2"))]
fn measure_floats(values: &[f64; BLOCK], results: &[u64; BLOCK], errors: &mut [f64; BLOCK]) -> f64 {
    measure(Format::of(Scalar::Float), values, results, errors)
}

/// Computes each result's error, and returns the largest. There are fast paths for a block that is
/// constant and for one that stays in one binade, as most do.
#[inline(always)]
fn measure(
    format: Format,
    values: &[f64; BLOCK],
    results: &[u64; BLOCK],
    errors: &mut [f64; BLOCK],
) -> f64 {
    let (mut any_change, mut binade_change) = (0, 0);
    for (&value, &bits) in values.iter().zip(results) {
        any_change |= (value.to_bits() ^ values[0].to_bits()) | (bits ^ results[0]);
        binade_change |= binade(value) ^ binade(values[0]);
    }
    if any_change == 0 {
        errors.fill(error(format, values[0], results[0]));
        return errors[0];
    }
    let (smallest_normal, overflow) = normal_range(format);
    if binade_change == 0 && (smallest_normal..overflow).contains(&values[0].abs()) {
        let ulps_per_unit = inverse_ulp(format, values[0].abs());
        let worst = fill_and_max(errors, |index| {
            (format.value(results[index]) - values[index]).abs() * ulps_per_unit
        });
        // An error this small shows that no result is NaN, infinite or of the wrong sign.
        if worst < 0.5 * power(format.mantissa_bits() as i32) {
            return worst;
        }
    }
    fill_and_max(errors, |index| error(format, values[index], results[index]))
}

/// Fills `errors` from `f`, and returns the largest. It compares their bits as integers, which
/// vectorises, and which orders non-negative numbers correctly with NaN last.
#[inline(always)]
fn fill_and_max(errors: &mut [f64; BLOCK], f: impl Fn(usize) -> f64) -> f64 {
    fill(errors, f);
    let mut worst = 0;
    for error in errors {
        worst = worst.max(error.abs().to_bits() as i64);
    }
    f64::from_bits(worst as u64)
}

#[inline(always)]
fn power(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

#[inline(always)]
fn normal_range(format: Format) -> (f64, f64) {
    (power(1 - format.max_exponent()), power(format.max_exponent() + 1))
}

/// The sign and exponent fields of an estimate. A power of two belongs to the binade below, whose
/// ULP is smaller. So does an estimate that is so near above one that the exact value may be that
/// power.
#[inline(always)]
fn binade(value: f64) -> u64 {
    value.to_bits().wrapping_sub(1 << 12) & 0xfff << 52
}

/// The reciprocal of the ULP of a positive number.
#[inline(always)]
fn inverse_ulp(format: Format, size: f64) -> f64 {
    let least = 1.5 * normal_range(format).0;
    let inverse_binade =
        (2046_u64 << 52).wrapping_sub(binade(if size > least { size } else { least }));
    f64::from_bits(inverse_binade) * power(format.mantissa_bits() as i32)
}

/// The error in ULPs of the result `bits`, measured from the estimate `value`. It is infinite if
/// the signs differ, or if the estimate is zero, infinite or NaN and the result is not the same. An
/// infinite result stands for the power of two after the largest number, and is right for any
/// estimate from there on.
#[inline(always)]
fn error(format: Format, value: f64, bits: u64) -> f64 {
    let (got, overflow) = (format.value(bits), normal_range(format).1);
    let (size, got_size) = (value.abs(), got.abs());
    let capped = if got_size > overflow { overflow } else { got_size };
    let ulps = (capped - size).abs() * inverse_ulp(format, size);
    let comparable = (size > 0.0) & (size < overflow) & !got.is_nan();
    let is_equal = (got_size == size) | ((got_size > overflow) & (size >= overflow));
    let by_size = if is_equal {
        0.0
    } else if comparable {
        ulps
    } else {
        f64::INFINITY
    };
    let same_sign = (got.to_bits() ^ value.to_bits()) >> 63 == 0;
    if got.is_nan() & value.is_nan() {
        0.0
    } else if same_sign {
        by_size
    } else {
        f64::INFINITY
    }
}
