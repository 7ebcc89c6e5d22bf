//! A reason why the results of a kernel cannot be relied on.

use std::fmt::{self, Display, Formatter};

use serde::{Deserialize, Serialize};

/// A kind of [`Cause`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs)]
pub enum CauseKind {
    OutOfBounds,
    NeverWritten,
    /// The kernel uses memory or a variable that nothing has written.
    ReadBeforeWritten,
    ChangesBetweenRuns,
    ChangesWithOrder,
    /// A device crashed, hung or refused the kernel.
    Failure,
    Misaligned,
    /// A sampler or a colour type is invalid for the builtin or the image.
    InvalidImageAccess,
    DivergentBarrier,
    DataRace,
    /// The kernel writes memory that is read-only, or reads memory that is write-only.
    ForbiddenAccess,
    /// An asynchronous copy is not waited for, the work-items disagree on it, or its event is not valid.
    InvalidCopy,
}

impl CauseKind {
    /// The first version of the format `clforge-diff` that has the kind.
    pub fn version(self) -> u32 {
        use CauseKind::*;
        if matches!(
            self,
            Misaligned
                | InvalidImageAccess
                | DivergentBarrier
                | DataRace
                | ForbiddenAccess
                | InvalidCopy
        ) {
            2
        } else {
            1
        }
    }
}

/// A reason for results that cannot be relied on.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Cause {
    pub kind: CauseKind,
    pub allowed: bool,
    /// The devices that showed the cause. The list is empty if the trace found it.
    pub devices: Vec<String>,
    /// The source location, as `FILE:LINE:COLUMN`.
    pub place: Option<String>,
    /// The global id of the work-item involved.
    pub work_item: Option<Vec<u64>>,
    pub text: String,
}

/// The name that messages use for the work-item with this global id.
pub fn work_item(id: &[u64]) -> String {
    format!("work-item ({})", id.iter().map(u64::to_string).collect::<Vec<_>>().join(", "))
}

impl Display for Cause {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let devices = (!self.devices.is_empty()).then(|| format!("on {}", self.devices.join(", ")));
        let places: Vec<_> =
            [self.place.clone(), self.work_item.as_deref().map(work_item), devices]
                .into_iter()
                .flatten()
                .collect();
        let head = if places.is_empty() { String::new() } else { places.join(", ") + ": " };
        write!(f, "{head}{}.", self.text)
    }
}
