//! The parsed values of `arg_in` and `arg_out`.

use clforge_catalog::Numeric;
use clforge_catalog::image::{Layout, Sampler};
use clforge_check::inputs::Inputs;

#[derive(Debug, PartialEq)]
pub(crate) enum Data {
    /// The bits of the lanes, which are repeated to fill the array.
    Lanes(Vec<u64>),
    Random,
    Null,
    /// An output image that is not compared.
    Any,
}

/// `count` elements of `ty`.
#[derive(Debug, PartialEq)]
pub(crate) struct Array {
    pub(crate) ty: Numeric,
    pub(crate) count: usize,
    pub(crate) data: Data,
}

impl Array {
    pub(crate) fn size(&self) -> usize {
        self.count * self.ty.size()
    }

    pub(crate) fn lanes(&self) -> Vec<u64> {
        let length = self.count * self.ty.width.lanes();
        match &self.data {
            Data::Lanes(lanes) => lanes.iter().copied().cycle().take(length).collect(),
            Data::Random => {
                let mut inputs = Inputs::new(0, "case file", 0, self.ty.scalar);
                (0..length).map(|_| inputs.bits()).collect()
            }
            Data::Null | Data::Any => vec![0; length],
        }
    }
}

#[derive(Debug, PartialEq)]
pub(crate) enum Value {
    Plain(Array),
    Buffer(Array),
    /// Local memory of this size in bytes.
    Local(usize),
    /// A part of another argument's buffer.
    Within {
        argument: usize,
        offset: usize,
        size: usize,
    },
    Image(Array, Layout),
    Sampler(Sampler),
}

/// One `arg_in` or `arg_out`.
#[derive(Debug, PartialEq)]
pub(crate) struct Spec {
    pub(crate) index: usize,
    pub(crate) value: Value,
    pub(crate) tolerance: Tolerance,
}

/// How far an output may be from what is expected.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Tolerance {
    /// The largest allowed difference between two integers.
    Steps(u64),
    Ulps(f64),
    Absolute(f64),
}
