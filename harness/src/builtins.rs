//! Records whose implementation of the builtins a kernel ran: clforge's, a platform's, or a user's library.

use std::collections::BTreeSet;
use std::fmt;

use clforge_catalog::Catalog;
use clforge_compiler::{Inlining, Summary};
use clforge_runtime::Device;
use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::worker::{Compiler, LibraryChoice, Worker};

/// The origin of the builtins that a kernel calls on one device.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "source", rename_all = "kebab-case")]
pub enum Builtins {
    /// clforge's library.
    Clforge,
    /// The builtins of the OpenCL platform.
    Platform,
    /// A user's library, with clforge's filling in what it lacks.
    Library {
        /// The paths of the library's files.
        files: Vec<String>,
        /// The signatures of the builtins that the kernel calls and the files define.
        from_library: BTreeSet<String>,
        /// The signatures in `from_library` that depend on a builtin which the files lack.
        incomplete: BTreeSet<String>,
        /// The builtins that the files lack and that the kernel calls, directly or through the files' builtins.
        from_clforge: BTreeSet<String>,
        /// The work-item, group and image functions that the kernel takes from clforge, as they depend on its runtime.
        from_runtime: BTreeSet<String>,
    },
}

/// The library files that a user has named.
pub struct UsersLibrary {
    files: Vec<String>,
    /// The symbols that the files define, and the target that they are for.
    pub summary: Summary,
}

impl UsersLibrary {
    /// Reads the files that `choice` names. Returns `None` if it names none.
    pub fn open(worker: &mut Worker, choice: &LibraryChoice) -> Result<Option<Self>, Error> {
        let files = Vec::from_iter(choice.files().iter().map(|file| file.display().to_string()));
        if files.is_empty() {
            return Ok(None);
        }
        Ok(Some(Self { files, summary: worker.summarize_all(choice.files())? }))
    }

    /// Whether a program for the device is linked against this library.
    pub fn suits(&self, device: &Device) -> bool {
        !device.has_own_builtins() && self.summary.suits(device.target)
    }

    /// Fails unless at least one of the devices can use this library.
    pub fn check_devices(&self, devices: &[Device]) -> Result<(), Error> {
        if devices.iter().any(|device| self.suits(device)) {
            return Ok(());
        }
        let target = self.summary.target;
        Err(Error::Input(format!("the library is for {target}, which is none of the devices")))
    }

    /// Classifies the builtins that a kernel calls, given by their SPIR names, by whose code provides them.
    pub fn builtins<'a>(
        &self,
        calls: impl IntoIterator<Item = &'a String>,
        inlining: Inlining,
    ) -> Builtins {
        let [mut from_library, mut incomplete, mut from_clforge, mut from_runtime] =
            [(); 4].map(|()| BTreeSet::new());
        for symbol in calls {
            let Some(overload) = Catalog::get().by_spir_name(symbol) else { continue };
            let is_for_stock =
                inlining == Inlining::Stock && self.summary.only_stock.contains(symbol);
            if is_for_stock || self.summary.symbols.contains(symbol) {
                from_library.insert(overload.to_string());
                if let Some(borrowed) = self.summary.borrows.get(symbol) {
                    incomplete.insert(overload.to_string());
                    from_clforge.extend(borrowed.iter().cloned());
                }
            } else if overload.family.needs_a_runtime() {
                from_runtime.insert(overload.to_string());
            } else {
                from_clforge.insert(overload.to_string());
            }
        }
        let files = self.files.clone();
        Builtins::Library { files, from_library, incomplete, from_clforge, from_runtime }
    }
}

impl Builtins {
    /// The builtins of a device that is given no library file.
    pub fn of(device: &Device) -> Self {
        if device.has_own_builtins() { Self::Platform } else { Self::Clforge }
    }

    /// Why correct results would not prove the user's library correct. Returns `None` if they would, or if no user's
    /// library is involved.
    pub fn reason_to_doubt(&self) -> Option<String> {
        let Self::Library { from_library, incomplete, .. } = self else { return None };
        match incomplete.first() {
            Some(builtin) => Some(format!("the library's {builtin} calls what the library lacks")),
            None => {
                from_library.is_empty().then(|| "the kernel runs no code of the library".into())
            }
        }
    }
}

impl fmt::Display for Builtins {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (files, from_library, from_clforge, from_runtime) = match self {
            Self::Clforge => return f.write_str("clforge's builtins"),
            Self::Platform => return f.write_str("the platform's own builtins"),
            Self::Library { files, from_library, from_clforge, from_runtime, .. } => {
                (files.join(" with "), from_library, from_clforge, from_runtime)
            }
        };
        let list = |names: &BTreeSet<String>| Vec::from_iter(names.iter().cloned()).join(", ");
        match from_library.is_empty() {
            true => write!(f, "nothing of {files}")?,
            false => write!(f, "{} of {files}", list(from_library))?,
        }
        if !from_clforge.is_empty() {
            write!(f, "; clforge's {}, which it lacks", list(from_clforge))?;
        }
        if !from_runtime.is_empty() {
            write!(f, "; {} of clforge's runtime", list(from_runtime))?;
        }
        Ok(())
    }
}
