//! Lists the builtins that each kernel of a module calls.

use std::collections::{BTreeMap, BTreeSet};

use clforge_catalog::Catalog;
use clforge_ir::{is_defined, name};
use serde::{Deserialize, Serialize};

use crate::passes::{self, reproducible, signature};
use crate::{Error, SpirModule};

/// What a module asks of a library.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Calls {
    /// By kernel: the SPIR names of the builtins that it or its callees call.
    pub by_kernel: BTreeMap<String, BTreeSet<String>>,
    /// Whether the module has no function and no variable.
    pub is_empty: bool,
}

impl Calls {
    /// Lists the calls of a module. Damaged bitcode can crash LLVM, so do this in a worker process.
    pub fn of(spir: &SpirModule) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let module = spir.parse(&context)?;
        if spir.is_reproducible {
            reproducible::fix_arithmetic(&module)?;
        }
        let of_kernel = |kernel: String| {
            let reached = passes::reachable([passes::function(&module, &kernel)?]);
            let declared = reached.into_iter().filter(|&function| !is_defined(function)).map(name);
            let builtins = declared.filter(|symbol| Catalog::get().by_spir_name(symbol).is_some());
            Ok((kernel, builtins.collect()))
        };
        let kernels = signature::kernel_names(&module).into_iter();
        Ok(Self {
            by_kernel: kernels.map(of_kernel).collect::<Result<_, Error>>()?,
            is_empty: module.get_first_function().is_none() && module.get_first_global().is_none(),
        })
    }
}
