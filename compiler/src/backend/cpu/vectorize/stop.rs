//! Why the vectoriser gives up on a kernel.

use clforge_ir::Value;

use crate::Error;

pub(super) enum Stop {
    /// The kernel stays scalar. The fields are those of `Vectorization::Scalar`.
    Scalar {
        reason: &'static str,
        place: Option<String>,
    },
    Failed(Error),
}

impl Stop {
    pub(super) fn because(reason: &'static str) -> Self {
        Self::Scalar { reason, place: None }
    }

    /// Blames an instruction. If that has no line, the nearest one of its block that has stands for it.
    pub(super) fn at(instruction: Value, reason: &'static str) -> Self {
        let block = instruction.block().instructions();
        let (before, after) =
            block.split_at(block.iter().position(|&each| each == instruction).unwrap_or(0));
        let mut nearest = after.iter().chain(before.iter().rev());
        Self::Scalar { reason, place: nearest.find_map(|each| each.source_location()) }
    }
}

impl From<clforge_ir::Error> for Stop {
    fn from(error: clforge_ir::Error) -> Self {
        Self::Failed(error.into())
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}
