//! What the models of NVIDIA's and AMD's GPUs share.

/// A work-item's place in its grid, and the elementary functions behind the estimate instructions.
pub(crate) const SOURCE: &str = concat!(include_str!("grid.cl"), include_str!("elementary.cl"));
