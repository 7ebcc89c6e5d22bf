//! What one pass of a back end leaves for a later one.

use std::any::{Any, TypeId};
use std::collections::HashMap;

/// Holds at most one value of each type. Functions are named by their symbols, as a pass may replace them.
#[derive(Default)]
pub(crate) struct Notes(HashMap<TypeId, Box<dyn Any>>);

impl Notes {
    pub(crate) fn set<T: Any>(&mut self, note: T) {
        self.0.insert(TypeId::of::<T>(), Box::new(note));
    }

    /// A copy of the note of this type, or the type's default if no pass has left one.
    pub(crate) fn get<T: Any + Clone + Default>(&self) -> T {
        self.0
            .get(&TypeId::of::<T>())
            .and_then(|note| note.downcast_ref())
            .cloned()
            .unwrap_or_default()
    }
}
