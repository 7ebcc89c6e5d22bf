//! Quick references in double, for sweeps over half and float.
//!
//! An estimate only ever clears a result. Whatever it cannot clear goes to MPFR, so a wrong estimate
//! costs time, and hides a fault only if the library is wrong in the very same way.

use clforge_catalog::Scalar;
use multiversion::multiversion;

use super::{Function, Rule};
use crate::float::Format;

/// How to estimate a builtin.
#[derive(Clone, Copy)]
pub(super) enum Method {
    /// Each call on its own.
    Direct(fn(&[f64]) -> f64),
    /// A function that a cubic can follow over a block of neighbouring floats.
    Smooth(fn(f64) -> f64),
    /// The same, but only where a block is much shorter than 1.
    Oscillating(fn(f64) -> f64),
    /// A function of the sine and the cosine.
    Circular(fn(f64, f64) -> f64),
}

const BLOCK: usize = Screen::LENGTH;

/// The estimates of a block of results, and their errors.
pub struct Screen {
    /// The estimate of each exact result.
    pub values: [f64; BLOCK],
    /// Each result's error in ULPs, to within [`Self::MARGIN`]. It is infinite where MPFR must judge.
    pub errors: [f64; BLOCK],
    /// The largest of them.
    pub worst: f64,
}

impl Screen {
    /// The results in a block.
    pub const LENGTH: usize = 256;
    /// Well over the error of an estimate, in ULPs.
    pub const MARGIN: f64 = 1e-4;
}

impl Default for Screen {
    fn default() -> Self {
        Self { values: [0.0; BLOCK], errors: [0.0; BLOCK], worst: 0.0 }
    }
}

impl Function {
    /// Screens a block of one half or float result. `arguments` has the bits of each. Those of the
    /// first are consecutive and start at a multiple of the block's length, and a second is constant.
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

        // A special value must be exact. Only the first of a block can be special by itself.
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

fn unary(method: Method, format: Format, first: u64, values: &mut [f64; BLOCK]) {
    let x = |index: usize| format.value(first + index as u64);
    let at = |index: usize| match method {
        Method::Direct(f) => f(&[x(index)]),
        Method::Smooth(f) | Method::Oscillating(f) => f(x(index)),
        Method::Circular(f) => {
            let (sin, cos) = libm::sincos(x(index));
            f(sin, cos)
        }
    };
    let is_short = (x(BLOCK - 1) - x(0)).abs() < 1.0 / 16.0;
    let may_follow = is_short || matches!(method, Method::Smooth(_)) || x(0).is_nan();
    match method {
        _ if may_follow && interpolate(at, values) => {}
        Method::Circular(f) if x(0).is_finite() => rotate(x(0), x(1) - x(0), f, at, values),
        _ => fill(values, at),
    }
}

/// Fills in the cubic through four points of the block, if it also meets two others.
fn interpolate(at: impl Fn(usize) -> f64, values: &mut [f64; BLOCK]) -> bool {
    const STRIDE: usize = (BLOCK - 1) / 3;
    /// A float's last place is at least 2^-24 of it, so this is 2^-17 ULP.
    const TOLERANCE: f64 = 1.0 / (1_u64 << 41) as f64;
    let [a, b, c, d] = [0, 1, 2, 3].map(|node| at(node * STRIDE));
    let probes = [37, 222].map(|index| (index, at(index)));
    let same = |y: f64| y.to_bits() == a.to_bits() || (y.is_nan() && a.is_nan());
    if [b, c, d, probes[0].1, probes[1].1].into_iter().all(same) {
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
    a * d.signum() > 0.0 && probes.iter().all(|&(index, y)| (values[index] - y).abs() <= tolerance)
}

#[multiversion(targets("x86_64+avx2"))]
fn cubic([a, b, c, d]: [f64; 4], values: &mut [f64; BLOCK]) {
    fill(values, |index| {
        let t = f64::from(index as i32);
        a + t * (b + t * (c + t * d))
    });
}

/// The sines and cosines of `start` + i `step`, by the addition theorem. That has a small absolute
/// error, so `at` gives the results near an axis.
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

/// Works out the errors, and gives the largest. Most blocks are constant or stay in one binade, and
/// take a short cut.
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
    let (smallest_normal, beyond) = normal_range(format);
    if binade_change == 0 && (smallest_normal..beyond).contains(&values[0].abs()) {
        let steps = steps_in_one(format, values[0].abs());
        let worst = fill_and_max(errors, |index| {
            (format.value(results[index]) - values[index]).abs() * steps
        });
        // Below this, no result is NaN, infinite or of the other sign.
        if worst < 0.5 * power(format.mantissa_bits() as i32) {
            return worst;
        }
    }
    fill_and_max(errors, |index| error(format, values[index], results[index]))
}

/// The bits of numbers that are not negative are in order, with NaN last, and their maximum vectorises.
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

/// The sign and exponent fields. At a power of two the smaller gap counts, and so it does where the
/// estimate may be one.
#[inline(always)]
fn binade(value: f64) -> u64 {
    value.to_bits().wrapping_sub(1 << 12) & 0xfff << 52
}

/// The reciprocal of the last place of a positive number.
#[inline(always)]
fn steps_in_one(format: Format, size: f64) -> f64 {
    let least = 1.5 * normal_range(format).0;
    let inverse_binade =
        (2046_u64 << 52).wrapping_sub(binade(if size > least { size } else { least }));
    f64::from_bits(inverse_binade) * power(format.mantissa_bits() as i32)
}

/// An estimate that is zero, infinite or NaN clears only its like, and none clears a result of the
/// other sign. Infinity stands for the next power of two, and is right for all that lies beyond.
#[inline(always)]
fn error(format: Format, value: f64, bits: u64) -> f64 {
    let (got, beyond) = (format.value(bits), normal_range(format).1);
    let (size, got_size) = (value.abs(), got.abs());
    let capped = if got_size > beyond { beyond } else { got_size };
    let ulps = (capped - size).abs() * steps_in_one(format, size);
    let comparable = (size > 0.0) & (size < beyond) & !got.is_nan();
    let alike = (got_size == size) | ((got_size > beyond) & (size >= beyond));
    let by_size = if alike {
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
