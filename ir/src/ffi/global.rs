//! Global variables and aliases.

use std::collections::HashMap;

use inkwell::llvm_sys::LLVMLinkage;
use inkwell::llvm_sys::core::*;

use super::types::ty;
use super::value::value;
use super::{NAMELESS, c_string};
use crate::Opcode::{LLVMAdd, LLVMGetElementPtr, LLVMSub, LLVMXor};
use crate::{Builder, Error, Function, Global, Module, Type, Value, instructions, value_of};

/// Adds an external variable with no initial value.
pub fn add_global<'c>(module: &Module<'c>, name: &str, ty: Type<'c>, space: u32) -> Global<'c> {
    // SAFETY: LLVM returns a new global variable.
    unsafe {
        Global::new(LLVMAddGlobalInAddressSpace(
            module.as_mut_ptr(),
            ty.0,
            c_string(name).as_ptr(),
            space,
        ))
    }
}

/// The type of what a global holds. The global itself is a pointer.
pub fn value_type(global: Global<'_>) -> Type<'_> {
    // SAFETY: the handle is that of a global value.
    ty(unsafe { LLVMGlobalGetValueType(value_of(global).0) })
}

/// A variable's initial value. `None` if the module only declares it.
pub fn initializer(global: Global<'_>) -> Option<Value<'_>> {
    // SAFETY: only a variable is asked for its initial value.
    let found = unsafe {
        let variable = LLVMIsAGlobalVariable(value_of(global).0);
        if variable.is_null() { variable } else { LLVMGetInitializer(variable) }
    };
    (!found.is_null()).then(|| value(found))
}

/// Sets a variable's initial value.
pub fn set_initializer<'c>(global: Global<'c>, constant: Value<'c>) {
    assert!(constant.is_constant() && constant.ty() == value_type(global));
    // SAFETY: no constant has the type of a function, so the global is a variable.
    unsafe { LLVMSetInitializer(value_of(global).0, constant.0) }
}

/// Gives the uses of each alias to what it names, and leaves the alias as dead code.
pub fn resolve_aliases(module: &Module) {
    // SAFETY: an alias has the type of what it names, and none is removed during the walk.
    unsafe {
        let mut alias = LLVMGetFirstGlobalAlias(module.as_mut_ptr());
        while !alias.is_null() {
            LLVMReplaceAllUsesWith(alias, LLVMAliasGetAliasee(alias));
            LLVMSetLinkage(alias, LLVMLinkage::LLVMInternalLinkage);
            alias = LLVMGetNextGlobalAlias(alias);
        }
    }
}

/// Within `function`, replaces each of the `globals` by a value that `address` builds at the top of the entry block,
/// given the global's index. A constant expression over such a global becomes instructions there.
pub fn replace_globals<'c>(
    function: Function<'c>,
    globals: &[Global<'c>],
    address: impl FnMut(&Builder<'c>, usize) -> Value<'c>,
) -> Result<(), Error> {
    let body = instructions(function);
    let Some(&first) = body.first() else { return Ok(()) };
    let globals = globals.iter().map(|&global| value_of(global)).collect();
    let mut expander =
        Expander { build: Builder::before(first), globals, address, done: HashMap::new() };
    for instruction in body {
        for (index, old) in instruction.operands().into_iter().enumerate() {
            instruction.set_operand(index, expander.expand(old)?);
        }
    }
    Ok(())
}

struct Expander<'c, F> {
    build: Builder<'c>,
    globals: Vec<Value<'c>>,
    address: F,
    done: HashMap<Value<'c>, Value<'c>>,
}

impl<'c, F: FnMut(&Builder<'c>, usize) -> Value<'c>> Expander<'c, F> {
    fn expand(&mut self, old: Value<'c>) -> Result<Value<'c>, Error> {
        if let Some(&new) = self.done.get(&old) {
            return Ok(new);
        }
        let new = match self.globals.iter().position(|&global| global == old) {
            Some(index) => (self.address)(&self.build, index),
            None if old.expression().is_none() => return Ok(old),
            None => self.expand_expression(old)?,
        };
        self.done.insert(old, new);
        Ok(new)
    }

    fn expand_expression(&mut self, old: Value<'c>) -> Result<Value<'c>, Error> {
        let Some((opcode, operands)) = old.expression() else { return Ok(old) };
        let new =
            operands.iter().map(|&operand| self.expand(operand)).collect::<Result<Vec<_>, _>>()?;
        Ok(match (opcode, &new[..]) {
            _ if new == operands => old,
            (LLVMGetElementPtr, [base, indices @ ..]) => {
                let mut indices = Vec::from_iter(indices.iter().map(|index| index.0));
                // SAFETY: the operands have the types of those of a valid `getelementptr`.
                value(unsafe {
                    let (element, count) =
                        (LLVMGetGEPSourceElementType(old.0), indices.len() as u32);
                    LLVMBuildGEP2(
                        self.build.0,
                        element,
                        base.0,
                        indices.as_mut_ptr(),
                        count,
                        NAMELESS,
                    )
                })
            }
            (_, &[operand]) => self.build.cast(opcode, operand, old.ty()),
            (LLVMAdd | LLVMSub | LLVMXor, &[a, b]) => self.build.binary(opcode, a, b),
            _ => {
                return Err(Error(format!(
                    "cannot expand a constant {opcode:?} of a variable's address"
                )));
            }
        })
    }
}
