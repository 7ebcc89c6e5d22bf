//! How each family of builtins is tested: its kernel, its inputs and its judge.
//!
//! A family implements the traits of `test`, and [`test_of`] selects it for an overload.

mod assessment;
mod atomic;
mod block;
mod call;
mod clock;
mod collective;
mod convert;
mod exact;
mod exchange;
mod expected;
mod extended_copy;
mod image;
pub(crate) mod judgement;
mod lanewise;
mod math;
mod memory;
pub(crate) mod test;
mod work_item;

use clforge_catalog::{Family, Overload, Type};

pub use assessment::Assessment;
pub use call::{Call, Operation};
pub use lanewise::kernel as lanewise_kernel;
pub(crate) use lanewise::with_groups_of_at_most;
pub(crate) use math::fixed_ulps;

use self::test::Test;
use crate::claims::Claims;
use crate::options::Check;

/// The test of an overload, if the oracle knows it.
pub(crate) fn test_of(
    overload: &'static Overload,
    check: &Check,
    claims: &Claims,
) -> Option<Box<dyn Test>> {
    Some(match overload.family {
        _ if overload.is_block_access() => {
            Box::new(block::Block::new(overload, check.seed, claims)?)
        }
        _ if overload.is_extended_copy() => {
            Box::new(extended_copy::ExtendedCopy { overload, seed: check.seed })
        }
        _ if overload.is_clock() => Box::new(clock::Clock(overload)),
        Family::Math | Family::FastMath | Family::CrMath | Family::Common | Family::Geometric => {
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
