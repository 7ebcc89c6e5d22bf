//! A program between the front end and the library: a spir64 module, which is the same for every target.

use clforge_catalog::{Catalog, Mangling, Space};
use clforge_ir::{
    Context, Machine, Module, delete_function, is_defined, name, value_of, value_type,
};
use serde::{Deserialize, Serialize};

use crate::Error;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Ir {
    Text(String),
    Bitcode(Vec<u8>),
}

/// A spir64 module that LLVM has yet to read.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SpirModule {
    name: String,
    ir: Ir,
    pub(crate) is_reproducible: bool,
    /// Whether the plain names of the math builtins mean their correctly rounded forms.
    pub is_correctly_rounded: bool,
    source: Option<(String, Vec<String>)>,
}

impl SpirModule {
    pub(crate) fn new(name: String, ir: Ir) -> Self {
        Self { name, ir, is_reproducible: false, is_correctly_rounded: false, source: None }
    }

    /// A module of bitcode. Messages call it `name`.
    pub fn from_bitcode(name: impl Into<String>, bitcode: Vec<u8>) -> Self {
        Self::new(name.into(), Ir::Bitcode(bitcode))
    }

    /// The module's bitcode, which has debug information and the paths of its sources only if it was compiled with `-g`.
    pub fn to_bitcode(&self) -> Result<Vec<u8>, Error> {
        let context = clforge_ir::context();
        let module = self.parse_with_lines(&context)?;
        if !super::is_for_debugging(&module) {
            module.strip_debug_info();
        }
        Ok(clforge_ir::bitcode(&module))
    }

    /// Joins modules that were compiled apart.
    pub fn link(name: impl Into<String>, modules: &[Self]) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let whole = context.create_module("");
        for module in modules {
            clforge_ir::link(&whole, module.parse_with_lines(&context)?)?;
        }
        Ok(Self::from_bitcode(name, clforge_ir::bitcode(&whole)))
    }

    /// The module in which each of the named kernels takes its shared virtual memory as buffers.
    pub fn with_shared_parameters<'a>(
        &self,
        kernels: impl IntoIterator<Item = (&'a String, &'a crate::SharedParameters)>,
    ) -> Result<Self, Error> {
        let context = clforge_ir::context();
        let module = self.parse_with_lines(&context)?;
        kernels.into_iter().try_for_each(|(name, added)| added.add_to(&module, name))?;
        Ok(self.with_contents(&module))
    }

    /// The bytes that its variables in `global` memory take.
    pub fn variables_size(&self) -> Result<usize, Error> {
        let (context, machine) = (clforge_ir::context(), Machine::for_spir()?);
        let module = self.parse(&context)?;
        let variables = module
            .get_globals()
            .filter(|&each| value_of(each).ty().points_into(Space::Global as u32));
        Ok(variables.map(|variable| machine.size_of(value_type(variable))).sum())
    }

    /// What messages call the module.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Changes what messages call the module.
    #[must_use]
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The module's text or bitcode as it was given, with any debug information.
    pub fn contents(&self) -> &[u8] {
        match &self.ir {
            Ir::Text(text) => text.as_bytes(),
            Ir::Bitcode(bytes) => bytes,
        }
    }

    /// Asks for code that gives the same bits on every target. docs/diff.md says what that changes.
    #[must_use]
    pub fn reproducible(self) -> Self {
        Self { is_reproducible: true, ..self }
    }

    /// Keeps the OpenCL C and the options that the module was compiled from, for stock tools to compile again.
    #[must_use]
    pub fn with_source(self, text: String, options: Vec<String>) -> Self {
        Self { source: Some((text, options)), ..self }
    }

    pub(crate) fn source(&self) -> Option<&(String, Vec<String>)> {
        self.source.as_ref()
    }

    /// A module with the same name and settings, and other contents. Their calls are already the right ones.
    pub(crate) fn with_contents(&self, module: &Module) -> Self {
        let ir = Ir::Bitcode(clforge_ir::bitcode(module));
        Self { name: self.name.clone(), ir, source: None, is_correctly_rounded: false, ..*self }
    }

    /// Reads and verifies the module, and drops its debug information.
    pub(crate) fn parse<'c>(&self, context: &'c Context) -> Result<Module<'c>, Error> {
        let module = self.parse_with_lines(context)?;
        module.strip_debug_info();
        Ok(module)
    }

    /// Reads and verifies the module, and keeps whatever debug information it has.
    pub(crate) fn parse_with_lines<'c>(&self, context: &'c Context) -> Result<Module<'c>, Error> {
        let (form, module) = match &self.ir {
            Ir::Text(text) => ("IR", clforge_ir::parse_text(context, text.as_bytes())),
            Ir::Bitcode(bytes) => ("bitcode", clforge_ir::parse_bitcode(context, bytes)),
        };
        let module = module.and_then(|module| clforge_ir::verify(&module).map(|()| module));
        let module =
            module.map_err(|cause| Error::Unreadable { name: self.name.clone(), form, cause })?;
        let triple = clforge_ir::triple(&module);
        if !triple.starts_with("spir64") {
            return Err(Error::NotSpir { name: self.name.clone(), triple });
        }
        rename_aliased_builtins(&module);
        crate::passes::sub_group_size::infer_from_rows(&module);
        if self.is_correctly_rounded {
            crate::passes::correct_rounding::apply(&module);
        }
        Ok(module)
    }
}

/// Makes each call of a builtin use the catalog's name for it, which is the one that every library has.
fn rename_aliased_builtins(module: &Module) {
    for function in module.get_functions().filter(|&f| !is_defined(f)).collect::<Vec<_>>() {
        let Some(overload) = Catalog::get().by_alias(&name(function)) else { continue };
        let symbol = overload.symbol(Mangling::Spir);
        match module.get_function(&symbol) {
            Some(named) => {
                value_of(function).replace(value_of(named));
                delete_function(function);
            }
            None => function.as_global_value().set_name(&symbol),
        }
    }
}
