//! Check shards: the parts that a long check is divided into.

use std::fmt;
use std::str::FromStr;

/// Part `index` of `count`, counted from 1 and written `I/N`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CheckShard {
    pub(crate) index: usize,
    pub(crate) count: usize,
    pub(crate) keeps_tests: bool,
}

impl CheckShard {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 1, count: 1, keeps_tests: false };

    /// This shard under a division that keeps all of each test's inputs in one shard, as a record or a bundle requires.
    /// Tests are assigned round-robin, so the assignment does not depend on the inputs.
    #[must_use]
    pub fn of_whole_tests(self) -> Self {
        Self { keeps_tests: true, ..self }
    }

    /// Describes how the work is divided, which must be the same for all the shards of a check.
    pub(crate) fn scheme(self) -> String {
        format!("{} {}", self.count, self.keeps_tests)
    }
}

impl FromStr for CheckShard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parse = |(index, count): (&str, &str)| {
            Some(Self { index: index.parse().ok()?, count: count.parse().ok()?, ..Self::WHOLE })
        };
        let shard = text
            .split_once('/')
            .and_then(parse)
            .filter(|shard| (1..=shard.count).contains(&shard.index));
        shard.ok_or("a shard is I/N, with I from 1 to N")
    }
}

impl fmt::Display for CheckShard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}
