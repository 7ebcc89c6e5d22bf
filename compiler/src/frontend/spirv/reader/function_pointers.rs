//! `SPV_INTEL_function_pointers`, without indirect calls, which the passes that follow do not allow.
//!
//! The address of a function is a number made from its id. A call through a pointer goes to a helper, which switches on
//! that number among the module's functions of the right type.

use super::emit::list;
use super::{Outcome, Reader, Ty, Value};

/// C++ keeps a flag in the lowest bit of a pointer to a member function, so an address is even.
fn address(function: u32) -> u64 {
    u64::from(function) << 4
}

impl Reader<'_> {
    pub(super) fn function_address(pointer: &Ty, function: u32) -> Value {
        pointer.value(format_args!("inttoptr (i64 {} to {pointer})", address(function)))
    }

    pub(super) fn call_indirectly(
        &mut self,
        ty: &Ty,
        pointer: u32,
        arguments: &[u32],
    ) -> Outcome<Value> {
        let function_type = self.index.pointee_of(pointer)?;
        let (pointer, arguments) = (self.value(pointer)?, self.values(arguments)?);
        let number = self.cast("ptrtoint", &pointer, &super::types::LONG);
        let symbol = format!("call_through_pointer.{function_type}");
        if !self.helpers.contains_key(&symbol) {
            let definition = self.dispatcher(&symbol, ty, function_type, &arguments)?;
            self.helpers.insert(symbol.clone(), definition);
        }
        let operands = list([&number].into_iter().chain(&arguments));
        Ok(self.emit(ty, format_args!("call spir_func {ty} @{symbol}({operands})")))
    }

    fn dispatcher(
        &self,
        symbol: &str,
        ty: &Ty,
        function_type: u32,
        arguments: &[Value],
    ) -> Outcome<String> {
        let parameters = Vec::from_iter(
            arguments.iter().enumerate().map(|(at, it)| it.ty.value(format!("%p{at}"))),
        );
        let (mut cases, mut blocks) = (String::new(), String::new());
        for &function in self.index.addressed_functions(function_type) {
            cases += &format!(" i64 {}, label %f{function}", address(function));
            let call = format!("call {}", self.head(function, &parameters)?);
            blocks += &match ty {
                Ty::Void => format!("f{function}:\n  {call}\n  ret void\n"),
                _ => format!("f{function}:\n  %r{function} = {call}\n  ret {ty} %r{function}\n"),
            };
        }
        let parameters = list(
            ["i64 %address".into()].into_iter().chain(parameters.iter().map(Value::to_string)),
        );
        // A call of any other address is undefined. It does nothing, so that the kernel still ends.
        let nothing = if *ty == Ty::Void { Value::none() } else { ty.zero() };
        Ok(format!(
            "define internal spir_func {ty} @{symbol}({parameters}) convergent nounwind {{\n  \
             switch i64 %address, label %other [{cases} ]\n{blocks}other:\n  ret {nothing}\n}}"
        ))
    }
}
