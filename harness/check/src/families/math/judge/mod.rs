//! Judges a batch's floating-point and integer results against the specified and the promised error bounds.

mod flushing;

use clforge_catalog::{Accuracy, Bound, Call, Limit};
use clforge_oracle::float::Format;
use clforge_oracle::{Function, Reference, Screen};

use crate::families::assessment::Assessment;
use crate::families::judgement::{Judgement, Miss};
use crate::families::lanewise::{Lanes, Place};
use crate::search;
use crate::values::{quieted, show_ulps};
use crate::verdict::{Kind, Promise};

/// Judges all of a batch's `results`. With `searches`, the judgement also lists the calls with the largest errors.
pub(super) fn judge(
    function: &Function,
    accuracy: Accuracy,
    lanes: &Lanes,
    results: &[u64],
    searches: bool,
) -> Judgement {
    let mut judge = Judge::new(function, accuracy, lanes, results);
    judge.shares = searches.then(Vec::new);
    for (result, ty) in lanes.results.iter().enumerate() {
        match (ty.scalar.is_float(), lanes.in_order) {
            (false, _) => lanes.span(result).for_each(|index| judge.integer(index)),
            (true, false) => lanes.span(result).for_each(|index| judge.exactly(index)),
            (true, true) => judge.by_estimates(result),
        }
    }
    let leaders = search::leaders(judge.shares.unwrap_or_default(), |index| lanes.call(index));
    Judgement { leaders, ..judge.judgement }
}

/// Assesses each of the `results` by the specification.
pub(in crate::families) fn assess(
    function: &Function,
    accuracy: Accuracy,
    lanes: &Lanes,
    results: &[u64],
) -> Vec<Assessment> {
    let one = |(index, &bits): (usize, &u64)| {
        let (mut judge, scalar) =
            (Judge::new(function, accuracy, lanes, results), lanes.scalar(index));
        if !scalar.is_float() {
            judge.integer(index);
            return Assessment::exact(
                scalar,
                bits,
                judge.judgement.misses.pop().map(|miss| miss.expected),
            );
        }
        judge.exactly(index);
        let (place, arguments) = (lanes.place(index), function.values(&lanes.call(index)));
        let reference = function.reference_of(place.result, place.lane, &arguments);
        let bound = accuracy.specified.at(&Call {
            ty: function.operand(),
            arguments: &arguments,
            exact: reference.value(),
        });
        let miss =
            judge.judgement.misses.into_iter().find(|miss| miss.promise == Promise::Specification);
        Assessment {
            scalar,
            right: Some(reference.rounded),
            ulps: Some(reference.error(bits).min(f64::MAX)),
            bound,
            breach: miss.map(|miss| miss.problem),
        }
    };
    results.iter().enumerate().map(one).collect()
}

struct Judge<'a> {
    function: &'a Function,
    accuracy: Accuracy,
    format: Format,
    lanes: &'a Lanes,
    results: &'a [u64],
    judgement: Judgement,
    /// For a search: each error as a fraction of its bound, and the index of its result.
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

/// The bound in ULPs, if `limit` is the same for every input.
pub(crate) fn fixed_ulps(limit: Limit) -> Option<f64> {
    if let Limit::Fixed(bound) = limit { ulps(bound) } else { None }
}

impl<'a> Judge<'a> {
    fn new(
        function: &'a Function,
        accuracy: Accuracy,
        lanes: &'a Lanes,
        results: &'a [u64],
    ) -> Self {
        let format = Format::of(function.operand().scalar);
        Self {
            function,
            accuracy,
            format,
            lanes,
            results,
            judgement: Judgement::default(),
            shares: None,
        }
    }

    /// The values of the first and the last argument of a call that has at most two.
    #[inline]
    fn two_values(&self, call: usize) -> [f64; 2] {
        [0, self.function.arity() - 1]
            .map(|index| self.function.value(index, self.lanes.columns[index][call]))
    }

    #[inline]
    fn integer(&mut self, index: usize) {
        let (Place { result, call, .. }, bits) = (self.lanes.place(index), self.results[index]);
        let arguments = self.two_values(call);
        let right = |arguments: &[f64]| self.function.right_integer(result, arguments, bits);
        if right(&arguments) != bits
            && !(self.accuracy.may_flush
                && self.flushings(&arguments).iter().any(|call| right(call) == bits))
        {
            let is_special = arguments.iter().any(|&x| x == 0.0 || !x.is_finite());
            let kind = if is_special { Kind::SpecialValue } else { Kind::Wrong };
            let problem = "the integer must be exact".into();
            self.judgement.add(Miss { problem, ..Miss::inexact(kind, index, right(&arguments)) });
        }
    }

    /// Judges results with a fast estimate first. MPFR is asked only about those that the estimate cannot prove to be
    /// within the bound, and about the worst of the rest.
    fn by_estimates(&mut self, result: usize) {
        let (span, promised, ty) =
            (self.lanes.span(result), self.accuracy.promised, self.function.operand());
        let surely_within = fixed_ulps(promised);
        let (mut screen, mut worst, mut worst_share) = (Screen::default(), None, None);
        let (blocks, _) = self.results[span.clone()].as_chunks::<{ Screen::LENGTH }>();
        for (block, first) in blocks.iter().zip((0..).step_by(Screen::LENGTH)) {
            let arguments =
                [0, self.function.arity() - 1].map(|index| self.lanes.columns[index][first]);
            self.function.screen(result, arguments, block, &mut screen);
            if surely_within.is_some_and(|ulps| screen.worst < ulps - Screen::MARGIN) {
                self.judgement.peaks.add(self.two_values(first)[0], screen.worst);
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
                        self.judgement.peaks.add(arguments[0], error);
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
                    (Bound::CorrectlyRounded, _)
                        if self.counts_as_misrounded(error, exact, arguments) => {}
                    _ if error == 0.0 => {}
                    _ => self.exactly(index),
                }
            }
        }
        [worst, worst_share].into_iter().flatten().for_each(|(_, index)| self.exactly(index));
    }

    /// Counts a result that the estimate shows to be misrounded, if MPFR has already rejected a worse one of this batch. A
    /// routine that is not correctly rounded has millions of those. Returns whether it counted the result.
    fn counts_as_misrounded(&mut self, error: f64, exact: f64, arguments: &[f64]) -> bool {
        let may_be_flushed = self.accuracy.may_flush
            && arguments.iter().chain([&exact]).any(|x| x.abs() < 2.0 * self.smallest_normal());
        let is_worse = |miss: &&mut Miss| {
            (miss.promise, miss.kind) == (Promise::Specification, Kind::Error)
                && miss.error >= Some(error)
        };
        let is_sure = error > 0.5 + Screen::MARGIN && !may_be_flushed;
        let worse = self.judgement.misses.iter_mut().find(is_worse).filter(|_| is_sure);
        worse.map(|miss| miss.count += 1).is_some()
    }

    fn exactly(&mut self, index: usize) {
        let (place, bits) = (self.lanes.place(index), self.results[index]);
        let call = self.lanes.call(index);
        let arguments = self.function.values(&call);
        // OpenCL does not require signalling NaNs, so one may give NaN where a quiet NaN would be ignored, as in
        // `fmax`.
        let signalled = self.format.is_nan(bits) && self.has_signalling_nan(&call);
        let reference = self.function.reference_of(place.result, place.lane, &arguments);
        let call =
            Call { ty: self.function.operand(), arguments: &arguments, exact: reference.value() };
        let specified =
            if signalled { Bound::Undefined } else { self.accuracy.specified.at(&call) };
        let promised = self.accuracy.promised.at(&call);

        let mut flushed = self.accuracy.may_flush && self.is_flushed(promised, &reference, bits);
        for (promise, limit, bound) in [
            (Promise::Specification, self.accuracy.specified, specified),
            (Promise::Accuracy, self.accuracy.promised, promised),
        ] {
            let Some((kind, problem)) = self.breach(promise, bound, &reference, bits) else {
                continue;
            };
            if self.accuracy.may_flush && self.passes_if_flushed(limit, place, &arguments, bits) {
                flushed = true;
            } else {
                let error = if ulps(bound).is_some() {
                    reference.error(bits)
                } else {
                    reference.distance(bits)
                };
                let error = (kind == Kind::Error).then_some(error.min(f64::MAX));
                self.judgement.add(Miss {
                    promise,
                    kind,
                    index,
                    expected: reference.rounded,
                    error,
                    count: 1,
                    problem,
                });
                flushed = false;
                break;
            }
        }
        let share = match (promised, ulps(promised)) {
            _ if flushed => return,
            (_, Some(limit)) => {
                let error = reference.error(bits);
                raise(&mut self.judgement.worst, error, index);
                self.judgement.peaks.add(arguments[0], error);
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

    /// Describes how a result violates `bound`, if it does.
    fn breach(
        &self,
        promise: Promise,
        bound: Bound,
        reference: &Reference,
        bits: u64,
    ) -> Option<(Kind, String)> {
        let wrong_zero = reference.is_zero_of_wrong_sign(bits);
        let zero_sign = || (Kind::ZeroSign, "the zero has the wrong sign".into());
        let beyond = |error: String| {
            (Kind::Error, format!("the error is {error}, and the bound is {bound}"))
        };
        Some(match bound {
            _ if bound == Bound::Undefined || reference.is_rounded(bits) => return None,
            _ if wrong_zero
                && (reference.prescribed || bound == Bound::CorrectlyRounded)
                && self.format.value(reference.rounded) == 0.0 =>
            {
                zero_sign()
            }
            _ if reference.prescribed => {
                (Kind::SpecialValue, "this special value must be exact".into())
            }
            _ if self.format.is_nan(bits) => {
                (Kind::NotANumber, "the result must be a number".into())
            }
            Bound::Unbounded => return None,
            Bound::AtMost(size) if self.format.value(bits).abs() <= size => return None,
            Bound::AtMost(_) => (Kind::Error, format!("the bound is {bound}")),
            Bound::Absolute(limit) if reference.distance(bits) <= limit => return None,
            Bound::Absolute(_) => beyond(format!("{:.3e}", reference.distance(bits))),
            Bound::Ulp(limit) if reference.error(bits) <= limit => {
                return (wrong_zero && promise == Promise::Accuracy).then(zero_sign);
            }
            _ => beyond(format!("{} ULP", show_ulps(reference.error(bits)))),
        })
    }

    fn has_signalling_nan(&self, call: &[u64]) -> bool {
        let mut arguments = call.chunks(self.lanes.lanes).zip(&self.lanes.arguments);
        arguments.any(|(lanes, &scalar)| lanes.iter().any(|&bits| quieted(scalar, bits) != bits))
    }
}
