//! One named step of a compilation.

use super::Compilation;
use crate::Error;

/// One named step of a compilation. Each has a file test in `compiler/tests/passes/`.
#[derive(Clone, Copy)]
pub(crate) struct Pass {
    /// The name that `--print-after` takes.
    pub(crate) name: &'static str,
    body: Body,
}

#[derive(Clone, Copy)]
enum Body {
    Fallible(fn(&mut Compilation) -> Result<(), Error>),
    Infallible(fn(&mut Compilation)),
    Llvm(&'static str),
}

impl Pass {
    pub(crate) const fn new(
        name: &'static str,
        run: fn(&mut Compilation) -> Result<(), Error>,
    ) -> Self {
        Self { name, body: Body::Fallible(run) }
    }

    pub(crate) const fn infallible(name: &'static str, run: fn(&mut Compilation)) -> Self {
        Self { name, body: Body::Infallible(run) }
    }

    /// A pass that runs a pipeline of LLVM's, written as for `opt -passes`.
    pub(crate) const fn llvm(name: &'static str, pipeline: &'static str) -> Self {
        Self { name, body: Body::Llvm(pipeline) }
    }

    pub(super) fn run(self, c: &mut Compilation) -> Result<(), Error> {
        match self.body {
            Body::Fallible(run) => run(c)?,
            Body::Infallible(run) => run(c),
            Body::Llvm(pipeline) => c.machine.run(&c.module, pipeline)?,
        }
        Ok(())
    }
}
