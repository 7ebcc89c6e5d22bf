//! Holds a round's results to the specified and the promised bounds.

use clforge_catalog::{Accuracy, Bound, Call, Limit};
use clforge_oracle::float::Format;
use clforge_oracle::{Function, Reference, Screen};

use super::MathRound;
use crate::check::subject::Judgement;
use crate::check::subject::lanewise::{Lanes, Place};
use crate::check::{Promise, search};
use crate::values::quieted;

pub(super) fn judge(round: &MathRound, results: &[u64]) -> Judgement {
    let (function, lanes) = (&round.math.function, &round.lanes);
    let mut judge = Judge {
        function,
        accuracy: round.math.accuracy,
        format: Format::of(function.operand().scalar),
        lanes,
        results,
        judgement: Judgement::default(),
        shares: round.math.search.then(Vec::new),
    };
    for (result, ty) in lanes.results.iter().enumerate() {
        match (ty.scalar.is_float(), lanes.in_order) {
            (false, _) => judge.integers(result),
            (true, false) => lanes.span(result).for_each(|index| judge.exactly(index)),
            (true, true) => judge.by_estimates(result),
        }
    }
    let leaders = search::leaders(judge.shares.unwrap_or_default(), |index| lanes.call(index));
    Judgement { leaders, ..judge.judgement }
}

struct Judge<'a> {
    function: &'a Function,
    accuracy: Accuracy,
    format: Format,
    lanes: &'a Lanes,
    results: &'a [u64],
    judgement: Judgement,
    /// For a search: how much of its bound each error takes, and the index of its result.
    shares: Option<Vec<(f64, usize)>>,
}

fn raise(worst: &mut Option<(f64, usize)>, error: f64, index: usize) {
    if worst.is_none_or(|(worst, _)| error > worst) {
        *worst = Some((error, index));
    }
}

/// The error in ULPs below which a result is within `bound`.
fn ulps(bound: Bound) -> Option<f64> {
    match bound {
        Bound::CorrectlyRounded => Some(0.5),
        Bound::Ulp(ulps) => Some(ulps),
        _ => None,
    }
}

impl Judge<'_> {
    /// The values of the first and the last argument of a call that has at most two.
    #[inline]
    fn two_values(&self, call: usize) -> [f64; 2] {
        [0, self.function.arity() - 1]
            .map(|index| self.function.value(index, self.lanes.columns[index][call]))
    }

    fn integers(&mut self, result: usize) {
        for (call, index) in self.lanes.span(result).enumerate() {
            let right =
                self.function.right_integer(result, &self.two_values(call), self.results[index]);
            if right != self.results[index] {
                self.judgement.add(Promise::Specification, index, right, || {
                    "the integer must be exact".into()
                });
            }
        }
    }

    /// Asks MPFR only about the results that an estimate cannot clear, and about the worst of the rest.
    fn by_estimates(&mut self, result: usize) {
        let (span, promised, ty) =
            (self.lanes.span(result), self.accuracy.promised, self.function.operand());
        let surely_within = if let Limit::Fixed(bound) = promised { ulps(bound) } else { None };
        let (mut screen, mut worst, mut worst_share) = (Screen::default(), None, None);
        let (blocks, _) = self.results[span.clone()].as_chunks::<{ Screen::LENGTH }>();
        for (block, first) in blocks.iter().zip((0..).step_by(Screen::LENGTH)) {
            let arguments =
                [0, self.function.arity() - 1].map(|index| self.lanes.columns[index][first]);
            self.function.screen(result, arguments, block, &mut screen);
            if surely_within.is_some_and(|ulps| screen.worst < ulps - Screen::MARGIN) {
                if worst.is_none_or(|(worst, _)| screen.worst > worst) {
                    let offset = screen.errors.iter().position(|&error| error == screen.worst);
                    raise(&mut worst, screen.worst, span.start + first + offset.unwrap_or(0));
                }
                continue;
            }
            for (offset, &bits) in block.iter().enumerate() {
                let (index, exact, error) =
                    (span.start + first + offset, screen.values[offset], screen.errors[offset]);
                let arguments = &self.two_values(first + offset)[..self.function.arity()];
                let (bound, distance) = (
                    promised.at(&Call { ty, arguments, exact }),
                    (self.format.value(bits) - exact).abs(),
                );
                let is_ordinary = exact != 0.0 && arguments[0] != 0.0;
                match (bound, ulps(bound)) {
                    (_, Some(ulps)) if error < ulps - Screen::MARGIN => {
                        raise(&mut worst, error, index)
                    }
                    (Bound::Absolute(limit), _)
                        if is_ordinary && distance < limit * (1.0 - Screen::MARGIN) =>
                    {
                        raise(&mut worst_share, distance / limit, index)
                    }
                    (Bound::AtMost(size), _)
                        if is_ordinary
                            && !distance.is_nan()
                            && self.format.value(bits).abs() <= size => {}
                    (Bound::Unbounded, _) if is_ordinary && !distance.is_nan() => {}
                    (Bound::Undefined, _) => {}
                    _ if error == 0.0 => {}
                    _ => self.exactly(index),
                }
            }
        }
        [worst, worst_share].into_iter().flatten().for_each(|(_, index)| self.exactly(index));
    }

    fn exactly(&mut self, index: usize) {
        let (place, bits) = (self.lanes.place(index), self.results[index]);
        let call = self.lanes.call(index);
        let arguments = self.function.values(&call);
        // OpenCL needs no signalling NaNs, so one may give NaN where a quiet one would give way.
        let signalled = self.format.is_nan(bits) && self.has_signalling_nan(&call);
        let reference = self.function.reference_of(place.result, place.lane, &arguments);
        let call =
            Call { ty: self.function.operand(), arguments: &arguments, exact: reference.value() };
        let specified =
            if signalled { Bound::Undefined } else { self.accuracy.specified.at(&call) };
        let promised = self.accuracy.promised.at(&call);

        let mut flushed = self.accuracy.may_flush && self.is_flushed(promised, &reference, bits);
        for (promise, bound) in [(Promise::Specification, specified), (Promise::Accuracy, promised)]
        {
            let Some(problem) = self.breach(promise, bound, &reference, bits) else { continue };
            if self.accuracy.may_flush && self.passes_if_flushed(bound, place, &arguments, bits) {
                flushed = true;
            } else {
                self.judgement.add(promise, index, reference.rounded, || problem);
                flushed = false;
                break;
            }
        }
        let share = match (promised, ulps(promised)) {
            _ if flushed => return,
            (_, Some(limit)) => {
                let error = reference.error(bits);
                raise(&mut self.judgement.worst, error, index);
                error / limit
            }
            (Bound::Absolute(limit), _) => {
                let share = reference.distance(bits) / limit;
                raise(&mut self.judgement.worst_share, share, index);
                share
            }
            _ => return,
        };
        self.shares.iter_mut().for_each(|shares| shares.push((share, index)));
    }

    /// How a result breaks `bound`.
    fn breach(
        &self,
        promise: Promise,
        bound: Bound,
        reference: &Reference,
        bits: u64,
    ) -> Option<String> {
        let wrong_zero = reference.is_zero_of_wrong_sign(bits);
        Some(match bound {
            _ if bound == Bound::Undefined || reference.is_rounded(bits) => return None,
            _ if wrong_zero && (reference.prescribed || bound == Bound::CorrectlyRounded) => {
                "the zero has the wrong sign".into()
            }
            _ if reference.prescribed => "this special value must be exact".into(),
            _ if self.format.is_nan(bits) => "the result must be a number".into(),
            Bound::Unbounded => return None,
            Bound::AtMost(size) if self.format.value(bits).abs() <= size => return None,
            Bound::AtMost(_) => format!("the bound is {bound}"),
            Bound::Absolute(limit) if reference.distance(bits) <= limit => return None,
            Bound::Absolute(_) => {
                format!("the error is {:.3e}, and the bound is {bound}", reference.distance(bits))
            }
            Bound::Ulp(limit) if reference.error(bits) <= limit => {
                return (wrong_zero && promise == Promise::Accuracy)
                    .then(|| "the zero has the wrong sign".into());
            }
            _ => format!("the error is {:.3} ULP, and the bound is {bound}", reference.error(bits)),
        })
    }

    fn has_signalling_nan(&self, call: &[u64]) -> bool {
        let mut arguments = call.chunks(self.lanes.lanes).zip(&self.lanes.arguments);
        arguments.any(|(lanes, &scalar)| lanes.iter().any(|&bits| quieted(scalar, bits) != bits))
    }

    fn smallest_normal(&self) -> f64 {
        self.format.value(1 << self.format.mantissa_bits())
    }

    /// Whether the result is a zero in place of one that may be subnormal.
    fn is_flushed(&self, bound: Bound, reference: &Reference, bits: u64) -> bool {
        let size = reference.value().abs() - ulps(bound).unwrap_or(0.0) * reference.unit();
        self.format.value(bits) == 0.0 && !reference.prescribed && size < self.smallest_normal()
    }

    /// Whether the result is right when any subnormal arguments are zeros of either sign, or it is.
    fn passes_if_flushed(&self, bound: Bound, place: Place, arguments: &[f64], bits: u64) -> bool {
        let mut calls = vec![Vec::new()];
        for &x in arguments {
            let choices: &[f64] =
                if x != 0.0 && x.abs() < self.smallest_normal() { &[x, 0.0, -0.0] } else { &[x] };
            calls = calls
                .iter()
                .flat_map(|call| choices.iter().map(move |&x| [&call[..], &[x]].concat()))
                .collect();
        }
        calls.iter().any(|call| {
            let reference = self.function.reference_of(place.result, place.lane, call);
            self.is_flushed(bound, &reference, bits)
                || self.breach(Promise::Specification, bound, &reference, bits).is_none()
        })
    }
}
