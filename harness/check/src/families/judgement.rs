//! The findings from judging one batch's results.

use crate::profile::Peaks;
use crate::search::Leader;
use crate::verdict::{Kind, Promise};

/// The errors and the wrong results of one batch.
#[derive(Default)]
pub(crate) struct Judgement {
    /// The largest error in ULPs, and the index of its result.
    pub(crate) worst: Option<(f64, usize)>,
    /// Where the bound is absolute: the largest error as a fraction of the bound, and the index of its result.
    pub(crate) worst_share: Option<(f64, usize)>,
    /// For a search: the calls with the largest errors.
    pub(crate) leaders: Vec<Leader>,
    /// For each promise and kind, the result with the largest error that breaks it, or else the first.
    pub(crate) misses: Vec<Miss>,
    pub(crate) peaks: Peaks,
}

/// A result that breaks a promise.
pub(crate) struct Miss {
    pub(crate) promise: Promise,
    pub(crate) kind: Kind,
    pub(crate) index: usize,
    pub(crate) expected: u64,
    pub(crate) error: Option<f64>,
    /// The number of wrong results that this entry represents.
    pub(crate) count: u64,
    pub(crate) problem: String,
}

impl Miss {
    /// A wrong result where the specification requires an exact one.
    pub(super) fn inexact(kind: Kind, index: usize, expected: u64) -> Self {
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
    pub(super) fn add(&mut self, miss: Miss) {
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
