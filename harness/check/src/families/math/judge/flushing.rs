//! Accepts the additional results that are valid where subnormal numbers may be flushed to zero.

use clforge_catalog::{Bound, Call, Limit};
use clforge_oracle::Reference;

use super::{Judge, ulps};
use crate::families::lanewise::Place;
use crate::verdict::Promise;

impl Judge<'_> {
    pub(super) fn smallest_normal(&self) -> f64 {
        self.format.value(1 << self.format.mantissa_bits())
    }

    /// Whether the result is a zero in place of one that may be subnormal.
    pub(super) fn is_flushed(&self, bound: Bound, reference: &Reference, bits: u64) -> bool {
        // A correctly rounded result is the exact one until it is rounded.
        let slack = if let Bound::Ulp(ulps) = bound { ulps * reference.unit() } else { 0.0 };
        let size = reference.value().abs() - slack;
        let must_be_zero = reference.prescribed && reference.value() == 0.0;
        // The reference is a double, in which an exact result just below the smallest normal number rounds up to it.
        let rounds_up = || {
            size == self.smallest_normal()
                && reference.error(reference.rounded) > 0.0
                && reference.error(reference.rounded - 1) <= 1.0
        };
        self.format.value(bits) == 0.0
            && !must_be_zero
            && (size < self.smallest_normal() || rounds_up())
    }

    /// Every argument list that results from replacing some of the subnormal arguments with zeros of either sign.
    pub(super) fn flushings(&self, arguments: &[f64]) -> Vec<Vec<f64>> {
        let mut calls = vec![Vec::new()];
        for &x in arguments {
            let choices: &[f64] =
                if x != 0.0 && x.abs() < self.smallest_normal() { &[x, 0.0, -0.0] } else { &[x] };
            calls = calls
                .iter()
                .flat_map(|call| choices.iter().map(move |&x| [&call[..], &[x]].concat()))
                .collect();
        }
        calls
    }

    /// Whether the result is valid if subnormal arguments, or a subnormal result, are flushed to zero.
    pub(super) fn passes_if_flushed(
        &self,
        limit: Limit,
        place: Place,
        arguments: &[f64],
        bits: u64,
    ) -> bool {
        // A CPU that flushes reads a subnormal number as zero, so a result that copies such an argument counts as zero.
        let value = self.format.value(bits);
        let is_copy = value.abs() < self.smallest_normal()
            && arguments.iter().any(|x| x.abs() == value.abs());
        let bits = if is_copy { bits & self.format.sign() } else { bits };
        self.flushings(arguments).iter().any(|call| {
            let reference = self.function.reference_of(place.result, place.lane, call);
            let (ty, exact) = (self.function.operand(), reference.value());
            let bound = limit.at(&Call { ty, arguments: call, exact });
            self.is_flushed(bound, &reference, bits)
                || self.breach(Promise::Specification, bound, &reference, bits).is_none()
                || self.steps_over_subnormals(call, bits)
                || self.has_flushed_steps(call, bound, &reference, bits)
        })
    }

    /// Whether the specification defines the builtin by a formula, and the result is within `bound` of the formula's
    /// value when its intermediate products and sums are flushed.
    fn has_flushed_steps(
        &self,
        call: &[f64],
        bound: Bound,
        reference: &Reference,
        bits: u64,
    ) -> bool {
        let (least, lanes, exact) =
            (self.smallest_normal(), self.lanes.lanes as f64, reference.value().abs());
        let lost = match self.function.name() {
            "dot" => (2.0 * lanes - 1.0) * least,
            "cross" | "mad" | "mix" => 3.0 * least,
            _ if self.function.is_plain() => return false,
            // In the `fast_` forms, each square may be lost from their sum.
            "length" | "distance" => lanes * least / exact,
            "normalize" => {
                let sum: f64 = call.iter().map(|x| x * x).sum();
                exact * lanes * least / (sum - (lanes + 1.0) * least).max(0.0)
            }
            _ => return false,
        };
        let allowed = match bound {
            Bound::Absolute(limit) => limit,
            _ => ulps(bound).unwrap_or(0.0) * reference.unit(),
        };
        reference.distance(bits) <= allowed + lost
    }

    /// Whether this is `nextafter` going from a zero to the smallest normal number, as it may when flushing.
    fn steps_over_subnormals(&self, call: &[f64], bits: u64) -> bool {
        self.function.name() == "nextafter"
            && matches!(*call, [0.0, to] if to.abs() > 0.0
                && self.format.value(bits) == self.smallest_normal().copysign(to))
    }
}
