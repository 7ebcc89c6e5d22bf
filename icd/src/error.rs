//! The error type of the driver's API calls.

use std::borrow::Cow;
use std::panic::{self, AssertUnwindSafe};

use crate::cl::*;

/// The failure of an API call. The call returns `code`, and the context's callback receives `cause`.
#[derive(Clone, Debug)]
pub(crate) struct Error {
    pub(crate) code: cl_int,
    pub(crate) cause: Cow<'static, str>,
}

pub(crate) type Result<T = ()> = std::result::Result<T, Error>;

impl Error {
    pub(crate) fn new(code: cl_int, cause: impl Into<Cow<'static, str>>) -> Self {
        Self { code, cause: cause.into() }
    }

    /// Returns a closure for `map_err` that converts any error to one with this code.
    pub(crate) fn with<E: ToString>(code: cl_int) -> impl Fn(E) -> Self {
        move |error| Self::new(code, error.to_string())
    }
}

pub(crate) fn ensure(holds: bool, code: cl_int, cause: &'static str) -> Result {
    holds.then_some(()).or_fail(code, cause)
}

pub(crate) trait OrFail<T> {
    fn or_fail(self, code: cl_int, cause: &'static str) -> Result<T>;
}

impl<T> OrFail<T> for Option<T> {
    fn or_fail(self, code: cl_int, cause: &'static str) -> Result<T> {
        self.ok_or(Error::new(code, cause))
    }
}

/// Turns a panic into an error. The panic's own message has gone to standard error.
pub(crate) fn contained<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    outcome.ok().or_fail(CL_OUT_OF_RESOURCES, "an internal error occurred in the driver")?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_a_code() {
        assert_eq!(contained::<()>(|| panic!("planted")).unwrap_err().code, CL_OUT_OF_RESOURCES);
    }
}
