//! The builtins that the specification defines by a formula. MPFR rounds each step to 128 bits.

use crate::ffi::Operation::{Binary, Unary};
use crate::ffi::{Real, mpfr};

/// Computes one lane of a result. It takes the lanes of all arguments, concatenated, and the index
/// of that lane. It returns the value, and whether the specification prescribes it exactly.
pub(super) type Rule = fn(&[Real], usize) -> (Real, bool);

pub(super) fn rule(name: &str) -> Option<Rule> {
    Some(match name {
        "mix" => |x, _| (&x[0] + &(&(&x[1] - &x[0]) * &x[2]), false),
        "smoothstep" => |x, _| {
            let t = &(&x[2] - &x[0]) / &(&x[1] - &x[0]);
            let t = Real::apply(Binary(mpfr::mpfr_max), &[t, Real::new(0.0)]).0;
            let t = Real::apply(Binary(mpfr::mpfr_min), &[t, Real::new(1.0)]).0;
            (&(&t * &t) * &(&Real::new(3.0) - &(&t + &t)), false)
        },
        "dot" => |x, _| (dot(&x[..x.len() / 2], &x[x.len() / 2..]), false),
        "cross" => |x, lane| {
            let ((p, q), [i, j]) = (x.split_at(x.len() / 2), [1, 2].map(|step| (lane + step) % 3));
            if lane == 3 {
                (Real::new(0.0), true)
            } else {
                (&(&p[i] * &q[j]) - &(&p[j] * &q[i]), false)
            }
        },
        "length" => |x, _| prescribed_if_special(length(x)),
        "distance" => |x, _| {
            let (p, q) = x.split_at(x.len() / 2);
            prescribed_if_special(length(&p.iter().zip(q).map(|(p, q)| p - q).collect::<Vec<_>>()))
        },
        "normalize" => normalize,
        _ => return None,
    })
}

/// Marks a result as prescribed if it is zero, infinite or NaN.
fn prescribed_if_special(x: Real) -> (Real, bool) {
    let special = x.binade().is_none();
    (x, special)
}

/// The dot product. The sum starts from -0, which preserves the sign of a zero.
fn dot(p: &[Real], q: &[Real]) -> Real {
    p.iter().zip(q).fold(Real::new(-0.0), |sum, (p, q)| &sum + &(p * q))
}

fn length(p: &[Real]) -> Real {
    Real::apply(Unary(mpfr::mpfr_sqrt), &[dot(p, p)]).0
}

fn normalize(p: &[Real], lane: usize) -> (Real, bool) {
    let values = || p.iter().map(Real::to_f64);
    if values().all(|x| x == 0.0) {
        (Real::new(p[lane].to_f64()), true)
    } else if values().any(f64::is_infinite) {
        let direction =
            values().map(|x| Real::new(if x.is_infinite() { x.signum() } else { 0.0 * x }));
        normalize(&direction.collect::<Vec<_>>(), lane)
    } else {
        prescribed_if_special(&p[lane] / &length(p))
    }
}
