//! The traits that each family of builtins implements: a test, and its batches of inputs.

use clforge_catalog::{Accuracy, ImageUnit, Overload, Scalar};
use clforge_runtime::{Argument, NdRange};
use clforge_worker::Contents;

use super::judgement::Judgement;
use crate::search::Leader;
use crate::setting::Setting;

/// The test of one builtin on one element type. Its overloads get the same inputs, and must give the same bits.
pub(crate) trait Test: Sync {
    /// The test's name, which also seeds the inputs. Overloads whose tests have the same name share one test.
    fn name(&self) -> String;

    /// The parameter list and the body of a kernel that calls `overload` by the name `builtin`.
    fn kernel(&self, overload: &Overload, builtin: &str) -> String;

    /// The number of batches. Each is one launch of a bounded size.
    fn batches(&self) -> u64;

    fn batch(&self, index: u64) -> Box<dyn Batch + '_>;

    /// A replacement for batch `index` in this setting, if the usual batch relies on something that the setting need not
    /// support.
    fn batch_on(&self, _setting: &Setting, _index: u64) -> Option<Box<dyn Batch + '_>> {
        None
    }

    /// Whether the batches hold every input there is.
    fn is_exhaustive(&self) -> bool {
        false
    }

    /// The accuracy that is required of the builtin, unless it is simply exact.
    fn accuracy(&self) -> Option<Accuracy> {
        None
    }

    /// A batch of exactly these calls, if they suit the test. Each call is the bits of its arguments' lanes.
    fn given(&self, _calls: &[Vec<u64>]) -> Option<Box<dyn Batch + '_>> {
        None
    }

    /// A batch of calls near the `leaders`, if the test supports a search. `stream` selects the random numbers.
    fn around(&self, _leaders: &[Leader], _stream: u64) -> Option<Box<dyn Batch + '_>> {
        None
    }
}

/// A batch: the inputs of one launch, and their expected results.
pub(crate) trait Batch {
    fn launch(&self, overload: &Overload) -> (NdRange, Vec<Argument>);

    /// The number of inputs, unless each work-item has one.
    fn inputs(&self) -> Option<usize> {
        None
    }

    /// The type of one result.
    fn scalar(&self, index: usize) -> Scalar;

    /// The results, in an order and a form that do not depend on the width or the device.
    fn results(&self, overload: &Overload, outputs: &[Vec<u8>]) -> Vec<u64>;

    /// The parts of the outputs that decide the results. With those, a kernel's outputs are received only if their hash is new.
    fn contents(&self, _: &Overload) -> Option<Vec<Contents>> {
        None
    }

    fn judge(&self, results: &[u64]) -> Judgement;

    /// Whether a GPU's image unit may give some of the results.
    fn uses(&self, _: ImageUnit) -> bool {
        false
    }

    /// Whether the unit may give the result with this index.
    fn may_come_from(&self, _: ImageUnit, _index: usize) -> bool {
        false
    }

    /// Judges the results. Any that the image unit may have computed get the unit's own error bounds.
    fn judge_with(&self, _: ImageUnit, results: &[u64]) -> Judgement {
        self.judge(results)
    }

    /// The inputs behind one result.
    fn arguments(&self, overload: &Overload, index: usize) -> String;

    /// The inputs behind one result, as [`Test::given`] takes them.
    fn call(&self, _index: usize) -> Vec<u64> {
        Vec::new()
    }

    /// The inputs behind one result, with whatever else helps to explain a failure.
    fn describe(&self, overload: &Overload, index: usize) -> String {
        self.arguments(overload, index)
    }
}
