//! The model of NVIDIA's GPUs.

use crate::grid;

pub(crate) fn source() -> String {
    [grid::SOURCE, include_str!("intrinsics.cl"), include_str!("images.cl")].concat()
}
