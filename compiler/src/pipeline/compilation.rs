//! The state that the passes of one compilation share.

use std::collections::HashSet;
use std::fmt::Write;

use clforge_catalog::Kernel;
use clforge_ir::{Context, Machine, Module, attributes};

use super::notes::Notes;
use super::{Options, Pass};
use crate::backend::{self, Backend};
use crate::frontend::{OPT_DISABLE, is_for_debugging};
use crate::{Build, Error, Library, SpirModule};

/// A program on its way to one target.
pub(crate) struct Compilation<'a, 'c> {
    pub(crate) module: Module<'c>,
    /// What messages call the program.
    pub(crate) name: String,
    pub(crate) options: Options,
    pub(crate) is_reproducible: bool,
    /// Whether the kernels may be vectorised. `-cl-opt-disable` forbids that for the whole program.
    pub(crate) may_vectorize: bool,
    /// Whether a CPU's code is to have debug information, and to keep its variables in memory. `-g` asks for that.
    pub(crate) is_for_debugging: bool,
    pub(crate) backend: &'static dyn Backend,
    pub(crate) machine: Machine,
    pub(crate) library: &'a Library,
    /// Builds the units of clforge's own library.
    pub(crate) build: Build,

    /// The kernels' names in the source, from `internalize` on.
    pub(crate) kernel_names: Vec<String>,
    /// The kernels' signatures, from `read-signatures` on.
    pub(crate) kernels: Vec<Kernel>,
    /// Whether the program calls the library's printf, from `pack-printf` on.
    pub(crate) prints: bool,
    /// The SPIR names of the builtins that the program calls, from `link-builtins` on.
    pub(crate) builtins: Vec<String>,
    /// The symbols of the `local` variables, from `find-local-variables` on.
    pub(crate) local_variables: Vec<String>,
    /// The symbols that must stay real functions, from `plan-inlining` on.
    pub(crate) out_of_line: HashSet<String>,
    /// Whatever else the back end's passes leave for each other.
    pub(crate) notes: Notes,
}

impl<'a, 'c> Compilation<'a, 'c> {
    /// Reads a program, ready for its first pass.
    pub(crate) fn of(
        context: &'c Context,
        spir: &SpirModule,
        library: &'a Library,
        options: Options,
    ) -> Result<Self, Error> {
        let compilation =
            Self::new(spir.parse_with_lines(context)?, spir.name().into(), library, options)?;
        Ok(Self { is_reproducible: spir.is_reproducible, ..compilation })
    }

    /// Hands the module and its kernels on to a compilation for another target, with clforge's own library.
    pub(crate) fn continue_for(self, options: Options) -> Result<Self, Error> {
        let next = Self::new(self.module, self.name, &Library::Own, options)?;
        Ok(Self { kernel_names: self.kernel_names, kernels: self.kernels, ..next })
    }

    pub(crate) fn new(
        module: Module<'c>,
        name: String,
        library: &'a Library,
        options: Options,
    ) -> Result<Self, Error> {
        if options.flush_subnormals && !options.target.capabilities.can_flush_subnormals {
            return Err(Error::Lacks {
                target: options.target.name,
                what: "a flushing mode".into(),
                reason: "only x86 and AArch64 CPUs have one".into(),
            });
        }
        let mut build = Build::new(options.target)?;
        build.isa = options.isa;
        build.lower = !matches!(library, Library::Portable);
        let stays_scalar = module
            .get_functions()
            .any(|function| attributes(function).string(OPT_DISABLE).is_some());
        let is_for_debugging = is_for_debugging(&module) && !options.target.is_gpu();
        Ok(Self {
            is_for_debugging,
            module,
            name,
            options,
            is_reproducible: false,
            may_vectorize: !stays_scalar && !is_for_debugging,
            backend: backend::of(options.target),
            machine: Machine::new(options.isa)?,
            library,
            build,
            kernel_names: Vec::new(),
            kernels: Vec::new(),
            prints: false,
            builtins: Vec::new(),
            local_variables: Vec::new(),
            out_of_line: HashSet::new(),
            notes: Notes::default(),
        })
    }

    /// Runs `pipeline`, which includes LLVM's vectorisers. A program that must stay scalar gets `-O1` in its place.
    pub(crate) fn optimize_with(&self, machine: &Machine, pipeline: &str) -> Result<(), Error> {
        Ok(machine.run_interleaving(
            &self.module,
            if self.may_vectorize { pipeline } else { "default<O1>" },
        )?)
    }

    pub(crate) fn run(&mut self, passes: &[Pass]) -> Result<(), Error> {
        passes.iter().try_for_each(|pass| pass.run(self))
    }

    /// The IR as text, after comments on what the passes have found so far.
    pub(super) fn listing(&self) -> Vec<u8> {
        let mut head = String::new();
        for kernel @ Kernel { name, parameters, local_size, stack, .. } in &self.kernels {
            let kinds = Vec::from_iter(parameters.iter().map(|parameter| parameter.kind));
            let _ = writeln!(
                head,
                "; kernel {name}: {kinds:?}, {local_size} bytes of local memory, {} of stack per work-item",
                stack.per_work_item
            );
            if kernel.ignores_groups {
                let _ = writeln!(head, "; kernel {name} has no use for work-groups");
            }
            head.extend(kernel.remark().map(|remark| format!("; {remark}")));
        }
        for variable in &self.local_variables {
            let _ = writeln!(head, "; local variable {variable}");
        }
        [head.into_bytes(), clforge_ir::text(&self.module)].concat()
    }
}
