//! The names of the cache's entries.

use std::fmt;

/// The hash of everything that an entry depends on.
#[derive(Clone, Debug, Default)]
pub struct Key(blake3::Hasher);

impl Key {
    /// Adds one input.
    #[must_use]
    pub fn with(mut self, input: impl AsRef<[u8]>) -> Self {
        let input = input.as_ref();
        self.0.update(&input.len().to_le_bytes()).update(input);
        self
    }

    /// The hash so far, as an input for another key.
    pub fn digest(&self) -> [u8; 32] {
        self.0.finalize().into()
    }

    /// Adds several inputs.
    #[must_use]
    pub fn with_all(self, inputs: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        inputs.into_iter().fold(self, Self::with)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        self.0.finalize().fmt(out)
    }
}
