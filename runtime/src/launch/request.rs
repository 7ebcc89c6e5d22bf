//! A request to run one kernel, and its validation against that kernel's interface.

use clforge_catalog::{Kernel, Parameter, StackUse};
use serde::{Deserialize, Serialize};

use super::argument::Argument;
use super::range::NdRange;
use crate::error::Error;

/// The outputs of a launch, one for each argument: its final bytes if it is read back, and otherwise an empty vector.
pub type Outputs = Vec<Vec<u8>>;

/// One run of one kernel.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Launch {
    pub kernel: String,
    pub range: NdRange,
    pub arguments: Vec<Argument>,
    /// Whether its values and buffers hold [relative pointers](clforge_catalog::relative_pointer), as its outputs then do.
    pub has_pointers: bool,
}

impl Launch {
    /// A launch whose arguments hold no pointers.
    pub fn new(kernel: impl Into<String>, range: NdRange, arguments: Vec<Argument>) -> Self {
        Self { kernel: kernel.into(), range, arguments, has_pointers: false }
    }

    /// Whether any argument is [`Argument::Shared`].
    pub fn shares_memory(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument, Argument::Shared(_)))
    }

    /// The kernel that the launch names.
    pub(crate) fn kernel_in<'k>(&self, kernels: &'k [Kernel]) -> Result<&'k Kernel, Error> {
        let kernel = kernels.iter().find(|kernel| kernel.name == self.kernel);
        kernel.ok_or_else(|| {
            Error::InvalidLaunch(format!("the program has no kernel `{}`", self.kernel))
        })
    }

    /// Infers a kernel's interface from the arguments, for use when the real interface is not known.
    pub(crate) fn implied_kernel(&self) -> Kernel {
        let kinds = self.arguments.iter().filter_map(Argument::kind);
        Kernel {
            name: self.kernel.clone(),
            parameters: kinds
                .map(|kind| Parameter { kind, type_name: "in its source".into() })
                .collect(),
            local_size: 0,
            prints: false,
            required_group_size: None,
            stack: StackUse::default(),
            vectorization: None,
            ignores_groups: false,
        }
    }

    /// Whether any argument is [`Argument::Within`].
    pub(crate) fn has_aliases(&self) -> bool {
        self.arguments.iter().any(|argument| matches!(argument, Argument::Within { .. }))
    }

    /// Fails if its arguments hold pointers, for a device whose buffers have no known address.
    pub(crate) fn refuse_pointers(&self) -> Result<(), Error> {
        let lack = || Error::Lacks("the launch's arguments hold pointers to shared memory".into());
        if self.has_pointers { Err(lack()) } else { Ok(()) }
    }

    fn stray_part(&self, argument: &Argument) -> Option<String> {
        let &Argument::Within { argument, offset, size } = argument else { return None };
        let fits = matches!(self.arguments.get(argument), Some(Argument::Buffer { bytes, .. }) if offset.saturating_add(size) <= bytes.len());
        (!fits).then(|| format!("it is no part of the buffer of argument {argument}"))
    }

    /// Fails unless there is a valid argument for each of the kernel's parameters.
    pub(crate) fn check_arguments(&self, kernel: &Kernel) -> Result<(), Error> {
        let invalid = |message: String| Err(Error::InvalidLaunch(message));
        let name = &self.kernel;
        let prints = matches!(self.arguments.last(), Some(&Argument::PrintBuffer(size)) if size <= Argument::MAX_BYTES);
        if kernel.parameters.len() + usize::from(prints) != self.arguments.len() {
            return invalid(format!(
                "{name} takes {} arguments and was given {}",
                kernel.parameters.len(),
                self.arguments.len()
            ));
        }
        for (index, (argument, parameter)) in
            self.arguments.iter().zip(&kernel.parameters).enumerate()
        {
            if let Some(problem) =
                argument.problem(parameter.kind).or_else(|| self.stray_part(argument))
            {
                return invalid(format!(
                    "argument {index} of {name} has the type {}, but {problem}",
                    parameter.type_name
                ));
            }
        }
        Ok(())
    }
}
