//! SPIR and SPIR-V as input.
