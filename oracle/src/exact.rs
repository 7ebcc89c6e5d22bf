//! The math builtins whose result needs no rounding, from the bits of their arguments.

use crate::float::Format;

/// A unary builtin ignores its second argument.
pub(crate) type Rule = fn(Format, u64, u64) -> u64;

/// Each builtin's name, arity and rule.
pub(crate) const RULES: &[(&str, usize, Rule)] = &[
    ("ceil", 1, |format, x, _| format.nearest(format.value(x).ceil())),
    ("copysign", 2, |format, x, y| x & !format.sign() | y & format.sign()),
    ("fabs", 1, |format, x, _| x & !format.sign()),
    ("floor", 1, |format, x, _| format.nearest(format.value(x).floor())),
    ("fmax", 2, |format, x, y| greatest(format, x, y, |value| (0.0, value))),
    ("fmin", 2, |format, x, y| greatest(format, x, y, |value| (0.0, -value))),
    ("logb", 1, logb),
    ("maxmag", 2, |format, x, y| greatest(format, x, y, |value| (value.abs(), value))),
    ("minmag", 2, |format, x, y| greatest(format, x, y, |value| (-value.abs(), -value))),
    ("nextafter", 2, nextafter),
    ("rint", 1, |format, x, _| format.nearest(format.value(x).round_ties_even())),
    ("round", 1, |format, x, _| format.nearest(format.value(x).round())),
    ("trunc", 1, |format, x, _| format.nearest(format.value(x).trunc())),
];

/// The builtins for which implementations may return either of +0 and -0 when given both.
pub(crate) const EITHER_ZERO: [&str; 4] = ["fmax", "fmin", "maxmag", "minmag"];

/// The argument that is no NaN and has the greater key, or the first if they tie.
fn greatest(format: Format, x: u64, y: u64, key: fn(f64) -> (f64, f64)) -> u64 {
    let candidates = [x, y].into_iter().filter(|&bits| !format.is_nan(bits));
    candidates
        .reduce(|x, y| if key(format.value(y)) > key(format.value(x)) { y } else { x })
        .unwrap_or(x)
}

fn logb(format: Format, x: u64, _: u64) -> u64 {
    let Some(finite) = format.finite(x) else { return x & !format.sign() };
    let exponent = finite.mantissa.checked_ilog2().map(|top| finite.exponent + top as i32);
    format.nearest(exponent.map_or(f64::NEG_INFINITY, f64::from))
}

fn nextafter(format: Format, x: u64, y: u64) -> u64 {
    if format.is_nan(x) || format.is_nan(y) {
        return format.nan();
    }
    // The numbers in order, with both zeros at 0.
    let rank = |bits: u64| {
        if bits < format.sign() { bits as i128 } else { -((bits - format.sign()) as i128) }
    };
    match rank(x) + (rank(y) - rank(x)).signum() {
        _ if rank(x) == rank(y) => y,
        0 => x & format.sign(),
        next => next.unsigned_abs() as u64 | if next < 0 { format.sign() } else { 0 },
    }
}
