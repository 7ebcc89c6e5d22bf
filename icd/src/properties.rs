//! The property lists, of names and values, that some objects are created with.

use bytemuck::Pod;

use crate::cl::*;
use crate::error::{Error, Result};
use crate::ffi::In;
use crate::info::Value;

/// A property list as the application supplied it, with its terminating 0. It is empty for a null pointer.
#[derive(Default)]
pub(crate) struct Properties(Vec<u64>);

impl Properties {
    /// Reads a property list. Fails with `code` if a name is not in `known`, or appears twice.
    pub(crate) fn read(list: In<impl Pod>, known: &[u32], code: cl_int) -> Result<Self> {
        let properties = Self(list.properties());
        let mut unused = Vec::from_iter(known.iter().map(|&name| u64::from(name)));
        for &[name, _] in properties.0.as_chunks().0 {
            let index = unused.iter().position(|&other| other == name).ok_or_else(|| {
                Error::new(code, format!("the property {name:#x} is unknown here, or comes twice"))
            })?;
            unused.swap_remove(index);
        }
        Ok(properties)
    }

    pub(crate) fn get(&self, name: u32) -> Option<u64> {
        let mut pairs = self.0.as_chunks().0.iter();
        pairs.find_map(|&[other, value]| (other == u64::from(name)).then_some(value))
    }

    pub(crate) fn value(&self) -> Value {
        Value::list(&self.0)
    }
}
