//! The model of Intel's GPUs.

pub(crate) fn source() -> String {
    let images = concat!(include_str!("formats.cl"), include_str!("images.cl"));
    [include_str!("arithmetic.cl"), include_str!("threads.cl"), images].concat()
}
