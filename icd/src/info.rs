//! Encodes the answers to the `clGet*Info` queries.

use std::sync::Arc;

use bytemuck::NoUninit;

use crate::cl::*;
use crate::error::{Error, Result};
use crate::handle::Object;

pub(crate) enum Value {
    Whole(Vec<u8>),
    /// Up to three sizes, of which the caller gets as many as it has room for.
    Leading([usize; 3]),
    /// Bytes that are written through a pointer in the caller's buffer, as for `CL_PROGRAM_BINARIES`.
    Indirect(Vec<u8>),
}

impl Value {
    pub(crate) fn list<T: NoUninit>(items: &[T]) -> Self {
        Self::Whole(bytemuck::cast_slice(items).to_vec())
    }

    pub(crate) fn text(text: impl AsRef<[u8]>) -> Self {
        Self::Whole([text.as_ref(), &[0]].concat())
    }

    /// A list of `cl_name_version`.
    pub(crate) fn versions<'a>(items: impl IntoIterator<Item = (&'a str, u32)>) -> Self {
        let each = |(name, version): (&str, u32)| {
            let mut bytes = [&version.to_ne_bytes(), name.as_bytes()].concat();
            bytes.resize(size_of::<cl_name_version>(), 0);
            bytes
        };
        Self::Whole(items.into_iter().flat_map(each).collect())
    }
}

/// Encodes a version as a `cl_version`.
pub(crate) const fn version(major: u32, minor: u32) -> u32 {
    (major << CL_VERSION_MINOR_BITS | minor) << CL_VERSION_PATCH_BITS
}

pub(crate) fn unknown<T>(query: u32) -> Result<T> {
    Err(Error::new(CL_INVALID_VALUE, format!("the call has no query {query:#x}")))
}

macro_rules! numbers {
    ($($ty:ty)*) => {$(
        impl From<$ty> for Value {
            fn from(number: $ty) -> Self {
                Self::list(&[number])
            }
        }
    )*};
}
numbers!(i32 u32 u64 usize);

impl From<bool> for Value {
    fn from(truth: bool) -> Self {
        cl_bool::from(truth).into()
    }
}

impl<T: Object> From<Option<&Arc<T>>> for Value {
    fn from(object: Option<&Arc<T>>) -> Self {
        object.map_or(0, |object| object.handle().address()).into()
    }
}

impl<T: Object> From<&Arc<T>> for Value {
    fn from(object: &Arc<T>) -> Self {
        Some(object).into()
    }
}
