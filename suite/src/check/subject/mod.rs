//! How each family is tested: its kernel, its inputs and its judge.

mod assess;
mod atomic;
mod collective;
mod convert;
mod exact;
mod exchange;
mod expected;
mod image;
mod lanewise;
mod math;
mod memory;
mod work_item;

use clforge_catalog::{Accuracy, Family, Overload, Scalar, Type};
use clforge_runtime::Device;
use clforge_runtime::{Argument, NdRange};

pub use assess::{Assessment, Call, Operation};
pub(crate) use image::ImageUnit;
pub use lanewise::kernel as lanewise_kernel;
pub(super) use lanewise::with_groups_of_at_most;
pub(super) use math::fixed_ulps;

use super::profile::Peaks;
use super::search::Leader;
use super::{Check, Claims, Kind, Promise};

/// One builtin on one element type. Its overloads get the same inputs, and must give the same bits.
pub(super) trait Subject: Sync {
    /// Overloads whose subjects have the same name share one. It also seeds the inputs.
    fn name(&self) -> String;

    /// The parameter list and the body of a kernel that calls `overload` by the name `builtin`.
    fn kernel(&self, overload: &Overload, builtin: &str) -> String;

    /// The number of launches. Each has a bounded size.
    fn rounds(&self) -> u64;

    fn round(&self, index: u64) -> Box<dyn Round + '_>;

    /// What takes that round's place on a device, if it counts on more than the device must do.
    fn round_on(&self, _device: &Device, _index: u64) -> Option<Box<dyn Round + '_>> {
        None
    }

    /// Whether the rounds hold every input there is.
    fn is_exhaustive(&self) -> bool {
        false
    }

    /// What is asked of it, if it is not simply exact.
    fn accuracy(&self) -> Option<Accuracy> {
        None
    }

    /// A round of these very calls, if they suit it. Each has the bits of its arguments' lanes.
    fn given(&self, _calls: &[Vec<u64>]) -> Option<Box<dyn Round + '_>> {
        None
    }

    /// A round of calls near the `leaders`, if a search suits it. `stream` names the random numbers.
    fn around(&self, _leaders: &[Leader], _stream: u64) -> Option<Box<dyn Round + '_>> {
        None
    }
}

/// The inputs of one launch, and their right answers.
pub(super) trait Round {
    fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>);

    /// The number of inputs, unless each work-item has one.
    fn inputs(&self) -> Option<usize> {
        None
    }

    /// The type of one result.
    fn scalar(&self, index: usize) -> Scalar;

    /// The results, in an order and a form that do not depend on the width or the device.
    fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64>;

    fn judge(&self, results: &[u64]) -> Judgement;

    /// Whether a GPU's image unit may give some of the results.
    fn uses(&self, _: ImageUnit) -> bool {
        false
    }

    /// Whether it may give this one.
    fn may_come_from(&self, _: ImageUnit, _index: usize) -> bool {
        false
    }

    /// Judges those by the unit's own bounds.
    fn judge_with(&self, _: ImageUnit, results: &[u64]) -> Judgement {
        self.judge(results)
    }

    /// The inputs behind one result.
    fn arguments(&self, overload: &Overload, index: usize) -> String;

    /// The same, as [`Subject::given`] takes them.
    fn call(&self, _index: usize) -> Vec<u64> {
        Vec::new()
    }

    /// The same, with whatever else helps to explain a failure.
    fn describe(&self, overload: &Overload, index: usize) -> String {
        self.arguments(overload, index)
    }
}

#[derive(Default)]
pub(super) struct Judgement {
    /// The largest error in ULPs, and the index of its result.
    pub(super) worst: Option<(f64, usize)>,
    /// Where the bound is an absolute one: the largest share of it that an error takes, and the index.
    pub(super) worst_share: Option<(f64, usize)>,
    /// For a search: the calls with the largest errors.
    pub(super) leaders: Vec<Leader>,
    /// For each promise and kind, the result with the largest error that breaks it, or else the first.
    pub(super) misses: Vec<Miss>,
    pub(super) peaks: Peaks,
}

pub(super) struct Miss {
    pub(super) promise: Promise,
    pub(super) kind: Kind,
    pub(super) index: usize,
    pub(super) expected: u64,
    pub(super) error: Option<f64>,
    /// The results that it stands for.
    pub(super) count: u64,
    pub(super) problem: String,
}

impl Miss {
    /// Of a result that the specification fixes.
    fn inexact(kind: Kind, index: usize, expected: u64) -> Self {
        let problem = "the result must be exact".into();
        Self {
            promise: Promise::Specification,
            kind,
            index,
            expected,
            error: None,
            count: 1,
            problem,
        }
    }
}

impl Judgement {
    fn add(&mut self, miss: Miss) {
        let key = |miss: &Miss| (miss.promise, miss.kind);
        match self.misses.iter_mut().find(|earlier| key(earlier) == key(&miss)) {
            Some(earlier) if miss.error > earlier.error => {
                *earlier = Miss { count: earlier.count + miss.count, ..miss }
            }
            Some(earlier) => earlier.count += miss.count,
            None => self.misses.push(miss),
        }
    }
}

/// The subject of an overload, if the oracle knows it.
pub(super) fn of(
    overload: &'static Overload,
    check: &Check,
    claims: &Claims,
) -> Option<Box<dyn Subject>> {
    Some(match overload.family {
        Family::Math | Family::FastMath | Family::Common | Family::Geometric => {
            Box::new(math::Math::new(overload, check, claims)?)
        }
        Family::Convert => Box::new(convert::Convert::new(overload, check, claims)?),
        Family::LoadStore => Box::new(memory::Memory::new(overload, check.seed, claims)?),
        Family::Image => Box::new(image::Images::new(overload, check)?),
        Family::WorkItem => Box::new(work_item::WorkItem(overload)),
        Family::Integer | Family::Relational | Family::Shuffle => {
            Box::new(exact::Exact::new(overload, check, claims)?)
        }
        Family::Atomic => Box::new(atomic::Atomic::new(overload, check.seed, claims)?),
        Family::WorkGroup | Family::SubGroup if overload.result != Type::Void => {
            Box::new(collective::Collective::new(overload, check.seed, claims)?)
        }
        Family::WorkGroup | Family::SubGroup | Family::Synchronization | Family::AsyncCopy => {
            Box::new(exchange::Exchange::new(overload, check.seed, claims))
        }
    })
}
