//! The model of NVIDIA's GPUs.

use crate::GRID;

pub(crate) fn source() -> String {
    [GRID, include_str!("threads.cl"), include_str!("arithmetic.cl"), include_str!("images.cl")]
        .concat()
}
