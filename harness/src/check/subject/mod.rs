//! How each family is tested: its kernel, its inputs and its judge.

mod convert;
mod expected;
mod image;
mod lanewise;
mod math;
mod memory;
mod work_item;

use clforge_catalog::{Family, Overload, Scalar};
use clforge_runtime::{Argument, NdRange};

pub(crate) use lanewise::kernel as lanewise_kernel;

use super::{Check, Promise};

/// One builtin on one element type. Its overloads get the same inputs, and must give the same bits.
pub(super) trait Subject: Sync {
    /// Overloads whose subjects have the same name share one. It also seeds the inputs.
    fn name(&self) -> String;

    /// The parameter list and the body of a kernel that calls `overload` by the name `builtin`.
    fn kernel(&self, overload: &Overload, builtin: &str) -> String;

    /// The number of launches. Each has a bounded size.
    fn rounds(&self) -> u64;

    fn round(&self, index: u64) -> Box<dyn Round + '_>;
}

/// The inputs of one launch, and their right answers.
pub(super) trait Round {
    fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>);

    /// The type of a result.
    fn scalar(&self) -> Scalar;

    /// The results, in an order and a form that do not depend on the width or the device.
    fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64>;

    fn judge(&self, results: &[u64]) -> Judgement;

    /// The inputs behind one result.
    fn arguments(&self, overload: &Overload, index: usize) -> String;

    /// The same, with whatever else helps to explain a failure.
    fn describe(&self, overload: &Overload, index: usize) -> String {
        self.arguments(overload, index)
    }
}

#[derive(Default)]
pub(super) struct Judgement {
    /// The largest error in ULPs, and the index of its result.
    pub(super) worst: Option<(f64, usize)>,
    /// The first result that breaks the specification, or else the first that breaks a promise.
    pub(super) miss: Option<Miss>,
}

pub(super) struct Miss {
    pub(super) promise: Promise,
    pub(super) index: usize,
    pub(super) expected: u64,
    pub(super) problem: String,
}

impl Judgement {
    fn add(
        &mut self,
        promise: Promise,
        index: usize,
        expected: u64,
        problem: impl FnOnce() -> String,
    ) {
        if self
            .miss
            .as_ref()
            .is_none_or(|miss| miss.promise != promise && promise == Promise::Specification)
        {
            self.miss = Some(Miss { promise, index, expected, problem: problem() });
        }
    }
}

/// The subject of an overload, if the oracle knows it. `own` says whether the library is clforge's.
pub(super) fn of(
    overload: &'static Overload,
    check: &Check,
    own: bool,
) -> Option<Box<dyn Subject>> {
    Some(match overload.family {
        Family::Math => Box::new(math::Math::new(overload, check)?),
        Family::Convert => Box::new(convert::Convert::new(overload, check)?),
        Family::LoadStore => Box::new(memory::Memory::new(overload, check.seed, own)?),
        Family::Image => Box::new(image::Image::new(overload, check.seed)?),
        Family::WorkItem => Box::new(work_item::WorkItem(overload)),
        _ => return None,
    })
}
