//! Bindings to MPFR, the C library of correctly rounded multiple-precision arithmetic.
//!
//! MPFR's functions are unsafe only because they take raw pointers. In this module those always
//! point to an initialised [`Real`], which is what the `SAFETY` comments refer to.
#![allow(unsafe_code)]

use std::borrow::Borrow;
use std::ffi::{CStr, c_int};
use std::mem::MaybeUninit;

#[allow(non_camel_case_types, non_upper_case_globals, missing_docs, unused)]
pub(crate) mod mpfr {
    include!(concat!(env!("OUT_DIR"), "/mpfr.rs"));
}

use mpfr::*;

const PRECISION: mpfr_prec_t = 128;

/// An MPFR function, by its number of operands.
#[derive(Clone, Copy)]
pub(crate) enum Operation {
    Unary(unsafe extern "C" fn(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t) -> c_int),
    Binary(unsafe extern "C" fn(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) -> c_int),
    Ternary(
        unsafe extern "C" fn(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) -> c_int,
    ),
}

/// Defines functions with MPFR's signature, for builtins that MPFR lacks or defines differently.
/// Like MPFR's own, each returns zero if its result is exact. MPFR allows a result to alias an
/// operand.
macro_rules! operations {
    ($($(#[$doc:meta])* fn $name:ident($out:ident, $($x:ident),+; $rounding:ident) $body:block)*) => {$(
        $(#[$doc])*
        pub(crate) unsafe extern "C" fn $name($out: mpfr_ptr, $($x: mpfr_srcptr,)+ $rounding: mpfr_rnd_t) -> c_int {
            // SAFETY: see the module's comment.
            unsafe { $body }
        }
    )*};
}

operations! {
    /// OpenCL's rsqrt(-0) is -infinity, where MPFR gives +infinity.
    fn rsqrt(out, x; rounding) {
        let ternary = mpfr_rec_sqrt(out, x, rounding);
        mpfr_copysign(out, out, x, rounding);
        ternary
    }

    /// OpenCL's powr gives NaN for a NaN exponent, even if the base is 1.
    fn powr(out, x, y; rounding) {
        let ternary = mpfr_powr(out, x, y, rounding);
        if mpfr_nan_p(y) != 0 {
            mpfr_set_nan(out);
        }
        ternary
    }

    fn recip(out, x; rounding) { mpfr_ui_div(out, 1, x, rounding) }

    fn ldexp(out, x, n; rounding) { mpfr_mul_2si(out, x, mpfr_get_si(n, rounding), rounding) }

    fn rootn(out, x, n; rounding) { mpfr_rootn_si(out, x, mpfr_get_si(n, rounding), rounding) }

    fn lgamma(out, x; rounding) { mpfr_lgamma(out, &mut 0, x, rounding) }

    fn degrees(out, x; rounding) {
        mpfr_const_pi(out, rounding);
        mpfr_div(out, x, out, rounding) | mpfr_mul_ui(out, out, 180, rounding)
    }

    fn radians(out, x; rounding) {
        mpfr_const_pi(out, rounding);
        mpfr_mul(out, x, out, rounding) | mpfr_div_ui(out, out, 180, rounding)
    }
}

/// The leading bits of 2/π after the binary point, as `words` words of 32 bits.
pub fn two_over_pi(words: usize) -> Vec<u32> {
    let mut rest = Real::new(0.0);
    let x = &raw mut rest.0;
    // SAFETY: see the module's comment.
    unsafe {
        mpfr_set_prec(x, 32 * words as mpfr_prec_t + PRECISION);
        mpfr_const_pi(x, MPFR_RNDN);
        mpfr_ui_div(x, 2, x, MPFR_RNDN);
        let next = |_| {
            mpfr_frac(x, x, MPFR_RNDZ);
            mpfr_mul_2ui(x, x, 32, MPFR_RNDZ);
            mpfr_get_ui(x, MPFR_RNDZ) as u32
        };
        (0..words).map(next).collect()
    }
}

/// An MPFR number with 128 bits of precision, and an exponent range far beyond double's.
pub(crate) struct Real(__mpfr_struct);

impl Real {
    pub(crate) fn new(value: f64) -> Self {
        let mut raw = MaybeUninit::uninit();
        // SAFETY: mpfr_init2 initialises the struct, which holds no pointer to itself.
        unsafe {
            mpfr_init2(raw.as_mut_ptr(), PRECISION);
            mpfr_set_d(raw.as_mut_ptr(), value, MPFR_RNDN);
            Self(raw.assume_init())
        }
    }

    /// Reads a C hexadecimal literal, whose exponent may be missing.
    pub(crate) fn from_hexadecimal(text: &CStr) -> Option<Self> {
        let mut result = Self::new(0.0);
        // SAFETY: see the module's comment. The text is a C string.
        (unsafe { mpfr_set_str(&mut result.0, text.as_ptr(), 16, MPFR_RNDN) } == 0)
            .then_some(result)
    }

    /// Applies `operation` to `operands`, of which there must be as many as it takes. Returns the
    /// result, and whether it is exact. The result is rounded to odd, so rounding it to a narrower
    /// format gives what rounding the exact value would.
    pub(crate) fn apply(operation: Operation, operands: &[impl Borrow<Self>]) -> (Self, bool) {
        let mut result = Self::new(0.0);
        let (out, x) = (&raw mut result.0, |index: usize| &raw const operands[index].borrow().0);
        // SAFETY: see the module's comment.
        unsafe {
            let ternary = match operation {
                Operation::Unary(function) => function(out, x(0), MPFR_RNDZ),
                Operation::Binary(function) => function(out, x(0), x(1), MPFR_RNDZ),
                Operation::Ternary(function) => function(out, x(0), x(1), x(2), MPFR_RNDZ),
            };
            // Round to odd: set the last bit of a truncated, inexact result. Beyond MPFR's own
            // range the result is zero, or the largest number, which is odd already.
            if ternary != 0 && mpfr_regular_p(out) != 0 && mpfr_min_prec(out) < PRECISION {
                if mpfr_signbit(out) == 0 { mpfr_nextabove(out) } else { mpfr_nextbelow(out) }
            }
            (result, ternary == 0)
        }
    }

    pub(crate) fn to_f64(&self) -> f64 {
        // SAFETY: see the module's comment.
        unsafe { mpfr_get_d(&self.0, MPFR_RNDN) }
    }

    /// The number as a double that is rounded to odd, which avoids double rounding when it is then
    /// rounded to half or float.
    pub(crate) fn to_f64_odd(&self) -> f64 {
        // SAFETY: see the module's comment.
        let [inward, outward] =
            [MPFR_RNDZ, MPFR_RNDA].map(|mode| unsafe { mpfr_get_d(&self.0, mode) });
        if inward.to_bits() % 2 == 1 { inward } else { outward }
    }

    /// The e for which 2^(e-1) < |x| <= 2^e, or `None` if x is zero, infinite or NaN.
    pub(crate) fn binade(&self) -> Option<i64> {
        // SAFETY: see the module's comment.
        unsafe {
            (mpfr_regular_p(&self.0) != 0)
                .then(|| mpfr_get_exp(&self.0) - i64::from(mpfr_min_prec(&self.0) == 1))
        }
    }

    /// Returns (x - origin) / 2^unit: the signed distance from `origin`, in ULPs of size 2^unit.
    pub(crate) fn distance(mut self, origin: f64, unit: i64) -> f64 {
        let x = &raw mut self.0;
        // SAFETY: see the module's comment. MPFR lets a result be its own operand.
        unsafe {
            mpfr_sub_d(x, x, origin, MPFR_RNDN);
            mpfr_mul_2si(x, x, -unit, MPFR_RNDN);
        }
        self.to_f64()
    }
}

macro_rules! arithmetic {
    ($($trait:ident $method:ident $function:ident),*) => {$(
        impl std::ops::$trait for &Real {
            type Output = Real;

            fn $method(self, other: Self) -> Real {
                Real::apply(Operation::Binary($function), &[self, other]).0
            }
        }
    )*};
}

arithmetic!(Add add mpfr_add, Sub sub mpfr_sub, Mul mul mpfr_mul, Div div mpfr_div);

impl Drop for Real {
    fn drop(&mut self) {
        // SAFETY: the number was initialised, and is cleared once.
        unsafe { mpfr_clear(&mut self.0) }
    }
}
