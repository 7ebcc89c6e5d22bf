//! The model of Intel's GPUs.

pub(crate) fn source() -> String {
    [include_str!("arithmetic.cl"), include_str!("threads.cl"), include_str!("images.cl")].concat()
}
