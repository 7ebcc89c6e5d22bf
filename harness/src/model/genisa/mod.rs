//! The model of Intel's GPUs.

pub(super) fn source() -> String {
    String::new()
}
