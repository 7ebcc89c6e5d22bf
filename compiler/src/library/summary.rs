//! What a library file holds, and which targets it serves.

use std::collections::{BTreeMap, BTreeSet};

use clforge_catalog::{Scalar, Target};
use serde::{Deserialize, Serialize};

/// What a library file holds.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(bound(deserialize = ""))]
pub struct Summary {
    /// The target whose calling convention it has.
    pub target: &'static Target,
    /// Which other targets it serves.
    pub reach: Reach,
    /// Whether clforge built it, which binds it to clforge's promises.
    pub own: bool,
    /// The SPIR names of the overloads for which a program gets its code.
    pub symbols: BTreeSet<String>,
    /// Maps an overload's SPIR name to the builtins that it reaches and the library lacks, such as `sin(float)`. A
    /// program gets those from clforge's library.
    pub borrows: BTreeMap<String, BTreeSet<String>>,
    /// The SPIR names of the overloads that it defines for its own runtime. A program gets clforge's.
    pub left_out: BTreeSet<String>,
    /// The SPIR names of the overloads that read a launch from a GPU's hardware, which only a kernel from stock tools does.
    pub only_stock: BTreeSet<String>,
    /// Whether it has code of its own for every overload that its target can have.
    pub is_complete: bool,
    /// The types whose subnormal numbers it says that it flushes.
    pub flushes: Vec<Scalar>,
}

impl Summary {
    /// Whether a program for `target` can link the library.
    pub fn suits(&self, target: &'static Target) -> bool {
        match self.reach {
            Reach::Target => target == self.target,
            Reach::Family => target.baseline() == self.target.baseline(),
            Reach::EveryCpu => !target.is_gpu(),
        }
    }
}

/// The targets that a library serves.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    /// Only its own.
    Target,
    /// Each of that target's family.
    Family,
    /// Every CPU, as it is for spir64.
    EveryCpu,
}
