//! The declarations. Where the specification and clang's `opencl-c.h` differ, these follow clang,
//! as its names are the ones that kernels call.

mod atomics;
mod data;
mod floating;
mod groups;
mod images;
mod integer;
mod vendors;

use crate::{Family, Overload, Scalar, Type};

const SIZE_T: Scalar = Scalar::ULong;

struct Declarations {
    family: Family,
    overloads: Vec<Overload>,
}

impl Declarations {
    /// Gives the signature to each of the blank-separated `names`.
    fn add(&mut self, names: &str, result: impl Into<Type>, parameters: &[Type]) {
        let result = result.into();
        for name in names.split_ascii_whitespace() {
            let parameters = parameters.to_vec();
            self.overloads.push(Overload {
                name: name.into(),
                family: self.family,
                result,
                parameters,
            });
        }
    }
}

/// `declare!(d, "pow": T, T => T)` converts each type and calls [`Declarations::add`].
macro_rules! declare {
    ($d:ident, $names:tt : $($parameter:expr),* => $result:expr) => {
        $d.add(&$names, $result, &[$($crate::Type::from($parameter)),*])
    };
}
use declare;

pub(crate) fn all() -> Vec<Overload> {
    let mut d = Declarations { family: Family::Math, overloads: Vec::with_capacity(16_000) };
    let mut declare = |family, declare: fn(&mut Declarations)| {
        d.family = family;
        declare(&mut d);
    };
    declare(Family::Math, floating::math);
    declare(Family::FastMath, floating::fast_math);
    declare(Family::Common, floating::common);
    declare(Family::Geometric, floating::geometric);
    declare(Family::Integer, integer::integer);
    declare(Family::Integer, vendors::media);
    declare(Family::Relational, integer::relational);
    declare(Family::Shuffle, data::shuffle);
    declare(Family::Convert, data::convert);
    declare(Family::LoadStore, data::load_store);
    declare(Family::Image, images::images);
    declare(Family::WorkItem, groups::work_item);
    declare(Family::Synchronization, groups::synchronization);
    declare(Family::AsyncCopy, data::async_copy);
    declare(Family::Atomic, atomics::atomics);
    declare(Family::WorkGroup, groups::work_group);
    declare(Family::SubGroup, groups::sub_group);
    declare(Family::SubGroup, vendors::sub_group);
    // The overloads that are beyond the scope come last.
    declare(Family::Image, images::extensions);
    declare(Family::CrMath, floating::correctly_rounded);
    d.overloads
}
