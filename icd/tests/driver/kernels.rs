//! Kernels as people write them, which must neither crash the program nor give a wrong result.

use libtest_mimic::Trial;

pub fn trials() -> Vec<Trial> {
    Vec::new()
}
