//! A GPU's model as bitcode, of which a program gets only the functions that it calls.

use clforge_ir::{Function, Linkage, Module, declare, is_defined, name, signature};

use crate::passes::{function, linkage};
use crate::{Error, SpirModule};

/// The functions that stand in for a GPU's intrinsics: `model_nvvm_x_y` for `llvm.nvvm.x.y`, and so on.
pub struct Model {
    declarations: Vec<u8>,
    definitions: Vec<u8>,
}

impl Model {
    /// Reads and verifies a model. That takes longer than compiling a small kernel, so keep the result.
    pub fn new(spir: &SpirModule) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let (definitions, declarations) = (spir.parse(&context)?, context.create_module(""));
        for own in definitions.get_functions().filter(|&own| is_defined(own)) {
            declare(&declarations, &name(own), signature(own));
        }
        Ok(Self {
            declarations: clforge_ir::bitcode(&declarations),
            definitions: clforge_ir::bitcode(&definitions),
        })
    }

    /// A module that declares each of the model's functions, in the context of `program`.
    pub(crate) fn declarations<'c>(&self, program: &Module<'c>) -> Result<Module<'c>, Error> {
        Ok(clforge_ir::parse_bitcode(program.get_context(), &self.declarations)?)
    }

    /// Links the functions that `program` declares. It also links the model's helpers for the CPU's code generator,
    /// which take the place of the library's.
    pub(crate) fn link_into<'c>(
        &self,
        program: &Module<'c>,
        declarations: &Module<'c>,
    ) -> Result<(), Error> {
        let symbols = declarations.get_functions().map(name);
        let helpers = Vec::from_iter(symbols.filter(|it| linkage::is_code_generator_helper(it)));
        for helper in &helpers {
            import(program, declarations, helper)?;
        }
        clforge_ir::link_needed(program, &self.definitions)?;
        // They arrive as `linkonce_odr`, which the library's weak definitions would replace.
        for helper in &helpers {
            function(program, helper)?.set_linkage(Linkage::External);
        }
        Ok(())
    }
}

/// Declares one of a model's functions in `program`.
pub(crate) fn import<'c>(
    program: &Module<'c>,
    declarations: &Module<'c>,
    symbol: &str,
) -> Result<Function<'c>, Error> {
    Ok(declare(program, symbol, signature(function(declarations, symbol)?)))
}
